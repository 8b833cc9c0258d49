import type { ContractSyntax } from '../../analysis/syntax/contracts.js';
import { ts, type TS } from '../../project/typescript.js';
import { findDeep } from '../../syntax/expressions.js';
import { literalName } from '../../syntax/nodes.js';
import { outlineOf } from '../../syntax/outline.js';
import { entryGuardsIn } from './entry-guards.js';
import { recoveryAt, wordsIn } from './failures.js';
import { destinationsOf, destinationsOfParameter, errorListenersIn } from './handles.js';

function usesMember(code: TS.Node, name: string, use: 'reads' | 'deletes'): boolean {
  const isUse = (node: TS.Node): boolean => {
    if (ts.isBindingElement(node)) return use === 'reads' && literalName(node.propertyName ?? node.name) === name;
    if (!ts.isPropertyAccessExpression(node) || node.name.text !== name) return false;
    return ts.isDeleteExpression(node.parent) === (use === 'deletes');
  };
  return code.getFullText().includes(use === 'reads' ? name : 'delete ') && findDeep(code, isUse) !== undefined;
}

export const contracts: ContractSyntax = {
  methodNameOf: (call: TS.Node) =>
    ts.isCallExpression(call) && ts.isPropertyAccessExpression(call.expression) ? call.expression.name : call,
  specifiersIn: (module: TS.SourceFile) => outlineOf(module).specifiers,
  recoveryAt,
  wordsIn,
  usesMember,
  destinationsOf,
  destinationsOfParameter,
  errorListenersIn,
  entryGuardsIn,
};
