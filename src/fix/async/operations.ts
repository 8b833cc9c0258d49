import { compareNodes, perObject } from '../../flow/syntax.js';
import type { LibraryCall } from '../../flow/trace.js';
import type { Atom } from '../../flow/values.js';
import type { Model } from '../../handlers/types.js';
import { append } from '../../project/memo.js';
import type { TS } from '../../project/typescript.js';
import { concurrentIn } from './concurrent.js';
import { mayShareProcess } from './modules.js';
import { conflictOf, isChosen, isSameFile, resourceOf, type Party, type Resource } from './resources.js';
import { keysOn, sharingAt, type Sharing } from './sharing.js';
import { stateOf, type Key } from './state.js';
import { stepAt, type Step } from './steps.js';
import { stretchOf, type Stretch } from './stretches.js';
import { racingStepsOf, unwaitedCallsOf, type Unwaited } from './unwaited.js';
import { takesTurn } from './waits.js';

/** A call that blocks, or that an earlier fix has made to wait for its turn. */
export interface Operation extends Party, Stretch, Sharing {
  node: TS.Node;
  calls: readonly LibraryCall[];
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

const NOWHERE: Stretch = { before: new Map(), after: new Map() };

function operationOf(
  model: Model,
  node: TS.Node,
  calls: readonly LibraryCall[],
  resource: Resource | undefined,
): Operation {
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
    ...{ node, calls, step, isFixed, resource, isLog: false, unwaited },
    ...{ rivals: new Map(), earlier: [], following: [], ...sharing },
    ...{ before, after, keys: [...new Set([...sharing.held, ...keysOn(before).keys(), ...keysOn(after).keys()])] },
    racing,
    needsTurn: isFixed || fansOut || racing.length + sharing.held.size + sharing.pairs.length > 0,
  };
}

function isLog({ resource }: Operation, all: readonly (Resource | undefined)[]): boolean {
  if (resource?.kind !== 'file' || resource.use !== 'append' || isChosen(resource)) return false;
  return !all.some((it) => it?.kind === 'file' && it.use === 'content' && !it.writes && isSameFile(it, resource));
}

/** Whether a wait that is not in turn would part things that belong together. */
function cutsThrough({ before, after, earlier, following }: Operation, counts: (it: Operation) => boolean): boolean {
  const [first, second] = [earlier.some(counts), following.some(counts)];
  return (first || second) && (first || keysOn(before).size > 0) && (second || keysOn(after).size > 0);
}

function decideTurns(model: Model, all: readonly Operation[]): void {
  for (const it of all) it.needsTurn ||= it.rivals.size > 0;
  const guardedBy = perObject(
    ({ held, pairs, after }: Operation) =>
      new Set([...held, ...keysOn(after).keys(), ...pairs.flatMap(([it]) => [...it.keys()])]),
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
  /** The file calls that are asynchronous already, and wait for no turn. */
  unqueued: readonly { node: TS.Node; resource: Resource | undefined }[];
}

/** Every operation that a request or background work may run, and how they bear on each other. */
export const operationsOf: (model: Model) => Operations = perObject((model) => {
  const [blocking, others] = [new Map<TS.Node, LibraryCall[]>(), new Map<TS.Node, LibraryCall[]>()];
  for (const event of [...concurrentIn(model)].flatMap(({ events }) => events)) {
    if (event.kind !== 'library') continue;
    const isOperation = (event.api.blocks && event.api.blocks !== 'database') ?? takesTurn(model, event.node);
    if (isOperation || event.api.file) append(isOperation ? blocking : others, event.node, event);
  }
  const spelled = new Map<Atom, string[]>();
  const all = [...blocking].map(([node, calls]) => operationOf(model, node, calls, resourceOf(calls, spelled)));
  all.sort((a, b) => compareNodes(a.node, b.node));
  const asynchronous = [...others].map(([node, calls]) => ({ node, resource: resourceOf(calls, spelled) }));
  const resources = [...all, ...asynchronous].map(({ resource }) => resource);
  for (const it of all) {
    it.isLog = isLog(it, resources);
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
  return { all, byNode: new Map(all.map((it) => [it.node, it])), unqueued: asynchronous };
});
