import { atomsOf, constant, isFunction, merge, UNDEFINED } from '../../analysis/domain/values.js';
import { newRecord } from '../../analysis/state/heap.js';
import type { ObjectValue, Value } from '../../analysis/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { literalName } from '../../syntax/nodes.js';
import type { Machine } from '../machine.js';
import { findMethod } from '../objects/methods.js';

export const marksInput = (decorators: Value): boolean =>
  atomsOf(decorators, 'library').some(({ origin }) => origin?.api.marksInput);

/** Applies decorators to a method, or to the class where there is no name. The method itself stays as it is. */
export function decorate(
  machine: Machine,
  owner: ObjectValue,
  name: string | undefined,
  decorators: Value,
  inputAt: number | undefined,
  node: TS.Node,
): void {
  const method = name === undefined ? undefined : findMethod([owner], name);
  for (const { origin } of atomsOf(decorators, 'library')) {
    if (!origin?.api.decorates || name === undefined) continue;
    machine.memory.decorated.push({ owner, name, decorator: origin, inputAt });
    machine.memory.tasks.seal();
  }
  const own = decorators.filter(isFunction);
  if (own.length === 0) return;
  const args = method
    ? [machine.member([owner], 'prototype', node), constant(name), newRecord(machine, node, { value: [method] })]
    : [[owner]];
  machine.call(own, UNDEFINED, args, { node, via: 'inline' });
}

export function decorateClass(machine: Machine, cls: ObjectValue, node: TS.ClassLikeDeclaration): void {
  const decoratorsOf = (target: TS.HasDecorators): Value =>
    merge((ts.getDecorators(target) ?? []).map(({ expression }) => machine.evaluate(expression)));
  for (const element of node.members) {
    if (!ts.isMethodDeclaration(element) || !element.modifiers?.some(ts.isDecorator)) continue;
    const inputAt = element.parameters.findIndex((parameter) => marksInput(decoratorsOf(parameter)));
    decorate(
      machine,
      cls,
      literalName(element.name),
      decoratorsOf(element),
      inputAt < 0 ? undefined : inputAt,
      element,
    );
  }
  decorate(machine, cls, undefined, decoratorsOf(node), undefined, node);
}
