// Imports. A module's top level runs once, as start-up code, wherever it is first imported.

import { holdsCode } from '../../analysis/domain/code.js';
import {
  atomsOf,
  constant,
  LATER,
  merge,
  NOTHING,
  PRIMITIVE,
  union,
  unionOf,
  UNKNOWN,
} from '../../analysis/domain/values.js';
import { link } from '../../analysis/events.js';
import { fileOf } from '../../analysis/places.js';
import { newObject } from '../../analysis/state/heap.js';
import { Scope } from '../../analysis/state/scope.js';
import type { ObjectValue, Place, Value } from '../../analysis/types.js';
import { parentOf } from '../../catalog/paths.js';
import { childOf, folderOf, nameOf } from '../../project/paths.js';
import { memo } from '../../util/memo.js';
import type { LoadedModule, Machine } from '../machine.js';
import { outlineOf } from '../syntax/names.js';
import { is, type Of } from '../syntax/nodes.js';
import { declareAll, readCell, readName, STARRED, writeName } from './variables.js';

/** Runs a module, unless it has run or is running. Undefined where it does not parse. */
function load(machine: Machine, file: string): LoadedModule | undefined {
  const { memory, project } = machine;
  const known = memory.modules.get(file);
  const tree = known ? undefined : project.source(file);
  if (!tree) return known;
  const implicit = new Scope(undefined);
  const scope = new Scope(implicit);
  const frame = machine.outerFrame(tree, scope);
  const { assignedAttributes, definitions } = outlineOf(tree);
  for (const name of assignedAttributes) memory.assignedAttributes.add(name);
  for (const { name } of definitions) memory.functionNames.add(name);
  return machine.atStartup(() => {
    const namespace = { ...newObject(machine, 'module', tree), properties: scope.variables };
    const module = { summary: frame.summary, scope, namespace };
    memory.modules.set(file, module);
    const name = project.nameOf(file);
    const specials = {
      __name__: constant(name),
      __package__: constant(file.endsWith('/__init__.py') ? name : parentOf(name)),
      __file__: PRIMITIVE,
      __path__: [namespace],
    };
    for (const [special, value] of Object.entries(specials)) implicit.variables.set(special, { value });
    machine.attempt(frame, 'This module', tree, () => {
      declareAll(machine, tree);
      machine.execute(tree.body);
    });
    return module;
  });
}

/** The folder in which a package's modules lie; undefined for a plain module. */
export function folderOfPackage({ memory }: Machine, namespace: ObjectValue): string | undefined {
  for (const [folder, known] of memory.namespaces) if (known === namespace) return folder;
  const file = fileOf(namespace.node);
  return file.endsWith('/__init__.py') ? folderOf(file) : undefined;
}

/** The module at a path that `resolve` gave. */
export function moduleAt(machine: Machine, path: string, node: Place): Value {
  if (!path.endsWith('.py'))
    return [memo(machine.memory.namespaces, path, () => machine.atStartup(() => newObject(machine, 'module', node)))];
  // The packages around a module run before it.
  const outer = childOf(folderOf(path.replace(/\/__init__\.py$/, '')), '__init__.py');
  if (!machine.memory.modules.has(outer) && machine.project.moduleAt(folderOf(outer)) === outer)
    moduleAt(machine, outer, node);
  const module = load(machine, path);
  if (!module) return missing(nameOf(path));
  link(machine, module.summary, [], { node, via: 'import' });
  return [module.namespace];
}

const missing = (name: string): Value => [{ kind: 'unknown', sort: 'any', missing: name }];

export function importModule(machine: Machine, name: string, node: Place): Value {
  const { project, memory } = machine;
  const path = project.resolve(name, fileOf(node));
  if (path !== undefined) return moduleAt(machine, path, node);
  const [top = '', ...steps] = name.split('.');
  // A plain module of the project's has no submodules, so a dotted name means the package that it is named after.
  const own = top === '' ? undefined : project.resolve(top, fileOf(node));
  if (top === '' || (own !== undefined && !/(?<!\/__init__)\.py$/.test(own))) return missing(name);
  const root = machine.library(top);
  memory.packages.set(root[0].path, top);
  return steps.reduce((value: Value, step) => machine.attribute(value, step, node), root);
}

/** A name in a module: its variable, its submodule, or what it imported with `*`. */
export function moduleAttribute(machine: Machine, namespace: ObjectValue, name: string, node: Place): Value {
  const cell = namespace.properties.get(name);
  if (cell && cell.value.length > 0) {
    const value = readCell(machine, cell);
    return machine.memory.assignedAttributes.has(name) && !holdsCode(value, 0) ? union(value, LATER) : value;
  }
  const folder = folderOfPackage(machine, namespace);
  const submodule = folder === undefined ? undefined : machine.project.moduleAt(childOf(folder, name));
  if (submodule !== undefined) return moduleAt(machine, submodule, node);
  const scope = machine.memory.modules.get(fileOf(namespace.node))?.scope;
  // In a ring of imports a module is read before it has run, and what it will assign is not known yet.
  const found = scope && !cell ? readName(machine, name, node, scope) : UNKNOWN;
  return found.some((atom) => atom.kind === 'library' && atom.path === `builtins.${name}`) ? UNKNOWN : found;
}

function importAll(machine: Machine, module: Value): void {
  const { variables } = machine.frame.scope;
  const theirs = unionOf(atomsOf(module, 'object'), ({ properties }) => properties.get(STARRED)?.value ?? NOTHING);
  variables.set(STARRED, { value: merge([variables.get(STARRED)?.value ?? NOTHING, theirs, module]) });
}

export function executeImport(machine: Machine, node: Of<'Import' | 'ImportFrom'>): void {
  if (is(node, 'Import')) {
    for (const { name, asname } of node.names) {
      const [module, top] = [importModule(machine, name, node), name.split('.')[0]!];
      writeName(machine, asname ?? top, asname || top === name ? module : importModule(machine, top, node));
    }
    return;
  }
  const module = importModule(machine, '.'.repeat(node.level ?? 0) + (node.module ?? ''), node);
  for (const { name, asname = name } of node.names) {
    if (name === STARRED) {
      importAll(machine, module);
      continue;
    }
    const value = machine.attribute(module, name, node);
    writeName(machine, asname, value);
    // A module that is still running, in a ring of imports or under `TYPE_CHECKING`, may define the name yet.
    const source = atomsOf(module, 'object')[0]?.properties.get(name);
    const { variables } = machine.frame.scope;
    if (source?.value.length === 0 && value === UNKNOWN && variables.has(asname)) variables.set(asname, source);
  }
}
