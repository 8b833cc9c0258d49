// `value.name`, read and assigned.

import { isProbe } from '../../analysis/calls/insensitive.js';
import {
  constant,
  isFunction,
  isInstance,
  isNullish,
  LATER,
  merge,
  NOTHING,
  PRIMITIVE,
  union,
  unionOf,
  UNKNOWN,
} from '../../analysis/domain/values.js';
import { newArray, newObject, noteRead } from '../../analysis/state/heap.js';
import { withGuards } from '../../analysis/taint/taints.js';
import type { Atom, Closure, Native, ObjectValue, Place, Value } from '../../analysis/types.js';
import { isCollectionMethod } from '../builtins/collections.js';
import { dataAttribute } from '../builtins/data.js';
import { libraryAttribute, setLibraryAttribute } from '../libraries/values.js';
import { apiOf, given, made, type Machine } from '../machine.js';
import type { Definition, Of } from '../syntax/nodes.js';
import { methodValue } from './arguments.js';
import { bound, newInstance } from './classes.js';
import { callSpecial, classCellOf, classesIn, libraryBasesOf, lineageOf, roleOf, setterOf } from './lineage.js';
import { dumped, fieldsOfClass, modelMethod } from './models.js';
import { moduleAttribute } from './modules.js';
import { asFound, isFixed, setProperty } from './objects.js';
import { annotated } from './variables.js';

const subclassesOf = ({ memory }: Machine, cls: ObjectValue): Value[] =>
  memory.classes.filter(({ inherits }) => inherits.includes(cls)).map((it) => [it]);

function classAttribute(machine: Machine, owner: ObjectValue, name: string, node: Place): Value | undefined {
  const classes = owner.shape === 'class' ? [owner] : classesIn(owner.inherits);
  const cell = classCellOf(classes, name);
  if (cell) {
    const holder = classesIn(classes.flatMap(lineageOf)).find(({ properties }) => properties.get(name) === cell)!;
    const value = asFound(machine, holder, cell.value, { mayChange: machine.memory.assignedAttributes.has(name) });
    return annotated(machine, bound(machine, value, owner, node), cell.type);
  }
  if (name === '__class__') return classes;
  if (name === '__name__') return constant((classes[0]!.node as Of<'ClassDef'>).name);
  if (name === '__dict__') return dumped(machine, [owner], node);
  if (name === '__new__')
    return [made(classes, (_, site) => classes.map((cls) => newInstance(machine, cls, site.node)))];
  if (name === '__subclasses__') return [made(classes, () => [newArray(machine, node, subclassesOf(machine, owner))])];
  return classes.some((cls) => roleOf(cls)) || name === '_asdict' ? modelMethod(machine, owner, name) : undefined;
}

function instanceAttribute(machine: Machine, object: ObjectValue, name: string, node: Place): Value {
  const cell = object.properties.get(name);
  if (cell && cell.value.length > 0) {
    const value = asFound(machine, object, cell.value, { mayChange: machine.memory.assignedAttributes.has(name) });
    // `setattr` with a name that is not known may have changed it, and code that was not followed may have set it.
    const isStale = value.every(isNullish) && machine.memory.assignedAttributes.has(name);
    const mayDiffer = isFixed(value) && (isStale || object.others.value.length > 0);
    return annotated(machine, mayDiffer ? union(value, LATER) : value, cell.type);
  }
  if (object.shared) noteRead(machine, object.others);
  const inherited = classAttribute(machine, object, name, node);
  if (inherited) return inherited;
  if (object.fallback.length > 0 && !machine.memory.assignedAttributes.has(name))
    return attribute(machine, object.fallback, name, node);
  const hook = name.startsWith('__') ? undefined : classCellOf(object.inherits, '__getattr__');
  if (hook) return machine.call(hook.value, given([object], constant(name)), { node, via: 'direct' });
  const field = classesIn(object.inherits)
    .flatMap(fieldsOfClass)
    .find(({ target }) => target.id === name);
  return annotated(machine, union(UNKNOWN, object.others.value), field?.annotation);
}

/** The `register` of a function under `singledispatch`, which may be given the type first. */
function registrarOf({ memory: { overloads } }: Machine, fn: Atom): Value {
  const registrar: Value = [
    made(NOTHING, ({ positional }) => {
      const added = merge(positional).filter(isFunction);
      overloads.set(fn, union(overloads.get(fn)!, added));
      return added.length > 0 ? added : registrar;
    }),
  ];
  return registrar;
}

function functionAttribute(machine: Machine, fn: Closure | Native, name: string, node: Place): Value {
  const [wrapped, own] = [
    machine.memory.wrapped.get(fn),
    fn.kind === 'function' ? fn.statics?.properties.get(name) : undefined,
  ];
  if (own) return own.value;
  if (name === 'register' && machine.memory.overloads.has(fn)) return registrarOf(machine, fn);
  if (name === '__wrapped__') return wrapped ?? UNKNOWN;
  // FastMCP 2's decorators give an object that has the function as `fn`.
  if (name === 'fn') return [fn];
  if (name !== '__name__') return name.startsWith('__') ? PRIMITIVE : UNKNOWN;
  if (wrapped ?? fn.kind === 'native')
    return attribute(machine, wrapped ?? (fn as Native).target.slice(0, 1), name, node);
  return constant((fn as Closure & { node: Partial<Definition> }).node.name ?? '<lambda>');
}

function attributeOf(machine: Machine, atom: Atom, name: string, node: Place): Value {
  if (atom.kind === 'library' && !apiOf(atom).isPath) return libraryAttribute(machine, atom, name);
  if (atom.kind === 'library') return dataAttribute(machine, PRIMITIVE[0]!, name, node);
  if (isFunction(atom)) return functionAttribute(machine, atom, name, node);
  if (atom.kind !== 'object') return dataAttribute(machine, atom, name, node);
  if (atom.shape === 'module') return moduleAttribute(machine, atom, name, node);
  if (atom.shape === 'class')
    return classAttribute(machine, atom, name, node) ?? attribute(machine, libraryBasesOf(atom), name, node);
  if (isInstance(atom)) return instanceAttribute(machine, atom, name, node);
  const own = atom.properties.get(name)?.value;
  if (own) return asFound(machine, atom, own, { mayChange: machine.memory.assignedAttributes.has(name) });
  return isCollectionMethod(name) ? methodValue(machine, [atom], name) : UNKNOWN;
}

export function attribute(machine: Machine, value: Value, name: string, node: Place): Value {
  const result = unionOf(value, (atom) => attributeOf(machine, atom, name, node));
  return result.length > 0 ? withGuards(result, machine.frame.guards) : UNKNOWN;
}

export function setAttribute(
  machine: Machine,
  owner: Value,
  { name, node, annotation }: { name: string; node: Place; annotation?: Place },
  value: Value,
): void {
  for (const atom of owner) {
    if (isProbe(atom)) machine.memory.usesArguments.add(machine.frame.summary);
    else if (atom.kind === 'library') setLibraryAttribute(machine, atom, name, value, node);
    else if (atom.kind === 'function')
      setProperty(machine, (atom.statics ??= newObject(machine, 'plain', atom.node)), name, value);
    else if (atom.kind === 'object' && !callSpecial(machine, atom, setterOf(name), [value], node))
      setProperty(machine, atom, name, value).type ??= annotation;
  }
}
