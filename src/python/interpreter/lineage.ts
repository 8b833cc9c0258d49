// What a class is, and what it inherits.

import { atomsOf, isFunction } from '../../analysis/domain/values.js';
import type { Atom, Cell, LibraryValue, ObjectValue, Place, Value } from '../../analysis/types.js';
import type { PythonApi } from '../../catalog/python/types.js';
import { perObject } from '../../util/memo.js';
import { apiOf, given, type Machine } from '../machine.js';
import { is, isDefinition, lastNameOf, type Definition, type Of } from '../syntax/nodes.js';

/** A class and its bases in the order in which attributes are looked up, which is Python's C3 linearisation. */
export const lineageOf: (cls: ObjectValue) => Value = perObject((cls) => {
  const lineage: Atom[] = [cls];
  let lines = [...cls.inherits.map((base) => (base.kind === 'object' ? lineageOf(base) : [base])), cls.inherits];
  while ((lines = lines.filter((line) => line.length > 0)).length > 0) {
    const heads = lines.map(([head]) => head!);
    const next = heads.find((head) => lines.every((line) => line.indexOf(head) <= 0)) ?? heads[0]!;
    lineage.push(next);
    lines = lines.map((line) => line.filter((it) => it !== next));
  }
  return lineage;
});

export const classesIn = (value: Value): ObjectValue[] =>
  atomsOf(value, 'object').filter(({ shape }) => shape === 'class');

export const libraryBasesOf = (cls: ObjectValue): LibraryValue[] => atomsOf(lineageOf(cls), 'library');

export const cellAmong = (lineage: Value, name: string): Cell | undefined =>
  classesIn(lineage)
    .map(({ properties }) => properties.get(name))
    .find((cell) => cell && cell.value.length > 0);

/** Where a class, or one of its bases in the project, defines a name. */
export const classCellOf = (classes: Value, name: string): Cell | undefined =>
  cellAmong(classesIn(classes).flatMap(lineageOf), name);

/** Calls a method that syntax stands for, such as `__getitem__`. Undefined where the value is no instance that has it. */
export function callSpecial(
  machine: Machine,
  owner: Atom,
  name: string,
  args: readonly Value[],
  node: Place,
): Value | undefined {
  if (owner.kind !== 'object' || owner.shape === 'class' || !classCellOf(owner.inherits, name)) return undefined;
  return machine.call(machine.attribute([owner], name, node), given(...args), { node, via: 'direct' });
}

/** The name under which a class keeps a property's setter. */
export const setterOf = (property: string): string => `${property}=`;

export const roleOf = (cls: ObjectValue): PythonApi['base'] =>
  libraryBasesOf(cls)
    .map((it) => apiOf(it).base)
    .find(Boolean);

const isProtocol = ({ inherits }: ObjectValue): boolean =>
  atomsOf(inherits, 'library').some(({ path }) => path === 'typing.Protocol');

const methodsOf = ({ node }: ObjectValue): Definition[] => (node as Of<'ClassDef'>).body.filter(isDefinition);

/** Whether a method only says that subclasses have one. */
export const isAbstract = (fn: Definition, owner: ObjectValue | undefined): boolean =>
  (fn.decorator_list.some((it) => lastNameOf(it) === 'abstractmethod') || (!!owner && isProtocol(owner))) &&
  fn.body.every((it) => is(it, 'Pass', 'Raise') || (is(it, 'Expr') && is(it.value, 'Constant')));

export const isAbstractClass = (cls: ObjectValue): boolean => methodsOf(cls).some((fn) => isAbstract(fn, cls));

/** Whether one class extends another, or has all the methods of that protocol. */
export const conformsTo = (cls: ObjectValue, wanted: ObjectValue): boolean =>
  lineageOf(cls).includes(wanted) ||
  (isProtocol(wanted) && isAbstractClass(wanted) && methodsOf(wanted).every(({ name }) => classCellOf([cls], name)));

/** The values of an enum's members. */
export const membersOfEnum = (cls: ObjectValue): Value[] =>
  [...cls.properties.values()].map(({ value }) => value).filter((value) => value.length > 0 && !value.some(isFunction));
