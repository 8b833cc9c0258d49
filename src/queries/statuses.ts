import type { Model } from '../analysis/model.js';
import type { Activation, Call, Event } from '../analysis/types.js';
import { memo, perObject } from '../project/memo.js';
import { ts, type TS } from '../project/typescript.js';
import {
  consumerOf,
  contains,
  enclosingFunction,
  findInBody,
  isFunctionNode,
  isOperation,
  unwrap,
} from '../syntax/nodes.js';
import { alwaysEnds, areExclusive, endsAfter, exits, guardsOf, isJump } from './branches.js';
import { callsMethod, findAllInBody, isNegation, literalOf, referenceOf, testsEquality } from './syntax.js';

type Known = ReturnType<typeof literalOf>;

/** What the callers of a function do with what it returns: keep the server from starting, or start it all the same. */
export type Sequel = 'stops' | 'serves' | undefined;

/** The places in an activation that lead to serving. */
type StepsOf = (activation: Activation) => readonly { node: TS.Node }[] | undefined;

const agreed = (sequels: readonly Sequel[]): Sequel =>
  sequels.every((sequel) => sequel === sequels[0]) ? sequels[0] : undefined;

function outcomesOf(expression: TS.Expression | undefined): Known[] {
  const node = expression && unwrap(expression);
  if (!node) return [{ value: undefined }];
  return ts.isConditionalExpression(node) ? [node.whenTrue, node.whenFalse].flatMap(outcomesOf) : [literalOf(node)];
}

/** What an expression comes to, where `isStatus` tells the expressions that are `status`. */
function evaluate(expression: TS.Expression, isStatus: (node: TS.Node) => boolean, status: Known): Known {
  const node = unwrap(expression);
  const inner = (part: TS.Expression): Known => evaluate(part, isStatus, status);
  if (isStatus(node)) return status;
  if (ts.isAwaitExpression(node)) return inner(node.expression);
  if (isNegation(node) || ts.isTypeOfExpression(node)) {
    const operand = inner(isNegation(node) ? node.operand : node.expression);
    return operand && { value: isNegation(node) ? !operand.value : typeof operand.value };
  }
  if (!ts.isBinaryExpression(node)) return literalOf(node);
  const [left, right, operator] = [inner(node.left), inner(node.right), node.operatorToken.getText()];
  if (operator === '&&' || operator === '||')
    return [left, right].find((side) => side && Boolean(side.value) === (operator === '||')) ?? (left && right);
  if (!left || !right) return undefined;
  const equality = testsEquality(node);
  if (equality !== undefined) {
    const isSame = operator.length === 2 ? (left.value ?? null) === (right.value ?? null) : left.value === right.value;
    return { value: isSame === equality };
  }
  const gap = Number(left.value) - Number(right.value);
  const value = { '<': gap < 0, '<=': gap <= 0, '>': gap > 0, '>=': gap >= 0 }[operator];
  return value === undefined ? undefined : { value };
}

/** What the conditions of a function that holds a status mean for its steps. */
function sequelIn(
  model: Model,
  owner: TS.Node,
  steps: readonly { node: TS.Node }[],
  isStatus: (node: TS.Node) => boolean,
  status: Known,
): Sequel {
  const reads = (node: TS.Node): boolean => findInBody(node, isStatus) !== undefined;
  const branches = findAllInBody(owner, ts.isIfStatement).filter(({ expression }) => reads(expression));
  const isEnd = (statement: TS.Node): boolean => isJump(statement) || exits(model, statement);
  return agreed(
    steps.map(({ node }): Sequel => {
      const guards = guardsOf(node).filter(([test]) => reads(test));
      for (const branch of branches.filter(({ end }) => end <= node.pos)) {
        if (alwaysEnds(branch.thenStatement, isEnd)) guards.push([branch.expression, false]);
        else if (alwaysEnds(branch.elseStatement, isEnd)) guards.push([branch.expression, true]);
      }
      const sequels = guards.map(([test, outcome]): Sequel => {
        const got = evaluate(test, isStatus, status);
        const wanted = typeof outcome === 'boolean' ? { value: outcome } : literalOf(outcome);
        if (!got || !wanted) return undefined;
        return (typeof outcome === 'boolean' ? Boolean(got.value) : got.value) === wanted.value ? 'serves' : 'stops';
      });
      return sequels.includes('stops') ? 'stops' : agreed(['serves', ...sequels]);
    }),
  );
}

