// What annotations say: which class a value has, and which input a framework lets through.

import { peek } from '../../analysis/domain/objects.js';
import {
  atomsOf,
  constant,
  definedPart,
  merge,
  NOTHING,
  PRIMITIVE,
  unionOf,
  UNKNOWN,
} from '../../analysis/domain/values.js';
import { plainInput } from '../../analysis/operations/data.js';
import { contains, fileOf, isModule } from '../../analysis/places.js';
import { inputMember, validated } from '../../analysis/schemas/validated.js';
import { newArray, newRecord } from '../../analysis/state/heap.js';
import { newInput, sanitized, tagged, viewOf } from '../../analysis/taint/taints.js';
import type { Atom, InputTaint, LibraryCall, ObjectValue, Place, Value } from '../../analysis/types.js';
import { FIELD_LIMITS } from '../../catalog/python/typing.js';
import { compiled } from '../builtins/patterns.js';
import { apiOf, given, type Machine } from '../machine.js';
import { is, stringIn, type Expression } from '../syntax/nodes.js';
import { conformsTo, isAbstractClass, roleOf } from './lineage.js';
import { readName } from './variables.js';

/** Runs `work` with the names of the module that a node lies in, unless it lies in the running function. */
export function inScopeOf<Result>(machine: Machine, node: Place, work: () => Result): Result {
  const { frame, memory } = machine;
  const isLocal = !isModule(frame.summary.node) && contains(frame.summary.node, node);
  return frame.within((!isLocal && memory.modules.get(fileOf(node))?.scope) || frame.scope, work);
}

/** One alternative of an annotation, as `list[int]` is of `list[int] | None`. */
interface Type {
  readonly head: Atom;
  readonly parameters: readonly Expression[];
  /** What `Annotated` adds. */
  readonly notes: readonly Expression[];
}

const MAX_ALIASES = 8;
const QUOTED_NAME = /^(?:Optional\[)?([\w.]+)(?:\]| *\| *None)?$/;

const named = (machine: Machine, node: Expression): Value =>
  is(node, 'Name', 'Attribute', 'Call') ? inScopeOf(machine, node, () => machine.evaluate(node)) : NOTHING;

function typesOf(machine: Machine, annotation: Place, notes: readonly Expression[] = [], depth = 0): Type[] {
  const node = annotation as Expression;
  const within = (inner: Place, more: readonly Expression[] = []): Type[] =>
    depth < MAX_ALIASES ? typesOf(machine, inner, [...notes, ...more], depth + 1) : [];
  if (is(node, 'BinOp')) return [node.left, node.right].flatMap((side) => within(side));
  const quoted = QUOTED_NAME.exec(stringIn(node) ?? '')?.[1]!.split('.');
  const heads = quoted
    ? inScopeOf(machine, node, () =>
        quoted
          .slice(1)
          .reduce((owner, name) => machine.attribute(owner, name, node), readName(machine, quoted[0]!, node)),
      )
    : named(machine, is(node, 'Subscript') ? node.value : node);
  const parameters = !is(node, 'Subscript') ? [] : is(node.slice, 'Tuple') ? node.slice.elts : [node.slice];
  return heads.flatMap((head) => {
    if (head.kind === 'typed') return within(head.type);
    const form = head.kind === 'library' ? apiOf(head).typing : undefined;
    if (form === 'union') return parameters.flatMap((inner) => within(inner));
    if (form === 'annotated') return parameters[0] ? within(parameters[0], parameters.slice(1)) : [];
    return { head, parameters, notes: is(node, 'Call') ? [...notes, node] : notes };
  });
}

/** The values that an annotation stands for. `PRIMITIVE` itself where all are strings, numbers and the like. */
export function valuesOfType(machine: Machine, annotation: Place): Value {
  const values = typesOf(machine, annotation).map(({ head }): Value => {
    if (head.kind === 'object' && head.shape === 'class')
      return roleOf(head) === 'enum' ? PRIMITIVE : instanceOf(machine, head, annotation);
    if (head.kind !== 'library') return NOTHING;
    const { schemaType, returns, typing } = apiOf(head);
    if (schemaType) return schemaType === 'array' || schemaType === 'record' ? NOTHING : PRIMITIVE;
    return typing || head.path.startsWith('typing.') ? NOTHING : machine.library(returns ?? `${head.path}()`);
  });
  return values.length > 0 && values.every((value) => value === PRIMITIVE)
    ? PRIMITIVE
    : merge(values.filter((it) => it !== PRIMITIVE));
}

/** Past this many, a call through their base class is left unfollowed. */
const MAX_IMPLEMENTATIONS = 4;

