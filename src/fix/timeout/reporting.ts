// Makes a missed deadline tell the model what did not answer.
import { peek } from '../../analysis/domain/objects.js';
import { HOLE, spellings } from '../../analysis/domain/text.js';
import { NOTHING } from '../../analysis/domain/values.js';
import type { LibraryCall } from '../../analysis/types.js';
import { REPORT_TIMEOUTS } from '../../catalog/libraries/deadline-support.js';
import { SUPPORT } from '../../catalog/libraries/support.js';
import type { JsModel } from '../../handlers/model.js';
import { ts, type TS } from '../../project/typescript.js';
import { hrefsOf, requestsIn } from '../../queries/calls.js';
import { optionOf } from '../../queries/options.js';
import { consumerOf, enclosingFunction, isAsync, isOperation, literalName, unwrap } from '../../syntax/nodes.js';
import { asNode, nodeOf } from '../../syntax/places.js';
import type { Draft } from '../kit/draft.js';
import { isSimple, literalIn } from '../kit/options.js';
import { placeIn } from '../kit/place.js';
import { Blocked } from '../kit/plan.js';
import { quoted } from '../kit/style.js';
import { exitsOf, methodCallOn } from './failure.js';
import { explainTimeout, noAnswer, reportTimeouts } from './helpers.js';
import { takesAddress } from './plain-read.js';
import type { Slot } from './slot.js';

