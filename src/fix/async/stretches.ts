import type { Model } from '../../handlers/types.js';
import { perObject } from '../../project/memo.js';
import { ts, type TS } from '../../project/typescript.js';
import { perPair } from '../kit/per-pair.js';
import { isWaitNode } from './body.js';
import { callersOf, concurrentIn, isImmediate } from './concurrent.js';
import { footprintOf, matters, Side, type Part } from './sides.js';
import { graphOf, stepAt, type Step } from './steps.js';
import { fateOf, givesPromise, isPending, isWrapperCall, letsOthersIn, mayWait } from './waits.js';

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
const continuesAfter = perPair(
  (model: Model, step: Step): boolean =>
    !isBreak(model, step) &&
    (step.callees.length === 0 || fateOf(step.node) !== 'awaited' || step.callees.some((fn) => canPass(model, fn))),
);

/** The steps of one function that a step reaches without a break. */
export const reach = perDirection((model, start: Step, direction): readonly Step[] => {
  const found = new Set(start[direction]);
  for (const step of found) {
    if (!step.isAction || continuesAfter(model, step)) for (const next of step[direction]) found.add(next);
  }
  return [...found];
});

/** Whether some path through a function lets no other request in. */
function canPass(model: Model, fn: TS.Node): boolean {
  const known = passing(model);
  if (!known.has(fn)) {
    known.set(fn, true);
    const { entry, exit } = graphOf(model, fn);
    known.set(fn, !mayWait(model, fn) || reach(model, entry, 'next').includes(exit));
  }
  return known.get(fn)!;
}

/** Remembers an answer for each model, direction and subject. */
function perDirection<Subject, Answer>(
  compute: (model: Model, subject: Subject, direction: Direction) => Answer,
): (model: Model, subject: Subject, direction: Direction) => Answer {
  const next = perPair((model: Model, subject: Subject) => compute(model, subject, 'next'));
  const previous = perPair((model: Model, subject: Subject) => compute(model, subject, 'previous'));
  return (model, subject, direction) => (direction === 'next' ? next : previous)(model, subject);
}

function partOf(model: Model, reached: readonly Step[], direction: Direction): Part {
  const steps = reached.filter((step) => step.matters || step.heeds);
  let called: Part[] | undefined;
  const findCalled = (): Part[] => {
    const parts = new Set<Part>();
    for (const { node, callees } of reached) {
      if (callees.length === 0) continue;
      const end = direction === 'next' || fateOf(node) === 'awaited' ? direction : 'next';
      for (const fn of callees) parts.add(edgeOf(model, fn, end));
    }
    return [...parts];
  };
  return { steps, keys: footprintOf(steps), called: () => (called ??= findCalled()) };
}

/** What a function does up to its first break, or since its last. */
const edgeOf = perDirection((model, fn: TS.Node, direction): Part => {
  const { steps, entry, exit } = graphOf(model, fn);
  const reached = mayWait(model, fn) ? reach(model, direction === 'next' ? entry : exit, direction) : steps;
  return partOf(model, reached, direction);
});

/** Whether a step matters, or runs one at once that does. */
export const runsWhatMatters = perPair((model: Model, step: Step) => matters(partOf(model, [step], 'next')));

/** The calls that wait for a function while the server runs, and whether an array method among them repeats it. */
const entriesOf = perPair((model: Model, fn: TS.Node) => {
  const calls = callersOf(model, fn).filter((it) => isImmediate(it) && concurrentIn(model).has(it.activation));
  const callers = [...new Set(calls.map(({ node }) => node))].flatMap((node) => {
    const step = stepAt(model, node);
    // What follows a call that is not awaited does not wait for the rest of it.
    const goesOn = /dropped|kept/.test(fateOf(node)) && givesPromise(model, fn);
    return step ? { step, goesOn, isWrapper: isWrapperCall(model, node) } : [];
  });
  return { callers, isRepeated: calls.some(({ via, node }) => via === 'inline' && ts.isCallExpression(node)) };
});

/** One side of a step within its own function, and the calls at which it goes on in the callers. */
const levelOf = perDirection((model, start: Step, direction) => {
  const reached = reach(model, start, direction);
  const { fn, entry, exit } = start.graph;
  const leaves = !mayWait(model, fn) || reached.includes(direction === 'next' ? exit : entry);
  const { callers = [], isRepeated = false } = leaves ? entriesOf(model, fn) : {};
  const again = isRepeated ? reach(model, direction === 'next' ? entry : exit, direction) : [];
  return {
    part: partOf(model, [...reached, ...again], direction),
    callers: direction === 'next' ? callers.filter(({ goesOn }) => !goesOn) : callers,
  };
});

/** A step and the calls that lead to it, as far as one of its sides goes. */
export const ascentOf = perDirection((model, start: Step, direction) => {
  const near = new Set([start]);
  const far = new Set<Step>();
  for (const step of near) {
    for (const it of levelOf(model, step, direction).callers) (it.isWrapper ? far : near).add(it.step);
  }
  for (const step of far) for (const it of levelOf(model, step, direction).callers) far.add(it.step);
  return { near, far };
});

const sideOf = perDirection((model, start: Step, direction): Side => {
  const { near, far } = ascentOf(model, start, direction);
  const partsOf = (levels: Set<Step>): Part[] => [...levels].map((level) => levelOf(model, level, direction).part);
  return new Side(partsOf(near), partsOf(far));
});

/** What now runs as one piece with a step, and would be cut in two by a wait there. */
export const stretchOf = (model: Model, step: Step): Stretch => ({
  before: sideOf(model, step, 'previous'),
  after: sideOf(model, step, 'next'),
});

/** The calls at which a stretch is cut, beginning with the step itself. */
export function levelsOf(model: Model, start: Step): Step[] {
  const onward = ascentOf(model, start, 'next').near;
  return [...ascentOf(model, start, 'previous').near].filter((level) => onward.has(level));
}

/** The stretch at one of them in two parts, neither of which pairs what one caller does before with another's after. */
export function cutsAt(model: Model, level: Step): Stretch[] {
  const own = (direction: Direction): Side => new Side([levelOf(model, level, direction).part]);
  const { before, after } = stretchOf(model, level);
  return [
    { before: own('previous'), after },
    { before, after: own('next') },
  ];
}
