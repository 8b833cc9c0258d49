// The loops that only let a fixed time pass.
import { ts, type TS } from '../../project/typescript.js';
import { declarationOf } from '../../syntax/declarations.js';
import { findInBody, unwrap } from '../../syntax/nodes.js';
import { perObject } from '../../util/memo.js';
import { referencesTo, walk } from '../kit/names.js';
import { statementsAround } from '../kit/statements.js';

export type Spin = TS.WhileStatement | TS.DoStatement | TS.ForStatement;

export const conditionOf = (loop: Spin): TS.Expression | undefined =>
  ts.isForStatement(loop) ? loop.condition : loop.expression;

/** Readings of the time in milliseconds. */
const CLOCK = /^(?:(?:Date|performance)\.now\(\)|\+?new Date(?:\(\))?(?:\.(?:getTime|valueOf)\(\))?)$/;

export const isClock = (node: TS.Expression): boolean => CLOCK.test(unwrap(node).getText());

export const operationOf = (node: TS.Expression | undefined, operator: RegExp): TS.BinaryExpression | undefined => {
  const inner = node && unwrap(node);
  return inner && ts.isBinaryExpression(inner) && operator.test(inner.operatorToken.getText()) ? inner : undefined;
};

/** An iteration that does nothing, or awaits something that is already there. */
export function isIdle(statement: TS.Statement): boolean {
  if (ts.isBlock(statement)) return statement.statements.every(isIdle);
  const isPointless = /^(?:await (?:null|undefined|0|Promise\.resolve\(\))|continue|void 0);?$/.test(
    statement.getText(),
  );
  return ts.isEmptyStatement(statement) || isPointless;
}

/** The variable that the statement just above the loop declares for the loop alone. */
function ownVariable(loop: TS.Statement, use: TS.Expression): TS.VariableDeclaration | undefined {
  const declaration = ts.isIdentifier(use) ? declarationOf(use) : undefined;
  if (!declaration || !ts.isVariableDeclaration(declaration) || !ts.isIdentifier(declaration.name)) return undefined;
  const siblings = statementsAround(loop) ?? [];
  const previous = siblings[siblings.indexOf(loop) - 1];
  const isAlone = previous && ts.isVariableStatement(previous) && previous.declarationList.declarations.length === 1;
  return isAlone && declaration.parent.parent === previous && referencesTo(declaration.name).length === 1
    ? declaration
    : undefined;
}

/** How long a loop waits on the clock, and the declaration that only served to measure that. */
function durationOf(loop: TS.Statement, condition: TS.Expression): { ms: TS.Expression; spent?: TS.Node } | undefined {
  const comparison = operationOf(condition, /^[<>]=?$/);
  if (!comparison) return undefined;
  const isLess = comparison.operatorToken.getText().startsWith('<');
  const [small, large] = isLess ? [comparison.left, comparison.right] : [comparison.right, comparison.left];
  // Only a bound that stands still can be worked out once.
  if (
    findInBody(
      large,
      (node) =>
        ts.isCallOrNewExpression(node) ||
        (ts.isPropertyAccessExpression(node) && node.expression.kind === ts.SyntaxKind.ThisKeyword),
    )
  )
    return undefined;

  const elapsed = operationOf(small, /^-$/);
  const sum = operationOf(large, /^\+$/);
  const [start, length] =
    elapsed && isClock(elapsed.left) ? [elapsed.right, large] : isClock(small) && sum ? [sum.left, sum.right] : [];
  const started = start && ownVariable(loop, start);
  if (length && started?.initializer && isClock(started.initializer))
    return { ms: length, spent: started.parent.parent };
  const end = isClock(small) ? ownVariable(loop, large) : undefined;
  const deadline = operationOf(end?.initializer, /^\+$/);
  if (end && deadline && isClock(deadline.left)) return { ms: deadline.right, spent: end.parent.parent };
  return undefined;
}

/** What one timer can stand in for. */
export function pauseOf(loop: Spin): ReturnType<typeof durationOf> {
  const condition = conditionOf(loop);
  const isPlain =
    !ts.isLabeledStatement(loop.parent) && !(ts.isForStatement(loop) && (loop.initializer ?? loop.incrementor));
  return condition && isPlain && isIdle(loop.statement) ? durationOf(loop, condition) : undefined;
}

/** The readings of the clock under a node that only measure such a pause, and are gone once it is a timer. */
export const pausesIn = perObject((root: TS.Node): TS.Node[] => {
  const readings: TS.Node[] = [];
  const collect = (node: TS.Node): unknown => ts.isExpression(node) && isClock(node) && readings.push(node);
  walk(root, (loop) => {
    const pause =
      ts.isWhileStatement(loop) || ts.isDoStatement(loop) || ts.isForStatement(loop) ? pauseOf(loop) : undefined;
    if (!pause || findInBody(pause.ms, (it) => ts.isExpression(it) && isClock(it))) return;
    for (const part of [loop, pause.spent ?? loop]) walk(part, collect);
  });
  return readings;
});
