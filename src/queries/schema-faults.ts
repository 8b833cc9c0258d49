// What goes wrong with a declared schema, under the SDK and the zod that it meets.

import { itemsOf, peek } from '../analysis/domain/objects.js';
import { onlyString } from '../analysis/domain/text.js';
import { atomsOf, definedPart, isExactly, NOTHING } from '../analysis/domain/values.js';
import type { Language } from '../analysis/language.js';
import type { Declaration, Handler, Model } from '../analysis/model.js';
import { fieldsAfter, fieldsIn, isClosedRecord } from '../analysis/schemas/fields.js';
import type { LibraryCall, ObjectValue, Place, Value } from '../analysis/types.js';
import type { Declares } from '../catalog/contracts.js';
import { SDK, ZOD } from '../catalog/libraries/contracts.js';
import type { ArgumentPath } from '../catalog/registration.js';
import { perObject } from '../util/memo.js';
import { methodOf } from './calls.js';
import { declaredAt, entriesOf, handlersOf, type Entry } from './declarations.js';
import { sdkOf, zodMajorOf, type Sdk } from './versions.js';
import { fedPartsIn, notablePartsOf, rootOf, schemasIn, zodCallsIn, type Side } from './zod.js';

export type FaultKind =
  | 'unrepresentable'
  | 'transform'
  | 'refined'
  | 'noArguments'
  | 'notAnObject'
  | 'output'
  | 'oldZod'
  | 'oldSdk'
  | 'oldConverter'
  | 'jsonSchema'
  | 'wantsShape'
  | 'ignoredKey'
  | 'removed'
  | 'unconverted'
  | 'untyped'
  | 'tuple'
  | 'noItems'
  | 'rootChoice';

export interface SchemaFault {
  readonly kind: FaultKind;
  readonly node: Place;
  /** The method, key or keyword at fault. */
  readonly name: string;
  /** What belongs in its place. */
  readonly wanted?: string;
  /** The call that makes the schema. */
  readonly call?: LibraryCall;
  readonly side?: Side;
  /** For an ignored key: it holds what the right key takes. */
  readonly isShape?: boolean;
  /** It is given what an earlier step has made of the input, which need not be JSON. */
  readonly isFed?: boolean;
}

function faultAt(kind: FaultKind, call: LibraryCall, side?: Side): SchemaFault {
  const { node, summary, callee } = call;
  return callee.origin
    ? { kind, call, side, node: summary.language.contracts.methodNameOf(node), name: `.${methodOf(call)}()` }
    : { kind, call, side, node, name: `${callee.path.replace(/^zod/, 'z')}()` };
}

const fedInDeclarations = perObject((model: Model) =>
  fedPartsIn(model.handlers.flatMap(({ declaration }) => declaration?.args ?? [])),
);

/** `isDraft7`: the converter writes a tuple as a list under `items`. */
function partFaults(model: Model, schema: Value, side: Side, { isDraft7 }: { isDraft7: boolean }): SchemaFault[] {
  return notablePartsOf(schema, side).flatMap((call) => {
    const [name, zod] = [methodOf(call), zodMajorOf(model, call)];
    if (name === 'tuple') return isDraft7 && side === 'input' ? faultAt('tuple', call) : [];
    if (name === 'array') return zod === 3 && side === 'input' ? faultAt('noItems', call) : [];
    if (name === 'transform') return zod === 4 && side === 'output' ? faultAt('transform', call) : [];
    if (zod !== 4) return [];
    const isFed = fedInDeclarations(model).has(call.node) || fedPartsIn([schema]).has(call.node);
    return { ...faultAt('unrepresentable', call, side), isFed };
  });
}

function rootFaults(model: Model, schema: Value, side: Side, { major, minor }: Sdk): SchemaFault[] {
  const faults = zodCallsIn(schema).map((last): SchemaFault | [] => {
    const { call, kind } = rootOf(last, zodMajorOf(model, last)) ?? {};
    if (!call) return [];
    if (kind === 'other' && side === 'input') return faultAt('notAnObject', call);
    if (major === 2) return kind === 'choice' && side === 'input' ? faultAt('rootChoice', call) : [];
    // This one release converted whatever it was given.
    if (major !== 1 || minor === SDK.takesSchemas) return [];
    if (side === 'output') return faultAt('output', call);
    return kind === 'open' ? [] : faultAt(kind === 'refined' ? 'refined' : 'noArguments', call);
  });
  // Where some of the schemas that it may be are sound, as in a converter, the data decides.
  return faults.flat().length === faults.length ? faults.flat() : [];
}

const typeOf = (record: ObjectValue): string | undefined => onlyString(peek([record], 'type'));

