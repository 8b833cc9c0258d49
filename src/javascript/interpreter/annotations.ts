import { holdsCode } from '../../analysis/domain/code.js';
import { atomsOf, isUnknown, NOTHING, union, unionOf, UNKNOWN } from '../../analysis/domain/values.js';
import { newObject } from '../../analysis/state/heap.js';
import type { ObjectValue, Value } from '../../analysis/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { hasModifier, literalName } from '../../syntax/nodes.js';
import { asType, nodeOf } from '../../syntax/places.js';
import type { Machine } from '../machine.js';
import { annotate, readVariable } from '../objects/variables.js';
import { heritageOf, subtypesOf, targetOf } from './type-names.js';

const TRANSPARENT = /^(?:Promise|PromiseLike|Awaited|Readonly|Partial|Required|NonNullable|Pick|Omit|InstanceType)$/;
const LISTS = /^(?:Array|ReadonlyArray|Set|ReadonlySet|Iterable|AsyncIterable)$/;
const TABLES = /^(?:Map|ReadonlyMap|Record)$/;

const nameOf = (type: TS.TypeNode): string => (ts.isTypeReferenceNode(type) ? (literalName(type.typeName) ?? '') : '');

function withoutWrappers(type: TS.TypeNode): TS.TypeNode {
  const inner = TRANSPARENT.test(nameOf(type)) ? (type as TS.TypeReferenceNode).typeArguments?.[0] : undefined;
  return inner ? withoutWrappers(inner) : type;
}

/** Remembers that start-up code gave this type to an object with methods, or to a function. */
export function noteAnnotated(machine: Machine, type: TS.TypeNode | undefined, value: Value): void {
  if (!type || machine.request || !holdsCode(value, 1)) return;
  const target = targetOf(machine, withoutWrappers(type));
  if (typeof target !== 'object') return;
  const { annotated, consulted, tasks } = machine.memory;
  if (consulted.has(target)) tasks.seal();
  const known = annotated.get(target) ?? NOTHING;
  const isNew = (atom: Value[number]): boolean =>
    (atom.kind === 'object' || atom.kind === 'function') &&
    !known.some((other) => 'node' in other && other.node === atom.node);
  annotated.set(target, union(known, value.filter(isNew)));
}

/** The instances that start-up code made, or else one whose constructor gets what its annotations say. */
export function instancesOf(machine: Machine, cls: ObjectValue): Value {
  const { instances, consulted } = machine.memory;
  consulted.add(nodeOf(cls));
  if (!instances.has(cls)) {
    instances.set(cls, []);
    const node = cls.node as TS.ClassLikeDeclaration;
    const frame = machine.outerFrame(node);
    const args = Array<Value>(MAX_INJECTED).fill(UNKNOWN);
    machine.atStartup(() => machine.attempt(frame, 'This class', node, () => machine.construct([cls], args, node)));
  }
  return instances.get(cls) ?? NOTHING;
}

const MAX_INJECTED = 12;

export function instancesOfType(machine: Machine, declaration: TS.Node): Value {
  const classes = [...(ts.isClassLike(declaration) ? [declaration] : []), ...subtypesOf(machine, declaration)];
  return unionOf(classes, (node) => {
    if (hasModifier(node, ts.SyntaxKind.AbstractKeyword)) return NOTHING;
    machine.load(node.getSourceFile().fileName);
    const cls = machine.memory.classes.get(node);
    return cls ? instancesOf(machine, cls).slice(0, 1) : NOTHING;
  });
}

function container(
  machine: Machine,
  shape: ObjectValue['shape'],
  type: TS.TypeNode,
  element: TS.TypeNode | undefined,
): Value {
  const object = { ...newObject(machine, shape, type), exact: false, shared: true };
  object.others.value = annotate(machine, UNKNOWN, element);
  return [object];
}

