// Where the error of a missed deadline goes, from a request up to its handlers.
import { peek } from '../../analysis/domain/objects.js';
import { onlyConstant } from '../../analysis/domain/values.js';
import type { Call, LibraryCall, Summary } from '../../analysis/types.js';
import type { JsModel } from '../../handlers/model.js';
import { ts, type TS } from '../../project/typescript.js';
import { alwaysEnds, callsGlobal, findAllInBody, outwardFrom } from '../../syntax/expressions.js';
import { consumerOf, enclosingFunction, findInBody, isFunctionNode, unwrap } from '../../syntax/nodes.js';
import { nodeOf } from '../../syntax/places.js';
import { literalIn, propertyIn } from '../kit/options.js';
import { placeIn } from '../kit/place.js';
import { callsOf } from '../references/calls.js';
import { outermost } from '../references/mentions.js';
import { allOf, SAFE, unproven, type Verdict } from '../verdict.js';

/** What its own function does with a promise. */
interface PromiseUse {
  /** The `await` or the returned expression that takes it. Undefined where it is stored or dropped. */
  end: TS.Node | undefined;
  /** The functions given to `.catch`, and the `catch` clauses, that a failure meets, in order. */
  catchers: TS.Node[];
}

const isReturned = (node: TS.Node): boolean => {
  const consumer = consumerOf(node);
  return ts.isReturnStatement(consumer) || ts.isArrowFunction(consumer);
};

/** The call of a method on an expression, as in `node.then(…)`. */
export function methodCallOn(node: TS.Node): { name: string; call: TS.CallExpression } | undefined {
  const access = consumerOf(node);
  if (!ts.isPropertyAccessExpression(access)) return undefined;
  const { parent: call, name } = access;
  return ts.isCallExpression(call) && call.expression === access ? { name: name.text, call } : undefined;
}

const catchClausesAround = (node: TS.Node): TS.CatchClause[] =>
  [...outwardFrom(node)].flatMap((it) =>
    ts.isTryStatement(it.parent) && it.parent.tryBlock === it ? (it.parent.catchClause ?? []) : [],
  );

function promiseUseOf(promise: TS.Node): PromiseUse {
  const consumer = consumerOf(promise);
  if (ts.isAwaitExpression(consumer)) return { end: consumer, catchers: catchClausesAround(consumer) };
  if (isReturned(promise)) return { end: promise, catchers: [] };
  if (ts.isConditionalExpression(consumer) && consumer.condition !== outermost(promise)) return promiseUseOf(consumer);
  if (ts.isArrayLiteralExpression(consumer) && callsGlobal(consumer.parent, 'Promise.all')) {
    return promiseUseOf(consumer.parent);
  }
  const { name, call } = methodCallOn(promise) ?? {};
  if (!call) return { end: undefined, catchers: [] };
  const { end, catchers } = promiseUseOf(call);
  const catcher = name === 'catch' ? call.arguments[0] : name === 'then' ? call.arguments[1] : undefined;
  return { end, catchers: catcher ? [unwrap(catcher), ...catchers] : catchers };
}

/** The project's functions that a node calls. Empty unless it calls nothing else. */
function calleesAt(model: JsModel, node: TS.Node): Summary[] {
  const events = model.eventsAt(node);
  return events.every((it): it is Call => it.kind === 'call' && it.via === 'direct')
    ? events.map((it) => it.callee)
    : [];
}

function isErrorResult(model: JsModel, expression: TS.Expression): boolean {
  const literal = literalIn(expression);
  if (!literal) {
    const callees = calleesAt(model, unwrap(expression));
    return callees.length > 0 && callees.every(({ result }) => onlyConstant(peek(result, 'isError'))?.value === true);
  }
  const flag = propertyIn(literal, 'isError');
  if (!flag || !ts.isPropertyAssignment(flag)) return false;
  const isLast = !literal.properties.some((it) => ts.isSpreadAssignment(it) && it.pos > flag.pos);
  return isLast && unwrap(flag.initializer).kind === ts.SyntaxKind.TrueKeyword;
}

/** A `throw`, or the call of a function that does nothing else in the end. */
function throws(model: JsModel, node: TS.Node): boolean {
  if (ts.isThrowStatement(node)) return true;
  const call = ts.isExpressionStatement(node) || ts.isReturnStatement(node) ? node.expression : undefined;
  const callees = call ? calleesAt(model, unwrap(call)) : [];
  const alwaysThrows = (fn: TS.Node): boolean =>
    isFunctionNode(fn) &&
    !(ts.getCombinedModifierFlags(fn) & ts.ModifierFlags.Async) &&
    !findInBody(fn, ts.isReturnStatement) &&
    alwaysEnds(fn.body, ts.isThrowStatement);
  return callees.length > 0 && callees.every((callee) => alwaysThrows(nodeOf(callee)));
}

const leavesBlock = (node: TS.Node): boolean => ts.isReturnStatement(node) || ts.isBreakOrContinueStatement(node);

