import { itemsOf } from '../analysis/domain/objects.js';
import { HOLE, spellings } from '../analysis/domain/text.js';
import {
  atomsOf,
  definedPart,
  mayBeUnknown,
  merge,
  NOTHING,
  numbersOf,
  stringsOf,
  unionOf,
} from '../analysis/domain/values.js';
import type { Model } from '../analysis/model.js';
import { isModule } from '../analysis/places.js';
import type { Event, LibraryCall, Value } from '../analysis/types.js';
import { SENDER } from '../catalog/heuristics.js';
import { rootOf } from '../catalog/paths.js';
import type { Prints } from '../catalog/types.js';
import { methodOf, packageAt } from './calls.js';
import { startupSummariesOf } from './dispatchers.js';
import { picksStderr } from './modes.js';
import { optionOf, spawnOptionOf } from './options.js';
import { isStdout, type StdioProcess } from './stdio.js';

/** `call` prints; `stream` is handed stdout; `child` shares it; `logger` will print; `library` prints as it works. */
export type Output = 'call' | 'stream' | 'child' | 'logger' | 'library';

const isOurs = (value: Value): boolean =>
  isStdout(value) || stringsOf(value).includes('inherit') || numbersOf(value).includes(1);

function sharesStdout(call: LibraryCall): boolean {
  const stdio = spawnOptionOf(call, 'stdio');
  const second = unionOf(atomsOf(stdio, 'object'), (list) => list.items[1] ?? NOTHING);
  const own = optionOf(call, 'stdout');
  if (isOurs(merge([stdio, second, own, ...atomsOf(own, 'object').map(itemsOf)]))) return true;
  if (call.api.process?.stdout !== 'shared' || stdio.length > 0) return false;
  return optionOf(call, 'silent').every((atom) => atom.kind === 'constant' && !atom.value);
}

/** Whether options have one of these properties set, or may have. */
function maySet(value: Value, names: readonly string[], depth = 0): boolean {
  if (depth === 0 && mayBeUnknown(value, 'any')) return true;
  return atomsOf(value, 'object').some(
    ({ properties, fallback }) =>
      mayBeUnknown(fallback, 'any') ||
      [...properties].some(([name, { value: inner }]) =>
        names.includes(name) ? !isOurs(inner) : depth < 2 && maySet(inner, names, depth + 1),
      ),
  );
}

function isVersion(model: Model, { node, callee }: LibraryCall, major: number): boolean {
  const range = packageAt(model, node).dependencies.get(rootOf(callee.path)) ?? '';
  return Number.parseInt(range.replace(/^[~^]/, '')) === major;
}

function printsWith(model: Model, call: LibraryCall, { unless, streamAt, major, configuredBy }: Prints): boolean {
  if (configuredBy?.some((path) => model.usesOf(path).length > 0)) return false;
  const streams = streamAt === undefined ? [] : atomsOf(call.args.at(streamAt) ?? NOTHING, 'library');
  const isElsewhere = streams.some(({ origin }) => !origin || !isOurs(origin.args[0] ?? NOTHING));
  if (isElsewhere && !isStdout(streams)) return false;
  if (unless && maySet(merge(call.args), unless)) return false;
  return major === undefined || isVersion(model, call, major);
}

function outputOf(model: Model, call: LibraryCall): Output | undefined {
  const { api, args } = call;
  if (api.process) return api.process.stdout && sharesStdout(call) && !isSilenced(model, call) ? 'child' : undefined;
  if (api.prints) {
    if (!printsWith(model, call, api.prints) || (args.length === 0 && api.prints.needsArguments)) return undefined;
    return api.prints.logger ? 'logger' : api.prints.unless ? 'library' : 'call';
  }
  const [first = NOTHING] = args;
  if (api.file?.writes)
    return isOurs(definedPart(first)) || stringsOf(first).includes('/dev/stdout') ? 'stream' : undefined;
  const target = /^(?:pipe|pipeTo|Console)$/.test(methodOf(call))
    ? first
    : methodOf(call) === 'pipeline'
      ? merge(args)
      : NOTHING;
  return isStdout(target) ? 'stream' : undefined;
}

const isSilenced = (model: Model, { api }: LibraryCall): boolean =>
  api.process?.silencedBy !== undefined && model.usesOf(api.process.silencedBy).length > 0;

const MESSAGE = new RegExp(`^\\s*(?:$|[{"${HOLE}]|\\[(?![a-z])|Content-(?:Length|Type))`, 'i');

/** Whether it may be how the server sends its messages, which must stay on stdout. */
function mayBeProtocol({ node, args, api, summary }: LibraryCall, stdio: StdioProcess): boolean {
  const isLine = !api.prints?.onlyLogs && args.length > 0;
  const { node: fn, language } = summary;
  const sends =
    stdio.framing === 'by hand' ||
    SENDER.mentions.test((isModule(fn) ? node : fn).getText()) ||
    SENDER.method.test(language.functionName(fn) ?? '');
  return isLine && sends && spellings(args[0]!).some((text) => MESSAGE.test(text));
}

/** Whether a stray write could be part of a message after all, so that moving it would leave the client waiting. */
export function resemblesProtocol({ node, args, api }: LibraryCall, stdio: StdioProcess): boolean {
  if (api.process) return stdio.framing === 'by hand';
  const [first] = args;
  if (!first) return stdio.framing === 'by hand' && !api.prints?.logger;
  const texts = spellings(first);
  if (stdio.framing === 'by hand') return texts.some((text) => MESSAGE.test(text) || /^\s*%[sj]/.test(text));
  const isBare = args.length === 1 && texts.some((text) => text.trim() === HOLE);
  return isBare && SENDER.buildsMessage.test(node.getSourceFile().text);
}

/** The writes to stdout that a stdio server makes, besides its messages. */
export function straysIn(model: Model, stdio: StdioProcess): Map<LibraryCall, Output> {
  const strays = new Map<LibraryCall, Output>();
  const isReplaced = (path: string): boolean =>
    model.usesOf(path).some((use) => use.kind === 'write' && stdio.has(use));
  const isFiltered = isReplaced('process.stdout.write');
  const isAllRedirected = isReplaced('console');
  const consider = (event: Event, { isLate }: { isLate: boolean }): void => {
    const output = event.kind === 'library' ? outputOf(model, event) : undefined;
    if (!output || event.kind !== 'library') return;
    const { through } = event.api.prints ?? {};
    if (through && !event.uses.some((use) => through.includes(methodOf(use)) && stdio.has(use))) return;
    const { path } = event.callee;
    const isConsole = path.startsWith('console.') || output === 'library';
    // Start-up code that still calls the original ran before the replacement.
    const isRedirected = isConsole && (isAllRedirected || (isLate && isReplaced(path)));
    if (isRedirected || (isFiltered && output !== 'child' && output !== 'logger')) return;
    const isMessage =
      output === 'call' ? mayBeProtocol(event, stdio) : output === 'stream' && stdio.framing === 'by hand';
    if (!isMessage && stdio.has(event) && !stdio.lacksWhatItNeeds(event) && !picksStderr(event))
      strays.set(event, output);
  };
  for (const call of model.libraryCalls) consider(call, { isLate: true });
  for (const { events } of startupSummariesOf(model)) for (const event of events) consider(event, { isLate: false });
  return strays;
}
