import { PRIMITIVE } from '../../analysis/domain/values.js';
import { inputMember } from '../../analysis/schemas/validated.js';
import { hasTag, sanitizationOf, sanitized, tagged } from '../../analysis/taint/taints.js';
import type { InputTaint, Value } from '../../analysis/types.js';
import type { TS } from '../../project/typescript.js';
import type { Machine } from '../machine.js';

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
