import { READS_TEXT } from '../../catalog/libraries/fetch.js';
import { originsOf } from '../../flow/library-values.js';
import { causedBy, withCallers } from '../../flow/trace.js';
import type { Activation, Event, LibraryCall } from '../../flow/types.js';
import type { Model } from '../../handlers/types.js';
import { append, perObject } from '../../project/memo.js';
import { ts, type TS } from '../../project/typescript.js';
import { usesOf } from '../../queries/deadlines.js';
import { callsMethod } from '../../queries/syntax.js';
import { declarationOf } from '../../syntax/declarations.js';
import {
  consumerOf,
  contains,
  enclosingFunction,
  findInBody,
  isAssignmentOperator,
  isOperation,
  unwrap,
} from '../../syntax/nodes.js';
import { actionsIn, isWaitNode } from '../references/body.js';
import { referencesTo } from '../kit/names.js';

/** The variable that holds the response in `response.json()` or `(await pending).json()`. */
function holderOf(read: TS.Node): TS.Node | undefined {
  let node = read as TS.Expression;
  while (ts.isCallExpression(node) || ts.isPropertyAccessExpression(node) || ts.isAwaitExpression(node))
    node = unwrap(node.expression);
  return ts.isIdentifier(node) ? declarationOf(node) : undefined;
}

/** Whether it is on a path that leaves without the read, as the pause before a retry is. */
function leavesBefore(wait: TS.Node, read: TS.Node): boolean {
  const leaves = (it: TS.Node | undefined): boolean =>
    it !== undefined && (ts.isReturnStatement(it) || ts.isThrowStatement(it) || ts.isContinueStatement(it));
  const exit = ts.findAncestor(wait, (it) =>
    contains(it, read) || ts.isFunctionLike(it) ? 'quit' : leaves(ts.isBlock(it) ? it.statements.at(-1) : it),
  );
  return exit !== undefined && (ts.isIfStatement(exit.parent) || ts.isCatchClause(exit.parent));
}

/** Whether a wait is for a body, or for the response that `holder` stands for. */
function isForReply(wait: TS.AwaitExpression | TS.YieldExpression, holder: TS.Node | undefined): boolean {
  const isHolder = (node: TS.Expression): boolean => ts.isIdentifier(node) && declarationOf(node) === holder;
  const operand = wait.expression && unwrap(wait.expression);
  const user = consumerOf(wait);
  if (isOperation(user, ts.SyntaxKind.EqualsToken) && isHolder(user.left)) return true;
  return (
    !operand || isHolder(operand) || (ts.isCallExpression(operand) && READS_TEXT.test(operand.expression.getText()))
  );
}

const blocks = (event: Event): boolean =>
  event.kind === 'library' && !!event.api.blocks && event.api.blocks !== 'database';

const leadsToBlocking = perObject((activation: Activation) =>
  [...causedBy([activation])].some(({ events }) => events.some(blocks)),
);

/** Whether it is a blocking call, or leads to one. The fix for that may make it wait behind other requests. */
const mayTakeTurn = (model: Model, node: TS.Node): boolean =>
  ts.isCallExpression(node) &&
  model.eventsAt(node).some((it) => blocks(it) || (it.kind === 'call' && leadsToBlocking(it.callee)));

/** Whether the response goes into a list, a map or a field, where it may lie for any time. */
function isStored(response: TS.Node): boolean {
  const user = consumerOf(response);
  if (ts.isAwaitExpression(user)) return isStored(user);
  if (callsMethod(user.parent, 'clone')) return isStored(user.parent);
  if (ts.isVariableDeclaration(user)) {
    const uses = ts.isIdentifier(user.name) ? referencesTo(user.name) : [];
    return uses.some((it) => it.pos >= user.end && isStored(it));
  }
  if (ts.isBinaryExpression(user) && isAssignmentOperator(user.operatorToken.kind))
    return contains(user.right, response) && !ts.isIdentifier(user.left);
  return callsMethod(user, 'push', 'unshift', 'set', 'add');
}

/** As in `const [response] = await Promise.all([fetch(url), other()])`. Requests that are alike get like deadlines. */
function arrivesWithOthers(holder: TS.Node | undefined): boolean {
  const value = holder && ts.isBindingElement(holder) && ts.walkUpBindingElementsAndPatterns(holder).initializer;
  const all = value && ts.isAwaitExpression(value) ? unwrap(value.expression) : undefined;
  const list = all && ts.isCallExpression(all) ? all.arguments[0] : undefined;
  if (!list || !ts.isArrayLiteralExpression(list)) return false;
  const formOf = (it: TS.Node): unknown =>
    ts.isCallExpression(it) && !/\bmethod\b/.test(it.getText()) ? it.expression.getText() : it;
  return new Set(list.elements.map(formOf)).size > 1;
}

