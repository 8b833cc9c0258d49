import { forget } from '../../project/memo.js';
import type { TS } from '../../project/typescript.js';
import type { Memory } from '../machine.js';
import type { Activation, Atom, Event } from '../types.js';
import { NOTHING } from '../values.js';
import { atomsWithin } from './footprint.js';

/**
 * The activations that no longer hold once some functions are edited: theirs, their callers', and those that were
 * analysed with something that the old code made, and would be taken for the same with what the new code makes.
 */
export function outdatedBy(isEdited: (node: TS.Node) => boolean, { events }: Memory, firstId: number): Set<Activation> {
  const outdated = new Set<Activation>();
  for (const event of events) if (event.kind === 'call' && isEdited(event.callee.node)) outdated.add(event.callee);
  const isOld = (atom: Atom): boolean =>
    atom.kind === 'library'
      ? atom.origin !== undefined && atom.known && outdated.has(atom.origin.activation)
      : 'node' in atom && atom.node !== undefined && isEdited(atom.node);
  for (let size = 0; size < outdated.size;) {
    size = outdated.size;
    for (const activation of outdated) {
      for (const call of activation.callers) outdated.add(call.activation);
      for (const event of activation.events) {
        if (event.kind !== 'call' || outdated.has(event.callee) || event.callee.callers[0] !== event) continue;
        const { args, result } = event.callee;
        // Data that lies deep in an argument is no part of a signature, so new data would get the old data's result.
        const isGivenOld = [...atomsWithin(args, firstId)].some((atom) => atom.kind === 'bulk' || isOld(atom));
        if (isGivenOld || [...atomsWithin([result], firstId)].some(isOld)) outdated.add(event.callee);
      }
    }
  }
  return outdated;
}

function keepIf<Item>(list: Item[], keeps: (item: Item) => boolean): void {
  let length = 0;
  for (const item of list) if (keeps(item)) list[length++] = item;
  list.length = length;
}

/** Takes activations out of what the machine has learnt, as if they had never been analysed. */
export function retract(gone: ReadonlySet<Activation>, memory: Memory): void {
  const remains = ({ activation }: Event): boolean => !gone.has(activation);
  const lists = new Map<object, Event[]>();
  for (const activation of gone) {
    activation.stale = true;
    for (const event of activation.events) {
      if (event.kind === 'call') lists.set(event.callee, event.callee.callers);
      else if (event.kind === 'library' && event.callee.origin)
        lists.set(event.callee.origin, event.callee.origin.uses);
    }
    for (const facts of [memory.reruns, memory.stores, memory.usesArguments]) facts.delete(activation);
    const effort = memory.requestEfforts.get(activation.node);
    if (effort?.last && gone.has(effort.last.activation)) memory.requestEfforts.delete(activation.node);
  }
  for (const list of [memory.events, ...lists.values()]) keepIf(list, remains);
  for (const summaries of [memory.summaries, memory.blind]) {
    summaries.forEach((summary, key) => summary && gone.has(summary.activation) && summaries.delete(key));
  }
  // Shared state may still name one of them, which should not keep all that it caused alive.
  for (const activation of gone) {
    activation.events.length = activation.returns.length = 0;
    activation.result = NOTHING;
  }
  forget(lists.keys());
}
