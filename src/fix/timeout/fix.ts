// The fixes of `require-timeout`: a deadline where the client is made, and one on the call.
import type { LibraryCall } from '../../analysis/types.js';
import type { JsModel } from '../../handlers/model.js';
import type { TS } from '../../project/typescript.js';
import { deadlineOf, missingDeadline } from '../../queries/deadlines.js';
import { callsThrough, makerOf, makersOf, timedCallsAt, workOf, type Work } from '../../queries/work.js';
import { nodeOf } from '../../syntax/places.js';
import { Draft } from '../kit/draft.js';
import { placeIn } from '../kit/place.js';
import { planOf } from '../kit/plan.js';
import { proveWait } from '../proof/index.js';
import { CANCEL_CAVEAT } from '../signal.js';
import type { Coverage, Fix, FixPlan, FixScope } from '../types.js';
import { judgedFix, unproven } from '../verdict.js';
import { durationText, limitAt, type Limit } from './limits.js';
import { CallDeadline, factsOf, optionFor } from './on-call.js';
import { statedTimeout } from './own-limits.js';
import { readVerdict } from './plain-read.js';
import { addressText, messageProperty, reportInHandlers } from './reporting.js';
import { holds, setOption } from './set-option.js';
import { slotOf } from './slot.js';

/** What a deadline changes for each kind of work. */
const DIFFERENCES: Record<Work, (time: string) => string> = {
  read: (time) => `A read that needs more than ${time} now fails`,
  write: (time) => `A write that needs more than ${time} now fails, and may still take effect`,
  transfer: (time) => `A download, a stream or a long poll that lasts more than ${time} is now cut off`,
  command: (time) => `A command that needs more than ${time} is now killed halfway`,
  service: (time) => `A call that needs more than ${time} now fails, and a write may still take effect`,
};

const NO_PLAIN_READ: Record<Exclude<Work, 'read'>, string> = {
  write: 'its method is not always GET or HEAD',
  transfer: 'its reply is not known to be short text that comes at once',
  command: 'a command may take any time, and change anything',
  service: 'it is not known only to read',
};

/** A client that can be given the deadline once, for all its calls. */
interface Client {
  /** A service's client may be made in several places, as when it is made again with a new key. */
  makers: [LibraryCall, ...LibraryCall[]];
  option: string;
  uses: LibraryCall[];
  limit: Limit;
}

function clientOf(model: JsModel, calls: readonly LibraryCall[], coverage: Coverage): Client | undefined {
  const first = calls[0] as LibraryCall;
  const deadline = deadlineOf(first) ?? {};
  const [maker, ...others] = makersOf(calls.filter((call) => call.api.request ?? missingDeadline(model, call)));
  const onCall = first.api.query ? deadline.onInstance : optionFor(deadline, coverage);
  if (!maker || !onCall || first.api.process || others.some(({ api }) => api !== maker.api)) return undefined;
  if (first.api.request && (others.length > 0 || !calls.every(makerOf))) return undefined;
  const makers: Client['makers'] = [maker, ...others];
  const uses = [...new Set([...calls, ...makers.flatMap((it) => callsThrough(model, it))])];
  // An HTTP client must word its error once for all calls, so none may have a timeout of its own.
  const overrides = ({ api, args }: LibraryCall): boolean =>
    api.request?.options.some((place) => holds(args[place] ?? [], onCall)) === true;
  if (first.api.request && (!factsOf(first).messageOption || uses.some(overrides))) return undefined;
  const limit = limitAt(model.project, nodeOf(maker), workOf(model, uses));
  return { makers, uses, limit, option: deadline.onInstance ?? onCall };
}

function setOnClient(draft: Draft, model: JsModel, maker: LibraryCall, { option, uses, limit }: Client): void {
  const slot = slotOf(
    model.eventsAt(maker.node).filter((it) => it.kind === 'library'),
    [maker.api.configures ?? 0],
  );
  const text = draft.helper(nodeOf(maker), limit.constant);
  const { messageOption } = factsOf(uses[0] as LibraryCall);
  const isWorded = messageOption && !holds(slot.value, messageOption) && !holds(slot.value, option);
  const beside = isWorded
    ? [messageProperty(draft, nodeOf(maker), messageOption, addressText(draft, uses, slot), text)]
    : [];
  setOption(draft, slot, { path: option.split('.'), text, beside });
  if (messageOption) reportInHandlers(draft, model, uses, nodeOf(maker));
}

function fixClient(model: JsModel, node: TS.Node, client: Client, scope: FixScope): Fix {
  const { makers, uses, limit } = client;
  const draft = new Draft(model.project, scope);
  for (const maker of makers) setOnClient(draft, model, maker, client);

  const place = makers.map((maker) => placeIn(model.project, nodeOf(maker))).join(' and ');
  const time = durationText(limit.ms);
  const verdict = unproven(`it changes every call through the client that is made at ${place}`);
  const fix = judgedFix(`Give the client a ${time} timeout`, verdict, [DIFFERENCES[limit.work](time)], draft.edits());
  return { ...fix, covers: [...new Set(uses.map((use) => use.node))].filter((other) => other !== node) };
}

/** The limit for the calls at one node. A number that the code states there stands in for ours. */
function limitOf(model: JsModel, calls: readonly LibraryCall[]): Limit {
  const limit = limitAt(model.project, nodeOf(calls[0] as LibraryCall), workOf(model, calls));
  return { ...limit, ms: statedTimeout(calls)?.ms ?? limit.ms };
}

function fixCall(model: JsModel, calls: readonly LibraryCall[], scope: FixScope, coverage: Coverage): Fix {
  const draft = new Draft(model.project, scope);
  const limit = limitOf(model, calls);
  const verdict = limit.work === 'read' ? readVerdict(model, calls) : unproven(NO_PLAIN_READ[limit.work]);
  // A cancelled read skips what follows it, which is harmless only where the request changes nothing.
  const mayCancel = !verdict.safe || scope === 'preview' || proveWait(model, [nodeOf(calls[0] as LibraryCall)]).safe;
  const deadline = new CallDeadline(draft, model, calls, limit, mayCancel ? 'in scope' : 'never');
  deadline.write(coverage);
  if (limit.work !== 'service') reportInHandlers(draft, model, calls, nodeOf(calls[0] as LibraryCall));

  const time = durationText(limit.ms);
  const differences = [DIFFERENCES[limit.work](time), ...(deadline.isCancellable ? [CANCEL_CAVEAT] : [])];
  return judgedFix(`Add a ${time} timeout`, verdict, differences, draft.edits());
}

/** The milliseconds that the fixes give the call at a node, and its client. */
export function timeoutsAt(
  model: JsModel,
  node: TS.Node,
  coverage: Coverage,
): { call: number; client: number | undefined } {
  const calls = timedCallsAt(model, node);
  return { call: limitOf(model, calls).ms, client: clientOf(model, calls, coverage)?.limit.ms };
}

/** Gives the request, query or child process at a node a deadline, in the form that works for its library. */
export function fixTimeout(model: JsModel, node: TS.Node, scope: FixScope, coverage: Coverage): FixPlan {
  const calls = timedCallsAt(model, node);
  const client = clientOf(model, calls, coverage);
  const onCall = (): Fix => fixCall(model, calls, scope, coverage);
  if (!client) return planOf(onCall);
  const onClient = (): Fix => fixClient(model, node, client, scope);
  return calls.some(({ api }) => api.vendor) ? planOf(onClient) : planOf(onClient, onCall);
}
