// Calls that one request starts side by side share that request's variables, of which the analysis of state knows nothing.
import type { Model } from '../../handlers/types.js';
import { perObject } from '../../project/memo.js';
import { ts, type TS } from '../../project/typescript.js';
import { declarationOf, wholeOf } from '../../syntax/declarations.js';
import { contains, enclosingFunction, unwrap } from '../../syntax/nodes.js';
import { outlineOf } from '../../syntax/outline.js';
import { walk } from '../kit/names.js';
import { perPair } from '../kit/per-pair.js';
import { actionsIn } from './body.js';
import { methodOf } from './changes.js';
import { calleesAt, callersOf } from './concurrent.js';
import { rootOf } from './mentions.js';
import type { Step } from './steps.js';
import { reach } from './stretches.js';
import { callsOf, changesMadeBy, isForked, isInPrefix, outerChangesIn } from './unwaited.js';
import { fateOf } from './waits.js';

const MAX_DEPTH = 3;
const GIVES_PART = /^(?:get|find|findLast|at)$/;

/** Whether it is `this`, a parameter, or a variable of a function around this one. */
function isGiven(fn: TS.Node, node: TS.Node): boolean {
  if (node.kind === ts.SyntaxKind.ThisKeyword) return !ts.isConstructorDeclaration(fn);
  const declaration = ts.isIdentifier(node) ? declarationOf(node) : undefined;
  if (!declaration || !enclosingFunction(declaration)) return false;
  const whole = wholeOf(declaration);
  return !contains(fn, declaration) || (ts.isParameter(whole) && whole.parent === fn);
}

function mentionsGiven(fn: TS.Node, code: TS.Node): boolean {
  let found = false;
  walk(code, (node) => (found ||= isGiven(fn, node)));
  return found;
}

/** Whether it is what a function was given, a part of that, or another name for such a part. */
function isPartOfGiven(fn: TS.Node, expression: TS.Expression, depth = 0): boolean {
  const root = rootOf(expression);
  if (isGiven(fn, root)) return true;
  const name = ts.isIdentifier(root) ? declarationOf(root) : undefined;
  const variable = name && wholeOf(name);
  if (!variable || !ts.isVariableDeclaration(variable) || depth >= MAX_DEPTH) return false;
  const isPart = (value: TS.Expression | undefined): boolean => {
    const node = value && unwrap(value);
    if (!node || ts.isNewExpression(node) || ts.isAwaitExpression(node)) return false;
    if (ts.isBinaryExpression(node)) return isPart(node.left);
    if (ts.isCallExpression(node) && !GIVES_PART.test(methodOf(node)?.name ?? '')) return false;
    return isPartOfGiven(fn, node, depth + 1);
  };
  const loop = variable.parent.parent;
  return isPart(ts.isForOfStatement(loop) ? loop.expression : variable.initializer);
}

const changesGiven = perObject(
  (fn: TS.Node): boolean =>
    outerChangesIn(fn).length > 0 ||
    changesMadeBy(fn).some(
      ({ node, target }) => (ts.isCallExpression(node) || !ts.isIdentifier(target)) && isPartOfGiven(fn, target),
    ),
);

const handsOnGiven = (fn: TS.Node, call: TS.CallExpression): boolean =>
  [call.expression, ...call.arguments].some((it) =>
    ts.isObjectLiteralExpression(it) || ts.isArrowFunction(it) ? mentionsGiven(fn, it) : isPartOfGiven(fn, it),
  );

/** Whether a function changes what it was given, itself or through a function to which it hands that on. */
const mayChangeGiven = perPair((model: Model, start: TS.Node): boolean => {
  const depths = new Map([[start, 0]]);
  for (const [fn, depth] of depths) {
    if (changesGiven(fn)) return true;
    for (const call of depth < MAX_DEPTH ? actionsIn(fn).calls : []) {
      const callees = calleesAt(model, call).filter((it) => !depths.has(it));
      if (callees.length > 0 && handsOnGiven(fn, call)) for (const it of callees) depths.set(it, depth + 1);
    }
  }
  return false;
});

/** The calls of `then` and its kin that run a function. */
const continuationsOf = (model: Model, fn: TS.Node): TS.Node[] =>
  callersOf(model, fn).flatMap(({ via, node }) => (via === 'continuation' ? node : []));

function mayRace(model: Model, step: Step): boolean {
  const functions = new Set([step.graph.fn]);
  for (const fn of functions) {
    const continuations = continuationsOf(model, fn);
    if (isForked(model, fn) || continuations.some((it) => /^(?:joined|kept)$/.test(fateOf(it)))) return true;
    for (const node of [...callsOf(model, fn).map((it) => it.node), ...continuations])
      functions.add(enclosingFunction(node) ?? fn);
  }
  return false;
}

/** The statements that use what their function was given in one piece with a step, in order. */
function usesBefore(model: Model, step: Step): Step[] {
  return reach(model, step, 'previous')
    .filter(({ node, isLoopHead }) => !isLoopHead && ts.isStatement(node) && !ts.isBlock(node))
    .filter(({ node, graph }) => node !== graph.fn && mentionsGiven(graph.fn, node))
    .sort((a, b) => a.node.pos - b.node.pos);
}

/** As `(name) => store(name, seen)` does. It reads nothing that could be stale, so its callee's turn will do. */
function onlyHandsOn({ node, graph: { fn } }: Step): boolean {
  const { reassigned } = outlineOf(fn.getSourceFile());
  const isSteady = (it: TS.Expression): boolean =>
    ts.isLiteralExpression(it) || (ts.isIdentifier(it) && !reassigned.has(declarationOf(it)!));
  const isAll = (fn as TS.ArrowFunction).body === node && actionsIn(fn).calls.length === 1;
  return isAll && ts.isCallExpression(node) && node.arguments.every(isSteady);
}

/** A step, and the awaited calls that lead to it through steps that pass a test. */
function stepsDownTo(model: Model, start: Step, passes: (step: Step) => boolean): Set<Step> {
  const steps = new Set([start]);
  for (const inner of steps) {
    const calls = passes(inner) ? callsOf(model, inner.graph.fn) : [];
    for (const { step, fate } of calls) if (step && fate === 'awaited') steps.add(step);
  }
  return steps;
}

/** The steps on the way to one that may run side by side for one request, and change that request's own variables. */
export function racingStepsOf(model: Model, start: Step): Step[] {
  const inOnePiece = stepsDownTo(model, start, isInPrefix);
  const changes = (step: Step): boolean =>
    inOnePiece.has(step) ? mayChangeGiven(model, step.graph.fn) : outerChangesIn(step.graph.fn).length > 0;
  return [...stepsDownTo(model, start, () => true)]
    .filter((step) => mayRace(model, step) && changes(step) && !onlyHandsOn(step))
    .flatMap((step) => [...usesBefore(model, step), step]);
}
