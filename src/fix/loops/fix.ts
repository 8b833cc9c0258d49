import type { JsModel } from '../../handlers/model.js';
import { ts, type TS } from '../../project/typescript.js';
import { busyLoop } from '../../queries/busy-loops.js';
import { planOf } from '../kit/plan.js';
import type { FixPlan, FixScope } from '../types.js';
import { awaitInsteadOfSleeping } from './sleep.js';
import { yieldBySlices } from './slices.js';
import { awaitInsteadOfSpinning, isSpin } from './spin.js';
import { offload } from './worker.js';

/** A loop that only waits becomes a timer. One that works, or a recursion, moves to a worker or else yields in slices. */
export function fixBusyLoop(model: JsModel, node: TS.Node, scope: FixScope): FixPlan {
  if (isSpin(node)) return planOf(() => awaitInsteadOfSpinning(model, node, scope));
  // A worker would watch a copy of the flag, which never changes.
  const watchesFlag = model.loops.some((loop) => loop.node === node && busyLoop(loop)?.kind === 'flag');
  if (watchesFlag) return planOf(() => yieldBySlices(model, node, scope));
  const moved = planOf(() => offload(model, node, scope));
  if ('fixes' in moved) return moved;
  return ts.isIterationStatement(node, false) ? planOf(() => yieldBySlices(model, node, scope)) : moved;
}

export function fixSleep(model: JsModel, node: TS.Node, scope: FixScope): FixPlan {
  return planOf(() => awaitInsteadOfSleeping(model, node, scope));
}