const HOST = /^https?:\/\/(?:[^/]*@)?([\w.-]+)(?::[\d\0]+)?(?:[/?#]|$)/;

function onlyOne(names: readonly (string | undefined)[]): string | undefined {
  return new Set(names).size === 1 ? names[0] : undefined;
}

function hostsOf(call: LibraryCall): (string | undefined)[] {
  const { url = [], client } = call.api.request ?? {};
  const args = requestsIn(call.args[0])[0]?.args ?? call.args;
  const own = url.flatMap(([place, key]) => {
    const value = args.at(place) ?? NOTHING;
    return key === undefined ? value.filter(({ kind }) => kind !== 'object') : peek(value, String(key));
  });
  const hrefs = hrefsOf(own.filter((it) => it.kind !== 'constant' || typeof it.value === 'string'));
  const bases = client?.bases?.flatMap(({ option }) => hrefsOf(optionOf(call, option))) ?? [];
  const isRelative = bases.length > 0 && !hrefs.some((href) => /^https?:/.test(href));
  return (isRelative ? bases : hrefs).map((href) => HOST.exec(href)?.[1]);
}

const programsOf = ({ args, api, callee }: LibraryCall): (string | undefined)[] =>
  spellings(args[0] ?? callee.origin?.args[0] ?? NOTHING).map((command) => {
    const word = api.process?.shell === 'always' ? command.trim().split(/\s/)[0] : command;
    const program = word?.split(/[\\/]/).at(-1);
    return program && !program.includes(HOLE) && /^[\w.+-]+$/.test(program) ? program : undefined;
  });

const isCommand = ({ api }: LibraryCall): boolean => api.process !== undefined;

/** The host or the program that all the calls go to, or failing that a word for it. */
const subjectOf = (calls: readonly LibraryCall[]): string =>
  calls.some(isCommand)
    ? (onlyOne(calls.flatMap(programsOf)) ?? 'The command')
    : (onlyOne(calls.flatMap(hostsOf)) ?? 'The upstream server');

/** The variable that an address is, or starts with. */
function baseIn(address: TS.Expression): TS.Expression | undefined {
  const node = unwrap(address);
  if (isOperation(node, ts.SyntaxKind.PlusToken)) return baseIn(node.left);
  if (ts.isTemplateExpression(node)) return node.head.text ? undefined : baseIn(node.templateSpans[0]!.expression);
  const method = ts.isCallExpression(node) && node.arguments.length === 0 ? node.expression : node;
  if (ts.isPropertyAccessExpression(method) && method.name.text === 'toString') return baseIn(method.expression);
  return isSimple(node) ? node : undefined;
}

/** Code for what requests are sent to: the variable that their address starts with, or else the host that it spells. */
export function addressText(draft: Draft, calls: readonly LibraryCall[], maker?: Slot): string {
  const base = literalIn(maker?.argument)?.properties.find(({ name }) =>
    calls[0]?.api.request?.client.bases?.some(({ option }) => option === literalName(name)),
  );
  const address = maker
    ? base && (ts.isPropertyAssignment(base) ? base.initializer : (base.name as TS.Identifier))
    : addressIn(calls);
  const style = draft.styleAt(maker?.call ?? nodeOf(calls[0]!));
  return (address && baseIn(address)?.getText()) ?? quoted(subjectOf(calls), style);
}

/** The argument that is a request's whole address. */
function addressIn(calls: readonly LibraryCall[]): TS.Expression | undefined {
  const isWhole = (call: LibraryCall): boolean =>
    call.api.request?.url[0]?.join() === '0' &&
    takesAddress(call) &&
    !call.api.request.client.bases?.some(({ option }) => optionOf(call, option).length > 0);
  const node = nodeOf(calls[0]!);
  return ts.isCallExpression(node) && calls.every(isWhole) ? node.arguments[0] : undefined;
}

/** The property that words the error of a client's own timeout. */
export const messageProperty = (draft: Draft, at: TS.Node, option: string, address: string, ms: string): string =>
  `${option}: ${draft.helper(at, noAnswer)}(${address}, ${ms})`;

export const givesPromise = ({ api, callee, args }: LibraryCall): boolean =>
  callee.promisified ||
  !(
    api.blocks ??
    api.process?.streams ??
    api.process?.callsBack ??
    args.flat().find(({ kind }) => kind === 'function')
  );

/** The promise that fails with a call: its own, or the one in whose executor it is made. */
function promiseOf(call: LibraryCall): TS.Node | undefined {
  const fn = enclosingFunction(nodeOf(call));
  if (call.api.blocks) return undefined;
  if (!givesPromise(call)) {
    return fn && ts.isNewExpression(fn.parent) && literalName(fn.parent.expression) === 'Promise'
      ? fn.parent
      : undefined;
  }
  let promise = nodeOf(call);
  for (let next = methodCallOn(promise); next; next = methodCallOn(promise)) {
    if (['then', 'catch', 'finally'].includes(next.name)) return promise;
    promise = next.call;
  }
  // A promise that is kept may be asked for its `child` or its `json()`, which a plain promise lacks.
  const consumer = consumerOf(promise);
  const isReturned = ts.isReturnStatement(consumer) || ts.isArrowFunction(consumer);
  return ts.isAwaitExpression(consumer) || (isReturned && fn && isAsync(fn)) ? promise : undefined;
}

/** Rewords the error of a library that has no means for it. Our own helpers for commands need none. */
export function explainFailure(draft: Draft, calls: readonly LibraryCall[], ms: string): void {
  const first = calls[0] as LibraryCall;
  const promise = first.callee.path.startsWith(`${SUPPORT}.`) ? undefined : promiseOf(first);
  if (!promise) return;
  const problem = quoted(
    `${subjectOf(calls)} did not ${isCommand(first) ? 'finish' : 'answer'}`,
    draft.styleAt(promise),
  );
  draft.wrap(promise, `${draft.helper(promise, explainTimeout)}(`, `, ${problem}, ${ms})`);
}

/** Wraps each low-level `tools/call` handler that the error may leave, where it would be a protocol error. */
export function reportInHandlers(draft: Draft, model: JsModel, calls: readonly LibraryCall[], from: TS.Node): void {
  const dispatchers = model.handlers.filter(({ method, result }) => method === 'tools/call' && result);
  const exits = exitsOf(model, dispatchers.length > 0 ? calls : []);
  const registrations = dispatchers.flatMap(
    (it) => (it.roots.some((root) => exits.has(root)) && it.registration) || [],
  );
  for (const registration of new Set(registrations.map(asNode))) {
    const handler = ts.isCallExpression(registration) ? registration.arguments.at(-1) : undefined;
    if (!handler || ts.isSpreadElement(handler)) continue;
    if (model.eventsAt(handler).some((it) => it.kind === 'library' && it.callee.path === REPORT_TIMEOUTS)) continue;
    if (draft.scope === 'file' && handler.getSourceFile() !== from.getSourceFile()) {
      throw new Blocked(`the handler at ${placeIn(model.project, handler)} must report its timeout`);
    }
    draft.wrap(handler, `${draft.helper(handler, reportTimeouts)}(`, ')');
  }
}
