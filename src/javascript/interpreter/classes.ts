import { summarise } from '../../analysis/calls/summarise.js';
import { atomsOf, isReference, NOTHING, UNDEFINED, union, unionOf, UNKNOWN } from '../../analysis/domain/values.js';
import { finish } from '../../analysis/events.js';
import { newObject, opened } from '../../analysis/state/heap.js';
import { Scope } from '../../analysis/state/scope.js';
import type { Closure, ObjectValue, OwnObject, Value } from '../../analysis/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { hasModifier } from '../../syntax/nodes.js';
import { nodeOf } from '../../syntax/places.js';
import type { Machine } from '../machine.js';
import { addTrap, setProperty } from '../objects/assignment.js';
import { namesOf, patchedMember, staticsOf, throughGetters } from '../objects/members.js';
import { findMethod, patchedPrototype } from '../objects/methods.js';
import { newClosure } from '../objects/variables.js';
import { keyOf } from './bindings.js';
import { decorateClass } from './decorators.js';
import { bindParameters, callClosure, executeAll } from './functions.js';

const isStatic = (node: TS.Node): boolean => hasModifier(node, ts.SyntaxKind.StaticKeyword);

function withThis<T>(machine: Machine, parent: Scope, self: ObjectValue, work: () => T): T {
  const scope = new Scope(parent);
  scope.variables.set('this', { value: [self] });
  return machine.frame.within(scope, work);
}

function defineField(machine: Machine, owner: OwnObject, field: TS.PropertyDeclaration): void {
  const [name] = namesOf(keyOf(machine, field.name)) ?? [];
  if (name === undefined) return;
  const value = field.initializer && machine.evaluate(field.initializer);
  const known = owner.properties.get(name);
  // A field without a value only declares a type: a subclass's getter or a library base may supply it.
  if (!value && (known || findMethod(owner.inherits, name) || hasModifier(field, ts.SyntaxKind.AbstractKeyword)))
    return;
  if (value || !hasModifier(field, ts.SyntaxKind.DeclareKeyword))
    owner.properties.set(name, { value: value ?? UNDEFINED, type: field.type });
}

export function defineClass(machine: Machine, node: TS.ClassLikeDeclaration): ObjectValue {
  const cls = newObject(machine, 'class', node);
  const scope = new Scope(machine.frame.scope);
  const methods = new Map<string, Closure>();
  cls.definition = { scope, methods, prototype: { ...newObject(machine, 'plain', node), inherits: [cls] } };
  if (node.name) scope.variables.set(node.name.text, { value: [cls] });
  const base = node.heritageClauses?.find((clause) => clause.token === ts.SyntaxKind.ExtendsKeyword)?.types[0];
  if (base) cls.inherits = machine.evaluate(base);
  if (!machine.memory.classes.has(node)) machine.memory.classes.set(node, cls);

  for (const element of node.members) {
    if (!(ts.isMethodDeclaration(element) || ts.isAccessor(element)) || !element.body) continue;
    const [key] = namesOf(keyOf(machine, element.name)) ?? [];
    if (key === undefined) continue;
    const name = ts.isSetAccessor(element) ? `set ${key}` : key;
    const closure = newClosure(machine, element, scope, cls);
    if (!isStatic(element)) methods.set(name, closure);
    else if (ts.isSetAccessor(element)) addTrap(machine, cls, name, [closure]);
    else cls.properties.set(name, { value: [closure] });
  }
  withThis(machine, scope, cls, () => {
    for (const element of node.members) {
      if (ts.isPropertyDeclaration(element) && isStatic(element)) defineField(machine, cls, element);
      else if (ts.isClassStaticBlockDeclaration(element)) machine.execute(element.body);
    }
    decorateClass(machine, cls, node);
  });
  return cls;
}

const constructorOf = (node: TS.ClassLikeDeclaration): TS.ConstructorDeclaration | undefined =>
  node.members.find(
    (element): element is TS.ConstructorDeclaration =>
      ts.isConstructorDeclaration(element) && element.body !== undefined,
  );

function constructBase(
  machine: Machine,
  cls: ObjectValue,
  instance: OwnObject,
  args: readonly Value[],
  node: TS.Node,
): void {
  for (const base of cls.inherits) {
    if (base.kind === 'object' && base.definition) {
      const run = (given: readonly Value[]): void => initialise(machine, base, instance, given);
      const invocation = { ...entryOf(base), self: [instance], args, run, unique: true } as const;
      summarise(machine, invocation, { node, via: 'direct' });
    } else instance.fallback = union(instance.fallback, machine.construct([base], args, node));
  }
}

