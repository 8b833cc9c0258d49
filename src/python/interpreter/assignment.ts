import { exactList } from '../../analysis/domain/objects.js';
import { concat } from '../../analysis/domain/text.js';
import { atomsOf, isInstance, isString, merge, NOTHING, unionOf, UNKNOWN } from '../../analysis/domain/values.js';
import { growthOf } from '../../analysis/operations/growth.js';
import { newArray } from '../../analysis/state/heap.js';
import { hasTag } from '../../analysis/taint/taints.js';
import type { Place, Value } from '../../analysis/types.js';
import { extend } from '../builtins/collections.js';
import { setLibraryItem } from '../libraries/values.js';
import type { Machine } from '../machine.js';
import { bindingsOf, scopeOf } from '../syntax/names.js';
import { is, type Expression, type Of } from '../syntax/nodes.js';
import { setAttribute } from './attributes.js';
import { elementsOf, setItem } from './items.js';
import { callSpecial } from './lineage.js';
import { isCollection } from './objects.js';
import { operate } from './operators.js';
import { writeName } from './variables.js';

/** The parts that unpacking a value into so many names gives. */
function unpacked(machine: Machine, value: Value, targets: readonly Expression[], node: Place): Value[] {
  const isPlain = !targets.some((target) => is(target, 'Starred'));
  return targets.map((target, index) =>
    unionOf(value, (atom) => {
      const items = isPlain ? exactList([atom])?.items : undefined;
      if (items) return items.length === targets.length ? items[index]! : NOTHING;
      if (atom.kind === 'object' && isInstance(atom)) return [...atom.properties.values()][index]?.value ?? UNKNOWN;
      // A row's columns are taken to be short, as its named fields are.
      if (atom.kind === 'size' && hasTag(atom, 'item')) return UNKNOWN;
      const elements = merge(elementsOf(machine, [atom], node));
      return is(target, 'Starred') ? [newArray(machine, target, [elements])] : elements;
    }),
  );
}

export function assign(machine: Machine, target: Expression, value: Value, annotation?: Place): void {
  if (is(target, 'Name')) {
    writeName(machine, target.id, value);
    const cell = annotation && machine.frame.scope.find(target.id);
    if (cell) cell.type = annotation;
  } else if (is(target, 'Attribute'))
    setAttribute(machine, machine.evaluate(target.value), { name: target.attr, node: target, annotation }, value);
  else if (is(target, 'Subscript')) {
    const owner = machine.evaluate(target.value);
    const key = is(target.slice, 'Slice') ? UNKNOWN : machine.evaluate(target.slice);
    setItem(machine, owner, key, value);
    for (const atom of owner) callSpecial(machine, atom, '__setitem__', [key, value], target);
    for (const library of atomsOf(owner, 'library')) setLibraryItem(machine, library, value, target);
  } else if (is(target, 'Starred')) assign(machine, target.value, value);
  else if (is(target, 'Tuple', 'List'))
    unpacked(machine, value, target.elts, target).forEach((part, index) =>
      assign(machine, target.elts[index]!, part.length > 0 ? part : UNKNOWN),
    );
}

/** `target += value` and its kin. A list grows in place. */
export function augment(machine: Machine, node: Of<'AugAssign'>): void {
  const { target, op } = node;
  const [before, added] = [machine.evaluate(target), machine.evaluate(node.value)];
  const lists = op.nodeType === 'Add' ? before.filter(isCollection) : [];
  for (const list of lists) extend(machine, list, added, node);
  if (lists.length > 0) return;
  const value = operate(machine, op.nodeType, before, added, node);
  const start =
    is(target, 'Name') && value.some(isString)
      ? bindingsOf(scopeOf(target.id, target)).own.get(target.id)?.[0]
      : undefined;
  const growth = start ? growthOf(machine, start, node) : NOTHING;
  assign(machine, target, growth.length > 0 ? concat([value, growth]) : value);
}
