// Defining functions, and entering them.

import { summarise } from '../../analysis/calls/summarise.js';
import { peek } from '../../analysis/domain/objects.js';
import {
  atomsOf,
  constant,
  isExactly,
  isReference,
  mayBeUnknown,
  merge,
  nextId,
  NOTHING,
  NULL,
  stringsOf,
  UNDEFINED,
  union,
  unionOf,
  UNKNOWN,
} from '../../analysis/domain/values.js';
import { finish } from '../../analysis/events.js';
import { applyTrust } from '../../analysis/operations/trust.js';
import { fileOf } from '../../analysis/places.js';
import { newArray, newRecord } from '../../analysis/state/heap.js';
import type { Invocation } from '../../analysis/state/memory.js';
import { Scope } from '../../analysis/state/scope.js';
import type { Closure, Place, Value } from '../../analysis/types.js';
import { ANY_SERVER } from '../../catalog/python/frameworks.js';
import type { FunctionName, Settings } from '../../project/facts.js';
import { perObject } from '../../util/memo.js';
import { PYTHON } from '../language/index.js';
import {
  apiOf,
  given,
  hasMode,
  modesAt,
  threaded,
  withMode,
  type Arguments,
  type Machine,
  type Site,
} from '../machine.js';
import {
  docstringOf,
  functionAround,
  is,
  isDefinition,
  isGenerator,
  lastNameOf,
  parametersOf,
  type Callable,
  type Definition,
  type Expression,
} from '../syntax/nodes.js';
import { argumentsOf } from './arguments.js';
import { callUnknown } from './callbacks.js';
import { entered } from './contexts.js';
import { itemAt } from './items.js';
import { isAbstract, setterOf } from './lineage.js';
import { annotated, declareAll, writeName } from './variables.js';

export const newClosure = ({ frame }: Machine, node: Callable): Closure => ({
  kind: 'function',
  id: nextId(),
  node,
  scope: enclosing(frame.scope),
  home: frame.home,
});

/** A class's body is not in sight of its methods. */
export class ClassScope extends Scope {}

const enclosing = (scope: Scope): Scope => (scope instanceof ClassScope ? enclosing(scope.parent!) : scope);

/** Applies decorators, the innermost first. A library's is taken to leave the function as it is, unless the catalog says more. */
export function decorate(machine: Machine, decorators: readonly Expression[], subject: Value): Value {
  const { bindings, lent, overloads } = machine.memory;
  return decorators.reduceRight((inner, node) => {
    const decorator = machine.evaluate(node);
    const libraries = atomsOf(decorator, 'library');
    const binding = libraries.map((it) => apiOf(it).binding).find(Boolean);
    if (binding) for (const atom of inner) bindings.set(atom, binding);
    if (libraries.some((it) => apiOf(it).dispatches)) for (const atom of inner) overloads.set(atom, NOTHING);
    const acting = decorator.filter(
      (atom) => isReference(atom) || (atom.kind === 'library' && (apiOf(atom).handles ?? apiOf(atom).runs)),
    );
    const server = acting.length === 0 ? assumedServer(machine, decorator, node) : acting;
    if (server.length === 0 && !binding) for (const atom of inner) lent.add(atom);
    const result = server.length > 0 ? machine.call(server, given(inner), { node, via: 'direct' }) : NOTHING;
    return result.some(isReference) ? result.filter(isReference) : inner;
  }, subject);
}

/** `@mcp.tool()` on an object that could not be followed is still a registration. */
function assumedServer(machine: Machine, decorator: Value, node: Expression): Value {
  const member = is(node, 'Call') ? node.func : node;
  if (!is(member, 'Attribute') || !mayBeUnknown(decorator, 'any')) return NOTHING;
  const registrar = machine.library(`${ANY_SERVER}.${member.attr}`);
  if (!apiOf(registrar[0]).handles) return NOTHING;
  return is(node, 'Call') ? machine.call(registrar, argumentsOf(machine, node), { node, via: 'direct' }) : registrar;
}

export function defineFunction(machine: Machine, node: Definition): void {
  // The setter of a property leaves its getter in place.
  const part = node.decorator_list.map(lastNameOf).find((name) => name === 'setter' || name === 'deleter');
  const closure = [newClosure(machine, node)];
  if (part === 'setter') machine.frame.scope.variables.set(setterOf(node.name), { value: closure });
  else if (!part) writeName(machine, node.name, decorate(machine, node.decorator_list, closure));
}

/** One value for each parameter, then for `*args` and `**kwargs`. `NOTHING` stands for one that was left out. */
function matched(
  machine: Machine,
  fn: Callable,
  { positional, keywords, rest, open }: Arguments,
  node: Place,
): Value[] {
  const { vararg, kwarg, kwonlyargs } = fn.args;
  const parameters = parametersOf(fn);
  const count = parameters.length - kwonlyargs.length;
  const values = parameters.map(({ node: { arg } }, index) => {
    const written = (index < count ? positional[index] : undefined) ?? keywords.get(arg);
    if (written || rest.length + open.length === 0) return written ?? NOTHING;
    const spread = open.length > 0 ? itemAt(machine, open, constant(arg), node) : NOTHING;
    return merge([index < count ? rest : NOTHING, spread, MAY_BE_LEFT_OUT]);
  });
  if (vararg) {
    const items = positional.slice(count);
    values.push([newArray(machine, vararg, rest.length > 0 ? [...items, rest] : items, { exact: rest.length === 0 })]);
  }
  if (kwarg) {
    const others = [...keywords].filter(([name]) => !parameters.some((it) => it.node.arg === name));
    values.push(newRecord(machine, kwarg, Object.fromEntries(others), open));
  }
  return values;
}

