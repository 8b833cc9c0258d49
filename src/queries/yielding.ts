import { causedBy } from '../analysis/trace.js';
import type { Activation, Event } from '../analysis/types.js';
import { ts, type TS } from '../project/typescript.js';
import { findInBody, unwrap } from '../syntax/nodes.js';
import { callsGlobal } from './syntax.js';

const IMMEDIATE = /^(?:Promise\b|JSON\.|console\.|process\.nextTick|queueMicrotask|crypto\.create(?:Hash|Hmac)|Math\.)/;

/** Whether waiting for what this does may hand control back to the event loop. */
function mayWait(event: Event): boolean {
  if (event.kind !== 'library') return event.kind === 'unfollowed';
  const { blocks, clock, passes, file } = event.api;
  return !(blocks ?? clock ?? (passes && !file)) && !IMMEDIATE.test(event.callee.path);
}

const isWait = (node: TS.Node): node is TS.AwaitExpression | TS.YieldExpression =>
  ts.isAwaitExpression(node) || ts.isYieldExpression(node);

/** A promise made elsewhere, whose source cannot be seen. */
function waitsForOther(node: TS.Node): boolean {
  if (ts.isForOfStatement(node)) return node.awaitModifier !== undefined;
  const operand = isWait(node) && node.expression ? unwrap(node.expression) : undefined;
  if (!operand) return ts.isYieldExpression(node);
  return ts.isIdentifier(operand)
    ? operand.text !== 'undefined'
    : ts.isPropertyAccessExpression(operand) || ts.isElementAccessExpression(operand);
}

/** Whether the code under `root`, as this activation runs it, ever lets other requests in. `await null` does not. */
export function letsOthersRun(activation: Activation, root: TS.Node): boolean {
  const isReal = (node: TS.Node): boolean => {
    if (waitsForOther(node)) return true;
    if (!isWait(node)) return false;
    const events = activation.events.filter((event) => node.pos <= event.node.pos && event.node.end <= node.end);
    // `await` on a call that left no trace is of something that could not be followed.
    if (events.length === 0)
      return (
        node.expression !== undefined &&
        ts.isCallExpression(unwrap(node.expression)) &&
        !callsGlobal(unwrap(node.expression), 'Promise.resolve')
      );
    const inner = [...causedBy(events.flatMap((event) => (event.kind === 'call' ? event.callee : [])))];
    const isPending = (event: Event): boolean =>
      event.kind === 'library' && event.callee.path === 'Promise' && event.uses.length === 0;
    const all = [...events, ...inner.flatMap((one) => one.events)];
    return (
      all.some((event) => mayWait(event) || isPending(event)) ||
      inner.some((one) => findInBody(one.node, waitsForOther))
    );
  };
  return findInBody(root, isReal) !== undefined;
}
