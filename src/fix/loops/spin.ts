import { declarationOf } from '../../flow/declarations.js';
import { consumerOf, findInBody, unwrap } from '../../flow/syntax.js';
import type { Model } from '../../handlers/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { wait } from '../async/chain.js';
import { Draft } from '../kit/draft.js';
import { referencesTo } from '../kit/names.js';
import { bindsLoosely } from '../kit/options.js';
import { Blocked } from '../kit/plan.js';
import { linesOf, statementsAround } from '../kit/splices.js';
import { indentOf } from '../kit/style.js';
import type { Fix, FixScope } from '../types.js';
import { awaitingFix, awaitKeywordAt } from './awaiting.js';
import { isWritten } from './closed.js';

const TITLE = 'Await a timer';
const POLL_MS = 10;
/** Readings of the time in milliseconds. */
const CLOCK = /^(?:(?:Date|performance)\.now\(\)|\+?new Date(?:\(\))?(?:\.(?:getTime|valueOf)\(\))?)$/;

/** The calls that wait for a time, each with the code that turns its unit into milliseconds. */
const SLEEPS: Readonly<Record<string, string>> = {
  'Atomics.wait': '',
  'Bun.sleepSync': '',
  'deasync.sleep': '',
  'sleep.msleep': '',
  'sleep.sleep': ' * 1000',
  'sleep.usleep': ' / 1000',
};

const sleepAt = (draft: Draft, at: TS.Node): string =>
  draft.import(at, 'timers/promises', 'setTimeout', 'sleep', 'delay', 'pause');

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

/** How long a loop waits on the clock, as code, and the declaration that only served to measure that. */
function durationOf(loop: TS.Statement, condition: TS.Expression): { ms: string; spent?: TS.Node } | undefined {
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
    return { ms: length.getText(), spent: started.parent.parent };
  const end = isClock(small) ? ownVariable(loop, large) : undefined;
  const deadline = operationOf(end?.initializer, /^\+$/);
  if (end && deadline && isClock(deadline.left)) return { ms: deadline.right.getText(), spent: end.parent.parent };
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

/** Whether it is a loop that changes nothing, and so only waits for its condition to fail. */
export function isSpin(loop: TS.Node): loop is Spin {
  if (!ts.isWhileStatement(loop) && !ts.isDoStatement(loop) && !(ts.isForStatement(loop) && !loop.incrementor))
    return false;
  const condition = conditionOf(loop);
  return condition !== undefined && isIdle(loop.statement) && !findInBody(condition, isWritten);
}

/** A wait for a time becomes one timer. A wait for anything else looks again every few milliseconds. */
export function awaitInsteadOfSpinning(model: Model, loop: Spin, scope: FixScope): Fix {
  const condition = conditionOf(loop) as TS.Expression;
  const draft = new Draft(model.project, scope);
  const { semicolon, newline, indent } = draft.styleAt(loop);
  const sleep = `${awaitKeywordAt(loop)} ${sleepAt(draft, loop)}`;
  const margin = newline + indentOf(loop);
  const duration = ts.isForStatement(loop) && loop.initializer ? undefined : durationOf(loop, condition);
  if (duration && !ts.isLabeledStatement(loop.parent)) {
    if (duration.spent) draft.replaceRange(loop, linesOf(duration.spent), '');
    draft.replace(loop, [...commentsIn(loop), `${sleep}(${duration.ms})${semicolon}`].join(margin));
    return awaitingFix(draft, model, [loop], TITLE);
  }
  const readsClock = findInBody(condition, (node) => ts.isExpression(node) && isClock(node)) !== undefined;
  const lines = [...commentsIn(loop.statement), `${sleep}(${readsClock ? 1 : POLL_MS})${semicolon}`];
  const gap = loop.statement.getFullText().startsWith(';') ? ' ' : '';
  draft.replace(loop.statement, `${gap}{${lines.map((line) => margin + indent + line).join('')}${margin}}`);
  return awaitingFix(draft, model, [loop], TITLE);
}

/** The array of a wait that nothing can end early: made on the spot, or kept in a constant for such waits alone. */
function privateArray(array: TS.Expression | undefined): { spent?: TS.VariableStatement[] } | undefined {
  const inner = array && unwrap(array);
  if (inner && ts.isNewExpression(inner)) {
    if (inner.expression.getText() === 'SharedArrayBuffer') return { spent: [] };
    return /^(?:Int32|BigInt64)Array$/.test(inner.expression.getText())
      ? privateArray(inner.arguments?.[0])
      : undefined;
  }
  const declaration = inner && ts.isIdentifier(inner) ? declarationOf(inner) : undefined;
  if (!declaration || !ts.isVariableDeclaration(declaration) || !ts.isIdentifier(declaration.name)) return undefined;
  const statement = declaration.parent.parent;
  const uses = referencesTo(declaration.name);
  const isWaitedOn = (use: TS.Node): boolean => /^Atomics\.wait\(/.test(use.parent.getText());
  const made = privateArray(declaration.initializer);
  if (
    !made ||
    !ts.isVariableStatement(statement) ||
    statement.modifiers ||
    (uses.length > 1 && !uses.every(isWaitedOn))
  )
    return undefined;
  const isSpent = uses.length === 1 && statement.declarationList.declarations.length === 1;
  return { spent: isSpent ? [statement, ...(made.spent ?? [])] : [] };
}

/** `Atomics.wait` on an array that nothing notifies, or a library's sleep. */
export function awaitInsteadOfSleeping(model: Model, call: TS.Node, scope: FixScope): Fix {
  if (!ts.isCallExpression(call)) throw new Blocked('it is not written as a plain call');
  const draft = new Draft(model.project, scope);
  const [array, , expected, timeout] = call.arguments;
  const paths = new Set(model.eventsAt(call).map((event) => (event.kind === 'library' ? event.callee.path : '')));
  const [path = ''] = paths;
  const toMilliseconds = SLEEPS[path];
  if (paths.size > 1 || toMilliseconds === undefined) throw new Blocked('it waits for a callback, not for a time');
  const ms = path === 'Atomics.wait' ? timeout : array;
  if (path === 'Atomics.wait') {
    const kept = privateArray(array);
    if (!kept || !timeout || !/^0n?$/.test(expected?.getText() ?? ''))
      throw new Blocked('another thread may end this wait');
    const consumer = consumerOf(call);
    const isDiscarded =
      ts.isExpressionStatement(consumer) || ts.isVoidExpression(consumer) || ts.isArrowFunction(consumer);
    if (!isDiscarded) throw new Blocked('the outcome of the wait is used');
    for (const statement of kept.spent ?? []) draft.replaceRange(call, linesOf(statement), '');
  }
  if (!ms) throw new Blocked('it has no duration');
  draft.replaceRange(call, { start: call.getStart(), end: ms.getStart() }, `${sleepAt(draft, call)}(`);
  if (toMilliseconds && bindsLoosely(ms)) draft.wrap(ms, '(', ')');
  draft.replaceRange(call, { start: ms.end, end: call.end }, `${toMilliseconds})`);
  wait(draft, call);
  return awaitingFix(draft, model, [call], TITLE);
}
