import type { Machine } from '../../javascript/machine.js';
import { nodeOf } from '../../syntax/places.js';
import { append, forget } from '../../util/memo.js';
import type { Registered } from '../registrations.js';
import { newRun, type Run, type Variant } from '../run.js';
import type { DirtySet } from './dirty-set.js';
import type { Replay } from './replay.js';

const keyOf = ({ kind, method }: Registered, { name, selector, module, rivals }: Variant): string =>
  JSON.stringify([kind, method, name, selector, module, rivals]);

/** Gives each handler its earlier analysis where that still holds, and a new one in the same turn where it does not. */
export class Reruns {
  readonly fresh: Run[] = [];
  /** A dispatcher may have lost a tool, or only have skipped a helper that names it. */
  isUnsure = false;
  readonly #unclaimed = new Map<string, Run[]>();

  constructor(
    private readonly machine: Machine,
    private readonly replay: Replay,
    private readonly dirty: DirtySet,
    earlier: readonly Run[],
  ) {
    for (const run of earlier) append(this.#unclaimed, keyOf(run.registered, run.variant), run);
  }

  readonly runOf = (registered: Registered, variant: Variant): Run => {
    const alike = this.#unclaimed.get(keyOf(registered, variant)) ?? [];
    const own = alike.findIndex((run) => run.registered === registered);
    const index = own >= 0 ? own : alike.findIndex((run) => run.registered.event?.task?.isUndone);
    const [old] = index >= 0 ? alike.splice(index, 1) : [];
    if (old && own >= 0 && !this.dirty.summaries.has(old.entry!)) {
      this.replay.pass(old.epoch);
      if (old.node !== variant.node) forget([old]);
      return Object.assign(old, { variant, node: variant.node, listed: variant.listed });
    }
    this.replay.pass(old?.epoch, () => this.fresh.push(newRun(this.machine, registered, variant)));
    const run = this.fresh.at(-1)!;
    if (old && variant.name === undefined) this.#keepNames(old, run);
    return run;
  };

  /** A helper that was not run again has not offered its names again. */
  #keepNames(old: Run, fresh: Run): void {
    const { names } = fresh.request!;
    for (const [name, candidate] of old.request!.names) {
      if (names.has(name) || this.dirty.isEdited(nodeOf(candidate))) continue;
      names.set(name, candidate);
      this.isUnsure ||= candidate.decisive;
    }
  }
}
