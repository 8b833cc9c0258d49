import { idOf } from '../../analysis/domain/code.js';
import { HOLE } from '../../analysis/domain/text.js';
import { isFunction } from '../../analysis/domain/values.js';
import type { Memory } from '../../analysis/state/memory.js';
import type { Tasks } from '../../analysis/state/tasks.js';
import { isNumeric } from '../../analysis/taint/taints.js';
import type { Atom, LibraryCall, Summary, Task, Value } from '../../analysis/types.js';
import { namesIn } from '../../syntax/declarations.js';
import { nodeOf } from '../../syntax/places.js';
import { memo } from '../../util/memo.js';

const MAX_DEPTH = 5;

/** A value in an atom, with its name or position there. */
type Part = readonly [slot: string | number, value: Value];

const partsOfCall = ({ callee, args }: LibraryCall): Part[] => [['callee', [callee]], ...args.entries()];

/** The values that an atom is made of, holds or has captured. */
function partsOf(atom: Atom): readonly Part[] {
  switch (atom.kind) {
    case 'text':
      return [['data', atom.data], ...atom.parts.entries()];
    case 'url':
      return [...[atom.href, atom.base ?? []].entries()];
    case 'native':
      return [['target', atom.target]];
    case 'library':
      return atom.origin ? partsOfCall(atom.origin) : [];
    case 'size':
      return isNumeric(atom) ? [] : partsOfCall(atom.source);
    case 'function':
      return namesIn(nodeOf(atom)).map((name) => {
        const cell = atom.scope.find(name);
        return [name, cell && !cell.shared ? cell.value : []];
      });
    case 'object':
      return [
        ...atom.items.map((item, index): Part => [atom.exact ? index : 'item', item]),
        ...Array.from(atom.properties, ([name, cell]): Part => [name.startsWith(HOLE) ? HOLE : `.${name}`, cell.value]),
        ...(atom.traps ?? []),
        ['others', atom.others.value],
        ['fallback', atom.fallback],
      ];
    default:
      return [];
  }
}

/** The atoms in these values, at any depth that matters. Those that start-up made are not looked into. */
export function atomsWithin(values: readonly Value[], tasks: Tasks): Iterable<Atom> {
  const depths = new Map<Atom, number>(values.flat().map((atom) => [atom, 0]));
  for (const [atom, depth] of depths) {
    if (depth >= MAX_DEPTH || tasks.makerOf(atom)) continue;
    for (const [, value] of partsOf(atom))
      for (const inner of value) if (!depths.has(inner)) depths.set(inner, depth + 1);
  }
  return depths.keys();
}

/** What stays the same of an atom when its code is analysed again. One request never sees another's input. */
function traitOf(atom: Atom): string {
  switch (atom.kind) {
    case 'constant':
      return `${typeof atom.value} ${String(atom.value)}`;
    case 'object':
      return `${atom.shape} ${idOf(atom.node)} ${atom.capped}`;
    case 'function':
      return `function ${idOf(atom.node)}`;
    case 'library':
      return `${atom.path} ${atom.origin ? idOf(atom.origin.node) : ''}`;
    case 'size':
      return isNumeric(atom)
        ? ''
        : `${idOf(atom.source.node)} ${atom.tags.join()} ${atom.sanitized?.sanitizers} ${atom.sanitized?.limit}`;
    default:
      return '';
  }
}

/** What an atom holds, and where. */
function contentsOf(atom: Atom): string[] {
  const holder = traitOf(atom);
  const marks: string[] = [];
  for (const [slot, value] of partsOf(atom)) {
    const traits = value.length === 1 ? [traitOf(value[0]!)] : new Set(value.map(traitOf));
    for (const trait of traits) marks.push(`${holder} ${slot} ${trait}`);
  }
  return marks;
}

/**
 * What these summaries leave for other requests to find: what they keep in shared state, the listeners that they add
 * to shared objects, the modules that they load and the handlers that they register. Two analyses with one footprint are
 * alike to every other handler. What `own` tasks made is left out, as only these summaries get at it. Undefined if they
 * leave something stale.
 */
export function footprintOf(
  summaries: ReadonlySet<Summary>,
  { stores, tasks }: Memory,
  own: ReadonlySet<Task | undefined>,
  isStale: (atom: Atom) => boolean,
): Set<string> | undefined {
  const left = new Map<object, Value[]>();
  const leave = (place: object, ...values: Value[]): unknown => memo(left, place, (): Value[] => []).push(...values);
  for (const summary of summaries) {
    for (const { cell, owner, value } of stores.get(summary) ?? []) {
      const maker = owner ? tasks.makerOf(owner) : cell.task;
      if (!own.has(maker)) leave(owner && !maker ? owner.node : cell, value);
    }
    for (const event of summary.events) {
      if (event.kind === 'call' && event.via === 'import') leave(event.callee);
      if (event.kind !== 'library') continue;
      const origin = event.args.some((value) => value.some(isFunction)) && event.callee.origin;
      if (origin && !summaries.has(origin.summary) && !own.has(origin.task)) leave(origin, ...event.args);
      if (event.api.registers) leave(event.node, ...event.args);
    }
  }
  const footprint = new Set<string>();
  // One result may be kept in several places, and in many copies.
  const contents = new Map<Atom, string[]>();
  for (const [place, values] of left) {
    const marks = new Set(['', ...values.flat().map(traitOf)]);
    for (const atom of atomsWithin(values, tasks)) {
      if (isStale(atom)) return undefined;
      if (!tasks.makerOf(atom)) for (const mark of memo(contents, atom, () => contentsOf(atom))) marks.add(mark);
    }
    for (const mark of marks) footprint.add(`${idOf(place)} ${mark}`);
  }
  return footprint;
}
