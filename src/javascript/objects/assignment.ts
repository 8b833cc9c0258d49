import { noteUse } from '../../analysis/calls/insensitive.js';
import { settled } from '../../analysis/domain/objects.js';
import { concat } from '../../analysis/domain/text.js';
import {
  atomsOf,
  constant,
  definedPart,
  NOTHING,
  numbersOf,
  PRIMITIVE,
  UNDEFINED,
  union,
  unionOf,
} from '../../analysis/domain/values.js';
import { record } from '../../analysis/events.js';
import { allowsMember } from '../../analysis/schemas/shapes.js';
import { alter, opened, store } from '../../analysis/state/heap.js';
import { both, EXACT, guarded, Sanitizer } from '../../analysis/taint/sanitizers.js';
import { inputsIn, sanitizationOf } from '../../analysis/taint/taints.js';
import type { InputTaint, LibraryWrite, ObjectValue, Url, Value } from '../../analysis/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { nodeOf } from '../../syntax/places.js';
import { runCallbacks } from '../libraries/calls.js';
import { withdraw } from '../libraries/input-options.js';
import { isOnOneBranch } from '../libraries/patches.js';
import { libraryMember } from '../libraries/values.js';
import type { Machine } from '../machine.js';
import { memberOfInput } from './data-members.js';
import { staticsOf } from './members.js';
import { findMethod, findSetter } from './methods.js';
import { noteReset } from './singletons.js';

export const isCopyOfInput = ({ shared, fallback }: ObjectValue): boolean =>
  !shared && fallback.length > 0 && fallback.some(({ kind }) => kind === 'input');

export function setProperty(
  machine: Machine,
  object: ObjectValue,
  name: string,
  value: Value,
  { certain }: { certain: boolean },
): void {
  const { frame } = machine;
  const isConstructing =
    frame.self[0] === object &&
    (ts.isConstructorDeclaration(nodeOf(frame.summary)) || ts.isClassLike(nodeOf(frame.summary)));
  const isOwn = object.id > frame.firstId && !(object.shared && machine.request);
  const replaces = certain && (isConstructing || isOwn);
  const { properties } = opened(machine, object);
  let cell = properties.get(name);
  if (!cell) {
    const method = findMethod(object.inherits, name);
    // A path that does not assign it keeps what the caller sent, without the guards of the path that does.
    const isSent =
      replaces && isCopyOfInput(object) && atomsOf(object.fallback, 'input').some((it) => allowsMember(it, name));
    const unset = isSent
      ? unionOf(object.fallback, (atom) =>
          atom.kind === 'input'
            ? memberOfInput(machine, atom, name, nodeOf(object))
            : machine.member([atom], name, nodeOf(object)),
        )
      : replaces || machine.request
        ? UNDEFINED
        : NOTHING;
    properties.set(name, (cell = { value: method ? [method] : unset }));
  }
  if (cell.lazy) [cell.value, cell.lazy] = [settled(cell), undefined];
  cell.first ??= cell.value;
  if (replaces) return frame.assign(cell, value);
  noteReset(machine, cell, value);
  store(machine, object, cell, value);
}

export function addTrap(machine: Machine, object: ObjectValue, key: string, code: Value): void {
  const { traps: own } = opened(machine, object);
  // Only a request's change is ever wound back, so start-up need not copy them.
  const traps = (!machine.request && (own as Map<string, Value> | undefined)) || new Map(own);
  alter(machine, object, 'traps', traps.set(key, code));
}

export function setterOf({ inherits, traps }: ObjectValue, name: string): Value | undefined {
  const key = `set ${name}`;
  return findSetter(inherits, key) ?? traps?.get(key);
}

function setUrlPart({ memory }: Machine, url: Url, name: string, value: Value): void {
  if (/^(?:href|host|hostname)$/.test(name)) memory.tasks.seal();
  if (name === 'href') [url.href, url.base] = [union(url.href, value), undefined];
  else if (name === 'host' || name === 'hostname') url.href = union(url.href, concat([constant('//'), value]));
}

/** After `args.count = Math.min(args.count, 100)`, all that is known of the new value holds for the argument. */
function replaceInput(machine: Machine, input: InputTaint, name: string, value: Value): void {
  const { frame } = machine;
  const inputs = inputsIn(value);
  if (inputs.length === 0 && machine.catalog.choices.has(name)) withdraw(machine, input, name, { isCopy: false });
  // A constant is a clamp where it is a number. Anything else is a default, for when the caller sends nothing.
  const known = inputs.length > 0 ? EXACT : numbersOf(value).length > 0 ? Sanitizer.bounded : 0;
  const sanitizers = inputs.reduce((all, data) => all & (sanitizationOf(data, frame.guards)?.sanitizers ?? 0), known);
  if (sanitizers) frame.guards = both(frame.guards, guarded([`${input.subject}.${name}`], sanitizers));
}

/** `target.name = value`; an undefined name is a key that is not known. */
export function setMember(
  machine: Machine,
  target: Value,
  name: string | undefined,
  value: Value,
  node: TS.Node,
): void {
  noteUse(machine, target);
  const certain = definedPart(target).length === 1;
  const { tasks } = machine.memory;
  for (const atom of target) {
    if (atom.kind === 'function' || atom.kind === 'object') tasks.noteChangeOf(atom);
    const object = atom.kind === 'function' ? staticsOf(machine, atom) : atom;
    if (object.kind === 'object') {
      const setter = name === undefined ? undefined : setterOf(object, name);
      const trap = object.traps?.get('set');
      if (setter) machine.call(setter, [object], [value], { node, via: 'direct' });
      else if (trap)
        machine.call(trap, UNDEFINED, [name === undefined ? PRIMITIVE : constant(name), value], {
          node,
          via: 'direct',
        });
      else if (name === undefined || object.shape === 'array') {
        alter(machine, object, 'exact', false);
        if (name !== 'length') store(machine, object, object.others, value);
      } else setProperty(machine, object, name, value, { certain });
    } else if (object.kind === 'library' && name !== undefined) {
      const [slot] = atomsOf(libraryMember(machine, { ...object, members: undefined }, name, node), 'library');
      if (slot) record<LibraryWrite>(machine, { kind: 'write', node, target: slot, value });
      // A library calls its `onerror` and `onclose` hooks by itself.
      if (!machine.request && name.startsWith('on')) runCallbacks(machine, [value], [], { node, via: 'callback' });
      const replaces = value.some(
        (inner) => inner.kind !== 'constant' && inner.kind !== 'unknown' && inner.kind !== 'text',
      );
      // Only start-up code patches a library for good; one handler's change is not seen by the others.
      if (replaces && (!machine.request || (object.id > machine.request.firstId && object.origin))) {
        const mayStay = slot?.api.request && !machine.request && isOnOneBranch(machine.frame, node);
        const patch = [...union(value, mayStay ? libraryMember(machine, object, name, node) : NOTHING)];
        tasks.noteChange(object.origin?.task, patch);
        (object.members ??= new Map()).set(name, patch);
      }
    } else if (object.kind === 'input' && name !== undefined) replaceInput(machine, object, name, value);
    else if (object.kind === 'url' && name !== undefined) setUrlPart(machine, object, name, value);
  }
}
