// Adds a listener for `error` where an emitter is made.
import { ts, type TS } from '../../project/typescript.js';
import type { Unheard } from '../../queries/emitters.js';
import { declarationAt } from '../../syntax/declarations.js';
import { callsGlobal, callsMethod, isJump } from '../../syntax/expressions.js';
import { consumerOf, enclosingFunction, findInBody, isOperation, literalName } from '../../syntax/nodes.js';
import { nodeOf } from '../../syntax/places.js';
import type { Draft } from '../kit/draft.js';
import { globalAt, isMentioned } from '../kit/names.js';
import { isSimple } from '../kit/options.js';
import { Blocked } from '../kit/plan.js';
import { endOf, statementsAround } from '../kit/statements.js';
import { indentOf, quoted, startsLine } from '../kit/style.js';
import type { Fix } from '../types.js';
import { allOf, judgedFix, SAFE, unproven } from '../verdict.js';

/** The statement that does nothing but keep the emitter, with the name that it keeps it under. */
function holderOf(node: TS.Node): { statement: TS.Statement; name: string } | undefined {
  const user = consumerOf(node);
  if (ts.isVariableDeclaration(user) && ts.isIdentifier(user.name) && ts.isVariableStatement(user.parent.parent))
    return { statement: user.parent.parent, name: user.name.text };
  const isKept = isOperation(user, ts.SyntaxKind.EqualsToken) && isSimple(user.left);
  return isKept && ts.isExpressionStatement(user.parent)
    ? { statement: user.parent, name: user.left.getText() }
    : undefined;
}

/** What rejects the promise whose executor makes the emitter. It gains that parameter if need be. */
function rejecterAt(draft: Draft, node: TS.Node): string | undefined {
  const executor = enclosingFunction(node);
  if (!executor || !ts.isNewExpression(executor.parent) || !callsGlobal(executor.parent, 'Promise')) return undefined;
  const [resolve, reject] = executor.parameters;
  if (reject) {
    const name = literalName(reject.name);
    return name !== undefined && declarationAt(node, name) === reject ? name : undefined;
  }
  if (!resolve) return undefined;
  const name = draft.freshName(executor, 'reject');
  const isBare =
    executor.getSourceFile().text[executor.parameters.pos - 1] !== '(' || executor.getStart() === resolve.getStart();
  draft.wrap(resolve, isBare ? '(' : '', `, ${name}${isBare ? ')' : ''}`);
  return name;
}

/** The `child` of `child.on(…).once(…)`. */
const subjectOf = (node: TS.Expression): TS.Expression =>
  callsMethod(node, 'on', 'once') ? subjectOf(node.expression.expression) : node;

/**
 * The start of the promise that waits for an emitter, where nothing else is waited for before it: its first statement
 * or, if it has none, the emitter's name.
 */
function waiterAfter(statement: TS.Statement, name: string): TS.Node | undefined {
  const later = statementsAround(statement)?.filter(({ pos }) => pos >= statement.end) ?? [];
  const leaves = (node: TS.Node): boolean => ts.isAwaitExpression(node) || isJump(node) || callsGlobal(node, 'Promise');
  const next = later.find((it) => findInBody(it, leaves));
  const isPlain =
    next && (ts.isExpressionStatement(next) || ts.isVariableStatement(next) || ts.isReturnStatement(next));
  const promise = isPlain ? findInBody(next, (node) => callsGlobal(node, 'Promise')) : undefined;
  const [executor] = promise && ts.isNewExpression(promise) ? (promise.arguments ?? []) : [];
  if (!executor || !ts.isArrowFunction(executor) || executor.parameters.length === 0) return undefined;
  const { body } = executor;
  const first = ts.isBlock(body) ? body.statements[0] : subjectOf(body);
  if (!ts.isBlock(body) && first?.getText() !== name) return undefined;
  return first && isMentioned(executor, name) && declarationAt(first, name) === declarationAt(statement, name)
    ? first
    : undefined;
}

export function listenForError(draft: Draft, { call, emitter, isClosed, isWaitedFor }: Unheard): Fix {
  const node = nodeOf(call);
  const style = draft.styleAt(node);
  const holder = holderOf(node);
  const waiter = holder && !emitter.recovers ? waiterAfter(holder.statement, holder.name) : undefined;
  const rejecter = emitter.recovers ? undefined : rejecterAt(draft, waiter ?? node);
  if (!rejecter && isWaitedFor) throw new Blocked('other code waits for it, and would have to learn of the failure');
  const label = quoted(`${emitter.kind[0]!.toUpperCase()}${emitter.kind.slice(1)} error:`, style);
  // The whole error may hold the client, and with it a password.
  const listener = rejecter ?? `(error) => ${globalAt(node, 'console')}.error(${label}, error.message)`;
  const listening = `.on(${quoted('error', style)}, ${listener})`;
  if (waiter && rejecter && !ts.isStatement(waiter)) draft.wrap(waiter, '', listening);
  else if (holder && waiter && rejecter && ts.isStatement(waiter))
    draft.before(waiter, `${holder.name}${listening}${style.semicolon}`);
  else if (holder && statementsAround(holder.statement) && startsLine(holder.statement)) {
    const { statement, name } = holder;
    const comments = ts.getTrailingCommentRanges(statement.getSourceFile().text, endOf(statement));
    const end = comments?.at(-1)?.end ?? endOf(statement);
    const isLineEnd = /^[ \t]*(?:\r?\n|$)/.test(statement.getSourceFile().text.slice(end));
    if (!isLineEnd) throw new Blocked('other code follows on its line');
    draft.replaceRange(
      statement,
      { start: end, end },
      `${style.newline}${indentOf(statement)}${name}${listening}${style.semicolon}`,
    );
  } else if (ts.isNewExpression(node) && !node.arguments) draft.wrap(node, '', `()${listening}`);
  else draft.wrap(node, '', listening);

  const verdict = allOf(
    () => (emitter.recovers ? SAFE : unproven(`a ${emitter.kind} that has failed does not recover`)),
    () => (isClosed ? SAFE : unproven('other files can get at it, and may count on the process to end')),
  );
  const difference = rejecter
    ? 'The promise is rejected, and what else it started is not cleaned up'
    : 'The error is only logged, so code that waits for this may wait on, or report a success';
  return {
    ...judgedFix('Listen for error', verdict, emitter.recovers ? [] : [difference], draft.edits()),
    retypes: true,
  };
}