/** JSON Schema, or a record of such schemas, where zod's belong. */
const isPlainJson = (record: ObjectValue): boolean =>
  typeOf(record) === 'object' ||
  (schemasIn([record]).length === 0 &&
    [...fieldsIn([record]).named.values()].some((field) =>
      atomsOf(field, 'object').some((it) => typeOf(it) !== undefined),
    ));

const isSchemaLike = (value: Value): boolean =>
  schemasIn(value).length > 0 || atomsOf(value, 'object').some(isPlainJson);

/** Where a declaration's argument, or a property of it, is written. */
function placeOf({ call, args }: Declaration, [index, key]: ArgumentPath): Place {
  const { language } = call.summary;
  const [record] = atomsOf(args[index] ?? NOTHING, 'object');
  const written =
    key === undefined ? language.argumentsOf(call.node)[index] : record && language.propertyOf(record, key);
  return written ?? call.node;
}

/** A schema under a key that the SDK does not read, beside none under the key that it does. */
function ignoredKeyIn(declaration: Declaration, [index, wanted]: ArgumentPath): SchemaFault[] {
  const { named, isWhole } = fieldsIn(declaration.args[index]);
  if (wanted === undefined || !isWhole || named.has(wanted)) return [];
  const keys = [...named].flatMap(([key, value]) =>
    !/^(?:outputSchema|annotations|_meta)$/.test(key) && isSchemaLike(value) ? key : [],
  );
  const name = keys.find((key) => SDK.foreignKeys.test(key)) ?? keys[0];
  if (name === undefined) return [];
  const value = named.get(name)!;
  const isShape = keys.length === 1 && schemasIn(value).length > 0 && zodCallsIn(value).every(fieldsAfter);
  return [{ kind: 'ignoredKey', node: placeOf(declaration, [index, name]), name, wanted, isShape }];
}

/** A fault for which the SDK cannot read the schema at all. */
function refusalOf(
  model: Model,
  declaration: Declaration,
  place: ArgumentPath,
  { major, minor }: Sdk,
): SchemaFault | undefined {
  const schema = declaredAt(declaration, place);
  const fault = (kind: FaultKind, call?: LibraryCall): SchemaFault => ({
    kind,
    call,
    node: placeOf(declaration, place),
    name: methodOf(declaration.call),
  });
  if (atomsOf(schema, 'object').some(isPlainJson)) return fault('jsonSchema');
  const [first] = schemasIn(schema);
  const zod = first && zodMajorOf(model, first);
  if (major === 2 && zod === 3) return fault('oldZod');
  if (zod === 4 && (minor ?? Infinity) < SDK.takesZod4) return fault('oldSdk');
  const wantsShape =
    major === 1 && (declaration.call.api.declares?.wantsShape ?? (minor ?? Infinity) < SDK.takesSchemas);
  const whole = zodCallsIn(schema).find((call) => fieldsAfter(call) ?? rootOf(call, zod));
  return wantsShape && whole ? fault('wantsShape', whole) : undefined;
}

/** Whether the server answers `tools/list` itself, in place of the SDK. */
function isListedByHand(model: Model, { callee }: LibraryCall): boolean {
  const isSameServer = ({ registration }: Handler): boolean =>
    registration !== undefined &&
    model.eventsAt(registration).some((it) => it.kind === 'library' && it.callee.origin?.node === callee.origin?.node);
  return model.handlers.some((it) => it.method === 'tools/list' && isSameServer(it));
}

function declaredFaults(model: Model, { kind }: Handler, declaration: Declaration, facts: Declares): SchemaFault[] {
  const { call } = declaration;
  if (facts.replacedBy) return [{ ...faultAt('removed', call), name: methodOf(call), wanted: facts.replacedBy }];
  const isObject = (place: ArgumentPath): boolean =>
    declaredAt(declaration, place).some((it) => it.kind === 'object' || it.kind === 'library');
  const sdk = sdkOf(model, call);
  const isSdk = facts.converter !== 'zod';
  const faultsOn = (side: Side, place: ArgumentPath | undefined): SchemaFault[] => {
    const refusal = place && isSdk ? refusalOf(model, declaration, place, sdk) : undefined;
    if (!place || refusal || kind !== 'tool') return refusal ? [refusal] : [];
    const schema = declaredAt(declaration, place);
    const faults = [...(isSdk ? rootFaults(model, schema, side, sdk) : [])];
    // Version 1 converts nothing under a root that it cannot read.
    if (faults.length === 0 || sdk.major !== 1)
      faults.push(...partFaults(model, schema, side, { isDraft7: sdk.major === 1 }));
    return faults.length > 0 && isListedByHand(model, call) ? faults.filter((it) => it.kind === 'output') : faults;
  };
  return [
    ...(isSdk ? ignoredKeyIn(declaration, facts.input[0]!) : []),
    ...faultsOn('input', facts.input.find(isObject)),
    ...faultsOn('output', facts.output),
  ];
}

