import { isFunctionNode } from '../../flow/syntax.js';
import { ts, type TS } from '../../project/typescript.js';

/** The nodes of a function, leaving out those of the functions nested in it. */
export function nodesIn(fn: TS.Node): TS.Node[] {
  const nodes = [fn];
  for (const node of nodes)
    if (node === fn || !isFunctionNode(node)) ts.forEachChild(node, (it) => void nodes.push(it));
  return nodes;
}

export function returnsOf(fn: TS.Node): TS.Expression[] {
  const { body } = fn as TS.FunctionLikeDeclaration;
  if (body && !ts.isBlock(body)) return [body];
  return nodesIn(fn).flatMap((node) => (ts.isReturnStatement(node) ? (node.expression ?? []) : []));
}
