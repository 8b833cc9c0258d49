import { exactList, sizeOf } from '../../analysis/domain/objects.js';
import { atomsOf, constant, NOTHING, PRIMITIVE, union } from '../../analysis/domain/values.js';
import { choose } from '../../analysis/operations/branches.js';
import { itemsTaken, someRecords } from '../../analysis/operations/data.js';
import { inLoop, isFilled, iterate, repeating, runEndless, withJumpTarget } from '../../analysis/operations/loops.js';
import { Fork } from '../../analysis/state/frame.js';
import { newArray, newObject } from '../../analysis/state/heap.js';
import { Scope } from '../../analysis/state/scope.js';
import { sizeTaintsIn, withGuards } from '../../analysis/taint/taints.js';
import type { Place, Value } from '../../analysis/types.js';
import { PYTHON } from '../language/index.js';
import { isRange } from '../language/loops.js';
import type { Machine } from '../machine.js';
import { bindingsOf } from '../syntax/names.js';
import { is, ownNodesOf, type Comprehension, type Expression, type Of } from '../syntax/nodes.js';
import { assign } from './assignment.js';
import { noteFaults, ofEveryItem } from './checks.js';
import { condition, countsTurns } from './conditions.js';
import { setItem, turnsOver } from './items.js';

/** The count of a loop over `range(…)`, which has no items to speak of. */
function countOf(machine: Machine, iterable: Expression, over: Value): Value[] {
  const [range] = isRange(iterable) && countsTurns(machine) ? atomsOf(over, 'object') : [];
  return range ? [constant(0), range.sizedBy.length > 0 ? range.sizedBy : PRIMITIVE] : [];
}

const assignedIn = (loop: Place): Iterable<string> => bindingsOf(loop).own.keys();

/** An element as a loop takes it, which may be in a pair with its count. */
function taken(element: Value, loop: Place): Value {
  const isPaired = exactList(element) && sizeTaintsIn(element).length > 0;
  return isPaired && PYTHON.keepsCount(loop)
    ? someRecords(element)
    : itemsTaken(element, () => PYTHON.keepsCount(loop));
}

function executeFor(machine: Machine, node: Of<'For' | 'AsyncFor'>): void {
  const { frame } = machine;
  const over = machine.evaluate(node.iter);
  const { guards } = frame;
  const isSure = isFilled(over) && !ownNodesOf(node).some((it) => is(it, 'Return', 'Raise'));
  repeating(machine, { node, over, assigned: assignedIn(node) }, (loop) => {
    loop.operands.push(...countOf(machine, node.iter, over));
    for (const element of turnsOver(machine, over, node)) {
      iterate(machine, node, { isSure }, () => {
        assign(machine, node.target, taken(element, node));
        machine.execute(node.body);
      });
    }
  });
  frame.guards = ofEveryItem(frame.guards, guards);
}

function executeWhile(machine: Machine, node: Of<'While'>): void {
  const { frame } = machine;
  repeating(machine, { node, over: NOTHING, assigned: assignedIn(node) }, () => {
    const { guards } = frame;
    const turn = (): void => {
      // What holds in the body is what the test shows; what holds after the loop says nothing of the caller's data.
      frame.guards = condition(machine, node.test).whenTrue ?? frame.guards;
      machine.execute(node.body);
    };
    if (!is(node.test, 'Constant')) iterate(machine, node, { isSure: false }, turn);
    else {
      const mayBreak = (): boolean => ownNodesOf(node).some((it) => is(it, 'Break'));
      runEndless(machine, mayBreak, () =>
        withJumpTarget(machine, node, { repeats: true }, ({ repeat }) => (turn(), repeat?.join())),
      );
    }
    if (frame.guards.subjects === guards.subjects) frame.guards = guards;
  });
}

export function executeLoop(machine: Machine, node: Of<'For' | 'AsyncFor' | 'While'>): void {
  const { frame } = machine;
  // A `break` skips the `else`.
  const exit = node.orelse.length > 0 ? new Fork(frame) : undefined;
  if (exit) frame.jumps.push({ node, exit });
  if (is(node, 'While')) executeWhile(machine, node);
  else executeFor(machine, node);
  if (!exit) return;
  frame.jumps.pop();
  machine.execute(node.orelse);
  exit.join();
}

export function jump({ frame }: Machine, node: Of<'Break' | 'Continue'>): void {
  const turn = frame.jumps.at(-1);
  (is(node, 'Continue') ? turn?.repeat : frame.jumps.find((it) => it.node === turn?.node)?.exit)?.save();
  frame.alive = false;
}

export function comprehend(machine: Machine, node: Comprehension): Value {
  const { frame } = machine;
  const result = is(node, 'DictComp') ? newObject(machine, 'plain', node) : newArray(machine, node, []);
  const take = (): void => {
    if (is(node, 'DictComp')) setItem(machine, [result], machine.evaluate(node.key), machine.evaluate(node.value));
    else result.items.push(withGuards(machine.evaluate(node.elt), frame.guards));
  };
  const nest = ([clause, ...inner]: Comprehension['generators']): void => {
    if (!clause) return take();
    const over = machine.evaluate(clause.iter);
    const [source] = atomsOf(over, 'object');
    result.sizedBy = union(result.sizedBy, sizeOf(over));
    if (source?.byDefault) Object.assign(result, { byDefault: source.byDefault });
    inLoop(machine, node, over, (loop) => {
      loop.operands.push(...countOf(machine, clause.iter, over));
      for (const element of turnsOver(machine, over, node)) {
        for (const it of ownNodesOf(clause.target))
          if (is(it, 'Name')) frame.scope.variables.set(it.id, { value: NOTHING, owner: frame });
        assign(machine, clause.target, element);
        filtered(clause.ifs, () => nest(inner));
      }
    });
  };
  const filtered = ([test, ...others]: readonly Expression[], body: () => void): void => {
    if (!test) return body();
    const sides = condition(machine, test);
    if (others.length === 0) noteFaults(machine, result, sides.whenFalse);
    choose(
      machine,
      test,
      sides,
      () => filtered(others, body),
      () => undefined,
    );
  };
  frame.within(new Scope(frame.scope), () => nest(node.generators));
  return [result];
}