/** Python has no `undefined`, so it is free to mark an argument whose default may apply. */
const MAY_BE_LEFT_OUT = UNDEFINED;

/** What a parameter or a field is where nothing is given for it. `Field(5)` and `Depends(f)` stand for other values. */
export function defaultOf(machine: Machine, fallback: Expression): Value {
  return unionOf(machine.evaluate(fallback), (atom) => {
    const maker = atom.kind === 'library' ? atom.origin : undefined;
    const role = maker && apiOf(maker).describes;
    if (!role) return [atom];
    const [first = NOTHING] = maker.args.slice(0, -1);
    const option = (name: string): Value => peek(maker.args.at(-1)!, name).filter((it) => !isExactly([it], undefined));
    const factory = role === 'dependency' ? first : option('default_factory');
    if (factory.length > 0)
      return entered(machine, machine.call(factory, given(), { node: fallback, via: 'direct' }), fallback);
    const value = union(first, option('default'));
    return role === 'field' && value.length > 0 && !stringsOf(value).includes('...') ? value : UNKNOWN;
  });
}

function bindParameters(machine: Machine, callee: Closure, fn: Callable, values: readonly Value[]): void {
  const { frame, memory } = machine;
  declareAll(machine, fn);
  const parameters = parametersOf(fn);
  const bind = (name: string, value: Value): void => void (frame.scope.variables.get(name)!.value = value);
  parameters.forEach(({ node: { arg, annotation }, fallback }, index) => {
    let value = values[index]!;
    if (value.length === 0 || value.includes(MAY_BE_LEFT_OUT[0]!)) {
      const usual = fallback ? frame.within(callee.scope, () => defaultOf(machine, fallback)) : NOTHING;
      const isOpen = value.length === 0 && (!fallback || (memory.lent.has(callee) && !machine.request));
      value = merge([value.filter((atom) => atom !== MAY_BE_LEFT_OUT[0]), usual, isOpen ? UNKNOWN : NOTHING]);
    }
    bind(arg, annotated(machine, value, annotation));
  });
  [fn.args.vararg, fn.args.kwarg]
    .filter((it) => it !== undefined)
    .forEach(({ arg }, index) => bind(arg, values[parameters.length + index]!));
}

function runBody(machine: Machine, fn: Callable): void {
  if (is(fn, 'Lambda')) return finish(machine, machine.evaluate(fn.body), fn.body);
  machine.execute(fn.body);
  const { frame } = machine;
  if (!isGenerator(fn)) return frame.alive ? finish(machine, NULL) : undefined;
  frame.summary.result = NOTHING;
  finish(machine, [newArray(machine, fn, [frame.yielded.length > 0 ? frame.yielded : UNKNOWN])]);
}

export function callClosure(machine: Machine, callee: Closure, args: Arguments, site: Site): Value {
  const fn = callee.node as Callable;
  if (isDefinition(fn) && isAbstract(fn, callee.home)) return callUnknown(machine, UNKNOWN, args, site);
  let modes = modesAt(machine, site);
  // A coroutine that a plain function returns is awaited by the framework, on its loop.
  const isHandedBack =
    is(fn, 'AsyncFunctionDef') && is(site.node.parent, 'Return') && is(functionAround(site.node), 'FunctionDef');
  if (isHandedBack && machine.frame.parent?.parent === undefined) modes = withMode(machine, modes, 'thread', 'off');
  const run = (values: readonly Value[]): void => {
    if (hasMode(modes, 'thread')) threaded.add(machine.frame.summary);
    bindParameters(machine, callee, fn, values);
    runBody(machine, fn);
  };
  const isConstructor = isDefinition(fn) && /^__(?:post_)?init__$/.test(fn.name);
  const invocation: Invocation = {
    callee,
    node: fn,
    scope: callee.scope,
    home: callee.home,
    self: modes,
    run,
    args: matched(machine, fn, args, site.node),
    // One wrapper's code serves many functions, and shared, it would hand each of them another call's arguments.
    unique: isConstructor || machine.memory.wrapped.has(callee) || undefined,
  };
  const result = summarise(machine, invocation, site);
  const trust = trustIn(machine.project.settings, fn);
  if (trust) return applyTrust(machine, trust, invocation.args, result);
  return isDefinition(fn) && !isGenerator(fn) ? annotated(machine, result, fn.returns) : result;
}

/** Whether the settings name a function. */
export const isNamedBy = (fn: Callable, names: readonly FunctionName[]): boolean =>
  names.some(({ file = fileOf(fn), name }) => name === PYTHON.functionName(fn) && file === fileOf(fn));

/** A function's docstring may say what the settings could. */
const markOf = perObject(
  (fn: Callable) =>
    /@mcp-lint (guard|limiter)\b/.exec(docstringOf(fn)?.getText() ?? '')?.[1] as 'guard' | 'limiter' | undefined,
);

const trustIn = ({ guards, limiters }: Settings, fn: Callable): 'guard' | 'limiter' | undefined =>
  isNamedBy(fn, guards) ? 'guard' : isNamedBy(fn, limiters) ? 'limiter' : markOf(fn);
