import { causedBy } from '../../analysis/call-graph.js';
import type { LibraryCall, Place } from '../../analysis/types.js';
import { READ_METHOD } from '../../catalog/timeouts.js';
import { Blocked, planOf } from '../../fix/kit/plan.js';
import type { Fix, FixPlan } from '../../fix/types.js';
import { deadlineOf } from '../../queries/deadlines.js';
import { ownOptionOf } from '../../queries/options.js';
import { timedCallsAt, workOf } from '../../queries/work.js';
import type { PythonModel } from '../handlers/model.js';
import { offloadedBy } from '../language/waits.js';
import { apiOf } from '../machine.js';
import { functionAround, is, keywordOf, lastNameOf, ownAncestorsOf } from '../syntax/nodes.js';
import { changeArguments, statementRunning } from './arguments.js';
import { Draft } from './draft.js';
import { isClosed } from './handlers.js';
import { isIsolated, mayWrite } from './proof.js';
import { indentAt, styleOf } from './style.js';

/** The milliseconds that a call is given: few for a request that only reads, and more for any other work. */
export function timeoutAt(model: PythonModel, node: Place): number {
  const { timeoutMs, longTimeoutMs } = model.project.settings.limits;
  const calls = timedCallsAt(model, node);
  const isRead = calls.every((call) => call.api.request?.method !== undefined) && workOf(model, calls) === 'read';
  return isRead ? timeoutMs : Math.max(timeoutMs, longTimeoutMs);
}

/** A plain read in a handler that nothing else calls, repeats or catches can only turn into an error result. */
const isPlainRead = (model: PythonModel, call: LibraryCall): boolean =>
  READ_METHOD.test(call.api.request?.method ?? '') &&
  !call.loop &&
  ownOptionOf(call, 'stream').length === 0 &&
  !ownAncestorsOf(call.node).some((it) => is(it, 'Try', 'TryStar', 'With', 'AsyncWith')) &&
  isClosed(model, call.summary.node) &&
  // Work that was done before the request would be left half done.
  isIsolated(model, call.summary.node) &&
  [...causedBy([call.summary])].every(({ events }) =>
    events.every((it) => it.kind !== 'unfollowed' && (it.kind !== 'library' || !mayWrite(model, it))),
  );

function addTimeout(model: PythonModel, node: Place): Fix {
  const calls = timedCallsAt(model, node);
  const offloader = offloadedBy(node) && is(node, 'Call') ? lastNameOf(node.func) : 'to_thread';
  if (!is(node, 'Call') || calls.some(({ callee }) => /Popen\(\)/.test(callee.path)))
    throw new Blocked('a child that is not killed runs on after its timeout');
  if (!/^(?:to_thread|submit)$/.test(offloader) || calls.some((it) => !deadlineOf(it)?.options?.includes('timeout')))
    throw new Blocked('it takes no `timeout=`');
  // A `partial`, or a method that was handed on, is called elsewhere than it is named.
  const named = lastNameOf(offloadedBy(node) ?? node.func);
  if (calls.some((it) => it.args.length > 0 && is(node.func, 'Call')) || named === '')
    throw new Blocked('it is not written as a plain call');
  const seconds = timeoutAt(model, node) / 1000;
  const draft = new Draft();
  const [written, spread] = [keywordOf(node, 'timeout'), node.keywords.find(({ arg }) => !arg)];
  if (written) {
    if (written.value.getText() !== 'None')
      throw new Blocked(`its timeout comes from \`${written.value.getText().slice(0, 30)}\`, which is None`);
    draft.replace(node, written.value.pos, written.value.end, String(seconds));
  } else if (spread) {
    const own = functionAround(node)?.args.kwarg?.arg;
    if (own !== spread.value.getText()) throw new Blocked('the options that it is given may have a timeout too');
    const [statement, { quote }] = [statementRunning(node), styleOf(node.getSourceFile())];
    draft.insert(node, statement.pos, `${own}.setdefault(${quote}timeout${quote}, ${seconds})\n${indentAt(statement)}`);
  } else if (
    calls.some(
      (it) => apiOf(it).parameters?.includes('timeout') && node.args.length > apiOf(it).parameters!.indexOf('timeout'),
    )
  )
    throw new Blocked('its timeout is given by position');
  else changeArguments(draft, node, { last: `timeout=${seconds}` });
  const fix = { title: `Add a ${seconds} s timeout`, edits: draft.edits() };
  if (calls.every((call) => isPlainRead(model, call))) return { ...fix, safety: 'safe' };
  const caveat = calls.some(({ api }) => api.process)
    ? `A command that takes over ${seconds} s is now killed. \`TimeoutExpired\` is neither an \`OSError\` nor a \`CalledProcessError\`, so an \`except\` may miss it`
    : `A server that is silent for ${seconds} s now raises an error, though it may have acted on the request`;
  return { ...fix, safety: 'unsafe', caveat };
}

export const fixTimeout = (model: PythonModel, node: Place): FixPlan => planOf(() => addTimeout(model, node));
