import type { Model } from '../../handlers/types.js';
import type { TS } from '../../project/typescript.js';
import type { Chain } from './chain.js';
import { abandonedAt, reorderedAt } from './joins.js';
import { unheededAt } from './listeners.js';
import type { Operation } from './operations.js';
import { overtakenAt, repeatedAt } from './timers.js';
import { unattendedOutside } from './unattended.js';

/** Who counts on some code to be done at once: a listener's emitter, a poll, a script, or start-up code that has a child. */
export function impatientAt(
  model: Model,
  nodes: readonly TS.Node[],
  chain: Chain,
  hasEffects: boolean,
): string | undefined {
  const waits = [...nodes, ...chain.calls, ...chain.visits];
  for (const wait of waits) {
    const caveat = unattendedOutside(model, wait);
    if (caveat !== undefined) return caveat;
  }
  return (
    nodes.map((it) => repeatedAt(model, it)).find(Boolean) ?? unheededAt(model, waits, chain.functions, hasEffects)
  );
}

/** What may now come ahead of an operation, other than another request. */
export function caveatOfDelay(model: Model, operation: Operation, chain: Chain): string | undefined {
  const { following, after } = operation.around;
  const hasEffects = after.keys.size > 0 || [operation, ...following].some((it) => it.resource?.writes);
  return (
    impatientAt(model, [operation.node], chain, hasEffects) ??
    overtakenAt(model, operation) ??
    abandonedAt(model, operation) ??
    reorderedAt(model, operation)
  );
}
