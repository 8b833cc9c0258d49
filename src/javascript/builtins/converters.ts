import { settled } from '../../analysis/domain/objects.js';
import { atomsOf, merge, NOTHING, unionOf } from '../../analysis/domain/values.js';
import { newObject } from '../../analysis/state/heap.js';
import { limitOf } from '../../analysis/taint/guards.js';
import { Sanitizer, type Sanitization } from '../../analysis/taint/sanitizers.js';
import { mapTaints, sanitized, tagged, taintsIn } from '../../analysis/taint/taints.js';
import { wireBytes } from '../../analysis/taint/wire.js';
import type { SizeTaint, Value } from '../../analysis/types.js';
import { CONVERSIONS, type Conversion } from '../../catalog/libraries/converters.js';
import { expand } from '../../catalog/paths.js';
import { callLibrary } from '../libraries/calls.js';
import type { BuiltinCall, Builtins } from './builtin.js';

/** What a dotted option is seen to be set to, without the values that switch it off. */
function limitIn(given: Value, option: string): Value {
  const step = (value: Value, name: string): Value =>
    unionOf(atomsOf(value, 'object'), ({ properties }) =>
      properties.has(name) ? settled(properties.get(name)!) : NOTHING,
    );
  const value = option.split('.').reduce(step, given);
  return value.filter((atom) => atom.kind !== 'constant' || (Number(atom.value) > 0 && atom.value !== Infinity));
}

function cutOf({ cutsAt, keepsSome = [] }: Conversion, given: Value, taint: SizeTaint): Sanitization | undefined {
  if (keepsSome.some((option) => limitIn(given, option).length > 0)) return { sanitizers: Sanitizer.short, limit: 0 };
  const length = cutsAt === undefined ? NOTHING : limitIn(given, cutsAt);
  if (length.length === 0 || limitOf(length) === Infinity) return undefined;
  return { sanitizers: Sanitizer.short, limit: wireBytes(tagged(taint, 'converted'), limitOf(length)) };
}

function convert(conversion: Conversion, { machine, callee, args, node }: BuiltinCall): Value {
  const earlier = merge(callee.origin?.args ?? []);
  const given = merge([...args, earlier]);
  const shortened = (callee.origin ? [...args, taintsIn(earlier)] : args).map((value) =>
    mapTaints(value, (data) => (data.kind === 'size' ? sanitized(data, cutOf(conversion, given, data)) : data)),
  );
  const result = callLibrary(machine, callee, shortened, node);
  if (conversion.sizedIn === undefined) return result;
  const parts = newObject(machine, 'plain', node);
  parts.properties.set(conversion.sizedIn, { value: result });
  parts.fallback = result.filter((atom) => atom.kind !== 'size');
  return [parts];
}

/** The converters whose output the catalog says may be smaller than their input. */
export const CONVERTER_BUILTINS: Builtins = Object.fromEntries(
  Object.entries(CONVERSIONS).flatMap(([paths, conversion]) =>
    expand(paths).map((path) => [path, (call: BuiltinCall) => convert(conversion, call)]),
  ),
);
