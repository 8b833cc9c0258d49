import type { Call } from '../../flow/types.js';
import type { Model } from '../../handlers/types.js';
import { perObject } from '../../project/memo.js';
import { ts, type TS } from '../../project/typescript.js';
import { declarationOf } from '../../syntax/declarations.js';
import { mentionsIn } from '../../syntax/mentions.js';
import { contains, enclosingFunction, unwrap } from '../../syntax/nodes.js';
import { perPair } from '../kit/per-pair.js';
import { statementsAround } from '../kit/statements.js';
import type { Actions } from '../../syntax/outline.js';
import { actionsIn, isWaitNode } from './body.js';
import { changesIn } from './changes.js';
import { callersOf, isImmediate } from './concurrent.js';
import { rootOf } from './mentions.js';
import { stepAt, type Graph, type Step } from './steps.js';
import { reach } from './stretches.js';
import { fateOf, givesPromise, isWrapperCall, type Fate } from './waits.js';

const MAX_DEPTH = 3;

/** A call that leads to a step, and whose caller goes on without it. */
export interface Unwaited {
  node: TS.Node;
  fate: Exclude<Fate, 'awaited'>;
}

/** Whether a step may run before its function first gives control back. */
const isInPrefix = perObject((start: Step): boolean => {
  const steps = new Set([start]);
  for (const step of steps) if (!isWaitNode(step.node)) for (const it of step.previous) steps.add(it);
  return steps.has(start.graph.entry);
});

/** The same of a node. Most functions have no wait ahead of it, and need no graph. */
export function runsAtOnce(model: Model, node: TS.Node): boolean {
  const fn = enclosingFunction(node);
  const step = fn && actionsIn(fn).waits.some(({ end }) => end <= node.end) ? stepAt(model, node) : undefined;
  return !step || isInPrefix(step);
}

const isInert = (statement: TS.Statement): boolean =>
  ts.isFunctionDeclaration(statement) ||
  ts.isExportDeclaration(statement) ||
  /^process\.on\(/.test(statement.getText());

/** Whether nothing follows a call that could come too early: it ends a file, as `main()` does, or a listener. */
export function isLast(model: Model, node: TS.Node, depth = 0): boolean {
  const frame = enclosingFunction(node) ?? node.getSourceFile();
  for (let inner = node; inner !== frame; inner = inner.parent) {
    if (statementsAround(inner)?.some((it) => it.pos >= inner.end && !isInert(it))) return false;
  }
  if (ts.isSourceFile(frame)) return true;
  const calls = callersOf(model, frame);
  const ends = (call: Call): boolean =>
    call.via === 'callback' ||
    (isImmediate(call) && ts.isExpressionStatement(call.node.parent) && isLast(model, call.node, depth + 1));
  return depth < MAX_DEPTH && calls.length > 0 && calls.every(ends);
}

const callsOf = perPair((model: Model, fn: TS.Node) =>
  [
    ...new Set(
      callersOf(model, fn)
        .filter(isImmediate)
        .map(({ node }) => node),
    ),
  ].map((node) => {
    const step = stepAt(model, node);
    const isWaited = !givesPromise(model, fn) || (fateOf(node) === 'dropped' && isLast(model, node));
    return { node, step, fate: isWaited ? 'awaited' : fateOf(node) };
  }),
);

/** Whether a caller goes on without waiting for it. */
export const isForked = (model: Model, fn: TS.Node): boolean =>
  callsOf(model, fn).some(({ fate }) => fate !== 'awaited');

/** The calls that now run a step before they return, although they are not awaited. */
export function unwaitedCallsOf(model: Model, start: Step): Unwaited[] {
  const found: Unwaited[] = [];
  const steps = new Set([start]);
  for (const next of steps) {
    for (const { node, step, fate } of isInPrefix(next) ? callsOf(model, next.graph.fn) : []) {
      if (fate !== 'awaited') found.push({ node, fate });
      if (step && (fate === 'awaited' || fate === 'joined') && !isWrapperCall(model, node)) steps.add(step);
    }
  }
  return found;
}

type Change = Actions['assignments'][number];

/** A function's assignments, and its calls that add to a list or a table or take from one. */
const changesMadeBy = (fn: TS.Node): Change[] => [
  ...actionsIn(fn).assignments,
  ...[...changesIn(fn)].flatMap(([node, targets]) =>
    targets.filter((it) => !ts.isCallOrNewExpression(unwrap(it))).map((target) => ({ node, target })),
  ),
];

/** Whether a function changes anything but its own variables. */
export const changesOutside = perObject((fn: TS.Node): boolean =>
  changesMadeBy(fn).some(({ target }) => {
    const root = rootOf(target);
    const declaration = ts.isIdentifier(root) ? declarationOf(root) : undefined;
    return !declaration || !contains(fn, declaration) || ts.isParameter(declaration);
  }),
);

/** Where a function changes a variable of another function, or what it was given. */
export const outerChangesIn = perObject((fn: TS.Node): readonly Change[] =>
  changesMadeBy(fn).filter(({ node, target }) => {
    const root = rootOf(target);
    const declaration = ts.isIdentifier(root) ? declarationOf(root) : undefined;
    if (!declaration || ts.isSourceFile(declaration.parent.parent?.parent ?? declaration)) return false;
    const isWithin = root !== target || ts.isCallExpression(node);
    return !contains(fn, declaration) || (ts.isParameter(declaration) && isWithin);
  }),
);

export const assignsOutside = (fn: TS.Node): boolean =>
  outerChangesIn(fn).some(({ node }) => !ts.isCallExpression(node));

/** The steps on the way to one that may run side by side for one request, and change that request's own variables. */
export function racingStepsOf(model: Model, start: Step): Step[] {
  const mayRace = (step: Step | undefined, seen: Set<Step>): boolean =>
    !!step &&
    !seen.has(step) &&
    !!seen.add(step) &&
    (isForked(model, step.graph.fn) || callsOf(model, step.graph.fn).some((it) => mayRace(it.step, seen)));
  const steps = new Set([start]);
  for (const { graph } of steps) {
    for (const { step, fate } of callsOf(model, graph.fn)) if (step && fate === 'awaited') steps.add(step);
  }
  const racing = [...steps].filter(({ graph }) => changesOuter(graph)).filter((step) => mayRace(step, new Set()));
  return racing.flatMap((step) => [...outerUsesBefore(model, step), step]);
}

/** Whether a function changes another's variables, itself or through a function that is declared beside them. */
const changesOuter = perObject(({ fn, steps }: Graph): boolean => {
  const closures = steps.flatMap(({ callees }) => callees).filter((it) => enclosingFunction(it) && !contains(fn, it));
  return [fn, ...closures].some((it) => outerChangesIn(it).length > 0);
});

/** The statements that use another function's variables in one piece with a step, in order. */
function outerUsesBefore(model: Model, step: Step): Step[] {
  const { fn } = step.graph;
  const changed = outerChangesIn(fn).map(({ target }) => rootOf(target).getText());
  const isOuter = (mention: TS.Identifier): boolean => {
    const declaration = declarationOf(mention);
    if (!declaration || !enclosingFunction(declaration)) return false;
    return !contains(fn, declaration) || changed.includes(mention.text);
  };
  return reach(model, step, 'previous')
    .filter(({ node, isLoopHead }) => node !== fn && !isLoopHead && ts.isStatement(node) && !ts.isBlock(node))
    .filter(({ node }) => [...mentionsIn(node).values()].some((mentions) => mentions.some(isOuter)))
    .sort((a, b) => a.node.pos - b.node.pos);
}
