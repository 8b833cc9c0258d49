// The attributes and the items of a library's values.

import { atomsOf, constant, LATER, PRIMITIVE, SETTING, union, UNKNOWN } from '../../analysis/domain/values.js';
import { record } from '../../analysis/events.js';
import { plainInput } from '../../analysis/operations/data.js';
import { DECLARED_SIZE, declaredSize, newLibraryValue } from '../../analysis/operations/libraries.js';
import { isModule } from '../../analysis/places.js';
import { subjectOfClientData } from '../../analysis/taint/sources.js';
import { mapTaints, newSizeTaint, sanitized, tagged } from '../../analysis/taint/taints.js';
import type { LibraryValue, LibraryWrite, Place, Value } from '../../analysis/types.js';
import { REPLY } from '../../catalog/python/types.js';
import { memo } from '../../util/memo.js';
import { apiOf, given, type Machine } from '../machine.js';

function newAttribute(machine: Machine, { path, origin }: LibraryValue, name: string): Value {
  const spelling = `${path}.${name}`;
  // What hangs off a module is one value however it is reached.
  const [value] = origin ? [newLibraryValue(machine, spelling, origin)] : machine.library(spelling);
  const { holds, equals, holdsInput, holdsOwn, measured } = apiOf(value);
  if (holdsOwn) return UNKNOWN;
  if (holdsInput) return [plainInput(machine, subjectOfClientData(holdsInput), [holdsInput.name])];
  if (measured && origin) return [declaredSize(DECLARED_SIZE.file, origin)];
  if (equals !== undefined) return constant(equals);
  if (!holds || !origin) return [value];
  return machine.request
    ? [
        sanitized(
          newSizeTaint(holds, origin),
          holds === 'page' ? machine.frame.guards.subjects.get(DECLARED_SIZE.body) : undefined,
        ),
      ]
    : PRIMITIVE;
}

export function libraryAttribute(machine: Machine, library: LibraryValue, name: string): Value {
  if (library.path === REPLY) return [library];
  const value = memo((library.members ??= new Map<string, Value>()), name, () => newAttribute(machine, library, name));
  if (!value.some((atom) => atom.kind === 'library' && apiOf(atom).isLifespan)) return value;
  const { lifespan } = machine.memory;
  return lifespan.length > 0 ? lifespan : UNKNOWN;
}

export function setLibraryAttribute(
  machine: Machine,
  library: LibraryValue,
  name: string,
  value: Value,
  node: Place,
): void {
  const [target] = atomsOf(newAttribute(machine, library, name), 'library');
  if (target?.api.isStdout) machine.memory.isStdoutReplaced = !value.includes(target);
  if (target) record<LibraryWrite>(machine, { kind: 'write', node, target, value });
  // A method that is replaced mostly wraps the library's own, so that stays.
  if (!target?.known) (library.members ??= new Map()).set(name, union(value, LATER));
}

/** `table[key] = value`, which the catalog knows as the call `table.[]=`. */
export function setLibraryItem(machine: Machine, library: LibraryValue, value: Value, node: Place): void {
  const setter = newLibraryValue(machine, `${library.path}.[]=`, library.origin);
  if (apiOf(setter).handles) machine.call([setter], given(value), { node, via: 'direct' });
}

export function libraryItem(machine: Machine, library: LibraryValue, key: string | undefined, node: Place): Value {
  if (library.path === REPLY) return [library];
  if (library.path === 'os.environ') return SETTING;
  if (library.origin && /^content-length$/i.test(key ?? '')) return [declaredSize(DECLARED_SIZE.body, library.origin)];
  const { itemsAre } = apiOf(library);
  if (itemsAre) return [newLibraryValue(machine, itemsAre, library.origin)];
  return isModule(node)
    ? UNKNOWN
    : memo((library.members ??= new Map<string, Value>()), '[]', () => [
        newLibraryValue(machine, `${library.path}[]`, library.origin),
      ]);
}

/** What a loop over a library's value takes. A cursor gives its rows, and a lazy search sends its request. */
export function libraryElement(machine: Machine, library: LibraryValue, node: Place): Value {
  const [iterator] = atomsOf(libraryAttribute(machine, library, '__iter__'), 'library');
  if (!iterator?.known) return libraryItem(machine, library, undefined, node);
  return mapTaints(machine.call([iterator], given(), { node, via: 'direct' }), (data) => tagged(data, 'item'));
}

/** `with value:` takes a lock or a semaphore, and gives most other things as they are. */
export function enterLibrary(machine: Machine, library: LibraryValue, node: Place): Value {
  const [acquire] = atomsOf(libraryAttribute(machine, library, 'acquire'), 'library');
  if (acquire?.api.limits) machine.call([acquire], given(), { node, via: 'direct' });
  return [library];
}
