// Loops, whose bodies are analysed once for many turns.

import { isUnknown, LATER, mayBeUnknown, union } from '../domain/values.js';
import type { Engine } from '../engine.js';
import { record } from '../events.js';
import { Fork, type JumpTarget } from '../state/frame.js';
import { oneOf } from '../taint/sanitizers.js';
import type { Atom, Loop, Place, Value } from '../types.js';

/** Records a loop, and runs `work` inside it. */
export function inLoop<T>(engine: Engine, node: Place, over: Value, work: (loop: Loop) => T): T {
  const { frame } = engine;
  const { loop: outer, condition, unrolled } = frame;
  frame.loop = record<Loop>(engine, { kind: 'loop', node, over, operands: [] });
  const result = work(frame.loop);
  frame.loop = outer;
  frame.unrolled = unrolled;
  if (frame.condition !== condition) frame.endIteration(node, condition);
  return result;
}

/** Whether it is surely a list with something in it. */
export const isFilled = (value: Value): boolean =>
  value.length > 0 &&
  value.every((atom) => atom.kind === 'object' && atom.shape === 'array' && atom.exact && atom.items.length > 0);

export function withJumpTarget(
  engine: Engine,
  node: Place,
  { repeats }: { repeats: boolean },
  work: (target: JumpTarget) => void,
): void {
  const { frame } = engine;
  const target: JumpTarget = { node, exit: new Fork(frame), repeat: repeats ? new Fork(frame) : undefined };
  frame.jumps.push(target);
  work(target);
  frame.jumps.pop();
  target.exit.join();
}

const isFlag = (atom: Atom): boolean =>
  atom.kind === 'guard' || (atom.kind === 'constant' && typeof atom.value === 'boolean');

/** One turn and, unless it is sure to be taken, the path that skips it. */
export function iterate(engine: Engine, node: Place, { isSure }: { isSure: boolean }, body: () => void): void {
  const { frame } = engine;
  const { condition: before } = frame;
  const skip = new Fork(frame);
  if (!isSure) skip.save();
  skip.restart();
  withJumpTarget(engine, node, { repeats: true }, ({ repeat }) => {
    body();
    repeat?.join();
  });
  skip.join();
  frame.endIteration(node, before);
}

/**
 * Runs a loop. Its body is analysed once for many turns, so the variables that it assigns may already have changed when it
 * starts. Afterwards a flag holds only what was assigned to it, and so still speaks for the guards that led there.
 */
export function repeating(
  engine: Engine,
  { node, over, assigned }: { node: Place; over: Value; assigned: Iterable<string> },
  work: (loop: Loop) => void,
): void {
  const { frame } = engine;
  const cells = [...assigned]
    .flatMap((name) => frame.scope.find(name) ?? [])
    .filter((cell) => cell.owner === frame && cell.value.length > 0 && !mayBeUnknown(cell.value, 'later'));
  for (const cell of cells) frame.assign(cell, union(cell.value, LATER));
  inLoop(engine, node, over, work);
  for (const cell of cells) {
    const known = cell.value.filter((atom) => !isUnknown(atom, 'later'));
    if (known.length > 1 && known.every(isFlag)) frame.assign(cell, known);
  }
}

/** The end of its body leads only to another turn. So where only `return` leaves it, the guards of those returns hold. */
export function runEndless({ frame }: Engine, mayBreak: () => boolean, run: () => void): void {
  const before = frame.exits.length;
  run();
  const returns = frame.exits.slice(before);
  if (frame.alive && returns.length > 0 && !mayBreak()) frame.guards = oneOf(returns);
}
