import { withCallers } from '../../analysis/call-graph.js';
import { codeIn } from '../../analysis/domain/code.js';
import { spellings } from '../../analysis/domain/text.js';
import {
  atomsOf,
  isExactly,
  isReference,
  PRIMITIVE,
  UNDEFINED,
  union,
  unionOf,
  UNKNOWN,
} from '../../analysis/domain/values.js';
import { haveSameSite, opened } from '../../analysis/state/heap.js';
import type { Atom, Cell, Summary, Value } from '../../analysis/types.js';
import type { TS } from '../../project/typescript.js';
import { isLazyAssignment, takesNothing } from '../../syntax/lazy.js';
import type { Machine } from '../machine.js';

/** The call that was analysed first may not be the one that runs first, so a few are kept where they may differ. */
const MAX_VARIANTS = 3;
/** The settings of further instances that a field takes in, before it is left open. */
const MAX_SETTINGS = 8;
const MAX_DEPTH = 2;

interface Kept {
  /** The assignment that stored it, and the code that it held then. */
  readonly node: TS.Node;
  readonly code: ReadonlySet<number>;
  /** The calls that were given it in place of their own. */
  readonly takers: Summary[];
}

const kept = new WeakMap<Atom, Kept>();

/** With the code of the instances that it was built from. */
function codeOf(atom: Atom): Set<number> {
  const fields = atom.kind === 'object' ? [...atom.properties.values()].flatMap(({ value }) => value) : [];
  return codeIn([atom, ...fields], new Set());
}

/** Whether an atom has a constant, in it or in its fields, that none of the known ones has there. */
function hasNewConstant(atom: Atom, known: Value, depth = 0): boolean {
  if (known.includes(atom)) return false;
  if (atom.kind === 'constant') return !atomsOf(known, 'constant').some(({ value }) => value === atom.value);
  if (atom.kind === 'text') return spellings([atom]).some((text) => !spellings(known).includes(text));
  if (atom.kind !== 'object' || depth > MAX_DEPTH) return false;
  return atomsOf(known, 'object').every(({ properties }) =>
    [...atom.properties].some(([name, { value }]) =>
      value.some((inner) => hasNewConstant(inner, properties.get(name)?.value ?? UNDEFINED, depth + 1)),
    ),
  );
}

/** Lets one instance stand for another, whose file a fix must not take for a different one. */
function absorb(machine: Machine, peer: Atom, atom: Atom): void {
  if (peer.kind !== 'object' || atom.kind !== 'object') return;
  atom.properties.forEach(({ value }, name) => {
    const cell = peer.properties.get(name);
    const added = cell ? value.filter((inner) => hasNewConstant(inner, cell.value, 1)) : [];
    if (!cell || added.length === 0) return;
    const open = added.some(isReference) ? UNKNOWN : PRIMITIVE;
    opened(machine, peer).properties.get(name)!.value = union(
      cell.value,
      cell.value.length < MAX_SETTINGS ? added : open,
    );
  });
}

/**
 * What an assignment at start-up stores. The test of whether a singleton exists is never decided, so every call of its
 * getter would add an instance, and each method would then be analysed once for each. The earlier ones stand for it,
 * unless it brings code that they lack.
 */
export function asSingleton(machine: Machine, node: TS.BinaryExpression, value: Value): Value {
  if (machine.request || !value.some(isReference) || !isLazyAssignment(node)) return value;
  const held = machine.evaluate(node.left);
  return unionOf(value, (atom) => {
    if (!('node' in atom) || !isReference(atom) || held.includes(atom)) return [atom];
    const peers = held.filter((other) => kept.get(other)?.node === node && haveSameSite(other, atom));
    const code = codeOf(atom);
    const isKnown = (place: number): boolean => peers.some((peer) => kept.get(peer)!.code.has(place));
    const isEnough =
      peers.length >= MAX_VARIANTS || (peers.length > 0 && takesNothing(node.right) && !hasNewConstant(atom, peers));
    if (!isEnough || ![...code].every(isKnown)) {
      kept.set(atom, { node, code, takers: [] });
      return [atom];
    }
    if (peers.length >= MAX_VARIANTS && hasNewConstant(atom, peers)) absorb(machine, peers.at(-1)!, atom);
    kept.get(peers[0]!)!.takers.push(machine.frame.summary);
    return peers;
  });
}

/** Makes later calls like these, and like their callers, be analysed anew. */
function forgetCalls({ memory: { cache } }: Machine, summaries: Iterable<Summary>): void {
  const all = withCallers(summaries);
  if (all.size === 0) return;
  for (const [key, { summary, running }] of cache) if (!running && all.has(summary)) cache.delete(key);
}

/** The calls that have emptied a variable or a property since it was last given an instance. */
const resetters = new WeakMap<Cell, Set<Summary>>();

/** Once start-up has emptied a variable or a property, what it held stands for no later instance. */
export function noteReset(machine: Machine, cell: Cell, value: Value): void {
  if (machine.request) return;
  if (isExactly(value, undefined) || isExactly(value, null) || isExactly(value, false)) {
    resetters.set(cell, (resetters.get(cell) ?? new Set<Summary>()).add(machine.frame.summary));
    const takers = cell.value.flatMap((atom) => kept.get(atom)?.takers ?? []);
    for (const atom of cell.value) kept.delete(atom);
    forgetCalls(machine, takers);
  } else if (resetters.has(cell) && value.some((atom) => kept.has(atom))) {
    // There is something to empty again.
    forgetCalls(machine, resetters.get(cell)!);
    resetters.delete(cell);
  }
}
