// Whether code that repeats a request has an end of its own, or goes on for as long as the other side says.

import { causedBy } from '../../analysis/call-graph.js';
import { contains } from '../../analysis/places.js';
import type { Call, Event, Loop } from '../../analysis/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { declarationOf } from '../../syntax/declarations.js';
import {
  callsMethod,
  directionOf,
  findAllInBody,
  findDeep,
  isOrdering,
  lastNameOf,
  loopCondition,
  referenceOf,
  targetOf,
} from '../../syntax/expressions.js';
import { consumerOf, enclosingFunction, findInBody, unwrap } from '../../syntax/nodes.js';
import { nodeOf } from '../../syntax/places.js';
import { drains, leavesLoop, readsClock, variablesIn } from './loops.js';

const CANCELLED = /^(?:aborted|throwIfAborted)$/;

function assignedBy(node: TS.Node): string | undefined {
  const target = targetOf(node);
  return target && referenceOf(target);
}

/** The tests that may end it, each with the definitions of the variables that it reads. */
function endingTests(code: TS.Node): TS.Node[] {
  const branches = findAllInBody(code, ts.isIfStatement).filter((it) => findInBody(it, leavesLoop));
  const tests = [loopCondition(code) ?? [], branches.map(({ expression }) => expression)].flat();
  const variables = tests.flatMap(variablesIn);
  const assigned = findAllInBody(code, ts.isBinaryExpression).filter(
    (it) => directionOf(it) === 0 && variables.some(({ text }) => assignedBy(it) === text),
  );
  const declared = variables.flatMap((it) => declarationOf(it) ?? []).filter((it) => contains(code, it));
  return [...tests, ...assigned, ...declared];
}

/** Whether other code may set a variable, as a timer sets `timedOut`. */
function isSetElsewhere(variable: TS.Identifier): boolean {
  const declaration = declarationOf(variable);
  if (!declaration || !ts.isVariableDeclaration(declaration)) return false;
  const own = enclosingFunction(variable);
  const sets = (node: TS.Node): boolean => assignedBy(node) === variable.text && enclosingFunction(node) !== own;
  return findDeep(enclosingFunction(declaration) ?? declaration.getSourceFile(), sets) !== undefined;
}

const isDeclaredIn = (code: TS.Node, variable: TS.Identifier): boolean => {
  const declaration = declarationOf(variable);
  return (
    declaration !== undefined && contains(ts.isIterationStatement(code, false) ? code.statement : code, declaration)
  );
};

/** Whether an expression has the same value in every turn, and so is nothing that a reply said. */
const isFixedIn = (code: TS.Node, expression: TS.Node): boolean =>
  variablesIn(expression).every(
    (it) => !isDeclaredIn(code, it) && !findInBody(code, (node) => assignedBy(node) === it.text),
  );

/** `tries < 20`, `rows.length >= limit` or `left--`, and not `page < reply.pages`. */
function isLimit(node: TS.Node, loop: TS.Node): boolean {
  if (directionOf(node) !== 0) return !isOrdering(consumerOf(node));
  const isEquality = ts.isBinaryExpression(node) && /^[=!]==?$/.test(node.operatorToken.getText());
  if (!isEquality && !isOrdering(node)) return false;
  const isStepped = (inner: TS.Node): boolean => {
    const name = ts.isIdentifier(inner) || ts.isPropertyAccessExpression(inner) ? referenceOf(inner) : undefined;
    return (
      name !== undefined && findInBody(loop, (it) => directionOf(it) !== 0 && assignedBy(it) === name) !== undefined
    );
  };
  const isLength = (inner: TS.Node): boolean =>
    !isEquality && drains(inner) && !variablesIn(inner).some((it) => isDeclaredIn(loop, it));
  const counts = (side: TS.Node): boolean => findInBody(side, (it) => isStepped(it) || isLength(it)) !== undefined;
  const { left, right } = node;
  return (counts(left) && isFixedIn(loop, right)) || (counts(right) && isFixedIn(loop, left));
}

export function isLimited(repeater: Loop | Call): boolean {
  const node = nodeOf(repeater);
  const isLoop = repeater.kind === 'loop';
  const code = isLoop ? node : (nodeOf(repeater.summary) as TS.FunctionLikeDeclaration).body;
  // A function that hands itself anything new may be counting.
  const isRepeat = ts.isCallExpression(node) && node.arguments.every((it) => ts.isIdentifier(unwrap(it)));
  if (!code || (!isLoop && !isRepeat)) return true;
  const own = loopCondition(code);
  const runsOut = own && !findInBody(own, isOrdering) && findInBody(own, (it) => drains(it) && isFixedIn(code, it));
  const heedsSignal = findInBody(code, (it) => ts.isPropertyAccessExpression(it) && CANCELLED.test(lastNameOf(it)));
  const limits = (test: TS.Node): boolean =>
    readsClock(repeater, test) ||
    findInBody(test, (it) => (isLoop ? isLimit(it, code) : isOrdering(it))) !== undefined ||
    variablesIn(test).some(isSetElsewhere);
  return Boolean(runsOut) || heedsSignal !== undefined || endingTests(code).some(limits);
}

export function advances(loop: Loop): boolean {
  const node = nodeOf(loop);
  const targets = findAllInBody(node, (it) => targetOf(it) !== undefined).map((it) => targetOf(it)!);
  const isInRequest = (target: TS.Expression): boolean => {
    const name = variablesIn(target)[0]?.text;
    const takes = (call: TS.CallExpression): boolean =>
      call.arguments.flatMap(variablesIn).some(({ text }) => text === name);
    return findAllInBody(node, ts.isCallExpression).some(
      (call) =>
        takes(call) && loop.summary.events.some((it) => it.node === call && it.fate === 'awaited' && !isPause(it)),
    );
  };
  return (
    findInBody(node, (it) => callsMethod(it, 'push', 'concat', 'set', 'add')) !== undefined || targets.some(isInRequest)
  );
}

/** A growing delay is no progress. */
function isPause(event: Event): boolean {
  const under = event.kind === 'call' ? [...causedBy([event.callee])].flatMap(({ events }) => events) : [event];
  return !under.some(
    (it) => it.kind === 'library' && (it.api.request ?? it.api.vendor ?? it.api.process ?? it.api.query),
  );
}
