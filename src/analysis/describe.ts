import type { Api } from '../catalog/types.js';
import type { Handler, Model, Reach } from './model.js';
import type { Call, Event, InputTaint, Place, ProjectFile } from './types.js';

/** What a call is called in the code. */
export const describeCallee = ({ node, summary }: Event): string => summary.language.calleeName(node);

/** One step of a call chain. */
export function describeCall(call: Call): string {
  const { callee, via } = call;
  return (
    callee.language.functionName(callee.node) ??
    (via === 'direct' ? describeCallee(call) : `${describeCallee(call)} callback`)
  );
}

function describeHandler({ kind, name, method }: Handler): string {
  if (name !== undefined) return `${kind === 'request' ? 'handler' : kind} ${JSON.stringify(name)}`;
  return method === undefined ? `a ${kind === 'request' ? 'request handler' : kind}` : `the ${method} handler`;
}

/** `tool "a"`, `tools "a" and "b"`, or `tool "a" and 4 more`. Of an upper bound: `tool "a" or "b"`, `tool "a" and up to 4 more`. */
export function describeReach(reach: Reach): string {
  const [first, second, ...rest] = reach.handlers as readonly [Handler, Handler?, ...Handler[]];
  if (!second) return describeHandler(first);
  const isAlike = reach.handlers.every(({ kind }) => kind === first.kind);
  if (rest.length > 0)
    return `${describeHandler(first)} and ${reach.isUpperBound ? 'up to ' : ''}${rest.length + 1} more${isAlike ? '' : ' handlers'}`;
  const [noun, joint] = reach.isUpperBound ? ['tool', 'or'] : ['tools', 'and'];
  return isAlike && first.kind === 'tool' && second.name !== undefined
    ? `${noun} ${JSON.stringify(first.name)} ${joint} ${JSON.stringify(second.name)}`
    : `${describeHandler(first)} ${joint} ${describeHandler(second)}`;
}

/** The name of the caller's argument: `options.url`, `urls[]`, `Object.keys(headers)`. */
export function describeInput({ path, isKey }: Pick<InputTaint, 'path' | 'isKey'>): string {
  if (isKey) return `Object.keys(${describeInput({ path: path.slice(0, -1) })})`;
  return path.length === 0 ? 'input' : path.join('.').replaceAll('.*', '[]').replace(/^\*/, 'input[]');
}

/** `a`, `a or b`, or `a, b or 3 more`. */
export function describeEither([first = '', second, ...rest]: readonly string[]): string {
  if (second === undefined) return first;
  if (rest.length === 0) return `${first} or ${second}`;
  return `${first}, ${second} or ${rest.length === 1 ? rest[0] : `${rest.length} more`}`;
}

/** Names as code, one of which holds for each handler. */
export const describeNames = (names: readonly string[]): string => describeEither(names.map((name) => `\`${name}\``));

export type Effect = 'files' | 'processes' | 'network' | 'database';

const EFFECTS: Readonly<Record<Effect, (api: Api) => unknown>> = {
  files: (api) => api.file ?? api.blocks === 'file',
  processes: (api) => api.process ?? api.blocks === 'process',
  network: (api) => api.request ?? api.vendor ?? api.blocks === 'network',
  database: (api) => api.query ?? api.blocks === 'database',
};

/** What a handler does outside the process. */
export function effectsOf(model: Model, handler: Handler): Effect[] {
  const events = [...model.summariesOf(handler)].flatMap((summary) => summary.events);
  const apis = [...new Set(events.flatMap((event) => (event.kind === 'library' ? event.api : [])))];
  return (Object.keys(EFFECTS) as Effect[]).filter((effect) => apis.some(EFFECTS[effect]));
}

/** `src/store.ts:12`. */
export function describePlace(node: Place): string {
  const source: ProjectFile = node.getSourceFile();
  return `${source.pathFromRoot ?? source.fileName}:${source.getLineAndCharacterOfPosition(node.getStart()).line + 1}`;
}
