import { itemsOf } from '../../analysis/domain/objects.js';
import { hostChoosers } from '../../analysis/domain/url.js';
import { LATER, PRIMITIVE, UNDEFINED, union, UNKNOWN } from '../../analysis/domain/values.js';
import { Sanitizer } from '../../analysis/taint/sanitizers.js';
import { hasTag, sanitizationOf, sanitized, tagged, taintsIn } from '../../analysis/taint/taints.js';
import type { InputTaint, ObjectValue, SizeTaint, Text, Url, Value } from '../../analysis/types.js';
import { SIZE } from '../../catalog/heuristics.js';
import type { TS } from '../../project/typescript.js';
import type { Machine } from '../machine.js';
import { inputMember } from '../schemas/schemas.js';

export function memberOfSized(taint: SizeTaint, name: string): Value {
  if (name === 'length') return [tagged(taint, 'length')];
  if (name === 'byteLength') return [tagged(tagged(taint, 'length'), 'number')];
  if (name === '0' && taint.source.api.query?.pair && taint.tags.length === 0) return [tagged(taint, 'converted')];
  if (!SIZE.bulkyMember.test(name)) return UNKNOWN;
  const isEnvelope = !hasTag(taint, 'item') && !hasTag(taint, 'parsed') && taint.what !== 'reply';
  const isUnwrapped = !hasTag(taint, 'item') && SIZE.envelope.test(name);
  return [isEnvelope || isUnwrapped ? taint : tagged(taint, 'picked')];
}

export function memberOfInput(machine: Machine, input: InputTaint, name: string, node: TS.Node): Value {
  if (name === 'length') return [tagged(input, 'length')];
  if (name === 'family' && hasTag(input, 'address')) return PRIMITIVE;
  // Text that was decoded before it was parsed gives a record as well.
  const isStructured = input.tags.every((tag) => tag === 'parsed' || (tag === 'converted' && hasTag(input, 'parsed')));
  if (!isStructured) return [tagged(input, 'picked')];
  const member = inputMember(machine, input, name, node);
  if (!/^\d+$/.test(name)) return [member];
  // What holds of every item holds of this one.
  const any = inputMember(machine, input, '*', node);
  return [sanitized(any.tags.reduce(tagged, member), sanitizationOf(any, machine.frame.guards))];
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

export function urlMember(machine: Machine, url: Url, name: string): Value {
  if (name === 'href') return [url];
  const tag =
    name === 'hostname' || name === 'host'
      ? 'host'
      : name === 'protocol'
        ? 'scheme'
        : name === 'origin'
          ? name
          : 'url-part';
  const inputs = tag === 'url-part' ? taintsIn([url]) : hostChoosers([url], machine.frame.guards);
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
