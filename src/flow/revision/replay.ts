import { invalidate } from '../heap.js';
import type { Machine } from '../machine.js';

/** The changes to shared state that one piece of work made, as positions in `Memory.changes`. */
export interface Turn {
  readonly from: number;
  readonly to: number;
}

/**
 * Does pieces of work again, in order, each with shared state as it found it the first time. A handler would otherwise
 * see what later ones stored, and its findings would differ from those of a new analysis.
 */
export function replay(machine: Machine, jobs: readonly { turn: Turn; work: () => void }[]): void {
  const { changes } = machine.memory;
  const { length } = changes;
  let next = jobs[0]?.turn.from ?? length;
  const undone = changes.slice(next);
  const readers = new Map(undone.map(({ watched }) => [watched, watched.readers]));
  for (const { cell, before, watched } of undone.reverse()) [cell.value, watched.readers] = [before, undefined];

  const advance = (to: number, alerts: boolean): void => {
    for (; next < to; next++) {
      const { cell, after, watched, isNews } = changes[next]!;
      cell.value = after;
      if (alerts && isNews) invalidate(machine, watched);
    }
  };
  for (const { turn, work } of jobs) {
    advance(turn.from, true);
    work();
    advance(turn.to, false);
  }
  advance(length, true);
  changes.length = length;
  for (const [watched, earlier = []] of readers)
    watched.readers = [...earlier.filter(({ stale }) => !stale), ...(watched.readers ?? [])];
}
