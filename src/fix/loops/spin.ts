import type { Model } from '../../handlers/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { declarationOf } from '../../syntax/declarations.js';
import { findInBody, unwrap } from '../../syntax/nodes.js';
import { Draft } from '../kit/draft.js';
import { referencesTo } from '../kit/names.js';
import { linesOf } from '../kit/splices.js';
import { statementsAround } from '../kit/statements.js';
import { indentOf } from '../kit/style.js';
import type { Fix, FixScope } from '../types.js';
import { awaitingFix, awaitKeywordAt, beginTurnsWith } from './awaiting.js';
import { isWritten } from './closed.js';
import { interruptedAt } from './devices.js';
import { needsNumber } from './duration.js';
import { sleepAt, TITLE } from './sleep.js';

const POLL_MS = 10;
/** Readings of the time in milliseconds. */
const CLOCK = /^(?:(?:Date|performance)\.now\(\)|\+?new Date(?:\(\))?(?:\.(?:getTime|valueOf)\(\))?)$/;

const isClock = (node: TS.Expression): boolean => CLOCK.test(unwrap(node).getText());

const operationOf = (node: TS.Expression | undefined, operator: RegExp): TS.BinaryExpression | undefined => {
  const inner = node && unwrap(node);
  return inner && ts.isBinaryExpression(inner) && operator.test(inner.operatorToken.getText()) ? inner : undefined;
};

/** A turn that does nothing, or awaits something that is already there. */
function isIdle(statement: TS.Statement): boolean {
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

function commentsIn(node: TS.Node): string[] {
  const { text } = node.getSourceFile();
  const comments = new Map<number, string>();
  const visit = (inner: TS.Node): void => {
    const ranges = [
      ...(ts.getTrailingCommentRanges(text, inner.pos) ?? []),
      ...(ts.getLeadingCommentRanges(text, inner.pos) ?? []),
    ];
    for (const { pos, end } of ranges) if (pos > node.getStart()) comments.set(pos, text.slice(pos, end));
    inner.getChildren().forEach(visit);
  };
  visit(node);
  return [...comments.values()];
}

type Spin = TS.WhileStatement | TS.DoStatement | TS.ForStatement;

const conditionOf = (loop: Spin): TS.Expression | undefined =>
  ts.isForStatement(loop) ? loop.condition : loop.expression;

const readsClock = (root: TS.Node): boolean =>
  findInBody(root, (node) => ts.isExpression(node) && isClock(node)) !== undefined;

/** A turn that only reads the clock into a variable, or looks whether to leave. */
function onlyLooks(statement: TS.Statement): boolean {
  if (ts.isBlock(statement)) return statement.statements.every(onlyLooks);
  if (ts.isIfStatement(statement)) {
    const { expression, thenStatement, elseStatement } = statement;
    return (
      !findInBody(expression, isWritten) && onlyLooks(thenStatement) && (!elseStatement || onlyLooks(elseStatement))
    );
  }
  const isReading =
    ts.isVariableStatement(statement) ||
    (ts.isExpressionStatement(statement) && operationOf(statement.expression, /^=$/));
  const isExit = ts.isBreakStatement(statement) || ts.isReturnStatement(statement) || ts.isThrowStatement(statement);
  if (!isReading) return isExit || isIdle(statement);
  return readsClock(statement) && !findInBody(statement, (node) => ts.isCallExpression(node) && !isClock(node));
}

/** Whether it is a loop that does no work, and so only waits. */
export function isSpin(loop: TS.Node): loop is Spin {
  if (!ts.isWhileStatement(loop) && !ts.isDoStatement(loop) && !(ts.isForStatement(loop) && !loop.incrementor))
    return false;
  const condition = conditionOf(loop);
  return onlyLooks(loop.statement) && !(condition && findInBody(condition, isWritten));
}

/** A wait for a time becomes one timer. A wait for anything else looks again every few milliseconds. */
export function awaitInsteadOfSpinning(model: Model, loop: Spin, scope: FixScope): Fix {
  const condition = conditionOf(loop);
  const draft = new Draft(model.project, scope);
  const { semicolon, newline, indent } = draft.styleAt(loop);
  const sleep = `${awaitKeywordAt(loop)} ${sleepAt(draft, loop)}`;
  const margin = newline + indentOf(loop);
  const pause = `${sleep}(${readsClock(loop) ? 1 : POLL_MS})${semicolon}`;
  const finish = (): Fix => awaitingFix(draft, model, [loop], TITLE, interruptedAt(model, loop));
  if (!condition || !isIdle(loop.statement)) {
    beginTurnsWith(draft, loop, pause);
    return finish();
  }
  const duration = ts.isForStatement(loop) && loop.initializer ? undefined : durationOf(loop, condition);
  if (duration && !ts.isLabeledStatement(loop.parent)) {
    if (duration.spent) draft.replaceRange(loop, linesOf(duration.spent), '');
    const ms = needsNumber(draft, model, duration.ms) ? `Number(${duration.ms.getText()})` : duration.ms.getText();
    draft.replace(loop, [...commentsIn(loop), `${sleep}(${ms})${semicolon}`].join(margin));
    return finish();
  }
  const lines = [...commentsIn(loop.statement), pause];
  const gap = loop.statement.getFullText().startsWith(';') ? ' ' : '';
  draft.replace(loop.statement, `${gap}{${lines.map((line) => margin + indent + line).join('')}${margin}}`);
  return finish();
}
