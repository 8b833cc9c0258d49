import { isProbe } from '../../analysis/calls/insensitive.js';
import { narrowed } from '../../analysis/conditions/choices.js';
import { settled } from '../../analysis/domain/objects.js';
import {
  isExactly,
  isReference,
  isUnknown,
  LATER,
  nextId,
  NOTHING,
  union,
  UNKNOWN,
} from '../../analysis/domain/values.js';
import { ownTaints } from '../../analysis/operations/data.js';
import { accumulate, noteRead } from '../../analysis/state/heap.js';
import { Scope } from '../../analysis/state/scope.js';
import { withGuards } from '../../analysis/taint/taints.js';
import type { Cell, Closure, ObjectValue, Place, Value } from '../../analysis/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { declarationsIn } from '../../syntax/declarations.js';
import { outlineOf } from '../../syntax/outline.js';
import { asType } from '../../syntax/places.js';
import { append, perObject } from '../../util/memo.js';
import type { Machine } from '../machine.js';
import { noteReset } from './singletons.js';

export function newClosure(
  machine: Machine,
  node: TS.FunctionLikeDeclaration,
  scope: Scope,
  home: ObjectValue | undefined,
): Closure {
  const closure: Closure = { kind: 'function', id: nextId(), node, scope, home };
  if (!machine.request) append(machine.memory.closures, node, closure);
  return closure;
}

const typedOf: (type: TS.TypeNode) => Value = perObject((type) =>
  type.kind >= ts.SyntaxKind.FirstKeyword && type.kind <= ts.SyntaxKind.LastKeyword
    ? NOTHING
    : [{ kind: 'typed', type }],
);

/** Lets an annotation speak for a value of which nothing useful is known. */
export function annotate(machine: Machine, value: Value, type: Place | undefined): Value {
  if (!type) return value;
  let vague = false;
  for (const atom of value) {
    if (atom.kind === 'object' && atom.shape === 'array' && atom.items.length === 0 && atom.others.value.length === 0)
      continue;
    if (isProbe(atom)) vague = true;
    else if (isReference(atom) || atom.kind === 'input') return value;
    if (atom.kind === 'library' && (atom.api.schema || atom.known)) return value;
    vague ||= isUnknown(atom, 'any') || isUnknown(atom, 'later') || atom.kind === 'library' || atom.kind === 'typed';
  }
  return vague ? union(value, typedOf(asType(type))) : value;
}

interface Slot {
  name: string;
  declaration: TS.Declaration;
  assigned: 'locally' | 'elsewhere' | undefined;
  type: TS.TypeNode | undefined;
}

const slotsOf: (node: TS.Node) => Slot[] = perObject((node) => {
  const declarations = declarationsIn(node);
  if (declarations.size === 0) return [];
  const { reassigned } = outlineOf(node.getSourceFile());
  const slots: Slot[] = [];
  declarations.forEach((declaration, name) => {
    const type = ts.isVariableDeclaration(declaration) ? declaration.type : undefined;
    slots.push({ name, declaration, assigned: reassigned.get(declaration), type });
  });
  return slots;
});

/** Gives `scope` the variables that `node` declares. */
export function declareAll(machine: Machine, node: TS.Node, scope: Scope, wants?: (name: string) => boolean): void {
  const { frame } = machine;
  for (const { name, declaration, assigned, type } of slotsOf(node)) {
    if (wants && !wants(name)) continue;
    const cell: Cell = {
      value: NOTHING,
      lazy: undefined,
      owner: assigned === 'elsewhere' ? undefined : frame,
      mutable: assigned !== undefined,
      type: assigned ? type : undefined,
      shared: !machine.request,
      task: undefined,
    };
    if (
      declaration.kind === ts.SyntaxKind.FunctionDeclaration ||
      declaration.kind === ts.SyntaxKind.FunctionExpression
    ) {
      const fn = declaration as TS.FunctionDeclaration;
      cell.value = [newClosure(machine, fn, scope, undefined)];
    }
    scope.variables.set(name, cell);
  }
}

/** Runs `work` in the scope that `node` opens. */
export function inScopeOf<T>(machine: Machine, node: TS.Node, work: () => T): T {
  if (slotsOf(node).length === 0) return work();
  const scope = new Scope(machine.frame.scope);
  declareAll(machine, node, scope);
  return machine.frame.within(scope, work);
}

export function readVariable(machine: Machine, cell: Cell): Value {
  let value = cell.lazy ? settled(cell) : cell.value;
  if (value.length === 0) value = UNKNOWN;
  else if (machine.frame.choices) value = narrowed(machine.frame, value);
  if (!machine.request) machine.memory.tasks.noteRead(value, cell);
  if (cell.mutable) {
    if (cell.owner !== machine.frame) value = union(value, LATER);
    if (cell.shared) {
      noteRead(machine, cell);
      value = ownTaints(machine, value);
    }
    value = annotate(machine, value, cell.type);
  }
  return withGuards(value, machine.frame.guards);
}

export function writeVariable(machine: Machine, cell: Cell, value: Value): void {
  const { frame } = machine;
  cell.lazy = undefined;
  machine.memory.tasks.noteChange(cell.task, cell);
  if (cell.owner === frame) frame.assign(cell, value);
  else if (cell.shared && machine.request) accumulate(machine, cell, value);
  else {
    noteReset(machine, cell, value);
    cell.value = union(cell.value, value);
  }
}

/** Gives a variable its first value. */
export function initialise(machine: Machine, name: string, value: Value): void {
  const cell = machine.frame.scope.find(name);
  if (!cell) return;
  cell.task ??= machine.memory.tasks.current;
  if (cell.value.length === 0 || isExactly(cell.value, undefined)) cell.value = value;
  else writeVariable(machine, cell, value);
}