const MAX_WRAPPERS = 3;

function sequelOfCall(model: Model, call: Call, status: Known, stepsOf: StepsOf, depth: number): Sequel {
  const { node, activation } = call;
  const awaited = ts.isAwaitExpression(consumerOf(node)) ? consumerOf(node) : node;
  const consumer = consumerOf(awaited);
  const isNamed = (name: TS.Node | undefined) => (part: TS.Node) =>
    part === node || (name !== undefined && referenceOf(part as TS.Expression) === name.getText());
  if (ts.isReturnStatement(consumer) || isFunctionNode(consumer))
    return depth < MAX_WRAPPERS ? sequelOf(model, activation, status, stepsOf, depth + 1) : undefined;
  if (callsMethod(consumer.parent, 'then')) {
    const [next] = consumer.parent.arguments;
    const run = next && isFunctionNode(next) ? model.callsTo(next)[0]?.callee : undefined;
    const name = next && isFunctionNode(next) ? next.parameters[0]?.name : undefined;
    return run && sequelIn(model, run.node, stepsOf(run) ?? [], isNamed(name), status);
  }
  const holder = ts.isVariableDeclaration(consumer)
    ? consumer.name
    : isOperation(consumer, ts.SyntaxKind.EqualsToken)
      ? consumer.left
      : undefined;
  const steps = (stepsOf(activation) ?? []).filter((step) => !areExclusive(model, node, step.node));
  const sequel = sequelIn(model, activation.node, steps, isNamed(holder), status);
  const isTested = (step: { node: TS.Node }): boolean => guardsOf(step.node).some(([test]) => contains(test, node));
  const isSeen = holder !== undefined || ts.isExpressionStatement(consumer) || steps.every(isTested);
  return sequel === 'serves' && !isSeen ? undefined : sequel;
}

function sequelOf(model: Model, { callers }: Activation, status: Known, stepsOf: StepsOf, depth = 0): Sequel {
  const calls = callers.filter(({ via }) => via !== 'outside');
  return agreed(
    calls.map((call) => (call.via === 'direct' ? sequelOfCall(model, call, status, stepsOf, depth) : undefined)),
  );
}

/** The constants that a function returns after a node; none where it may return anything else. */
function statusesAfter(model: Model, node: TS.Node, returns: readonly TS.ReturnStatement[]): Known[] {
  const statuses: Known[] = [];
  for (const statement of returns.filter(({ end }) => end >= node.end)) {
    if (areExclusive(model, node, statement)) continue;
    statuses.push(...outcomesOf(statement.expression));
    if (statuses.includes(undefined)) return [];
    if (endsAfter(node, (end) => end === statement)) break;
  }
  // A bare `return` leaves its caller nothing to go by, so the command may end the process in some other way.
  return statuses.every((status) => status?.value === undefined) ? [] : statuses;
}

/** Tells what comes of the constant, such as an exit status, that an event's function returns after it. */
export function sequelsIn(model: Model, stepsOf: StepsOf): (event: Event) => Sequel {
  const returnsOf = perObject((fn: TS.Node) => findAllInBody(fn, ts.isReturnStatement));
  const statusesAt = perObject((node: TS.Node) =>
    endsAfter(node, isJump) ? statusesAfter(model, node, returnsOf(enclosingFunction(node) ?? node)) : [],
  );
  const answers = perObject<Activation, Map<unknown, Sequel>>(() => new Map());
  return ({ node, activation }) =>
    agreed(
      statusesAt(node).map((status) =>
        memo(answers(activation), status?.value, () => sequelOf(model, activation, status, stepsOf)),
      ),
    );
}
