import type { Activation, Call, Event } from '../flow/types.js';
import type { Model } from '../handlers/types.js';
import { ts, type TS } from '../project/typescript.js';
import { consumerOf, contains, findInBody, isFunctionNode, isOperation, unwrap } from '../syntax/nodes.js';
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

/** What comes of the constant, such as an exit status, that the event's function returns after it. */
export function sequelAfter(model: Model, { node, activation }: Event, stepsOf: StepsOf): Sequel {
  if (!endsAfter(node, isJump)) return undefined;
  const statuses = findAllInBody(activation.node, ts.isReturnStatement)
    .filter((statement) => statement.end >= node.end && !areExclusive(model, node, statement))
    .flatMap(({ expression }) => outcomesOf(expression));
  // A bare `return` leaves its caller nothing to go by, so the command may end the process in some other way.
  if (statuses.some((status) => !status) || statuses.every((status) => status?.value === undefined)) return undefined;
  return agreed(statuses.map((status) => sequelOf(model, activation, status, stepsOf)));
}
