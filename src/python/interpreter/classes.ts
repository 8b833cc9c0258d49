import { atomsOf, isFunction, NOTHING, NULL, unionOf, UNKNOWN } from '../../analysis/domain/values.js';
import { isSelector } from '../../analysis/operations/comparisons.js';
import { newLibraryValue } from '../../analysis/operations/libraries.js';
import { alter, newObject, newRecord } from '../../analysis/state/heap.js';
import { equalityTest, truthOf } from '../../analysis/taint/guards.js';
import { both, NO_GUARDS } from '../../analysis/taint/sanitizers.js';
import { withGuards } from '../../analysis/taint/taints.js';
import type { Atom, Cell, LibraryValue, ObjectValue, OwnObject, Place, Value } from '../../analysis/types.js';
import type { PythonApi } from '../../catalog/python/types.js';
import { memo, perObject } from '../../util/memo.js';
import { registerHooks } from '../handlers/registrations.js';
import { apiOf, given, type Arguments, type Machine, type Made, type Site } from '../machine.js';
import { ancestorOf, is, isDefinition, lastNameOf, parametersOf, type Definition, type Of } from '../syntax/nodes.js';
import { setProperty } from './attributes.js';
import { bind } from './calls.js';
import { ClassScope, decorate } from './functions.js';
import { fieldsOfClass, fillFields, modelMethod } from './models.js';
import { declareAll, writeName } from './variables.js';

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

const cellAmong = (lineage: Value, name: string): Cell | undefined =>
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

/** Whether an instance inherits behaviour from it, as from a client or a server. */
const isWorking = (base: LibraryValue): boolean => !apiOf(base).base && !/^(?:builtins|typing|abc)\./.test(base.path);

export function defineClass(machine: Machine, node: Of<'ClassDef'>): void {
  const { frame } = machine;
  // `Base[T]` is `Base`.
  const bases = node.bases.flatMap((base) => machine.evaluate(is(base, 'Subscript') ? base.value : base));
  const scope = new ClassScope(frame.scope);
  const cls = { ...newObject(machine, 'class', node), properties: scope.variables };
  cls.inherits = bases.filter((atom) => atom.kind === 'library' || (atom.kind === 'object' && atom.shape === 'class'));
  declareAll(machine, node, scope);
  const { home } = frame;
  frame.home = cls;
  frame.within(scope, () => machine.execute(node.body));
  frame.home = home;
  machine.memory.classes.push(cls);
  writeName(machine, node.name, decorate(machine, node.decorator_list, [cls]));
}

/** The values of an enum's members. */
export const membersOfEnum = (cls: ObjectValue): Value[] =>
  [...cls.properties.values()].map(({ value }) => value).filter((value) => value.length > 0 && !value.some(isFunction));

export function newInstance(machine: Machine, cls: ObjectValue, node: Place): OwnObject {
  const instance = newObject(machine, 'plain', node);
  instance.inherits = [cls];
  const bases = libraryBasesOf(cls).filter(isWorking);
  instance.fallback = bases.map((base) => newLibraryValue(machine, base.api.returns ?? `${base.path}()`, undefined));
  if (!machine.request) machine.memory.instances.set(cls, instance);
  return instance;
}

/** Runs the first constructor in a lineage. A library's gives the instance what it inherits from there. */
function initialise(machine: Machine, instance: ObjectValue, lineage: Value, args: Arguments, site: Site): void {
  const own = cellAmong(lineage, '__init__');
  if (own) return void bind(machine, own.value, given([instance])).apply(args, site);
  const base = atomsOf(lineage, 'library').find(isWorking);
  if (!base) return;
  const inherited = machine.call([base], args, site);
  alter(machine, instance, 'fallback', atomsOf(inherited, 'library'));
  for (const record of atomsOf(inherited, 'object'))
    record.properties.forEach(({ value }, name) => setProperty(machine, instance, name, value));
}

export function instantiate(machine: Machine, cls: ObjectValue, args: Arguments, site: Site): Value {
  const role = roleOf(cls);
  if (role === 'enum') return chosenFrom(machine, args.positional[0] ?? UNKNOWN);
  if (role === 'dict') return newRecord(machine, site.node, Object.fromEntries(args.keywords), args.open);
  const maker = classCellOf([cls], '__new__');
  const kept = maker ? atomsOf(bind(machine, maker.value, given([cls])).apply(args, site), 'object') : [];
  const instance = kept.find(({ inherits }) => inherits.includes(cls)) ?? newInstance(machine, cls, site.node);
  if (!classCellOf([cls], '__init__') && fieldsOfClass(cls).length > 0) fillFields(machine, instance, args, site);
  else initialise(machine, instance, lineageOf(cls), args, site);
  registerHooks(machine, instance, site);
  return [instance];
}

/** An enum's constructor refuses all but its members. */
function chosenFrom({ frame }: Machine, value: Value): Value {
  if (isSelector(value)) return value;
  frame.guards = both(frame.guards, truthOf(equalityTest(value)).whenTrue ?? NO_GUARDS);
  return withGuards(value, frame.guards);
}

/** `super().name(…)`. */
export function callSuper(machine: Machine, name: string, args: Arguments, site: Site): Value {
  const { home, scope } = machine.frame;
  const method = ancestorOf(site.node, (it): it is Definition => isDefinition(it) && is(it.parent, 'ClassDef'));
  const self = scope.find((method && parametersOf(method)[0]?.node.arg) ?? '')?.value ?? NOTHING;
  const result = unionOf(atomsOf(self, 'object'), (owner) => {
    const lineage = classesIn(owner.shape === 'class' ? [owner] : owner.inherits).flatMap(lineageOf);
    const above = lineage.slice(lineage.findIndex((it) => it === home) + 1);
    const cell = cellAmong(above, name);
    if (cell) return machine.call(bound(machine, cell.value, owner, site.node), args, site);
    if (name === '__new__') return owner.shape === 'class' ? [newInstance(machine, owner, site.node)] : NOTHING;
    if (name !== '__init__') {
      const ofModel = home && roleOf(home) ? modelMethod(machine, owner, name) : undefined;
      return machine.call(ofModel ?? machine.attribute(owner.fallback, name, site.node), args, site);
    }
    if (home && roleOf(home) === 'model') fillFields(machine, owner, args, site);
    else initialise(machine, owner, above, args, site);
    return NULL;
  });
  return result.length > 0 ? result : UNKNOWN;
}

const boundTo = perObject<Atom, Map<Atom, Made>>(() => new Map());

/** What a class's attribute is when it is read through an instance or a class. */
export function bound(machine: Machine, value: Value, owner: ObjectValue, node: Place): Value {
  if (!value.some(isFunction)) return value;
  return unionOf(value, (atom) => {
    const binding = machine.memory.bindings.get(atom);
    const isClass = owner.shape === 'class';
    if (atom.kind !== 'function' || binding === 'static' || (isClass && binding !== 'class')) return [atom];
    if (binding === 'property') return machine.call([atom], given([owner]), { node, via: 'direct' });
    const self = binding === 'class' && !isClass ? owner.inherits : [owner];
    return [memo(boundTo(self[0]!), atom, () => bind(machine, [atom], given(self)))];
  });
}
