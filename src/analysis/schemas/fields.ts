// The fields that an object schema ends up with, once `pick`, `omit` and `extend` have been applied.

import { ZOD } from '../../catalog/libraries/contracts.js';
import { lastMemberOf } from '../../catalog/paths.js';
import { perObject } from '../../util/memo.js';
import { settled } from '../domain/objects.js';
import { NOTHING } from '../domain/values.js';
import type { LibraryCall, LibraryValue, ObjectValue, Value } from '../types.js';

export interface Fields {
  /** Those that it surely has. */
  readonly named: ReadonlyMap<string, Value>;
  /** It has no others. */
  readonly isWhole: boolean;
}

const UNSEEN: Fields = { named: new Map(), isWhole: false };

export const isClosedRecord = ({ shape, fallback, others }: ObjectValue): boolean =>
  shape === 'plain' && fallback.length + others.value.length === 0;

/** The fields of a record of schemas, or of an object schema. */
export function fieldsIn(value: Value = NOTHING): Fields {
  const only = value.length === 1 ? value[0] : undefined;
  if (only?.kind === 'library') return fieldsOf(only) ?? UNSEEN;
  if (only?.kind !== 'object') return UNSEEN;
  const named = new Map(Array.from(only.properties, ([name, cell]) => [name, settled(cell)]));
  return { named, isWhole: isClosedRecord(only) };
}

/** Undefined where a call makes no object schema. */
export const fieldsAfter: (call: LibraryCall) => Fields | undefined = perObject(({ callee, args }) => {
  const name = lastMemberOf(callee.path);
  if (!callee.origin) return ZOD.objects.has(name) ? fieldsIn(args[0]) : undefined;
  const before = fieldsAfter(callee.origin);
  if (ZOD.keepsObject.has(name) || ZOD.refinements.has(name)) return before;
  if (!ZOD.extensions.has(name) && name !== 'pick' && name !== 'omit') return undefined;
  const given = fieldsIn(args[0]);
  if (!before) return UNSEEN;
  if (!given.isWhole) return ZOD.extensions.has(name) ? given : UNSEEN;
  const named = ZOD.extensions.has(name)
    ? [...before.named, ...given.named]
    : [...before.named].filter(([key]) => given.named.has(key) === (name === 'pick'));
  return { named: new Map(named), isWhole: before.isWhole };
});

export const fieldsOf = ({ origin }: LibraryValue): Fields | undefined => origin && fieldsAfter(origin);
