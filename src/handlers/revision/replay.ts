import { invalidate } from '../../analysis/state/heap.js';
import type { Change } from '../../analysis/state/memory.js';
import { noteSharedTaint } from '../../analysis/taint/taints.js';
import type { Cell, Summary } from '../../analysis/types.js';
import type { Machine } from '../../javascript/machine.js';

/**
 * Winds shared state back, so that work can be done again with the state that it found the first time. A handler would
 * otherwise see what later ones stored, and its findings would differ from those of a new analysis.
 */
export class Replay {
  readonly #changes: readonly Change[];
  readonly #readers: ReadonlyMap<Cell, Summary[] | undefined>;
  readonly #lastEpoch: number;
  #next = 0;

  private constructor(private readonly machine: Machine) {
    [this.#changes, this.#lastEpoch] = [machine.memory.changes, machine.memory.epoch];
    this.#readers = new Map(this.#changes.map(({ watched }) => [watched, watched.readers]));
  }

  static rewind(machine: Machine): Replay {
    const replay = new Replay(machine);
    [machine.memory.changes, machine.memory.epoch] = [[], 0];
    for (const { target, before, watched } of replay.#changes.toReversed()) {
      Object.assign(target, before);
      watched.readers = undefined;
    }
    noteSharedTaint();
    return replay;
  }

  /** Goes on to the end of a turn, in which `work` takes the place of what was done. New work has no turn of its own. */
  pass(epoch: number | undefined, work?: () => void): void {
    const { memory } = this.machine;
    memory.epoch = Math.max(epoch ?? 0, memory.epoch);
    this.#advance(memory.epoch - 1, { alerts: true });
    work?.();
    this.#advance(memory.epoch, { alerts: !work });
  }

  finish(): void {
    const { memory } = this.machine;
    this.pass(this.#lastEpoch);
    // What has been stored before stands, as other summaries hold it.
    const known = new Set(this.#changes.map(({ target }) => target));
    const added = memory.changes.filter(({ target }) => !known.has(target));
    memory.changes = [...this.#changes, ...added].sort((a, b) => a.epoch - b.epoch);
    for (const [watched, earlier = []] of this.#readers)
      watched.readers = [...earlier.filter(({ stale }) => !stale), ...(watched.readers ?? [])];
  }

  #advance(to: number, { alerts }: { alerts: boolean }): void {
    for (let change; (change = this.#changes[this.#next]) && change.epoch <= to; this.#next++) {
      Object.assign(change.target, change.after);
      noteSharedTaint();
      if (alerts && change.invalidates) invalidate(this.machine, change.watched);
    }
  }
}
