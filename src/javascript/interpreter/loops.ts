import { constant, isUnknown, LATER, mayBeUnknown, union } from '../../analysis/domain/values.js';
import { Fork, type JumpTarget } from '../../analysis/state/frame.js';
import { oneOf } from '../../analysis/taint/sanitizers.js';
import type { Atom, Loop, Value } from '../../analysis/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { loopCondition } from '../../syntax/expressions.js';
import { findInBody, unwrap } from '../../syntax/nodes.js';
import { outlineOf } from '../../syntax/outline.js';
import { nodeOf } from '../../syntax/places.js';
import { ownKeys } from '../builtins/objects.js';
import type { Machine } from '../machine.js';
import { inLoop, isFilled, itemsTaken, iterationsOf, keepsCount } from '../objects/iteration.js';
import { inScopeOf } from '../objects/variables.js';
import { assign, bind } from './bindings.js';
import { condition } from './conditions.js';

export function withJumpTarget(
  machine: Machine,
  node: TS.Node,
  { repeats }: { repeats: boolean },
  work: (target: JumpTarget) => void,
): void {
  const { frame } = machine;
  const target: JumpTarget = { node, exit: new Fork(frame), repeat: repeats ? new Fork(frame) : undefined };
  frame.jumps.push(target);
  work(target);
  frame.jumps.pop();
  target.exit.join();
}

export function jump(machine: Machine, node: TS.BreakOrContinueStatement): void {
  const { frame } = machine;
  const repeats = ts.isContinueStatement(node);
  const target = frame.jumps.findLast((it) => {
    const { repeat } = it;
    const place = nodeOf(it);
    if (repeats && !repeat) return false;
    if (!node.label) return !ts.isLabeledStatement(place);
    const labelled = repeats ? place.parent : place;
    return ts.isLabeledStatement(labelled) && labelled.label.text === node.label.text;
  });
  (repeats ? target?.repeat : target?.exit)?.save();
  frame.alive = false;
}

/**
 * Runs a loop. Its body is analysed once for many turns, so what it assigns may already have changed when it starts.
 * Afterwards a flag holds only what was assigned to it, and so still speaks for the guards that led there.
 */
function repeating(machine: Machine, node: TS.Node, over: Value, work: (loop: Loop) => void): void {
  const { frame } = machine;
  const names = outlineOf(node.getSourceFile()).assignedInLoop.get(node) ?? [];
  const cells = [...names]
    .flatMap((name) => frame.scope.find(name) ?? [])
    .filter((cell) => cell.owner === frame && cell.value.length > 0 && !mayBeUnknown(cell.value, 'later'));
  for (const cell of cells) frame.assign(cell, union(cell.value, LATER));
  inLoop(machine, node, over, work);
  for (const cell of cells) {
    const assigned = cell.value.filter((atom) => !isUnknown(atom, 'later'));
    if (assigned.length > 1 && assigned.every(isFlag)) frame.assign(cell, assigned);
  }
}

const isFlag = (atom: Atom): boolean =>
  atom.kind === 'guard' || (atom.kind === 'constant' && typeof atom.value === 'boolean');

/** One turn and, unless it is sure to be taken, the path that skips it. */
function iterate(
  machine: Machine,
  node: TS.IterationStatement,
  { isSure }: { isSure: boolean },
  body: () => void,
): void {
  const { frame } = machine;
  const { condition: before } = frame;
  const skip = new Fork(frame);
  if (!isSure) skip.save();
  skip.restart();
  withJumpTarget(machine, node, { repeats: true }, ({ repeat }) => {
    body();
    repeat?.join();
  });
  skip.join();
  frame.endIteration(before);
}

function executeForEach(machine: Machine, node: TS.ForOfStatement | TS.ForInStatement): void {
  const subject = machine.evaluate(node.expression);
  const over = ts.isForInStatement(node) ? ownKeys(machine, subject, node) : subject;
  const { initializer, statement } = node;
  const take = (element: Value): void =>
    ts.isVariableDeclarationList(initializer)
      ? bind(machine, initializer.declarations[0]!.name, element)
      : assign(machine, initializer, element);
  const isSure =
    isFilled(over) && !findInBody(statement, (inner) => ts.isReturnStatement(inner) || ts.isThrowStatement(inner));
  repeating(machine, node, over, () => {
    for (const element of iterationsOf(machine, over, node)) {
      iterate(machine, node, { isSure }, () =>
        inScopeOf(machine, node, () => {
          take(itemsTaken(element, () => keepsCount(statement)));
          machine.execute(statement);
        }),
      );
    }
  });
}

/** The end of its body leads only to another turn. So where only `return` leaves it, the guards of those returns hold. */
function runEndless({ frame }: Machine, node: TS.IterationStatement, run: () => void): void {
  const before = frame.exits.length;
  run();
  const returns = frame.exits.slice(before);
  if (frame.alive && returns.length > 0 && !findInBody(node.statement, ts.isBreakStatement))
    frame.guards = oneOf(returns);
}

function executeWhile(machine: Machine, node: TS.IterationStatement): void {
  const { frame } = machine;
  const test = loopCondition(node);
  const isEndless = !test || unwrap(test).kind === ts.SyntaxKind.TrueKeyword;
  repeating(machine, node, [], (loop) => {
    const check = (): void => {
      if (!test || !frame.alive) return;
      // What holds in the body is what a comparison shows; what holds after the loop says nothing of the caller's data.
      if (findInBody(test, ts.isBinaryExpression)) frame.guards = condition(machine, test).whenTrue ?? frame.guards;
      else loop.operands.push(constant(0), machine.evaluate(test));
    };
    const body = (): void => {
      if (!ts.isDoStatement(node)) check();
      machine.execute(node.statement);
    };
    const step = (): void => {
      if (ts.isDoStatement(node)) check();
      else if (ts.isForStatement(node) && node.incrementor && frame.alive) machine.evaluate(node.incrementor);
    };
    const { guards } = frame;
    const run = (): void =>
      withJumpTarget(machine, node, { repeats: true }, ({ repeat }) => {
        body();
        repeat?.join();
        step();
      });
    if (isEndless) return runEndless(machine, node, run);
    iterate(machine, node, { isSure: false }, run);
    if (frame.guards.subjects === guards.subjects) frame.guards = guards;
  });
}

export function executeLoop(
  machine: Machine,
  node: TS.IterationStatement,
  declare: (machine: Machine, list: TS.VariableDeclarationList) => void,
): void {
  if (ts.isForOfStatement(node) || ts.isForInStatement(node)) return executeForEach(machine, node);
  inScopeOf(machine, node, () => {
    const initializer = ts.isForStatement(node) ? node.initializer : undefined;
    if (initializer && ts.isVariableDeclarationList(initializer)) declare(machine, initializer);
    else if (initializer) machine.evaluate(initializer);
    executeWhile(machine, node);
  });
}
