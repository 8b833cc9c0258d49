import { perObject } from '../../flow/syntax.js';
import type { Call } from '../../flow/trace.js';
import type { Model } from '../../handlers/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { calleesAt, callersOf, concurrentIn, isImmediate } from './concurrent.js';
import { graphOf, isWaitNode, stepAt, type Step } from './steps.js';
import { blocks, fateOf, givesPromise, isPending, isWrapperCall, letsOthersIn, mayWait, takesTurn } from './waits.js';

/**
 * The steps that may run on one side of a step, with no chance for another request to come between. Those marked `true`
 * lie beyond a wrapper that awaits handlers of all kinds, and so was written with waits in mind.
 */
export type Side = ReadonlyMap<Step, boolean>;

export interface Stretch {
  before: Side;
  after: Side;
}

type Direction = 'next' | 'previous';

function isBreak(model: Model, { node }: Step): boolean {
  if (isWaitNode(node)) return node.expression !== undefined && letsOthersIn(model, node.expression);
  return (
    ts.isCallOrNewExpression(node) &&
    fateOf(node) === 'awaited' &&
    !ts.isAwaitExpression(node.parent) &&
    isPending(model, node)
  );
}

const passing = perObject<Model, Map<TS.Node, boolean>>(() => new Map());

/** Whether the code after a step may follow it at once. */
const continuing = perObject((model: Model) =>
  perObject((step: Step): boolean => {
    if (isBreak(model, step)) return false;
    const callees = step.node === step.graph.fn ? [] : calleesAt(model, step.node);
    return callees.length === 0 || fateOf(step.node) !== 'awaited' || callees.some((fn) => canPass(model, fn));
  }),
);

/** The steps of one function that a step reaches without a break. */
export function reach(model: Model, start: Step, direction: Direction): Set<Step> {
  const found = new Set(start[direction]);
  const continues = continuing(model);
  for (const step of found) if (continues(step)) for (const next of step[direction]) found.add(next);
  return found;
}

/** Whether some path through a function lets no other request in. */
function canPass(model: Model, fn: TS.Node): boolean {
  const known = passing(model);
  if (!known.has(fn)) {
    known.set(fn, true);
    const { entry, exit } = graphOf(model, fn);
    known.set(fn, !mayWait(model, fn) || reach(model, entry, 'next').has(exit));
  }
  return known.get(fn)!;
}

const distinct = (calls: readonly Call[]): Call[] => [...new Map(calls.map((call) => [call.node, call])).values()];

/** Whether a step uses shared state, blocks or takes a turn. No other step bears on atomicity. */
const matters = (model: Model, { node, reads, writes }: Step): boolean =>
  reads.length + writes.length > 0 || blocks(model, node) || takesTurn(model, node);

/** Remembers an answer for each model, direction and subject. */
function perDirection<Subject extends object, Answer>(
  compute: (model: Model, subject: Subject, direction: Direction) => Answer,
): (model: Model, subject: Subject, direction: Direction) => Answer {
  const caches = perObject((model: Model) => ({
    next: perObject((subject: Subject) => compute(model, subject, 'next')),
    previous: perObject((subject: Subject) => compute(model, subject, 'previous')),
  }));
  return (model, subject, direction) => caches(model)[direction](subject);
}

interface Part {
  steps: Step[];
  /** The functions that they call, each with the end of it that lies nearest. */
  calls: [TS.Node, Direction][];
}

function partOf(model: Model, steps: Iterable<Step>, direction: Direction): Part {
  const own = [...steps].filter((step) => step.node !== step.graph.fn);
  const calls = own.flatMap(({ node }) =>
    calleesAt(model, node).map((fn): [TS.Node, Direction] => [fn, fateOf(node) === 'awaited' ? direction : 'next']),
  );
  return { steps: own.filter((step) => matters(model, step)), calls };
}

