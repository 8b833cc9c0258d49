import { atomsOf } from '../analysis/domain/values.js';
import type { Model } from '../analysis/model.js';
import { dataIn, hasTag, inputsIn, isUnbounded } from '../analysis/taint/data.js';
import { causedBy } from '../analysis/trace.js';
import type { Call, Event, Input, Loop, Value } from '../analysis/types.js';
import { loopCondition } from '../javascript/interpreter/operators.js';
import { keepsCount } from '../javascript/objects/iteration.js';
import { ts, type TS } from '../project/typescript.js';
import { declarationOf } from '../syntax/declarations.js';
import { contains, findInBody, isOperation, unwrap } from '../syntax/nodes.js';
import { outlineOf } from '../syntax/outline.js';
import { isJump } from './branches.js';
import { callsGlobal, directionOf, findAllInBody, isOrdering, lastNameOf, referenceOf, targetOf } from './syntax.js';
import { letsOthersRun } from './yielding.js';

/** Why a loop holds the event loop: it waits for the clock or a flag, or an argument sets its count. */
export type Busy = { kind: 'clock' | 'flag' } | { kind: 'count'; input: Input };

const leavesLoop = (node: TS.Node): boolean => ts.isBreakStatement(node) || isJump(node);

/** The conditions that decide when it ends. */
function exitTests(node: TS.IterationStatement): TS.Expression[] {
  const test = loopCondition(node);
  const own = test && unwrap(test).kind !== ts.SyntaxKind.TrueKeyword && !ts.isNumericLiteral(test) ? [test] : [];
  if (own.length > 0) return own;
  const breaking = findAllInBody(node.statement, ts.isIfStatement).filter((inner) => findInBody(inner, leavesLoop));
  return breaking.map(({ expression }) => expression);
}

const eventsUnder = ({ activation }: Loop, root: TS.Node): Event[] =>
  activation.events.filter((event) => contains(root, event.node) && event.kind !== 'loop');

function readsClock(loop: Loop, root: TS.Node): boolean {
  const events = eventsUnder(loop, root);
  const inner = [...causedBy(events.flatMap((event) => (event.kind === 'call' ? event.callee : [])))];
  const reached = [...events, ...(inner.length <= 2 ? inner.flatMap((one) => one.events) : [])];
  return reached.some((event) => event.kind === 'library' && event.api.clock);
}

/** The expressions that give a variable its values within the loop. */
function sourcesOf(loop: TS.Node, variable: TS.Identifier): TS.Node[] {
  const declaration = declarationOf(variable);
  const updates = findAllInBody(loop, (node) => {
    const target = targetOf(node);
    return target !== undefined && referenceOf(target) === variable.text;
  });
  const isInBody = declaration && contains((loop as TS.IterationStatement).statement, declaration);
  return isInBody ? [...updates, declaration] : updates;
}

const variablesIn = (root: TS.Node): TS.Identifier[] =>
  findAllInBody(root, ts.isIdentifier).filter(
    (node) => !(ts.isPropertyAccessExpression(node.parent) && node.parent.name === node),
  );

const readsMember = (node: TS.Node, ...names: string[]): boolean =>
  ts.isPropertyAccessExpression(node) && names.includes(node.name.text);

const drains = (node: TS.Node): boolean => readsMember(node, 'length', 'size', 'shift', 'pop', 'next', 'exec');

/** `list.length < n`, in a loop that fills the list. */
const waitsToFill = (node: TS.Node): boolean =>
  isOrdering(node) && node.operatorToken.getText().startsWith('<') && readsMember(node.left, 'length', 'size');