const CHOICES = ['anyOf', 'oneOf', 'allOf'];

/** The arrays in a JSON Schema that do not describe their items with one schema. */
function arrayFaults(record: ObjectValue, seen: Set<ObjectValue>): SchemaFault[] {
  if (seen.has(record)) return [];
  seen.add(record);
  const at = (key: string): ObjectValue[] => atomsOf(peek([record], key), 'object');
  const inner = [
    ...at('properties').flatMap((it) => [...fieldsIn([it]).named.values()].flat()),
    ...CHOICES.flatMap(at).flatMap(itemsOf),
    ...at('items'),
  ];
  const faults = atomsOf(inner, 'object').flatMap((it) => arrayFaults(it, seen));
  if (typeOf(record) !== 'array' || !isClosedRecord(record)) return faults;
  if (at('items').some(({ shape }) => shape === 'array'))
    return [...faults, { kind: 'tuple', node: record.node, name: 'items: […]' }];
  const isBare = !['items', 'prefixItems', '$ref'].some((key) => record.properties.has(key));
  return isBare ? [...faults, { kind: 'noItems', node: record.node, name: "type: 'array'" }] : faults;
}

function convertedFaults(model: Model, converter: LibraryCall, { isOld }: { isOld: boolean }): SchemaFault[] {
  const [schema = NOTHING, options = NOTHING] = converter.args;
  const { node } = converter;
  if (isOld && zodCallsIn(schema).some((call) => zodMajorOf(model, call) === 4))
    return [{ kind: 'oldConverter', node, name: converter.summary.language.calleeName(node) }];
  const roots = zodCallsIn(schema).flatMap((call) => rootOf(call, undefined) ?? []);
  const untyped = roots
    .filter(({ kind }) => kind === 'choice' || kind === 'other')
    .map(({ call }) => faultAt('untyped', call));
  if (definedPart(peek(options, 'unrepresentable')).length > 0) return untyped;
  const side = isOld || onlyString(peek(options, 'io')) === 'input' ? 'input' : 'output';
  return [...untyped, ...partFaults(model, schema, side, { isDraft7: isOld })];
}

function listedFaults(model: Model, { record }: Entry, language: Language): SchemaFault[] {
  const schema = peek([record], 'inputSchema');
  const node = language.propertyOf(record, 'inputSchema') ?? record.node;
  const converted = atomsOf(schema, 'library').flatMap(({ path, origin }): SchemaFault[] => {
    const isOld = ZOD.oldConverter.test(path);
    if (origin && (isOld || origin.callee.path === 'zod.toJSONSchema'))
      return convertedFaults(model, origin, { isOld });
    // Beside other alternatives, it may be what a test has ruled out.
    return origin && path === 'zod.schema' && schema.length === 1 && fieldsAfter(origin)
      ? [{ kind: 'unconverted', node, name: 'inputSchema' }]
      : [];
  });
  const written = atomsOf(schema, 'object')
    .filter(isClosedRecord)
    .flatMap((json): SchemaFault[] => {
      const isUntyped = schema.length === 1 && isExactly(peek([json], 'type'), undefined);
      if (isUntyped)
        return [
          { kind: schemasIn([json]).length > 0 ? 'unconverted' : 'untyped', node: json.node, name: 'inputSchema' },
        ];
      const choices = CHOICES.filter((name) => atomsOf(peek([json], name), 'object').length > 0);
      return [
        ...choices.map((name): SchemaFault => ({
          kind: 'rootChoice',
          node: language.propertyOf(json, name) ?? json.node,
          name,
        })),
        ...arrayFaults(json, new Set()),
      ];
    });
  return [...converted, ...written];
}

/** Each fault, once for every tool or prompt that has it. */
export function schemaFaultsOf(model: Model): { fault: SchemaFault; handlers: readonly Handler[] }[] {
  const declared = model.handlers.flatMap((handler) => {
    const { declaration } = handler;
    const facts = declaration?.call.api.declares;
    return facts
      ? declaredFaults(model, handler, declaration, facts).map((fault) => ({ fault, handlers: [handler] }))
      : [];
  });
  const listed = entriesOf(model).flatMap((entry) => {
    const language = entry.lister.roots[0]?.language;
    return (language ? listedFaults(model, entry, language) : []).map((fault) => ({
      fault,
      handlers: handlersOf(model, entry),
    }));
  });
  return [...declared, ...listed];
}
