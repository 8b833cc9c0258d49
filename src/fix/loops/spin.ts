import type { JsModel } from '../../handlers/model.js';
import { childrenOf, isNode, type Token } from '../../project/tokens.js';
import { ts, type TS } from '../../project/typescript.js';
import { findInBody, isWritten } from '../../syntax/nodes.js';
import { awaitingFix } from '../async/awaiting.js';
import { awaitKeywordAt } from '../async/chain/waiting.js';
import { Draft } from '../kit/draft.js';
import { linesOf } from '../kit/splices.js';
import { indentOf } from '../kit/style.js';
import type { Fix, FixScope } from '../types.js';
import { needsNumber } from './duration.js';
import { beginIterationsWith } from './iterations.js';
import { conditionOf, isClock, isIdle, operationOf, pauseOf, type Spin } from './pauses.js';
import { sleepAt, TITLE } from './sleep.js';

const POLL_MS = 10;

function commentsIn(node: TS.Node): string[] {
  const { text } = node.getSourceFile();
  const comments = new Map<number, string>();
  const addAt = (offset: number): void => {
    const ranges = [
      ...(ts.getTrailingCommentRanges(text, offset) ?? []),
      ...(ts.getLeadingCommentRanges(text, offset) ?? []),
    ];
    for (const { pos, end } of ranges)
      if (pos > node.getStart() && pos < node.end) comments.set(pos, text.slice(pos, end));
  };
  const visit = (inner: TS.Node | Token): void => {
    addAt(inner.pos);
    if (isNode(inner)) childrenOf(inner).forEach(visit);
    addAt(inner.end);
  };
  visit(node);
  return [...comments.values()];
}

const readsClock = (root: TS.Node): boolean =>
  findInBody(root, (node) => ts.isExpression(node) && isClock(node)) !== undefined;

/** An iteration that only reads the clock into a variable, or looks whether to leave. */
function onlyChecksClock(statement: TS.Statement): boolean {
  if (ts.isBlock(statement)) return statement.statements.every(onlyChecksClock);
  if (ts.isIfStatement(statement)) {
    const { expression, thenStatement, elseStatement } = statement;
    return (
      !findInBody(expression, isWritten) &&
      onlyChecksClock(thenStatement) &&
      (!elseStatement || onlyChecksClock(elseStatement))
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
  return onlyChecksClock(loop.statement) && !(condition && findInBody(condition, isWritten));
}

/** A wait for a time becomes one timer. A wait for anything else looks again every few milliseconds. */
export function awaitInsteadOfSpinning(model: JsModel, loop: Spin, scope: FixScope): Fix {
  const condition = conditionOf(loop);
  const draft = new Draft(model.project, scope);
  const { semicolon, newline, indent } = draft.styleAt(loop);
  const sleep = `${awaitKeywordAt(loop)} ${sleepAt(draft, loop)}`;
  const margin = newline + indentOf(loop);
  const pause = `${sleep}(${readsClock(loop) ? 1 : POLL_MS})${semicolon}`;
  const finish = (): Fix => awaitingFix(draft, model, [loop], TITLE);
  if (!condition || !isIdle(loop.statement)) {
    beginIterationsWith(draft, loop, pause);
    return finish();
  }
  const duration = pauseOf(loop);
  if (duration) {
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
