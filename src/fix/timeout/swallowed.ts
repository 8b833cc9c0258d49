import type { Activation, Event, LibraryCall } from '../../flow/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { callsMethod } from '../../queries/syntax.js';
import { fateOf } from '../../queries/waiting.js';
import { declarationOf } from '../../syntax/declarations.js';
import { consumerOf, contains, enclosingFunction, isFunctionNode, isOperation } from '../../syntax/nodes.js';
import { namesVariable } from '../kit/names.js';

const lastOf = (body: TS.Node | undefined): TS.Node | undefined =>
  body && ts.isBlock(body) ? body.statements.at(-1) : body;

function endsInFailure(body: TS.Node | undefined): boolean {
  const last = lastOf(body);
  return (
    !!last && (ts.isThrowStatement(last) || /^(?:return )?(?:Promise\.reject|process\.exit)\(/.test(last.getText()))
  );
}

/** The stretch of a function's text that may still run once a failure has been caught. */
type Sequel = { start: number; end: number };

function sequelAt(outer: TS.Node, inner: TS.Node): Sequel | undefined {
  if (ts.isTryStatement(outer)) {
    const { tryBlock, catchClause } = outer;
    if (!catchClause || !contains(tryBlock, inner) || endsInFailure(catchClause.block)) return undefined;
    const last = lastOf(catchClause.block);
    return { start: tryBlock.end, end: last && ts.isReturnStatement(last) ? outer.end : Infinity };
  }
  if (!callsMethod(outer, 'catch', 'then', 'allSettled', 'any')) return undefined;
  const { name, expression: promise } = outer.expression;
  if (/^(?:allSettled|any)$/.test(name.text)) return { start: inner.end, end: Infinity };
  const handler = contains(promise, inner) ? outer.arguments[name.text === 'then' ? 1 : 0] : undefined;
  const swallows = handler && !(isFunctionNode(handler) && endsInFailure(handler.body));
  return swallows ? { start: promise.end, end: Infinity } : undefined;
}

/** Undefined where the function around a call does not swallow its failure. */
function sequelOf(call: TS.Node): Sequel | undefined {
  const fate = fateOf(call);
  for (const inner of typeof fate === 'object' ? [call, fate] : [call]) {
    for (let outer = inner.parent; !ts.isSourceFile(outer) && !isFunctionNode(outer); outer = outer.parent) {
      const sequel = sequelAt(outer, inner);
      if (sequel) return sequel;
    }
  }
  return undefined;
}

/** Whether nothing waits for a call, so that the code after it runs alike whatever becomes of it. */
function isLetGo(call: TS.Node): boolean {
  const user = consumerOf(call);
  if (callsMethod(user.parent, 'then', 'catch', 'finally')) return isLetGo(user.parent);
  const executed = enclosingFunction(call)?.parent;
  return (ts.isExpressionStatement(user) || ts.isVoidExpression(user)) && !(executed && ts.isNewExpression(executed));
}

/** Whether a call's outcome may bear on later code. A wrapper that is given its work knows only that work's result. */
function bearsOn(call: TS.Node, later: TS.Node): boolean {
  if (contains(later, call)) return true;
  if (isLetGo(call)) return false;
  const callee = ts.isCallExpression(call) && ts.isIdentifier(call.expression) && declarationOf(call.expression);
  if (!callee || !ts.isParameter(callee)) return true;
  const user = consumerOf(ts.isAwaitExpression(consumerOf(call)) ? consumerOf(call) : call);
  const result = ts.isVariableDeclaration(user) ? user.name : isOperation(user, ts.SyntaxKind.EqualsToken) && user.left;
  return !!result && (!ts.isIdentifier(result) || namesVariable(later.getText(), result.text));
}

/** A write that is still made after the request's failure was swallowed, perhaps with an empty stand-in for its reply. */
export function writeAfterFailureOf(
  request: LibraryCall,
  writeAt: (event: Event) => Event | undefined,
): Event | undefined {
  const seen = { failing: new Set<Activation>(), swallowed: new Set<Activation>() };
  const steps: [Event, keyof typeof seen][] = [[request, 'failing']];
  for (const [{ node, activation }, state] of steps) {
    const sequel = state === 'swallowed' ? { start: node.end, end: Infinity } : sequelOf(node);
    // A call that takes this one as an argument also ends after it.
    const later = sequel
      ? activation.events.filter((it) => it.node.end > sequel.start && it.node.end <= sequel.end)
      : [];
    for (const event of later) {
      const write = bearsOn(node, event.node) && writeAt(event);
      if (write) return write;
    }
    const next = sequel ? 'swallowed' : 'failing';
    if (seen[next].has(activation) || isLetGo(node)) continue;
    seen[next].add(activation);
    for (const call of activation.callers)
      if (call.via !== 'import' && call.via !== 'handler') steps.push([call, next]);
  }
  return undefined;
}
