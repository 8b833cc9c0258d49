// The parts of tainted data, and the data that is a request's own.

import { SIZE } from '../../catalog/heuristics.js';
import { itemsOf } from '../domain/objects.js';
import { hostChoosers } from '../domain/url.js';
import { LATER, NOTHING, PRIMITIVE, UNDEFINED, union, UNKNOWN } from '../domain/values.js';
import type { Engine } from '../engine.js';
import { copyObject } from '../state/heap.js';
import { Sanitizer } from '../taint/sanitizers.js';
import { isFromHttp } from '../taint/sources.js';
import { hasTag, mapTaints, newInput, sanitized, sizeTaintsIn, tagged, taintsIn } from '../taint/taints.js';
import type { Atom, InputTaint, ObjectValue, SizeTaint, Text, Url, Value } from '../types.js';

export function memberOfSized(taint: SizeTaint, name: string): Value {
  if (name === 'length') return [tagged(taint, 'length')];
  if (name === 'byteLength') return [tagged(tagged(taint, 'length'), 'number')];
  if (name === '0' && taint.source.api.query?.pair && taint.tags.length === 0) return [tagged(taint, 'converted')];
  if (!SIZE.bulkyMember.test(name)) return UNKNOWN;
  const isEnvelope = !hasTag(taint, 'item') && !hasTag(taint, 'parsed') && taint.what !== 'reply';
  const isUnwrapped = !hasTag(taint, 'item') && SIZE.envelope.test(name);
  return [isEnvelope || isUnwrapped ? taint : tagged(taint, 'picked')];
}

/** An argument that is only a part of a text does not say how long that is. */
export function lengthOfText({ data }: Text): Value {
  const lengths = data.map((it) => tagged(it, 'length'));
  const few = { sanitizers: Sanitizer.short, limit: 0 };
  return union(
    PRIMITIVE,
    lengths.map((it) => (it.kind === 'input' ? sanitized(it, few) : it)),
  );
}

export function urlMember(engine: Engine, url: Url, name: string): Value {
  if (name === 'href') return [url];
  const tag =
    name === 'hostname' || name === 'host'
      ? 'host'
      : name === 'protocol'
        ? 'scheme'
        : name === 'origin'
          ? name
          : 'url-part';
  const inputs = tag === 'url-part' ? taintsIn([url]) : hostChoosers([url], engine.frame.guards);
  return inputs.length > 0 ? inputs.map((input) => tagged(input, tag)) : PRIMITIVE;
}

export function listMember(list: ObjectValue, name: string): Value | undefined {
  if (name === 'length' || name === 'size') {
    // It may hold only some of the caller's items, as a list of errors does.
    let length = union(
      PRIMITIVE,
      list.sizedBy.map((atom) =>
        atom.kind === 'input'
          ? tagged(atom, 'picked')
          : atom.kind === 'size'
            ? tagged(tagged(atom, 'length'), 'number')
            : atom,
      ),
    );
    for (const item of [list.others.value, ...list.items]) {
      for (const atom of item)
        if (atom.kind === 'size') length = union(length, [tagged(tagged(atom, 'length'), 'number')]);
    }
    return length;
  }
  if (list.shape !== 'array' || !/^\d+$/.test(name)) return undefined;
  if (list.exact) return list.items[Number(name)] ?? UNDEFINED;
  // One line or row out of many is not the bulk of them.
  const items = itemsOf(list).filter((atom) => atom.kind !== 'size' || !hasTag(atom, 'item'));
  return union(items, items.length > 0 ? LATER : UNKNOWN);
}

/** Leaves out the input of other requests, which shared state may have kept. */
export function ownTaints(engine: Engine, value: Value): Value {
  const stored = engine.request?.stored;
  const isForeign = (atom: Atom): boolean =>
    atom.kind === 'text'
      ? atom.data.some((data) => data.kind === 'input' && !isFromHttp(data)) && !stored?.has(atom)
      : atom.kind === 'input' && !isFromHttp(atom) && !stored?.has(atom);
  const own = value.some(isForeign)
    ? union(
        value.filter((atom) => !isForeign(atom)),
        UNKNOWN,
      )
    : value;
  if (!stored?.size || !own.some((atom) => atom.kind === 'input')) return own;
  // A member of the input that comes back from shared state is read as much as one taken from the input itself.
  return own.map((atom) => {
    if (atom.kind !== 'input') return atom;
    const member = engine.frame.deferred.read(atom);
    stored.add(member);
    return member;
  });
}

/** The one input with this subject and no schema. */
export function plainInput(engine: Engine, subject: string, path: readonly string[], parent?: InputTaint): InputTaint {
  const { inputs } = engine.memory;
  if (!inputs.has(subject)) inputs.set(subject, newInput(subject, path, NOTHING, parent));
  return inputs.get(subject)!;
}

/** The value as it is once only some of the items are taken. */
export const someItems = (value: Value): Value =>
  mapTaints(value, (data) =>
    data.kind === 'size' && hasTag(data, 'item') ? sanitized(data, { sanitizers: Sanitizer.short, limit: 0 }) : data,
  );

/** An element as a loop takes it. Whether the loop `stops` early is costly to tell, and seldom matters. */
export function itemsTaken(element: Value, stops: () => boolean): Value {
  const some = someItems(element);
  return some !== element && stops() ? some : element;
}

/** As `someItems`, for the fields of records too. */
export function someRecords(value: Value): Value {
  return someItems(value).map((atom) =>
    atom.kind === 'object' && atom.inherits.length === 0 && sizeTaintsIn([atom]).length > 0
      ? copyObject(atom, someItems)
      : atom,
  );
}
