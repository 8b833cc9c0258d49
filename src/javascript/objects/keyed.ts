// What requests put in a shared map under keys that are known, as a container that makes its services on demand does.
import { holdsCode } from '../../analysis/domain/code.js';
import { isInstance, NOTHING, union, unionOf } from '../../analysis/domain/values.js';
import type { Frame } from '../../analysis/state/frame.js';
import { accumulate, noteRead, store } from '../../analysis/state/heap.js';
import type { Atom, Cell, ObjectValue, Value } from '../../analysis/types.js';
import { ts } from '../../project/typescript.js';
import { enclosingFunction } from '../../syntax/nodes.js';
import { nodeOf } from '../../syntax/places.js';
import { memo } from '../../util/memo.js';
import type { Machine } from '../machine.js';

/** The map's `others` has it all as well, for code that goes through the map or knows no key. */
interface Entries {
  readonly cells: Map<string, Cell>;
  /** What has been stored in any other way since the first of them. */
  readonly rest: Cell;
  /** What `others` has only because of `cells`. */
  readonly filed: Set<Atom>;
  /** The first of `cells`. It is empty while a revision has wound the map back to before that was stored. */
  readonly first: Cell;
}

const entriesOf = new WeakMap<ObjectValue, Entries>();

function entriesIn(map: ObjectValue): Entries | undefined {
  const entries = entriesOf.get(map);
  return entries?.first.value.length ? entries : undefined;
}

const newCell = (): Cell => ({ value: NOTHING });

const isService = (value: Value): boolean => value.some(isInstance) || holdsCode(value, 1);

/** A record counts by the methods that its maker wrote. One that was only handed a callback is state, such as a pool. */
function isMadeToServe(atom: Atom): boolean {
  if (atom.kind !== 'object' || isInstance(atom)) return isService([atom]);
  const maker = enclosingFunction(nodeOf(atom)) ?? atom.node;
  const isOwn = (one: Atom): boolean => one.kind === 'function' && !!ts.findAncestor(nodeOf(one), (it) => it === maker);
  for (const { value } of atom.properties.values()) if (value.some(isOwn)) return true;
  return false;
}

/** Stores a value that the map's own properties do not take. `names` are its keys, where those are known. */
export function storeEntry(machine: Machine, map: ObjectValue, names: string[] | undefined, value: Value): void {
  const before = map.others.value;
  const isFiled = names !== undefined && (entriesIn(map) !== undefined || value.some(isMadeToServe));
  store(machine, map, map.others, value);
  if (!isFiled) {
    const rest = entriesIn(map)?.rest;
    if (rest) accumulate(machine, rest, value, map, rest);
    return;
  }
  if (!entriesOf.has(map)) {
    const first = newCell();
    entriesOf.set(map, { cells: new Map([[names[0]!, first]]), rest: newCell(), filed: new Set(), first });
  }
  const { cells, filed } = entriesOf.get(map)!;
  for (const atom of map.others.value.slice(before.length)) filed.add(atom);
  for (const cell of names.map((name) => memo(cells, name, newCell))) accumulate(machine, cell, value, map, cell);
}

/** What may lie under these keys beside the map's own properties. */
export function storedUnder(machine: Machine, map: ObjectValue, names: string[] | undefined): Value {
  const entries = names && machine.request ? entriesIn(map) : undefined;
  if (!entries) {
    if (map.shared) noteRead(machine, map.others);
    return map.others.value;
  }
  const cells = [entries.rest, ...names!.map((name) => memo(entries.cells, name, newCell))];
  for (const cell of cells) noteRead(machine, cell);
  const unfiled = map.others.value.filter((atom) => !entries.filed.has(atom));
  return union(
    unfiled,
    unionOf(cells, ({ value }) => value),
  );
}

/** Notes that the functions which were given this key pick code by it. Their calls must be told apart by it. */
export function notePick(machine: Machine, key: Value, picked: Value): void {
  const [only] = key;
  if (!machine.request || key.length !== 1 || only?.kind !== 'constant' || typeof only.value !== 'string') return;
  const wasGiven = ({ summary }: Frame): boolean => summary.args.some((value) => value[0] === only);
  if (!wasGiven(machine.frame) || !isService(picked)) return;
  for (let frame: Frame | undefined = machine.frame; frame && wasGiven(frame); frame = frame.parent) {
    const { node, args } = frame.summary;
    machine.memory.pickers.set(
      node,
      args.findIndex((value) => value[0] === only),
    );
  }
}
