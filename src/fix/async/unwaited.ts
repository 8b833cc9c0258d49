import type { Call } from '../../flow/types.js';
import type { Model } from '../../handlers/types.js';
import { perObject } from '../../project/memo.js';
import { ts, type TS } from '../../project/typescript.js';
import { declarationOf } from '../../syntax/declarations.js';
import { contains, enclosingFunction, unwrap } from '../../syntax/nodes.js';
import { perPair } from '../kit/per-pair.js';
import { statementsAround } from '../kit/statements.js';
import type { Actions } from '../../syntax/outline.js';
import { actionsIn, isWaitNode } from './body.js';
import { changesIn } from './changes.js';
import { callersOf, isImmediate } from './concurrent.js';
import { rootOf } from './mentions.js';
import { stepAt, type Step } from './steps.js';
import { fateOf, isWrapperCall, mayGivePromise, type Fate } from './waits.js';

const MAX_DEPTH = 3;

/** A call that leads to a step, and whose caller goes on without it. */
export interface Unwaited {
  node: TS.Node;
  fate: Exclude<Fate, 'awaited'>;
}

/** Whether a step may run before its function first gives control back. */
export const isInPrefix = perObject((start: Step): boolean => {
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

export const callsOf = perPair((model: Model, fn: TS.Node) =>
  [
    ...new Set(
      callersOf(model, fn)
        .filter(isImmediate)
        .map(({ node }) => node),
    ),
  ].map((node) => {
    const step = stepAt(model, node);
    const isWaited = !mayGivePromise(model, fn) || (fateOf(node) === 'dropped' && isLast(model, node));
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
export const changesMadeBy = (fn: TS.Node): Change[] => [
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
