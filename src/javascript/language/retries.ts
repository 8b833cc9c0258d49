// The loops and the `catch` blocks that run a call again.

import type { Retry } from '../../analysis/language.js';
import { contains } from '../../analysis/places.js';
import type { Event } from '../../analysis/types.js';
import { RETRY } from '../../catalog/heuristics.js';
import { ts, type TS } from '../../project/typescript.js';
import { alwaysEnds, findAllInBody, isJump, outwardFrom } from '../../syntax/expressions.js';
import { findInBody } from '../../syntax/nodes.js';
import { nodeOf } from '../../syntax/places.js';

const isExit = (node: TS.Node): boolean => ts.isReturnStatement(node) || ts.isBreakStatement(node);

/** The loop or the `catch` in an event's own function that runs it again when it fails. */
export function retryOf(event: Event): Retry | undefined {
  const [node, { summary }] = [nodeOf(event), event];
  const around = [...outwardFrom(node)];
  for (const [index, block] of around.entries()) {
    const { parent: statement } = block;
    if (!ts.isTryStatement(statement) || block !== statement.tryBlock || !statement.catchClause) continue;
    const { catchClause } = statement;
    const again = summary.events.find(
      (it) => it.kind === 'call' && it.callee.node === summary.node && contains(catchClause, it.node),
    );
    const loop = around.slice(index).find((outer) => ts.isIterationStatement(outer, false));
    const isCounted = loop && (!ts.isForOfStatement(loop) || RETRY.schedule.test(loop.expression.getText()));
    const goesOn =
      !alwaysEnds(catchClause.block, (one) => isJump(one) || isExit(one)) ||
      findInBody(catchClause, ts.isContinueStatement);
    const stopsOnSuccess = findInBody(block, isExit) ?? (loop && RETRY.counter.test(loop.getText()));
    const retrier = again ? catchClause : isCounted && goesOn && stopsOnSuccess ? loop : undefined;
    if (!retrier) continue;
    const tests = findAllInBody(catchClause, ts.isIfStatement).map(({ expression }) => expression);
    const values = findAllInBody(catchClause, ts.isVariableDeclaration).flatMap(({ initializer }) => initializer ?? []);
    return { node: retrier, tests: [...tests, ...values] };
  }
  return undefined;
}
