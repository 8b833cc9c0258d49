import { atomsOf, isFunction, NOTHING, NULL, unionOf, UNKNOWN } from '../../analysis/domain/values.js';
import { isSelector } from '../../analysis/operations/comparisons.js';
import { newLibraryValue } from '../../analysis/operations/libraries.js';
import { alter, newObject, newRecord } from '../../analysis/state/heap.js';
import { equalityTest, truthOf } from '../../analysis/taint/guards.js';
import { both, NO_GUARDS } from '../../analysis/taint/sanitizers.js';
import { withGuards } from '../../analysis/taint/taints.js';
import type { Atom, LibraryValue, ObjectValue, OwnObject, Place, Value } from '../../analysis/types.js';
import { memo, perObject } from '../../util/memo.js';
import { registerHooks } from '../handlers/registrations.js';
import { PYTHON } from '../language/index.js';
import { setLibraryAttribute } from '../libraries/values.js';
import { apiOf, given, type Arguments, type Machine, type Made, type Site } from '../machine.js';
import { ancestorOf, is, isDefinition, parametersOf, type Definition, type Of } from '../syntax/nodes.js';
import { bind } from './arguments.js';
import { ClassScope, decorate } from './functions.js';
import { cellAmong, classCellOf, classesIn, libraryBasesOf, lineageOf, roleOf } from './lineage.js';
import { fieldsOfClass, fillFields, modelMethod } from './models.js';
import { setProperty } from './objects.js';
import { declareAll, writeName } from './variables.js';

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

/** A client's subclass may give every request a timeout, in a method that they all go through. */
function noteOverrides(machine: Machine, { fallback, inherits }: ObjectValue, { node }: Site): void {
  for (const client of atomsOf(fallback, 'library')) {
    const names = (client.origin && apiOf(client.origin).sendsThrough) ?? [];
    const own = atomsOf(
      unionOf(names, (name) => classCellOf(inherits, name)?.value ?? NOTHING),
      'function',
    );
    if (own.some((method) => PYTHON.mentions(method.node, /timeout/i)))
      setLibraryAttribute(machine, client, names[0]!, UNKNOWN, node);
  }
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
  noteOverrides(machine, instance, site);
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
