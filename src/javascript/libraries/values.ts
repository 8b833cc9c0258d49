import { constant, NOTHING, SETTING, union } from '../../analysis/domain/values.js';
import { DECLARED_SIZE, declaredSize, newLibraryValue } from '../../analysis/operations/libraries.js';
import { fieldsOf } from '../../analysis/schemas/fields.js';
import { shapesOf } from '../../analysis/schemas/shapes.js';
import { newObject } from '../../analysis/state/heap.js';
import { newSizeTaint } from '../../analysis/taint/taints.js';
import type { LibraryValue, Value } from '../../analysis/types.js';
import type { TS } from '../../project/typescript.js';
import type { Machine } from '../machine.js';
import { clientInput } from './client-data.js';

const CONSTANTS: Readonly<Record<string, Value>> = {
  'Number.MAX_SAFE_INTEGER': constant(Number.MAX_SAFE_INTEGER),
  'Number.MAX_VALUE': constant(Infinity),
  'Number.POSITIVE_INFINITY': constant(Infinity),
};

function newMember(machine: Machine, library: LibraryValue, name: string, node: TS.Node): Value {
  const { path, origin } = library;
  if (/^\d+$/.test(name)) return libraryElement(machine, library);
  if (name === 'default' && !origin) return [library];
  if (path === 'process.env') return SETTING;
  if (path === 'globalThis' || path === 'global') return machine.library(machine.catalog.globalPath(name) ?? name);
  if (name === 'size' && origin?.api.measures) return [declaredSize(DECLARED_SIZE.file, origin)];
  if (name === 'shape' && library.api.schema && !machine.catalog.isKnown(`${path}.shape`)) {
    const shape = newObject(machine, 'plain', node);
    for (const { properties } of shapesOf([library]).reverse())
      for (const entry of properties) shape.properties.set(...entry);
    const fields = fieldsOf(library);
    for (const key of shape.properties.keys())
      if (fields?.isWhole && !fields.named.has(key)) shape.properties.delete(key);
    return [shape];
  }
  const spelling = `${path}.${name}`;
  // What hangs off a module is one value however it is reached, so that a patch is seen everywhere.
  const [value] = origin ? [newLibraryValue(machine, spelling, origin)] : machine.library(spelling);
  if (value.api.holdsInput) return [clientInput(machine, value.api.holdsInput, origin)];
  if (value.api.equals !== undefined) return constant(value.api.equals);
  if (Object.hasOwn(CONSTANTS, value.path)) return CONSTANTS[value.path]!;
  return value.api.holds && origin ? union([value], [newSizeTaint(value.api.holds, origin)]) : [value];
}

export function libraryMember(machine: Machine, library: LibraryValue, name: string, node: TS.Node): Value {
  const members = (library.members ??= new Map<string, Value>());
  let value = members.get(name);
  if (!value) members.set(name, (value = newMember(machine, library, name, node)));
  if (!machine.request) machine.memory.tasks.noteRead(NOTHING, value);
  return value;
}

export function libraryElement(machine: Machine, library: LibraryValue): Value {
  const members = (library.members ??= new Map<string, Value>());
  const value =
    members.get('[]') ??
    (library.path === 'process.env' ? SETTING : [newLibraryValue(machine, `${library.path}[]`, library.origin)]);
  members.set('[]', value);
  return value;
}
