import type { Model } from '../../handlers/types.js';
import { perObject } from '../../project/memo.js';
import type { TS } from '../../project/typescript.js';
import { compareNodes } from '../../syntax/nodes.js';
import { exitsIn, type Exit } from './exits.js';
import type { Key } from './keys.js';
import { mayShareProcess } from './modules.js';
import { racingStepsOf } from './racing.js';
import { conflictOf, type Conflict, type Party, type Resource } from './resources.js';
import { sharingAt, type Sharing } from './sharing.js';
import { Side } from './sides.js';
import { isLogAt, resourceAt, sitesIn } from './sites.js';
import { stateOf } from './state.js';
import { stepAt, type Step } from './steps.js';
import { stretchOf, type Stretch } from './stretches.js';
import { unwaitedCallsOf, type Unwaited } from './unwaited.js';
import { takesTurn } from './waits.js';

/** What runs in one piece with an operation. */
interface Surroundings extends Stretch, Sharing {
  step: Step | undefined;
  /** The operations in its stretch. */
  earlier: readonly Operation[];
  following: readonly Operation[];
  /** The state that its stretch uses. */
  keys: ReadonlySet<Key>;
  unwaited: readonly Unwaited[];
  /** Steps that start side by side for one request, and may share its variables. */
  racing: readonly Step[];
}

const NOWHERE: Stretch = { before: new Side([]), after: new Side([]) };

function surroundingsOf(model: Model, node: TS.Node): Surroundings {
  const step = stepAt(model, node);
  const sharing = sharingAt(model, step);
  for (const key of stateOf(model).impliedAt(node)) if (stateOf(model).changes(key, node)) sharing.held.add(key);
  // It goes on using a shared buffer while it runs.
  for (const key of step?.writes ?? []) sharing.held.add(key);
  const { before, after } = step ? stretchOf(model, step) : NOWHERE;
  for (const key of stateOf(model).setOnArrival) if (after.keys.has(key)) sharing.held.add(key);
  const operationsOn = ({ nodes }: Side): Operation[] => operationsOf(model).filter((it) => nodes.has(it.node));
  return {
    ...{ step, before, after, ...sharing, earlier: operationsOn(before), following: operationsOn(after) },
    keys: new Set([...sharing.held, ...before.keys.keys(), ...after.keys.keys()]),
    unwaited: step ? unwaitedCallsOf(model, step) : [],
    racing: step ? racingStepsOf(model, step) : [],
  };
}

/**
 * A call that blocks, or that an earlier fix has made to wait for its turn. What is known of it is worked out when it
 * is asked for, so that the fix of one call looks at the others only as far as they bear on it.
 */
export class Operation implements Party {
  readonly isFixed: boolean;
  #startsTurn: boolean | undefined;
  #around: Surroundings | undefined;
  #rivals: Map<Operation, boolean> | undefined;
  #exits: Exit[] | undefined;
  #commands: TS.Node[] | undefined;

  constructor(
    private readonly model: Model,
    readonly node: TS.Node,
  ) {
    this.isFixed = takesTurn(model, node);
  }

  get resource(): Resource | undefined {
    return resourceAt(this.model, this.node);
  }

  get isLog(): boolean {
    return isLogAt(this.model, this.node);
  }

  get around(): Surroundings {
    return (this.#around ??= surroundingsOf(this.model, this.node));
  }

  /** Those that it must not overlap, and whether the code shows so. */
  get rivals(): ReadonlyMap<Operation, boolean> {
    return (this.#rivals ??= new Map(
      operationsOf(this.model).flatMap((other) => {
        const conflicts = [this.#conflictWith(other), other.#conflictWith(this)];
        const isRival = conflicts.some(Boolean) && mayShareProcess(this.model.project, this.node, other.node);
        return isRival ? [[other, conflicts.includes('sure')]] : [];
      }),
    ));
  }

  /** The exits that would leave its work half done, or its request without an answer. */
  get exits(): readonly Exit[] {
    const writes = (): boolean => [this, ...this.around.following].some(({ resource }) => resource?.writes);
    return (this.#exits ??= exitsIn(this.model).filter(
      ({ node, followsInput }) => (followsInput || writes()) && mayShareProcess(this.model.project, this.node, node),
    ));
  }

