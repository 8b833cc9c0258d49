import { compareNodes, perObject } from '../../flow/syntax.js';
import type { Model } from '../../handlers/types.js';
import type { TS } from '../../project/typescript.js';
import { mayShareProcess } from './modules.js';
import { conflictOf, type Party } from './resources.js';
import { sharingAt, type Sharing } from './sharing.js';
import { Side } from './sides.js';
import { isLogAt, resourceAt, sitesIn } from './sites.js';
import { stateOf, type Key } from './state.js';
import { stepAt, type Step } from './steps.js';
import { stretchOf, type Stretch } from './stretches.js';
import { racingStepsOf, unwaitedCallsOf, type Unwaited } from './unwaited.js';
import { takesTurn } from './waits.js';

/** A call that blocks, or that an earlier fix has made to wait for its turn. */
export interface Operation extends Party, Stretch, Sharing {
  node: TS.Node;
  step: Step | undefined;
  isFixed: boolean;
  /** Those that it must not overlap, and whether the code shows so. */
  rivals: Map<Operation, boolean>;
  /** Those in its stretch. */
  earlier: Operation[];
  following: Operation[];
  /** The state that its stretch uses. */
  keys: Key[];
  unwaited: Unwaited[];
  /** Steps that start side by side for one request, and may share its variables. */
  racing: Step[];
  /** As an awaited call, it must wait for its turn. */
  needsTurn: boolean;
}

const NOWHERE: Stretch = { before: new Side([]), after: new Side([]) };

function operationOf(model: Model, node: TS.Node): Operation {
  const step = stepAt(model, node);
  const sharing = sharingAt(model, step);
  for (const key of stateOf(model).impliedAt(node)) if (stateOf(model).changes(key, node)) sharing.held.add(key);
  // It goes on using a shared buffer while it runs.
  for (const key of step?.writes ?? []) sharing.held.add(key);
  const { before, after } = step ? stretchOf(model, step) : NOWHERE;
  const isFixed = takesTurn(model, node);
  const unwaited = step ? unwaitedCallsOf(model, step) : [];
  // One call for each item at once could run out of descriptors, where the synchronous ones went one by one.
  const fansOut = unwaited.some(({ fate }) => fate === 'joined');
  const racing = step ? racingStepsOf(model, step) : [];
  return {
    ...{ node, step, isFixed, resource: resourceAt(model, node), isLog: isLogAt(model, node), unwaited },
    ...{ rivals: new Map(), earlier: [], following: [], ...sharing },
    ...{ before, after, keys: [...new Set([...sharing.held, ...before.keys.keys(), ...after.keys.keys()])] },
    racing,
    needsTurn: isFixed || fansOut || racing.length + sharing.held.size + sharing.pairs.length > 0,
  };
}

/** Whether a wait that is not in turn would part things that belong together. */
function cutsThrough({ before, after, earlier, following }: Operation, counts: (it: Operation) => boolean): boolean {
  const [first, second] = [earlier.some(counts), following.some(counts)];
  return (first || second) && (first || before.keys.size > 0) && (second || after.keys.size > 0);
}

function decideTurns(model: Model, all: readonly Operation[]): void {
  for (const it of all) it.needsTurn ||= it.rivals.size > 0;
  const guardedBy = perObject(
    ({ held, pairs, after }: Operation) =>
      new Set([...held, ...after.keys.keys(), ...pairs.flatMap(([it]) => [...it.keys()])]),
  );
  const usesGuarded = (it: Operation, other: Operation): boolean =>
    other.needsTurn &&
    it.keys.some((key) => guardedBy(other).has(key)) &&
    mayShareProcess(model.project, it.node, other.node);
  // Any other wait would end the turn.
  const mustJoin = (it: Operation): boolean =>
    !it.needsTurn &&
    (cutsThrough(it, (other) => other.needsTurn && !other.isLog) || all.some((other) => usesGuarded(it, other)));
  for (let joining = all.filter(mustJoin); joining.length > 0; joining = all.filter(mustJoin)) {
    for (const it of joining) it.needsTurn = true;
  }
}

export interface Operations {
  /** In source order. */
  all: readonly Operation[];
  byNode: ReadonlyMap<TS.Node, Operation>;
}

/** Every operation that a request or background work may run, and how they bear on each other. */
export const operationsOf: (model: Model) => Operations = perObject((model) => {
  const all = [...sitesIn(model).blocking.keys()].map((node) => operationOf(model, node));
  all.sort((a, b) => compareNodes(a.node, b.node));
  for (const it of all) {
    it.earlier = all.filter(({ step }) => step && it.before.has(step));
    it.following = all.filter(({ step }) => step && it.after.has(step));
  }
  for (const it of all) {
    const near = new Set([...it.earlier, ...it.following]);
    for (const other of all) {
      const conflict = conflictOf(it, other, near.has(other));
      if (!conflict || !mayShareProcess(model.project, it.node, other.node)) continue;
      it.rivals.set(other, conflict === 'sure' || it.rivals.get(other) === true);
      other.rivals.set(it, it.rivals.get(other)!);
    }
  }
  decideTurns(model, all);
  return { all, byNode: new Map(all.map((it) => [it.node, it])) };
});
