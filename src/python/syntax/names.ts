// Which names a piece of code binds, and which it takes from outside.

import type { Place } from '../../analysis/types.js';
import { append, perObject } from '../../util/memo.js';
import {
  ancestorOf,
  asNode,
  functionAround,
  is,
  isCallable,
  isComprehension,
  isDefinition,
  nodesUnder,
  ownAncestorsOf,
  ownNodesOf,
  type Callable,
  type Definition,
  type Expression,
  type Module,
  type Node,
  type Of,
} from './nodes.js';

/** The names that a node binds in the scope where it stands. */
function namesBoundBy(node: Node): readonly (string | undefined)[] {
  if (is(node, 'Name')) return node.ctx.nodeType === 'Store' && !isTurnVariable(node) ? [node.id] : [];
  if (is(node, 'Alias')) return [node.asname ?? node.name.split('.')[0]];
  if (is(node, 'MatchMapping')) return [node.rest];
  return isDefinition(node) || is(node, 'ClassDef', 'ExceptHandler', 'MatchAs', 'MatchStar') ? [node.name] : [];
}

/** A comprehension's variables are its own. */
function isTurnVariable(node: Node): boolean {
  const { parent } = node;
  return is(parent, 'Tuple', 'List', 'Starred') ? isTurnVariable(parent) : is(parent, 'Comprehension');
}

export interface Bindings {
  /** Each name, with the nodes that bind it. */
  readonly own: ReadonlyMap<string, readonly Node[]>;
  /** The names that it declares `global` or `nonlocal`. */
  readonly outer: ReadonlyMap<string, 'Global' | 'Nonlocal'>;
}

/** What a module, a class, a function or a loop binds. */
export const bindingsOf: (code: Place) => Bindings = perObject((code) => {
  const own = new Map<string, Node[]>();
  const outer = new Map<string, 'Global' | 'Nonlocal'>();
  for (const node of ownNodesOf(code).slice(1)) {
    if (is(node, 'Global', 'Nonlocal')) for (const name of node.names) outer.set(name, node.nodeType);
    else if (is(node, 'Arg')) append(own, node.arg, node);
    else for (const name of namesBoundBy(node)) if (name && name !== '*') append(own, name, node);
  }
  for (const name of outer.keys()) own.delete(name);
  return { own, outer };
});

export const namesUsedIn: (code: Place) => readonly string[] = perObject((code) => [
  ...new Set(nodesUnder(code, undefined, [asNode(code)]).flatMap((node) => (is(node, 'Name') ? node.id : []))),
]);

export const freeNamesIn = (code: Place): readonly string[] =>
  isCallable(code) ? namesUsedIn(code).filter((name) => !bindingsOf(code).own.has(name)) : namesUsedIn(code);

/** The function or the module whose variable a name is. */
export function scopeOf(name: string, at: Place): Callable | Module {
  const fn = functionAround(at);
  if (!fn || bindingsOf(fn).outer.get(name) === 'Global') return asNode(at).getSourceFile();
  return bindingsOf(fn).own.has(name) ? fn : scopeOf(name, fn);
}

export interface Outline {
  /** The variables that some function declares `global` or `nonlocal`, and so may assign at any time. */
  readonly reassigned: ReadonlySet<string>;
  /** The attributes that are assigned anywhere but on `self` in a constructor. */
  readonly assignedAttributes: ReadonlySet<string>;
  readonly definitions: readonly Definition[];
}

export const outlineOf: (module: Module) => Outline = perObject((module) => {
  const outline = {
    reassigned: new Set<string>(),
    assignedAttributes: new Set<string>(),
    definitions: [] as Definition[],
  };
  for (const node of nodesUnder(module)) {
    const { nodeType } = node;
    if (nodeType === 'Global' || nodeType === 'Nonlocal') for (const name of node.names) outline.reassigned.add(name);
    else if (nodeType === 'FunctionDef' || nodeType === 'AsyncFunctionDef') outline.definitions.push(node);
    else if (nodeType === 'Attribute' && node.ctx.nodeType === 'Store') {
      const isFirst = ancestorOf(node, isDefinition)?.name === '__init__' && is(node.value, 'Name');
      if (!isFirst) outline.assignedAttributes.add(node.attr);
    }
  }
  return outline;
});

/** The expression that a name stands for, where one plain assignment is all that binds it. */
export function initializerOf(name: Of<'Name'>): Expression | undefined {
  const [only, other] = bindingsOf(scopeOf(name.id, name)).own.get(name.id) ?? [];
  const assignment = !other && !outlineOf(name.getSourceFile()).reassigned.has(name.id) ? only?.parent : undefined;
  return is(assignment, 'Assign', 'AnnAssign', 'NamedExpr') ? assignment.value : undefined;
}

/** Whether a name, at a place, is the variable of a comprehension around it. */
export const isComprehensionVariable = (name: string, at: Place): boolean =>
  ownAncestorsOf(at).some(
    (it) => isComprehension(it) && it.generators.some(({ target }) => namesUsedIn(target).includes(name)),
  );
