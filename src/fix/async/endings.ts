import { onlyString } from '../../flow/text.js';
import type { Call } from '../../flow/types.js';
import { describePlace } from '../../handlers/describe.js';
import type { Model } from '../../handlers/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { consumerOf, contains, enclosingFunction, findInBody } from '../../syntax/nodes.js';
import { Blocked } from '../kit/plan.js';
import { statementsAround } from '../kit/statements.js';
import { isWaitNode } from './body.js';
import { canAwait } from './chain.js';
import { callersOf, concurrentIn, isImmediate, isLive } from './concurrent.js';
import type { Exit } from './exits.js';
import { stepAt, type Step } from './steps.js';
import { concurrentCalls, placeAround, type Turns } from './turns.js';
import { unwaitedCallsOf } from './unwaited.js';

/** The event of the process for which a callback listens; empty where that is not known. */
const processEventOf = ({ library }: Call): string | undefined =>
  library?.api.callbacks === 'apart' && library.callee.path.startsWith('process.')
    ? (onlyString(library.args[0]) ?? '')
    : undefined;

/** Whether it runs when the process is ending already, and cannot wait. */
const isTooLate = (call: Call): boolean => processEventOf(call) === 'exit';

/** Whether it listens for a signal or a crash, so that no order of requests depends on it. */
const isShutdown = (call: Call): boolean => ![undefined, 'message'].includes(processEventOf(call));

/** As in `server.onclose = () => …`. Only the library calls such a function, so nothing has to follow it to async. */
export function isInlineHook(model: Model, fn: TS.Node): boolean {
  const calls = callersOf(model, fn);
  return (
    calls.length > 0 &&
    calls.every(({ via, node }) => via === 'callback' && ts.isBinaryExpression(fn.parent) && contains(fn.parent, node))
  );
}

function runsTooLate(model: Model, start: TS.Node): boolean {
  const calls = new Set(callersOf(model, start));
  for (const call of calls) if (isImmediate(call)) for (const it of call.activation.callers) calls.add(it);
  return [...calls].some(isTooLate);
}

const mayLeaveOrWait = (statement: TS.Statement): boolean =>
  !!findInBody(
    statement,
    (it) =>
      isWaitNode(it) ||
      ts.isReturnStatement(it) ||
      ts.isThrowStatement(it) ||
      ts.isBreakOrContinueStatement(it) ||
      (ts.isForOfStatement(it) && it.awaitModifier !== undefined),
  );

const SETS_FLAG = /^[\w$.#]+\s*=\s*true;?$/;

/** The first of the statements that lead straight to an exit. They tidy up, which queued work must not outlast. */
function startOfEnding(last: TS.Statement): TS.Statement {
  const earlier = statementsAround(last)?.filter(({ end }) => end <= last.pos) ?? [];
  const straight = earlier.slice(earlier.findLastIndex(mayLeaveOrWait) + 1);
  // A flag that keeps a second signal out must be set at once.
  return straight.find((it) => !ts.isFunctionDeclaration(it) && !SETS_FLAG.test(it.getText())) ?? last;
}

/** Whether some caller relies on never getting past a step, or on what it closes, and would go on during a wait there. */
const isOutrun = (model: Model, step: Step, { onlyCloses }: Exit): boolean =>
  unwaitedCallsOf(model, step).some(({ node }) => {
    const calls = callersOf(model, enclosingFunction(node) ?? node);
    return onlyCloses ?? (calls.length === 0 || !calls.every(isShutdown));
  });

/** As with a limit on idle time. A timer that has fired and waits for its turn can no longer be put off. */
const isPutOffByRequests = (model: Model, { library, activation, node }: Call): boolean =>
  library?.callee.path === 'timers.setTimeout' &&
  isLive(model, activation.node) &&
  ts.isBinaryExpression(consumerOf(node));

/** Makes an exit wait for the work that is queued. Throws `Blocked` where it cannot. */
export function delayExit(model: Model, turns: Turns, exit: Exit): void {
  const refuse = (): never => {
    throw new Blocked(`the exit at ${describePlace(exit.node)} cannot wait`);
  };
  const seen = new Set<Step>();
  // `isSure`: the process ends at this node, and not only on some path through what it calls.
  const delay = (node: TS.Node, isSure: boolean): void => {
    const step = stepAt(model, node) ?? refuse();
    const { fn } = step.graph;
    const calls = concurrentCalls(model, fn);
    if (seen.has(step) || (calls.length > 0 && calls.every(isTooLate)) || turns.isHeld(step)) return;
    seen.add(step);
    if (calls.some((it) => isPutOffByRequests(model, it))) refuse();
    const last = placeAround(node, node);
    const first = ts.isStatement(last) ? startOfEnding(last) : last;
    if (!canAwait(fn) && !turns.turning.has(fn) && calls.every(isImmediate)) {
      const { body } = fn as TS.FunctionLikeDeclaration;
      const isStraight = first === body || (!!body && ts.isBlock(body) && first === body.statements[0]);
      for (const call of calls) if (concurrentIn(model).has(call.activation)) delay(call.node, isSure && isStraight);
    } else if (isSure || calls.every(isShutdown)) {
      // That a library does not wait for its callback is no harm here, so the chain's caveat does not count.
      const mayEdit = isInlineHook(model, fn) ? turns.mayChange(first) : turns.mayEdit(first);
      if (!mayEdit || runsTooLate(model, fn) || isOutrun(model, turns.stepOf(first), exit)) refuse();
      turns.places.add(first);
      // One of the statements may wait in a way of its own.
      if (!turns.isHeld(step)) turns.places.add(last);
      if (!turns.isHeld(step)) refuse();
    } else turns.guard(step);
  };
  if (exit.isHandedOver) refuse();
  delay(exit.node, true);
}