function spin(loop: Loop, node: TS.IterationStatement): Busy | undefined {
  const tests = exitTests(node);
  if (tests.length === 0) return undefined;
  const sources = tests.flatMap(variablesIn).flatMap((variable) => sourcesOf(node, variable));
  // A variable that the loop advances, or a list that it drains, ends it by itself.
  if (sources.some((source) => !readsClock(loop, source)) || tests.some((test) => findInBody(test, drains)))
    return undefined;
  if ([...tests, ...sources].some((place) => readsClock(loop, place))) {
    const sleeps = [...causedBy([loop.activation])].some(({ events }) =>
      events.some((event) => event.kind === 'library' && event.api.blocks === 'sleep'),
    );
    return sleeps ? undefined : { kind: 'clock' };
  }
  const isPoll = (call: TS.Node): boolean =>
    callsGlobal(call, 'Promise.resolve') ||
    callsGlobal(call, 'Atomics.load') ||
    (ts.isCallExpression(call) &&
      call.arguments.length === 0 &&
      /^#?(?:is|has)[A-Z]/.test(lastNameOf(call.expression))) ||
    loop.activation.events.some(
      (event) => event.node === call && event.kind === 'library' && event.api.blocks === 'metadata',
    );
  const changesState = (inner: TS.Node): boolean => {
    const target = targetOf(inner);
    return target
      ? !ts.isIdentifier(target)
      : ts.isDeleteExpression(inner) || ((ts.isCallExpression(inner) || ts.isNewExpression(inner)) && !isPoll(inner));
  };
  return findInBody(node, changesState) ? undefined : { kind: 'flag' };
}

/** A field of what a library made from the input, such as a document's page count, is no number that the caller sent. */
const isMeasured = (input: Input): boolean => hasTag(input, 'converted') && hasTag(input, 'picked') && !input.cleared;

const countIn = (value: Value, { checks }: Event): Input | undefined =>
  inputsIn(value.filter((atom) => atom.kind !== 'object')).find(
    (input) => isUnbounded(input, checks) && !hasTag(input, 'length') && !hasTag(input, 'item') && !isMeasured(input),
  );

function counted(loop: Loop, node: TS.IterationStatement): Busy | undefined {
  const test = loopCondition(node);
  const limits = loop.operands.filter((_, index) => index % 2 === 1);
  const inputs = limits.map((limit) => countIn(limit, loop));
  const [input] = inputs;
  if (
    !test ||
    !input ||
    inputs.includes(undefined) ||
    limits.some((limit) => dataIn(limit).some((data) => hasTag(data, 'length')))
  )
    return undefined;
  if (findInBody(test, (inner) => isOperation(inner, ts.SyntaxKind.AmpersandAmpersandToken))) return undefined;
  // Halving or doubling takes a few dozen turns at most.
  const updates = variablesIn(test).flatMap((variable) => sourcesOf(node, variable));
  const grows =
    updates.length > 0 ? updates.every((update) => directionOf(update) !== 0) : findInBody(test, waitsToFill);
  const breaks = findInBody(
    node.statement,
    (inner) =>
      ts.isBreakStatement(inner) &&
      ts.findAncestor(inner, (outer) => ts.isIterationStatement(outer, false) || ts.isSwitchStatement(outer)) === node,
  );
  const returnsAtEnd = keepsCount(node.statement) && findInBody(node.statement, ts.isReturnStatement);
  return grows && !breaks && !returnsAtEnd ? { kind: 'count', input } : undefined;
}

const isArrayMaker = (node: TS.Node): boolean =>
  callsGlobal(node, 'Array') ||
  callsGlobal(node, 'Array.from') ||
  (ts.isCallExpression(node) &&
    ts.isPropertyAccessExpression(node.expression) &&
    isArrayMaker(unwrap(node.expression.expression)));

/** `Array.from({ length: n }, …)`, or a pass over `Array(n)`. */
function generated(loop: Loop): Busy | undefined {
  const lists = atomsOf(loop.over, 'object').filter(({ node }) => isArrayMaker(node) && contains(loop.node, node));
  const input = countIn(
    lists.flatMap((list) => list.sizedBy),
    loop,
  );
  const callbacks = loop.activation.events.flatMap((event) =>
    event.kind === 'call' && event.loop === loop ? event.callee : [],
  );
  return input && !callbacks.some((callback) => letsOthersRun(callback, callback.node))
    ? { kind: 'count', input }
    : undefined;
}

export function busyLoop(loop: Loop): Busy | undefined {
  const { node, activation } = loop;
  if (!ts.isIterationStatement(node, false) || ts.isForOfStatement(node) || ts.isForInStatement(node))
    return loop.over.some((atom) => atom.kind === 'object' && atom.sizedBy.length > 0) ? generated(loop) : undefined;
  const isSteered =
    outlineOf(node.getSourceFile()).assignedInLoop.has(node) &&
    ts.isForStatement(node) &&
    node.incrementor &&
    node.condition;
  const busy = counted(loop, node) ?? (isSteered ? undefined : spin(loop, node));
  return busy && !letsOthersRun(activation, node) ? busy : undefined;
}

/** The argument that sets how deep a function calls itself, where it counts down with no yield and nothing else ends it. */
export function busyRecursion(call: Call): Input | undefined {
  const { node, activation, callee, loop } = call;
  if (callee.node !== activation.node || loop || !ts.isCallExpression(node)) return undefined;
  const position = node.arguments.findIndex(
    (argument) => isOperation(argument, ts.SyntaxKind.MinusToken) && ts.isIdentifier(argument.left),
  );
  const walksData = node.arguments.some((argument) =>
    findInBody(argument, (inner) => ts.isPropertyAccessExpression(inner) || ts.isElementAccessExpression(inner)),
  );
  const isRetry = ts.findAncestor(node, (outer) => (outer === activation.node ? 'quit' : ts.isCatchClause(outer)));
  const input = position >= 0 && !walksData && !isRetry ? countIn(call.args[position] ?? [], call) : undefined;
  return input && !letsOthersRun(activation, activation.node) ? input : undefined;
}

/** The first such call in each function: `fib(n - 1) + fib(n - 2)` is one fault. */
export function busyRecursionsOf(model: Model): Call[] {
  const calls = model.activations
    .flatMap(({ events }) => events.filter((event) => event.kind === 'call'))
    .filter(busyRecursion);
  return calls.filter(
    (call) => !calls.some((other) => other.callee.node === call.callee.node && other.node.pos < call.node.pos),
  );
}