/** What a function does up to its first break, or since its last. */
const edgeOf = perDirection((model, fn: TS.Node, direction): Part => {
  const { steps, entry, exit } = graphOf(model, fn);
  const reached = mayWait(model, fn) ? reach(model, direction === 'next' ? entry : exit, direction) : steps;
  return partOf(model, reached, direction);
});

function withCallees(model: Model, start: Part): Step[] {
  const parts = new Set([start]);
  for (const { calls } of parts) for (const [fn, direction] of calls) parts.add(edgeOf(model, fn, direction));
  return [...parts].flatMap(({ steps }) => steps);
}

/** The steps that matter among those which a step runs at once, itself included. */
const stepsWithin = (model: Model, step: Step): Step[] => withCallees(model, partOf(model, [step], 'next'));

const mattering = perObject((model: Model) => perObject((step: Step) => stepsWithin(model, step).length > 0));

export const runsWhatMatters = (model: Model, step: Step): boolean => mattering(model)(step);

/** One side of a step within its own function, and the calls at which it goes on in the callers. */
const levelOf = perDirection((model, start: Step, direction) => {
  const reached = reach(model, start, direction);
  const { fn, entry, exit } = start.graph;
  const leaves = reached.has(direction === 'next' ? exit : entry) || !mayWait(model, fn);
  const calls = leaves
    ? callersOf(model, fn).filter((it) => isImmediate(it) && concurrentIn(model).has(it.activation))
    : [];
  const callers = distinct(calls).flatMap(({ node }) => {
    const [step, fate] = [stepAt(model, node), fateOf(node)];
    // What follows a call that is not awaited does not wait for the rest of it.
    if (!step || (direction === 'next' && /dropped|kept/.test(fate) && givesPromise(model, fn))) return [];
    return { step, isWrapper: isWrapperCall(model, node) };
  });
  // An array method runs its callback many times.
  const isRepeated = calls.some(({ via, node }) => via === 'inline' && ts.isCallExpression(node));
  const again = isRepeated ? reach(model, direction === 'next' ? entry : exit, direction) : [];
  return { steps: withCallees(model, partOf(model, [...reached, ...again], direction)), callers };
});

/** A step and the calls that lead to it, as far as one of its sides goes. */
export function ascentOf(model: Model, start: Step, direction: Direction): Side {
  const near = new Set([start]);
  const far = new Set<Step>();
  for (const step of near) {
    for (const it of levelOf(model, step, direction).callers) (it.isWrapper ? far : near).add(it.step);
  }
  for (const step of far) for (const it of levelOf(model, step, direction).callers) far.add(it.step);
  return new Map([...[...far].map((it) => [it, true] as const), ...[...near].map((it) => [it, false] as const)]);
}

const sideOf = perDirection((model, start: Step, direction): Side => {
  const side = new Map<Step, boolean>();
  for (const [level, isFar] of ascentOf(model, start, direction)) {
    for (const step of levelOf(model, level, direction).steps) side.set(step, isFar && side.get(step) !== false);
  }
  return side;
});

/** What now runs as one piece with a step, and would be cut in two by a wait there. */
export const stretchOf = (model: Model, step: Step): Stretch => ({
  before: sideOf(model, step, 'previous'),
  after: sideOf(model, step, 'next'),
});

const cutsIn = perObject((model: Model) =>
  perObject((step: Step): Stretch[] => {
    const own = (direction: Direction): Side => new Map(levelOf(model, step, direction).steps.map((it) => [it, false]));
    const { before, after } = stretchOf(model, step);
    return [
      { before: own('previous'), after },
      { before, after: own('next') },
    ];
  }),
);

/** The same in parts, none of which pairs what one caller does before with what another does after. */
export function cutsOf(model: Model, start: Step): Stretch[] {
  const onward = ascentOf(model, start, 'next');
  const levels = [...ascentOf(model, start, 'previous')].filter(([it, isFar]) => !isFar && onward.get(it) === false);
  return levels.flatMap(([step]) => cutsIn(model)(step));
}
