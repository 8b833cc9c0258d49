// What kind of work a call is, which decides how long it may honestly take.
import { onlyString } from '../analysis/domain/text.js';
import { atomsOf, merge, NOTHING } from '../analysis/domain/values.js';
import type { Model } from '../analysis/model.js';
import { compareNodes } from '../analysis/places.js';
import { inputsIn } from '../analysis/taint/taints.js';
import type { LibraryCall, Place, Value } from '../analysis/types.js';
import { TIMEOUT_OPTION } from '../catalog/heuristics.js';
import { PASSES_RESPONSE_ON, READS_BYTES, RESPONSE } from '../catalog/libraries/fetch.js';
import { READ_METHOD, TEXT_RESPONSE_TYPE } from '../catalog/timeouts.js';
import { perObject } from '../util/memo.js';
import { deadlineOf, usesOf } from './deadlines.js';
import { configurationsOf, optionOf } from './options.js';
import { isStream } from './repetition.js';
import { onePerNode } from './sites.js';

/** `transfer` is a stream, a download or a long poll. `service` is a query, or a call of a vendor's client. */
export type Work = 'read' | 'write' | 'transfer' | 'command' | 'service';

/** Every time that a node was seen to start work that can have a deadline: for any tool, and at start-up. */
export const timedCallsAt = (model: Model, node: Place): LibraryCall[] =>
  model.eventsAt(node).filter((event): event is LibraryCall => event.kind === 'library' && !!deadlineOf(event));

/** The call that made this one's client. An HTTP client that extends another is one of its own; a cursor or a chat is not. */
export function makerOf(call: LibraryCall): LibraryCall | undefined {
  const makers = configurationsOf(call)
    .map((it) => it.call)
    .filter(({ api }) => api.configures !== undefined && !api.buildsQuery);
  return makers.at((call.api.query ?? call.api.vendor) ? -1 : 0);
}

/** One call for each place that makes a client of these, in source order. */
export const makersOf = (calls: readonly LibraryCall[]): LibraryCall[] =>
  onePerNode(calls.flatMap((call) => makerOf(call) ?? [])).sort((a, b) => compareNodes(a.node, b.node));

/** As in `superagent('POST', url)`. */
export const takesMethodFirst = ({ api: { request }, args }: LibraryCall): boolean =>
  request?.method === undefined && args.length > 1 && request?.url.some(([place]) => place !== 0) === true;

const isAlways = (value: Value, pattern: RegExp): boolean =>
  value.every((atom) => atom.kind === 'constant' && pattern.test(String(atom.value)));

function isRead(call: LibraryCall): boolean {
  const method = call.api.request?.method ?? (takesMethodFirst(call) ? (onlyString(call.args[0]) ?? '') : undefined);
  if (method !== undefined) return READ_METHOD.test(method);
  const mayBeRequest = atomsOf(call.args[0] ?? NOTHING, 'typed').some(({ type }) => /Request/.test(type.getText()));
  return !mayBeRequest && isAlways(optionOf(call, 'method'), READ_METHOD);
}

/** The requests whose reply a `for await` runs over, or whose response or stream a library is given. */
const streamedIn = perObject((model: Model): ReadonlySet<Place | undefined> => {
  const iterated = model.loops.filter(isStream).flatMap(({ over }) => atomsOf(over, 'library'));
  const given = model.libraryCalls.flatMap(({ callee, args }) =>
    PASSES_RESPONSE_ON.test(callee.path)
      ? []
      : args.flatMap((value) => atomsOf(value, 'library')).filter(({ path }) => path.startsWith(RESPONSE)),
  );
  const streams = given.filter(({ path, api }) => path === RESPONSE || api.holds);
  return new Set([...iterated, ...streams].map(({ origin }) => origin?.node));
});

/** Whether the tool's caller says how long the other side is to wait. */
const passesTimeout = ({ args }: LibraryCall): boolean =>
  inputsIn(merge(args)).some(({ path }) => TIMEOUT_OPTION.test(path.at(-1) ?? ''));

function isTransfer(model: Model, call: LibraryCall): boolean {
  if (/\.stream\b/.test(call.callee.path) || call.api.callbackReceives || passesTimeout(call)) return true;
  if (!isAlways(optionOf(call, 'responseType'), TEXT_RESPONSE_TYPE)) return true;
  if (!isAlways(optionOf(call, 'isStream'), /^false$/)) return true;
  return streamedIn(model).has(call.node) || usesOf(model, call).some((use) => READS_BYTES.test(use.callee.path));
}

/** The longest kind of work among calls that share a deadline, as those through one wrapper or client do. */
export function workOf(model: Model, calls: readonly LibraryCall[]): Work {
  if (calls.some(({ api }) => api.process)) return 'command';
  if (!calls.every(({ api }) => api.request)) return 'service';
  if (!calls.every(isRead)) return 'write';
  return calls.some((call) => isTransfer(model, call)) ? 'transfer' : 'read';
}

/** Every call that was seen to go through the client that a call made. */
export const callsThrough = (model: Model, maker: LibraryCall): LibraryCall[] =>
  usesOf(model, maker).filter(deadlineOf);