/** The instances that start-up made of a class or its subclasses, or else one that is made with unknown arguments. */
export function instanceOf(machine: Machine, cls: ObjectValue, node: Place): Value {
  const { classes, instances } = machine.memory;
  const known = [...instances].flatMap(([other, instance]) => (conformsTo(other, cls) ? instance : []));
  if (known.length > 0 || roleOf(cls) === 'dict') return known;
  const concrete = isAbstractClass(cls) ? classes.filter((it) => conformsTo(it, cls) && !isAbstractClass(it)) : [];
  if (concrete.length > 0)
    return concrete.length > MAX_IMPLEMENTATIONS ? NOTHING : unionOf(concrete, (it) => instanceOf(machine, it, node));
  let instance = NOTHING;
  machine.atStartup(() =>
    machine.attempt(machine.outerFrame(cls.node), 'This class', cls.node, () => {
      instance = machine.call([cls], { ...given(), open: UNKNOWN }, { node, via: 'outside' });
    }),
  );
  return instance;
}

/** Whether the framework gives a parameter, and not the caller. */
export const isProvided = (machine: Machine, annotation: Place): boolean =>
  typesOf(machine, annotation).some(({ head }) => head.kind === 'library' && apiOf(head).isContext);

/** The calls that describe a field, such as `Field(le=5)`. */
const describersIn = (machine: Machine, notes: readonly Expression[]): LibraryCall[] =>
  notes
    .flatMap((note) => (is(note, 'Call') ? atomsOf(named(machine, note), 'library') : []))
    .flatMap(({ origin }) => origin ?? []);

/** A type as a JSON Schema, which the core reads as it does zod's. */
function schemaOf(machine: Machine, { head, parameters, notes }: Type, node: Place, depth = 0): Value {
  const api = head.kind === 'library' ? apiOf(head) : {};
  const isEnum = head.kind === 'object' && roleOf(head) === 'enum';
  const keywords: Record<string, Value> = { type: constant(isEnum ? 'enum' : (api.schemaType ?? 'any')) };
  const [items, ...others] =
    api.schemaType === 'array' && parameters[0] && depth < MAX_ALIASES ? typesOf(machine, parameters[0]) : [];
  if (items && others.length === 0) keywords.items = schemaOf(machine, items, node, depth + 1);
  for (const { args } of describersIn(machine, notes)) {
    for (const [option, keyword] of Object.entries(FIELD_LIMITS)) {
      const value = definedPart(peek(args.at(-1)!, option));
      if (value.length > 0) keywords[keyword] = keyword === 'regex' ? compiled(value) : value;
    }
  }
  return newRecord(machine, node, keywords);
}

const MAX_NESTED_MODELS = 4;

function inputAs(machine: Machine, input: InputTaint, types: readonly Type[], node: Place): Value {
  const modelOf = ({ head }: Type): ObjectValue[] =>
    head.kind === 'object' &&
    roleOf(head) !== 'enum' &&
    roleOf(head) !== 'dict' &&
    input.path.length < MAX_NESTED_MODELS
      ? [head]
      : [];
  const parsed = (cls: ObjectValue, data: InputTaint): Value =>
    machine.call([cls], { ...given(), open: [data] }, { node, via: 'direct' });
  const value = unionOf(types, (type) => {
    const [model] = modelOf(type);
    if (model) return parsed(model, input);
    const typed = {
      ...newInput(input.subject, input.path, schemaOf(machine, type, node), input.parent),
      selects: input.selects,
    };
    const accepted = validated(machine, typed, node);
    const isList = type.head.kind === 'library' && apiOf(type.head).schemaType === 'array';
    const itemModels = isList && type.parameters[0] ? typesOf(machine, type.parameters[0]).flatMap(modelOf) : [];
    if (itemModels.length > 0) {
      const list = newArray(
        machine,
        node,
        itemModels.map((cls) => parsed(cls, inputMember(machine, input, '*', node))),
      );
      return [{ ...list, sizedBy: [tagged(accepted, 'length')] }];
    }
    // Tools with a like argument share the atom, and so their analyses.
    const shared = isList
      ? accepted
      : viewOf(plainInput(machine, input.subject, input.path, input.parent), accepted.tags, accepted.sanitized);
    return [sanitized(input.tags.reduce(tagged, shared), input.sanitized)];
  });
  const validators = describersIn(
    machine,
    types.flatMap(({ notes }) => notes),
  ).filter((it) => apiOf(it).describes === 'validator');
  return validators.reduce((inner, { args }) => machine.call(args[0]!, given(inner), { node, via: 'direct' }), value);
}

/** A value as it is once Pydantic has accepted it for a parameter or a field. */
export function asAnnotated(
  machine: Machine,
  value: Value,
  { annotation, fallback }: { annotation?: Expression; fallback?: Expression },
): Value {
  if (!annotation || !value.some((atom) => atom.kind === 'input')) return value;
  const types = typesOf(machine, annotation, fallback ? [fallback] : []).filter(({ head }) => head.kind !== 'constant');
  return unionOf(value, (atom) =>
    atom.kind === 'input' && types.length > 0 ? inputAs(machine, atom, types, annotation) : [atom],
  );
}
