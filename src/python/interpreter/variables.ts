import { isProbe } from '../../analysis/calls/insensitive.js';
import { narrowed } from '../../analysis/conditions/choices.js';
import {
  atomsOf,
  isReference,
  isUnknown,
  LATER,
  NOTHING,
  PRIMITIVE,
  union,
  UNKNOWN,
} from '../../analysis/domain/values.js';
import { ownTaints } from '../../analysis/operations/data.js';
import { accumulate, noteRead } from '../../analysis/state/heap.js';
import { withGuards } from '../../analysis/taint/taints.js';
import type { Atom, Cell, Place, Value, Variables } from '../../analysis/types.js';
import type { Machine } from '../machine.js';
import { bindingsOf, outlineOf } from '../syntax/names.js';
import { asNode, is } from '../syntax/nodes.js';

/** Gives the current scope the variables that a module, a class or a function binds. */
export function declareAll({ frame, request }: Machine, code: Place, scope = frame.scope): void {
  const { reassigned } = outlineOf(asNode(code).getSourceFile());
  for (const name of bindingsOf(code).own.keys()) {
    const mutable = reassigned.has(name) && !is(code, 'ClassDef');
    scope.variables.set(name, {
      value: NOTHING,
      lazy: undefined,
      owner: frame,
      mutable,
      shared: !request,
      type: undefined,
    });
  }
}

const isVague = (atom: Atom): boolean =>
  isUnknown(atom, 'any') || isUnknown(atom, 'later') || isProbe(atom) || (atom.kind === 'library' && !atom.known);

const isTelling = (atom: Atom): boolean =>
  isReference(atom) ||
  atom.kind === 'size' ||
  (atom.kind === 'input' && !isProbe(atom)) ||
  (atom.kind === 'library' && atom.known);

/** Lets an annotation speak for a value of which nothing useful is known. */
export function annotated(machine: Machine, value: Value, annotation: Place | undefined): Value {
  if (!annotation || !value.some(isVague) || value.some(isTelling)) return value;
  const typed = machine.expand(annotation);
  if (typed !== PRIMITIVE) return union(value, typed);
  return union(
    value.filter((atom) => !isUnknown(atom, 'any')),
    PRIMITIVE,
  );
}

export function readCell(machine: Machine, cell: Cell): Value {
  const { frame } = machine;
  let value = cell.value.length === 0 ? UNKNOWN : narrowed(frame, cell.value);
  if (cell.mutable) {
    if (cell.owner !== frame) value = union(value, LATER);
    if (cell.shared) {
      noteRead(machine, cell);
      value = ownTaints(machine, value);
    }
    value = annotated(machine, value, cell.type);
  }
  return withGuards(value, frame.guards);
}

/** The name under which a module's scope keeps the modules that it imported with `*`. */
export const STARRED = '*';

export function readName(machine: Machine, name: string, node: Place, scope: Variables = machine.frame.scope): Value {
  const cell = scope.find(name);
  if (cell && cell.value.length > 0) return readCell(machine, cell);
  // In a class's body, `name = name` reads the module's.
  if (cell)
    return scope.parent && scope.variables.get(name) === cell ? readName(machine, name, node, scope.parent) : UNKNOWN;
  const starred = scope.find(STARRED)?.value ?? NOTHING;
  const own = atomsOf(starred, 'object').filter(({ properties }) => properties.has(name));
  if (own.length > 0) return machine.attribute(own, name, node);
  const builtin = machine.library(`builtins.${name}`);
  const libraries = atomsOf(starred, 'library');
  return builtin[0].known || machine.isBuiltin(builtin[0].path) || libraries.length === 0
    ? builtin
    : machine.attribute(libraries.slice(-1), name, node);
}

function writeCell(machine: Machine, cell: Cell, value: Value): void {
  const { frame } = machine;
  if (cell.owner === frame) frame.assign(cell, value);
  else if (cell.shared && machine.request) accumulate(machine, cell, value);
  else cell.value = union(cell.value, value);
}

export function writeName(machine: Machine, name: string, value: Value): void {
  const { scope } = machine.frame;
  let cell = scope.find(name);
  if (!cell) {
    // A function may declare a global that its module never assigns.
    let top: Variables = scope;
    while (top.parent?.parent) top = top.parent;
    top.variables.set(name, (cell = { value: NOTHING, mutable: true, shared: true }));
  }
  writeCell(machine, cell, value);
}
