import type { ContractSyntax } from '../../analysis/syntax/contracts.js';
import { ts, type TS } from '../../project/typescript.js';
import { outlineOf } from '../../syntax/outline.js';
import { entryGuardsIn } from './entry-guards.js';
import { recoveryAt, wordsIn } from './failures.js';
import { destinationsOf, destinationsOfParameter, errorListenersIn } from './handles.js';

export const contracts: ContractSyntax = {
  methodNameOf: (call: TS.Node) =>
    ts.isCallExpression(call) && ts.isPropertyAccessExpression(call.expression) ? call.expression.name : call,
  specifiersIn: (module: TS.SourceFile) => outlineOf(module).specifiers,
  recoveryAt,
  wordsIn,
  destinationsOf,
  destinationsOfParameter,
  errorListenersIn,
  entryGuardsIn,
};
