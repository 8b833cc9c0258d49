import { declarationOf } from '../../flow/declarations.js';
import { consumerOf, contains, enclosingFunction, findInBody, isOperation, unwrap } from '../../flow/syntax.js';
import type { LibraryCall } from '../../flow/trace.js';
import type { Model } from '../../handlers/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { usesOf } from '../../queries/deadlines.js';
import { isWaitNode } from '../async/body.js';
import { referencesTo } from '../kit/names.js';

const READS_BODY = /\.(?:json|text|formData)$/;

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
    !operand || isHolder(operand) || (ts.isCallExpression(operand) && READS_BODY.test(operand.expression.getText()))
  );
}

/** A signal's clock runs until the body is read, so it also counts any other wait that comes before that. */
export function isReadLate(model: Model, call: LibraryCall): boolean {
  const reads = usesOf(model, call).filter(({ callee }) => READS_BODY.test(callee.path));
  return reads.some(({ node: read }) => {
    const holder = holderOf(read);
    const waitsIn = (fn: TS.Node | undefined, start: number, end: number): boolean =>
      fn !== undefined &&
      findInBody(
        fn,
        (it) =>
          isWaitNode(it) && it.pos >= start && it.end <= end && !isForReply(it, holder) && !leavesBefore(it, read),
      ) !== undefined;
    const [sender, reader] = [enclosingFunction(call.node), enclosingFunction(read)];
    if (sender && contains(sender, read) && waitsIn(sender, call.node.end, read.pos)) return true;
    if (sender === reader) return false;
    // The response is handed on, by a `return` or in a call.
    if (sender && !contains(sender, read) && waitsIn(sender, call.node.end, lastUseOf(call.node))) return true;
    const arrival = holder && (ts.findAncestor(holder, ts.isVariableDeclaration) ?? holder);
    return (
      arrival !== undefined &&
      reader !== undefined &&
      contains(reader, arrival) &&
      waitsIn(reader, arrival.end, read.pos)
    );
  });
}

/** Where the variable that a request's result goes into is last named. */
function lastUseOf(request: TS.Node): number {
  const user = consumerOf(request);
  if (ts.isAwaitExpression(user)) return lastUseOf(user);
  const isKept = ts.isVariableDeclaration(user) && ts.isIdentifier(user.name);
  return Math.max(0, ...(isKept ? referencesTo(user.name).map(({ pos }) => pos) : []));
}
