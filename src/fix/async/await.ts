import { describePlace } from '../../handlers/describe.js';
import type { Model } from '../../handlers/types.js';
import { nameOf } from '../../project/paths.js';
import { ts, type TS } from '../../project/typescript.js';
import type { Draft } from '../kit/draft.js';
import { Blocked } from '../kit/plan.js';
import { abortedAt } from './aborts.js';
import { Chain } from './chain.js';
import { impatientAt } from './delays.js';
import { withinStack } from './depth.js';
import { nameOfKey } from './keys.js';
import { operationsOf } from './operations.js';
import { racingStepsOf } from './racing.js';
import { sharingAt } from './sharing.js';
import type { Side } from './sides.js';
import { stepAt, type Step } from './steps.js';
import { stretchOf } from './stretches.js';
import { unattendedAt } from './unattended.js';
import { unwaitedCallsOf } from './unwaited.js';

/** What may differ once other requests can run at a step. */
function caveatAt(model: Model, step: Step): string | undefined {
  const stretch = stretchOf(model, step);
  const { held, pairs } = sharingAt(model, step);
  const [key] = [...held, ...(pairs[0]?.[0].keys() ?? [])];
  if (key !== undefined) return `another request may use \`${nameOfKey(key)}\` during the wait`;
  if (racingStepsOf(model, step).length > 0) return 'calls that run side by side may now change a variable out of turn';
  const contended = (side: Side): TS.Node | undefined =>
    operationsOf(model).find(
      (it) => it.node !== step.node && side.nodes.has(it.node) && it.needsTurn && !it.isLog && it.resource,
    )?.node;
  const [earlier, following] = [contended(stretch.before), contended(stretch.after)];
  const neighbour = earlier ?? following;
  if (neighbour && (earlier ?? stretch.before.keys.size) && (following ?? stretch.after.keys.size)) {
    return `another request may come between it and the call at ${describePlace(neighbour)}`;
  }
  const hasEffects = following !== undefined || stretch.after.keys.size > 0;
  const dropped = unwaitedCallsOf(model, step).find(({ fate }) => fate !== 'kept' || hasEffects);
  if (dropped) return `the call at ${describePlace(dropped.node)} is not awaited, and now does its work later`;
  return unattendedAt(model, step) ?? abortedAt(model, step);
}

/**
 * Makes room for a new `await` at some expressions or statements: their functions turn async, and the callers wait.
 * Gives what may then differ, if anything. Throws `Blocked`. Call it once a draft, after the draft's other edits.
 */
export const allowAwait = (draft: Draft, model: Model, nodes: readonly TS.Node[]): string | undefined =>
  withinStack(model, () => {
    const chain = new Chain(model, nodes);
    const other = draft.scope === 'file' && nodes[0] && chain.fileBesides(nodes[0].getSourceFile().fileName);
    if (other) throw new Blocked(`${nameOf(other)} would have to change too`);
    chain.write(draft);
    const steps = nodes.flatMap(
      (node) => stepAt(model, node) ?? stepAt(model, ts.findAncestor(node, ts.isStatement)!) ?? [],
    );
    const hasEffects = (step: Step): boolean => stretchOf(model, step).after.keys.size > 0;
    return (
      chain.caveat ??
      steps.map((step) => caveatAt(model, step)).find((caveat) => caveat !== undefined) ??
      impatientAt(model, nodes, chain, steps.some(hasEffects))
    );
  });