function entryOf(cls: ObjectValue): {
  callee: ObjectValue;
  node: TS.ClassLikeDeclaration | TS.ConstructorDeclaration;
  scope: Scope;
  home: ObjectValue;
} {
  const node = cls.node as TS.ClassLikeDeclaration;
  return { callee: cls, node: constructorOf(node) ?? node, scope: cls.definition!.scope, home: cls };
}

/** Runs one class's field initialisers and constructor on an instance, in the current frame. */
function initialise(machine: Machine, cls: ObjectValue, instance: OwnObject, args: readonly Value[]): void {
  const { frame } = machine;
  const node = cls.node as TS.ClassLikeDeclaration;
  const constructor = constructorOf(node);
  frame.self = [instance];
  frame.scope.variables.set('this', { value: frame.self });
  if (constructor) bindParameters(machine, constructor, args);
  const { scope } = frame;

  frame.afterSuper = () => {
    for (const parameter of constructor?.parameters ?? []) {
      if (!ts.isParameterPropertyDeclaration(parameter, parameter.parent)) continue;
      instance.properties.set(parameter.name.text, {
        value: scope.find(parameter.name.text)?.value ?? UNKNOWN,
        type: parameter.type,
      });
    }
    withThis(machine, cls.definition!.scope, instance, () => {
      for (const element of node.members)
        if (ts.isPropertyDeclaration(element) && !isStatic(element)) defineField(machine, instance, element);
    });
  };
  if (!constructor) constructBase(machine, cls, instance, args, node);
  if (!constructor || cls.inherits.length === 0) frame.afterSuper();
  if (constructor?.body) executeAll(machine, constructor.body.statements);
}

export function callSuper(machine: Machine, args: readonly Value[], node: TS.Node): Value {
  const { home, self, afterSuper } = machine.frame;
  const [instance] = atomsOf(self, 'object');
  if (home && instance) constructBase(machine, home, opened(machine, instance), args, node);
  afterSuper?.();
  return self;
}

export function superMember(machine: Machine, name: string, node: TS.Node): Value {
  const bases = machine.frame.home?.inherits ?? NOTHING;
  const self = machine.frame.scope.find('this')?.value ?? UNKNOWN;
  const prototype = patchedPrototype(bases, name);
  if (prototype) return patchedMember(machine, prototype, self, name, node);
  const method = findMethod(bases, name);
  if (method) return throughGetters(machine, [method], self, node);
  const outside = unionOf(atomsOf(self, 'object'), (object) => (object.shape === 'class' ? bases : object.fallback));
  return outside.length > 0 ? machine.member(outside, name, node) : UNKNOWN;
}

const MAX_REMEMBERED_INSTANCES = 4;

export function instantiate(machine: Machine, cls: ObjectValue, args: readonly Value[], node: TS.Node): Value {
  const run = (given: readonly Value[]): void => {
    const instance = { ...newObject(machine, 'plain', cls.node), inherits: [cls] };
    const { instances, consulted, tasks } = machine.memory;
    const known = instances.get(cls) ?? [];
    if (!machine.request && known.length < MAX_REMEMBERED_INSTANCES) instances.set(cls, [...known, instance]);
    if (consulted.has(nodeOf(cls))) tasks.seal();
    initialise(machine, cls, instance, given);
    const { summary } = machine.frame;
    summary.result = summary.result.filter(isReference);
    finish(machine, [instance]);
  };
  return summarise(machine, { ...entryOf(cls), self: UNDEFINED, args, run }, { node, via: 'direct' });
}

/** `new` on a plain function, whose methods are on its `prototype`. */
export function instantiateFunction(machine: Machine, fn: Closure, args: readonly Value[], node: TS.Node): Value {
  const instance = newObject(machine, 'plain', fn.node);
  instance.fallback = machine.member([staticsOf(machine, fn)], 'prototype', node);
  // Marks it as an instance, so that it is never copied or mistaken for another.
  instance.inherits = [fn];
  setProperty(machine, instance, 'constructor', [fn], { certain: true });
  const returned = callClosure(machine, fn, [instance], args, { node, via: 'direct' }).filter(isReference);
  return returned.length > 0 ? returned : [instance];
}