/** What a catcher makes of an error, on all paths. `result`: on some, an error result. */
function outcomeOf(model: JsModel, catcher: TS.Node): 'error' | 'result' | undefined {
  const body = ts.isCatchClause(catcher) ? catcher.block : isFunctionNode(catcher) ? catcher.body : undefined;
  if (!body) return undefined;
  if (!ts.isBlock(body)) return isErrorResult(model, body) ? 'result' : undefined;
  const answers = (node: TS.Node): boolean =>
    ts.isReturnStatement(node) && node.expression !== undefined && isErrorResult(model, node.expression);
  const exits = findAllInBody(body, leavesBlock).filter((exit) => !throws(model, exit));
  if (!exits.every(answers) || !alwaysEnds(body, (it) => throws(model, it) || answers(it))) return undefined;
  return exits.length > 0 ? 'result' : 'error';
}

interface FailurePath {
  /** The functions that the failure has left so far. */
  below: readonly TS.Node[];
  /** The failure may have become an error result, which must then be returned as it is. */
  isResult: boolean;
  /** The calls that have been judged, as an error and as a result. */
  judged: [Set<TS.Node>, Set<TS.Node>];
}

/** Whether a failure of the promise at a node is tried once, and reaches the client as an error. */
export function failureVerdict(
  model: JsModel,
  node: TS.Node,
  path: FailurePath = { below: [], isResult: false, judged: [new Set(), new Set()] },
): Verdict {
  const at = (place: TS.Node): string => placeIn(model.project, place);
  const fn = enclosingFunction(node);
  const { end, catchers } = promiseUseOf(node);
  if (!fn) return unproven(`it also runs outside any request, from ${at(node)}`);
  if (path.below.includes(fn)) return unproven(`the call at ${at(node)} may lead back to it, and so repeat it`);
  const judged = path.judged[path.isResult ? 1 : 0];
  if (judged.has(node)) return SAFE;
  judged.add(node);
  if (!end || fn.asteriskToken) return unproven(`its promise is not awaited where it is made, at ${at(node)}`);

  for (const outer of outwardFrom(node)) {
    if (ts.isIterationStatement(outer, false)) return unproven(`the loop at ${at(outer)} may repeat it`);
    const cleanUp = ts.isTryStatement(outer) && outer.finallyBlock && findInBody(outer.finallyBlock, leavesBlock);
    if (cleanUp) return unproven(`the \`finally\` at ${at(cleanUp)} may hide the timeout`);
  }
  const hiding = catchers.find((catcher) => !outcomeOf(model, catcher));
  if (hiding) return unproven(`the \`catch\` at ${at(hiding)} may go on as if the request had been answered`);
  const answering = catchers.filter((catcher) => outcomeOf(model, catcher) === 'result');
  const isValue = path.isResult || answering.some((catcher) => !ts.isCatchClause(catcher));
  if (
    isValue &&
    (!isReturned(end) || methodCallOn(node)?.name === 'then' || ts.isArrayLiteralExpression(node.parent))
  ) {
    return unproven(`its error result is not returned as it is, at ${at(node)}`);
  }

  const calls = callsOf(model, fn);
  if (!calls.ok) return unproven(calls.reason);
  const above = { ...path, below: [...path.below, fn], isResult: path.isResult || answering.length > 0 };
  return allOf(...calls.value.map((call) => () => failureVerdict(model, call, above)));
}

/** Whether each request that the model sees at a call waits for it, so that it may be cancelled with the request. */
export function isWaitedFor(calls: readonly LibraryCall[]): boolean {
  const events = new Set<LibraryCall | Call>(calls);
  for (const event of events) {
    if (event.kind === 'call' && event.via === 'handler') continue;
    const isInPlace = event.kind === 'library' || ['direct', 'inline', 'continuation'].includes(event.via);
    if (!isInPlace) return false;
    const consumer = consumerOf(nodeOf(event));
    if (!promiseUseOf(callsGlobal(consumer, 'Promise.all') ? consumer : nodeOf(event)).end) return false;
    for (const caller of event.summary.callers) events.add(caller);
  }
  return true;
}

/** The functions that a framework calls, and that an error of these calls may leave. */
export function exitsOf(model: JsModel, calls: readonly LibraryCall[]): Set<Summary> {
  const swallows = (catcher: TS.Node): boolean =>
    ts.isCatchClause(catcher) && !findInBody(catcher, (it) => throws(model, it));
  const events = new Set<LibraryCall | Call>(calls);
  const exits = new Set<Summary>();
  for (const event of events) {
    if (event.kind === 'call' && event.via === 'handler') exits.add(event.callee);
    else if (event.kind === 'library' || (event.via !== 'import' && event.via !== 'outside')) {
      const { end, catchers } = promiseUseOf(nodeOf(event));
      // `try { return work(); }` catches nothing that `work` rejects with.
      if ((end ? catchers : catchClausesAround(nodeOf(event))).some(swallows)) continue;
      for (const caller of event.summary.callers) events.add(caller);
    }
  }
  return exits;
}
