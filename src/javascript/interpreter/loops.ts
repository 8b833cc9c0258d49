import { constant } from '../../analysis/domain/values.js';
import { itemsTaken } from '../../analysis/operations/data.js';
import { isFilled, iterate, repeating, runEndless, withJumpTarget } from '../../analysis/operations/loops.js';
import type { Value } from '../../analysis/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { loopCondition } from '../../syntax/expressions.js';
import { findInBody, unwrap } from '../../syntax/nodes.js';
import { outlineOf } from '../../syntax/outline.js';
import { nodeOf } from '../../syntax/places.js';
import { ownKeys } from '../builtins/objects.js';
import type { Machine } from '../machine.js';
import { iterationsOf, keepsCount } from '../objects/iteration.js';
import { inScopeOf } from '../objects/variables.js';
import { assign, bind } from './bindings.js';
import { condition } from './conditions.js';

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

const assignedIn = (loop: TS.Node): Iterable<string> => outlineOf(loop.getSourceFile()).assignedInLoop.get(loop) ?? [];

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
  repeating(machine, { node, over, assigned: assignedIn(node) }, () => {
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

function executeWhile(machine: Machine, node: TS.IterationStatement): void {
  const { frame } = machine;
  const test = loopCondition(node);
  const isEndless = !test || unwrap(test).kind === ts.SyntaxKind.TrueKeyword;
  repeating(machine, { node, over: [], assigned: assignedIn(node) }, (loop) => {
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
    if (isEndless) return runEndless(machine, () => findInBody(node.statement, ts.isBreakStatement) !== undefined, run);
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
