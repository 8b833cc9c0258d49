// Carries a setting's default through the methods that turn it into a flag or a list.

import { byDefault, defaultingTo, dependsOnSetting } from '../../analysis/domain/defaults.js';
import { exactList } from '../../analysis/domain/objects.js';
import { onlyConstant, UNDEFINED, union } from '../../analysis/domain/values.js';
import type { Default, Value } from '../../analysis/types.js';
import { ts } from '../../project/typescript.js';
import type { MethodCall } from './builtin.js';

const TIDIES = /^(?:trim\w*|to(?:Lower|Upper)Case|replace(?:All)?)$/;
const KEEPS_LENGTH = /^(?:map|sort|toSorted|values)$/;

function afterMethod(name: string, one: Exclude<Default, 'never'>): Default | undefined {
  if ('blanks' in one) return name === 'filter' ? { blanks: 0 } : KEEPS_LENGTH.test(name) ? one : undefined;
  // On an unset variable the call is skipped by `?.`, or is never reached.
  if (name === 'split') return one.value === undefined ? 'never' : one.value === '' ? { blanks: 1 } : undefined;
  return TIDIES.test(name) && (one.value === undefined || one.value === '') ? one : undefined;
}

/** What a method or a constructor makes of the value's default. */
export function defaultAfter(name: string, value: Value): Default | undefined {
  if (!value.some(dependsOnSetting)) return undefined;
  if (value.every((atom) => 'byDefault' in atom && atom.byDefault === 'never')) return 'never';
  let found: Default | undefined;
  const agreed = byDefault(value, (one) => JSON.stringify((found = afterMethod(name, one))));
  return agreed === undefined ? undefined : found;
}

/** `['1', 'true'].includes(process.env.STRICT)`. */
function isListed({ receiver, args: [sought = []] }: MethodCall): boolean | undefined {
  const listed = sought.some(dependsOnSetting) ? exactList(receiver)?.items.map(onlyConstant) : undefined;
  if (!listed?.every(Boolean)) return undefined;
  return byDefault(sought, (one) => 'value' in one && listed.some((item) => item?.value === one.value));
}

/** A method's result, with what it is by default. */
export function withDefault(call: MethodCall, result: Value): Value {
  const listed = call.name === 'includes' ? isListed(call) : undefined;
  if (listed !== undefined) return defaultingTo(listed);
  const after = defaultAfter(call.name, call.receiver);
  if (!after) return result;
  if (after !== 'never' && 'value' in after) {
    // The setting itself stays, since it may still be a base address.
    const rest = result.filter((atom) => atom.kind !== 'unknown' || atom.sort !== 'primitive');
    return rest.length === result.length ? result : [...rest, ...defaultingTo(after.value)];
  }
  const marked = result.map((atom) =>
    atom.kind === 'object' && atom.node === call.node ? Object.assign(atom, { byDefault: after }) : atom,
  );
  return after === 'never' && ts.isOptionalChain(call.node) ? union(marked, UNDEFINED) : marked;
}