/** An object whose properties are known by their annotations. */
function recordOf(machine: Machine, node: TS.InterfaceDeclaration | TS.TypeLiteralNode): Value {
  const object = { ...newObject(machine, 'plain', node), shared: true };
  for (const element of node.members) {
    const name = literalName(element.name);
    if (name !== undefined && ts.isPropertySignature(element))
      object.properties.set(name, { value: annotate(machine, UNKNOWN, element.type) });
  }
  object.fallback = ts.isInterfaceDeclaration(node)
    ? unionOf(heritageOf(node), (base) => annotate(machine, UNKNOWN, base))
    : NOTHING;
  object.fallback = union(object.fallback, UNKNOWN);
  return [object];
}

function expandQuery(machine: Machine, { exprName }: TS.TypeQueryNode): Value {
  if (!ts.isIdentifier(exprName)) return NOTHING;
  const cell = machine.load(exprName.getSourceFile().fileName)?.scope.find(exprName.text);
  return cell
    ? readVariable(machine, cell)
    : machine.library(machine.catalog.globalPath(exprName.text) ?? exprName.text);
}

function expandNamed(machine: Machine, type: TS.TypeNode): Value {
  const name = nameOf(type);
  const [first, second] = (type as TS.TypeReferenceNode).typeArguments ?? [];
  if (name === 'ReturnType' && first) {
    return unionOf(expand(machine, first), (fn) => {
      if (fn.kind === 'function') return unionOf([nodeOf(fn).type ?? []].flat(), (it) => expand(machine, it));
      return fn.kind === 'library' ? machine.library(fn.api.returns ?? `${fn.path}()`) : NOTHING;
    });
  }
  if (TRANSPARENT.test(name) && first) return expand(machine, first);
  if (LISTS.test(name)) return container(machine, 'array', type, first);
  if (TABLES.test(name)) return container(machine, name === 'Record' ? 'plain' : 'map', type, second);

  const target = targetOf(machine, type);
  if (typeof target === 'string') {
    const { returns, schema } = machine.catalog.api(target);
    return schema ? NOTHING : machine.library(returns ?? `${target}()`);
  }
  if (!target) {
    const parameters = ts.findAncestor(
      type,
      (node) => (node as TS.SignatureDeclaration).typeParameters?.some((one) => one.name.text === name) === true,
    );
    const constraint = (parameters as TS.SignatureDeclaration | undefined)?.typeParameters?.find(
      (one) => one.name.text === name,
    )?.constraint;
    return constraint ? expand(machine, constraint) : NOTHING;
  }
  machine.memory.consulted.add(target);
  const known = union(instancesOfType(machine, target), machine.memory.annotated.get(target) ?? NOTHING);
  if (known.length > 0) return known;
  if (ts.isTypeAliasDeclaration(target)) return expand(machine, target.type);
  return ts.isInterfaceDeclaration(target) ? recordOf(machine, target) : NOTHING;
}

function expandOnce(machine: Machine, type: TS.TypeNode): Value {
  if (ts.isParenthesizedTypeNode(type) || ts.isTypeOperatorNode(type)) return expand(machine, type.type);
  if (ts.isUnionTypeNode(type) || ts.isIntersectionTypeNode(type))
    return unionOf(type.types, (part) => expand(machine, part));
  if (ts.isArrayTypeNode(type)) return container(machine, 'array', type, type.elementType);
  if (ts.isTypeLiteralNode(type)) return recordOf(machine, type);
  if (ts.isTypeQueryNode(type)) return expandQuery(machine, type);
  if (ts.isIndexedAccessTypeNode(type) && ts.isLiteralTypeNode(type.indexType)) {
    const member = machine.member(expand(machine, type.objectType), literalName(type.indexType.literal) ?? '', type);
    return unionOf(member, (atom) => (atom.kind === 'typed' ? expand(machine, asType(atom.type)) : [atom]));
  }
  return expandNamed(machine, type);
}

/** The values that a type stands for: a library's object, the project's implementations, or a record of further types. */
export function expand(machine: Machine, type: TS.TypeNode): Value {
  const { expansions } = machine.memory;
  let value = expansions.get(type);
  if (!value) {
    expansions.set(type, NOTHING);
    value = expandOnce(machine, type).filter((atom) => !isUnknown(atom, 'later') && atom.kind !== 'typed');
    // Start-up may yet make the instances.
    if (machine.request || atomsOf(value, 'library').length === value.length) expansions.set(type, value);
    else expansions.delete(type);
  }
  return value;
}