/** The loops around a read, and around the calls that lead to it from outside `senders`. */
function loopsAround(read: LibraryCall, senders?: ReadonlySet<Activation>): TS.IterationStatement[] {
  const loops: TS.IterationStatement[] = [];
  const steps = new Set<Event>([read]);
  for (const { node, activation } of steps) {
    for (let outer = node; outer !== activation.node && !ts.isSourceFile(outer); outer = outer.parent)
      if (ts.isIterationStatement(outer, false)) loops.push(outer);
    if (!senders?.has(activation)) for (const caller of activation.callers) steps.add(caller);
  }
  return loops;
}

const isWaitBefore = (model: Model, holder: TS.Node | undefined, node: TS.Node): boolean =>
  isWaitNode(node) ? !isForReply(node, holder) : mayTakeTurn(model, node);

/** Whether a loop that waits leads to one of the reads, and goes through responses that were sent for earlier. */
function isReadInTurn(model: Model, request: LibraryCall, reads: readonly LibraryCall[]): boolean {
  const senders = withCallers([request.activation]);
  const sendings = new Set([request, ...[...senders].flatMap(({ callers }) => callers)].map(({ node }) => node));
  return reads.some((read) =>
    loopsAround(read, senders).some(
      ({ statement }) =>
        ![...sendings].some((node) => contains(statement, node)) &&
        findInBody(statement, (it) => isWaitBefore(model, holderOf(read.node), it)),
    ),
  );
}

/** Whether the code shows a wait between a request and the read of its body. */
function waitsBetween(model: Model, request: TS.Node, read: TS.Node): boolean {
  const holder = holderOf(read);
  const isWait = (it: TS.Node): boolean => isWaitBefore(model, holder, it) && !leavesBefore(it, read);
  const waitsIn = (fn: TS.Node, start: number, end: number): boolean => {
    const { waits, calls } = actionsIn(fn);
    return [waits, calls].some((nodes) => nodes.some((it) => it.pos >= start && it.end <= end && isWait(it)));
  };
  if (arrivesWithOthers(holder)) return true;
  const [sender, reader] = [enclosingFunction(request), enclosingFunction(read)];
  if (sender && contains(sender, read) && waitsIn(sender, request.end, read.pos)) return true;
  if (sender === reader) return false;
  // The response is handed on, by a `return` or in a call.
  if (sender && !contains(sender, read) && waitsIn(sender, request.end, lastUseOf(request))) return true;
  const arrival = holder && (ts.findAncestor(holder, ts.isVariableDeclaration) ?? holder);
  return !!arrival && !!reader && contains(reader, arrival) && waitsIn(reader, arrival.end, read.pos);
}

/** The reads that lie in loops, by the request whose response they were seen to take. */
function loopedReads(call: LibraryCall, reads: readonly LibraryCall[]): Map<LibraryCall, LibraryCall[]> {
  const looped = new Map<LibraryCall, LibraryCall[]>();
  for (const read of reads.filter((it) => loopsAround(it).length > 0))
    append(looped, originsOf(read.callee).find(({ node }) => node === call.node) ?? call, read);
  return looped;
}

function hasLateRead(model: Model, call: LibraryCall, uses: readonly LibraryCall[]): boolean {
  const reads = uses.filter(({ callee }) => READS_TEXT.test(callee.path));
  if (reads.length === 0) return false;
  return (
    isStored(call.node) ||
    [...new Set(reads.map(({ node }) => node))].some((read) => waitsBetween(model, call.node, read)) ||
    [...loopedReads(call, reads)].some(([request, own]) => isReadInTurn(model, request, own))
  );
}

/** By a list of uses, which belongs to one place in one model. Every tool that shares the request has the same list. */
const verdictOn = perObject<readonly LibraryCall[], { isLate?: boolean }>(() => ({}));

/** A signal's clock runs until the body is read, so it also counts any other wait that comes before that. */
export function isReadLate(model: Model, call: LibraryCall): boolean {
  const uses = usesOf(model, call);
  return (verdictOn(uses).isLate ??= hasLateRead(model, call, uses));
}

/** Where the variable that a request's result goes into is last named. */
function lastUseOf(request: TS.Node): number {
  const user = consumerOf(request);
  if (ts.isAwaitExpression(user)) return lastUseOf(user);
  const isKept = ts.isVariableDeclaration(user) && ts.isIdentifier(user.name);
  return Math.max(0, ...(isKept ? referencesTo(user.name).map(({ pos }) => pos) : []));
}
