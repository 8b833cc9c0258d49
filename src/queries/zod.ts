// What a zod schema is at its root, and which of its parts a conversion to JSON Schema visits.

import { itemsOf } from '../analysis/domain/objects.js';
import { NOTHING } from '../analysis/domain/values.js';
import { fieldsAfter, fieldsIn } from '../analysis/schemas/fields.js';
import type { LibraryCall, Place, Value } from '../analysis/types.js';
import { ZOD } from '../catalog/libraries/contracts.js';
import { perObject } from '../util/memo.js';
import { methodOf } from './calls.js';

/** A schema describes what it accepts, or what it gives. */
export type Side = 'input' | 'output';

/** The last call in the making of each zod schema that a value may be. */
export const zodCallsIn = (value: Value = NOTHING): LibraryCall[] =>
  value.flatMap((atom) => (atom.kind === 'library' && atom.path === 'zod.schema' && atom.origin) || []);

/** Whether it is called on a schema itself, and not on a member of one such as `element`. */
const isMethod = (call: LibraryCall): boolean => call.callee.path === `zod.schema.${methodOf(call)}`;

/** The call that makes a schema something other than an object schema. */
export interface Root {
  readonly call: LibraryCall;
  /** `covered`: an object schema lies under it. `open`: it takes any keys. */
  readonly kind: 'refined' | 'covered' | 'choice' | 'open' | 'other';
}

const hasFields = (call: LibraryCall | undefined): boolean =>
  call !== undefined &&
  (fieldsAfter(call) === undefined
    ? hasFields(call.callee.origin) || call.args.some((it) => zodCallsIn(it).some(hasFields))
    : fieldsAfter(call)!.named.size > 0);

/** Undefined for an object schema, and for what is not known. */
export function rootOf(call: LibraryCall, zod: number | undefined): Root | undefined {
  const [name, { origin }] = [methodOf(call), call.callee];
  if (origin && !isMethod(call)) return undefined;
  if (ZOD.choices.has(name)) return { call, kind: 'choice' };
  if (ZOD.nonObjects.has(name)) return { call, kind: 'other' };
  if (ZOD.records.has(name)) return { call, kind: 'open' };
  if (ZOD.extracts.has(name)) return undefined;
  const inner = origin && rootOf(origin, zod);
  if (inner || !hasFields(call)) return inner;
  if (ZOD.refinements.has(name)) return zod === 3 ? { call, kind: 'refined' } : undefined;
  return ZOD.wrappers.has(name) || ZOD.conversions.has(name) ? { call, kind: 'covered' } : undefined;
}

/** The schemas that a call's own description is made from. */
function operandsOf(call: LibraryCall, side: Side): LibraryCall[] {
  const [name, { callee, args }] = [methodOf(call), call];
  const fields = fieldsAfter(call);
  if (fields) return [...fields.named.values(), ...(name === 'catchall' ? args : [])].flatMap((it) => zodCallsIn(it));
  if (ZOD.extracts.has(name) || (ZOD.unrepresentable.has(name) && !callee.origin)) return [];
  const receiver = callee.origin && isMethod(call) ? [callee.origin] : [];
  const given = args.flatMap((value) =>
    zodCallsIn(value.flatMap((it) => (it.kind === 'object' && it.shape === 'array' ? itemsOf(it) : it))),
  );
  if (name === 'transform') return side === 'input' ? receiver : [];
  if (name === 'preprocess') return given;
  if (name === 'pipe' || name === 'codec')
    return side === 'input' ? [...receiver, ...given].slice(0, 1) : given.slice(-1);
  // The functional forms of `pick` and `omit` drop some of their argument.
  return name === 'pick' || name === 'omit' || ZOD.extensions.has(name) ? [] : [...receiver, ...given];
}

/** Whether a rule may ask about this part. Keeping only those keeps the lists short. */
function isNotable(call: LibraryCall): boolean {
  const name = methodOf(call);
  if (name === 'array')
    return [...zodCallsIn(call.args[0]), call.callee.origin].some((it) => it && methodOf(it) === 'any');
  const isMaker = !call.callee.origin && !call.callee.path.startsWith('zod.iso.');
  return name === 'transform' || (isMaker && (name === 'tuple' || ZOD.unrepresentable.has(name)));
}

function partsOn(side: Side): (call: LibraryCall) => readonly LibraryCall[] {
  const parts: (call: LibraryCall) => readonly LibraryCall[] = perObject((call) => [
    ...new Set([...(isNotable(call) ? [call] : []), ...operandsOf(call, side).flatMap(parts)]),
  ]);
  return parts;
}

const PARTS = { input: partsOn('input'), output: partsOn('output') };

/** The schemas in a value: itself, or the fields of a record of them. */
export const schemasIn = (value: Value): LibraryCall[] =>
  value.flatMap((atom) => zodCallsIn(atom.kind === 'object' ? [...fieldsIn([atom]).named.values()].flat() : [atom]));

/** The tuples, transforms, lists of anything and types without a JSON form that a conversion meets. */
export const notablePartsOf = (value: Value, side: Side): LibraryCall[] => schemasIn(value).flatMap(PARTS[side]);

/** The parts that some schema in these values gives what an earlier step has made, as `preprocess` and `pipe` do. */
export function fedPartsIn(values: readonly Value[]): Set<Place> {
  const fed = new Set<Place>();
  const open = new Set(values.flat());
  for (const atom of open) {
    const inner = atom.kind === 'object' ? [...fieldsIn([atom]).named.values(), itemsOf(atom)] : [];
    for (let [call] = zodCallsIn([atom]); call; call = call.callee.origin) {
      const targets = ZOD.conversions.has(methodOf(call)) ? call.args.slice(isMethod(call) ? 0 : 1) : [];
      for (const { node } of notablePartsOf(targets.flat(), 'input')) fed.add(node);
      inner.push(...call.args);
    }
    for (const it of inner.flat()) open.add(it);
  }
  return fed;
}
