import type { JsModel } from '../../handlers/model.js';
import { ts, type TS } from '../../project/typescript.js';
import { declarationOf } from '../../syntax/declarations.js';
import { consumerOf, unwrap } from '../../syntax/nodes.js';
import { awaitingFix } from '../async/awaiting.js';
import { wait } from '../async/chain/waiting.js';
import { Draft } from '../kit/draft.js';
import { globalAt, referencesTo } from '../kit/names.js';
import { bindsLoosely } from '../kit/options.js';
import { Blocked } from '../kit/plan.js';
import { linesOf } from '../kit/splices.js';
import type { Fix, FixScope } from '../types.js';
import { needsNumber } from './duration.js';

export const TITLE = 'Await a timer';

export const sleepAt = (draft: Draft, at: TS.Node): string =>
  draft.import(at, 'timers/promises', 'setTimeout', 'sleep', 'delay', 'pause');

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
export function awaitInsteadOfSleeping(model: JsModel, call: TS.Node, scope: FixScope): Fix {
  if (!ts.isCallExpression(call)) throw new Blocked('it is not written as a plain call');
  const draft = new Draft(model.project, scope);
  const [array, , expected] = call.arguments;
  const [sleeps, ...others] = new Set(
    model.eventsAt(call).map((it) => (it.kind === 'library' ? it.api.sleeps : undefined)),
  );
  if (!sleeps || others.length > 0) throw new Blocked('it waits for a callback, not for a time');
  const { argument, toMilliseconds = '', onCell } = sleeps;
  const ms = call.arguments[argument];
  if (onCell) {
    const kept = privateArray(array);
    if (!kept || !ms || !/^0n?$/.test(expected?.getText() ?? '')) throw new Blocked('another thread may end this wait');
    const consumer = consumerOf(call);
    const isDiscarded =
      ts.isExpressionStatement(consumer) || ts.isVoidExpression(consumer) || ts.isArrowFunction(consumer);
    if (!isDiscarded) throw new Blocked('the outcome of the wait is used');
    for (const statement of kept.spent ?? []) draft.replaceRange(call, linesOf(statement), '');
  }
  if (!ms) throw new Blocked('it has no duration');
  draft.replaceRange(call, { start: call.getStart(), end: ms.getStart() }, `${sleepAt(draft, call)}(`);
  if (toMilliseconds && bindsLoosely(ms)) draft.wrap(ms, '(', ')');
  if (!toMilliseconds && needsNumber(draft, model, ms)) draft.wrap(ms, `${globalAt(ms, 'Number')}(`, ')');
  draft.replaceRange(call, { start: ms.end, end: call.end }, `${toMilliseconds})`);
  wait(draft, call);
  return awaitingFix(draft, model, [call], TITLE, { replaced: onCell && array ? [array] : [] });
}
