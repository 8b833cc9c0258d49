// The code that runs once something has failed, and what it makes of the error.

import { contains } from '../../analysis/places.js';
import type { Recovery } from '../../analysis/syntax/contracts.js';
import { FAILURE } from '../../catalog/heuristics.js';
import { ts, type TS } from '../../project/typescript.js';
import { declarationOf, wholeOf } from '../../syntax/declarations.js';
import { callsMethod, findDeep, initializerOf, literalOf, targetOf } from '../../syntax/expressions.js';
import { isVariableName, mentionsIn } from '../../syntax/mentions.js';
import { consumerOf, isFunctionNode, literalName } from '../../syntax/nodes.js';
import { isErrorListener } from './handles.js';

function handlesFailure(node: TS.Node): node is TS.FunctionLikeDeclaration {
  if (!isFunctionNode(node)) return false;
  const call = consumerOf(node);
  if (callsMethod(call, 'catch')) return true;
  return (callsMethod(call, 'then') && call.arguments[1] === node) || isErrorListener(call);
}

/** Whether code has the error in it, by itself or through the variables of the recovery. */
function quotes(code: TS.Node, error: TS.Node, recovery: TS.Node, seen = new Set<TS.Node>()): boolean {
  const leadsToError = (node: TS.Node): boolean => {
    const declaration = ts.isIdentifier(node) && isVariableName(node) ? declarationOf(node) : undefined;
    if (!declaration) return false;
    // Work that is waited for, such as a second attempt, gives something other than the error.
    if (ts.findAncestor(node, (it) => ts.isAwaitExpression(it) || (it === code && 'quit'))) return false;
    const user = consumerOf(node);
    const member = ts.isPropertyAccessExpression(user) ? user.name : (declaration as TS.BindingElement).name;
    if (FAILURE.outcome.test(literalName(member) ?? '')) return false;
    if (wholeOf(declaration) === error) return true;
    if (seen.has(declaration)) return false;
    seen.add(declaration);
    const sources = (mentionsIn(recovery).get((node as TS.Identifier).text) ?? []).flatMap(({ parent }) => {
      if (parent === declaration) return (wholeOf(declaration) as TS.VariableDeclaration).initializer ?? [];
      return ts.isBinaryExpression(parent) && literalName(targetOf(parent)) === literalName(node) ? parent.right : [];
    });
    return sources.some((source) => quotes(source, error, recovery, seen));
  };
  return findDeep(code, leadsToError) !== undefined;
}

export function recoveryAt(expression: TS.Node, fn: TS.Node): Recovery | undefined {
  const recovery = ts.findAncestor(
    expression,
    (node) => ts.isCatchClause(node) || handlesFailure(node) || (node === fn && 'quit'),
  ) as TS.CatchClause | TS.FunctionLikeDeclaration | undefined;
  if (!recovery) return undefined;
  const error = ts.isCatchClause(recovery) ? recovery.variableDeclaration : recovery.parameters[0];
  const name = literalName(error?.name);
  const branch = ts.findAncestor(expression, (node) => (node === recovery ? 'quit' : ts.isIfStatement(node))) as
    TS.IfStatement | undefined;
  return {
    quotesError: error !== undefined && quotes(expression, error, recovery),
    isSelective:
      name !== undefined &&
      branch !== undefined &&
      contains(branch.thenStatement, expression) &&
      mentionsIn(branch.expression).has(name),
  };
}

export function wordsIn(code: TS.Node): { strings: string[]; denied: string[] } {
  const [strings, denied] = [[] as string[], [] as string[]];
  const visit = (node: TS.Node, depth: number): void => {
    if (ts.isStringLiteralLike(node) || ts.isTemplateLiteralToken(node)) strings.push(node.text);
    if (ts.isPropertyAssignment(node) && literalOf(node.initializer)?.value === false)
      denied.push(literalName(node.name) ?? '');
    const value = depth === 0 && ts.isIdentifier(node) && isVariableName(node) ? initializerOf(node) : undefined;
    if (value && !isFunctionNode(value) && !contains(code, value)) visit(value, 1);
    ts.forEachChild(node, (child) => visit(child, depth));
  };
  visit(code, 0);
  return { strings, denied };
}
