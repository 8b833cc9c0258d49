import { isProbe } from '../../analysis/calls/insensitive.js';
import {
  constant,
  isFunction,
  merge,
  nextId,
  NOTHING,
  PRIMITIVE,
  UNDEFINED,
  union,
  unionOf,
  UNKNOWN,
} from '../../analysis/domain/values.js';
import { recordLibraryCall } from '../../analysis/operations/libraries.js';
import { copyObject } from '../../analysis/state/heap.js';
import { inputsIn, newText, sizeTaintsIn, tagged, taintsIn, withGuards } from '../../analysis/taint/taints.js';
import type { Atom, Value } from '../../analysis/types.js';
import type { TS } from '../../project/typescript.js';
import type { Machine } from '../machine.js';
import { findMethod } from '../objects/methods.js';
import type { BuiltinCall, Builtins } from './builtin.js';

const MAX_DEPTH = 3;

/** What each text was made from, by its opening part, which stays the same as checks are written into the text. */
const sources = new WeakMap<Value, { value: Value; id: number }>();

const MAX_OBJECTS = 100;

/** The value with what `toJSON` gives in place of each object that has it. */
function serialised(machine: Machine, value: Value, node: TS.Node, seen: Map<Atom, Value>): Value {
  return unionOf(value, (atom) => {
    if (atom.kind !== 'object' || atom.shape === 'map' || atom.shape === 'set' || atom.shape === 'module')
      return [atom];
    if (seen.has(atom) || seen.size >= MAX_OBJECTS) return seen.get(atom) ?? [atom];
    seen.set(atom, [atom]);
    const hasOwn = atom.properties.has('toJSON') || findMethod(atom.inherits, 'toJSON') !== undefined;
    const given = hasOwn ? machine.callMethod([atom], 'toJSON', [PRIMITIVE], node) : [atom];
    const written = given.map((object) => {
      if (object.kind !== 'object' || object.shape === 'class') return object;
      let isChanged = false;
      const copy = copyObject(object, (inner) => {
        const result = inner.some(({ kind }) => kind === 'object') ? serialised(machine, inner, node, seen) : inner;
        isChanged ||= result.some((one) => !inner.includes(one));
        return result;
      });
      return isChanged ? copy : object;
    });
    seen.set(atom, written);
    return written;
  });
}

function stringify({ machine, callee, args, node }: BuiltinCall): Value {
  const [given = UNDEFINED] = args;
  const { methodNames, assignedProperties } = machine.memory;
  const mayConvert = methodNames.has('toJSON') || assignedProperties.has('toJSON');
  const value = mayConvert ? serialised(machine, given, node, new Map()) : given;
  const data = taintsIn(value).map((one) => tagged(one, 'json'));
  if (data.length === 0) return PRIMITIVE;
  recordLibraryCall(machine, callee, args, node);
  const opening = constant('"');
  if (data.some(({ kind }) => kind === 'input')) sources.set(opening, { value, id: nextId() });
  return [newText([opening, data])];
}

/** The input and the records around it, as they come out of a round trip. */
function revived(machine: Machine, value: Value, depth = 0): Value {
  return withGuards(value, machine.frame.guards).flatMap((atom): Value => {
    if (atom.kind === 'input' && isProbe(atom)) return [tagged(atom, 'parsed')];
    if (atom.kind !== 'object') return isFunction(atom) || sizeTaintsIn([atom]).length > 0 ? UNKNOWN : [atom];
    const isRecord = atom.inherits.length === 0 && (atom.shape === 'plain' || atom.shape === 'array');
    if (!isRecord || atom.shared || depth >= MAX_DEPTH) {
      const inputs = inputsIn([atom]).map((one) => tagged(tagged(one, 'json'), 'parsed'));
      return union(UNKNOWN, inputs);
    }
    return [copyObject(atom, (inner) => revived(machine, inner, depth + 1))];
  });
}

function parse({ machine, args: [text = UNDEFINED, reviver] }: BuiltinCall): Value {
  let copies = NOTHING;
  // A reviver may put any of the data anywhere.
  const isRevised = reviver?.some(isFunction) === true;
  const rest = text.filter((atom) => {
    const source = atom.kind === 'text' && atom.parts.length === 2 ? sources.get(atom.parts[0]!) : undefined;
    // Callers whose texts hold the same data share an analysis, whatever records that data lay in.
    if (
      !source ||
      isRevised ||
      (source.id < machine.frame.firstId && source.value.some(({ kind }) => kind === 'object'))
    )
      return true;
    const copy = revived(machine, source.value);
    // The record may have lost an input since it was written.
    const kept = new Set(inputsIn(copy).map(({ subject }) => subject));
    const others = taintsIn([atom]).filter(({ kind, subject }) => kind === 'size' || !kept.has(subject));
    copies = merge([copies, copy, others.map((one) => tagged(one, 'parsed'))]);
    return false;
  });
  const data = taintsIn(rest).map((one) => tagged(one, 'parsed'));
  return union(union(UNKNOWN, data), copies);
}

export const JSON_BUILTINS: Builtins = { 'JSON.stringify': stringify, 'JSON.parse': parse };