  /** The commands that are asynchronous already, and could not start in the middle of it so far. */
  get commands(): readonly TS.Node[] {
    const { model } = this;
    if (!this.resource?.writes) return [];
    return (this.#commands ??= [...sitesIn(model).commands.keys()].filter(
      (node) =>
        conflictOf(this, { resource: resourceAt(model, node), isLog: false }, false) === 'sure' &&
        mayShareProcess(model.project, this.node, node),
    ));
  }

  /** It must wait for its turn, whatever the others do. */
  get startsTurn(): boolean {
    return (this.#startsTurn ??= this.isFixed || this.#sharesAnything());
  }

  #sharesAnything(): boolean {
    const { unwaited, racing, held, pairs, after } = this.around;
    // One call for each item at once could run out of descriptors, where the synchronous ones went one by one.
    const fansOut = unwaited.some(({ fate }) => fate === 'joined');
    if (fansOut || racing.length + held.size + pairs.length + after.keys.size > 0) return true;
    return this.rivals.size > 0 || this.exits.length > 0 || this.commands.length > 0;
  }

  /** As an awaited call, it must wait for its turn. */
  get needsTurn(): boolean {
    if (this.startsTurn) return true;
    const { keys, earlier, following } = this.around;
    return keys.size + earlier.length + following.length > 0 && queuedIn(this.model).has(this);
  }

  #conflictWith(other: Operation): Conflict {
    const [together, apart] = [conflictOf(this, other, true), conflictOf(this, other, false)];
    if (together === apart) return apart;
    return this.around.earlier.includes(other) || this.around.following.includes(other) ? together : apart;
  }
}

/** Whether a wait that is not in turn would part things that belong together. */
function cutsThrough({ around, resource, isLog }: Operation, counts: (it: Operation) => boolean): boolean {
  const { before, after, earlier, following } = around;
  const [first, second] = [earlier.some(counts), following.some(counts)];
  if (!first && !second) return false;
  // What it finds or leaves on the disk belongs with the rest, even at either end of a stretch.
  return (resource !== undefined && !isLog) || ((first || before.keys.size > 0) && (second || after.keys.size > 0));
}

const guardedBy = perObject(
  ({ held, pairs, after }: Surroundings) =>
    new Set([...held, ...after.keys.keys(), ...pairs.flatMap(([it]) => [...it.keys()])]),
);

/** The operations that start a turn, and those that must join one because any other wait would end it. */
const queuedIn = perObject((model: Model): ReadonlySet<Operation> => {
  const all = operationsOf(model);
  const queued = new Set(all.filter((it) => it.startsTurn));
  const usesGuarded = (it: Operation, other: Operation): boolean =>
    [...it.around.keys].some((key) => guardedBy(other.around).has(key)) &&
    mayShareProcess(model.project, it.node, other.node);
  const mustJoin = (it: Operation): boolean =>
    !queued.has(it) &&
    (cutsThrough(it, (other) => queued.has(other) && !other.isLog) ||
      [...queued].some((other) => usesGuarded(it, other)));
  for (let joining = all.filter(mustJoin); joining.length > 0; joining = all.filter(mustJoin)) {
    for (const it of joining) queued.add(it);
  }
  return queued;
});

/** Every operation that a request or background work may run, in source order. */
export const operationsOf: (model: Model) => readonly Operation[] = perObject((model) =>
  [...sitesIn(model).blocking.keys()].sort(compareNodes).map((node) => new Operation(model, node)),
);

export const operationAt = (model: Model, node: TS.Node): Operation =>
  operationsOf(model).find((it) => it.node === node)!;
