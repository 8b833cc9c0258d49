// Makes path conditions, and takes them apart.

import { perObject } from '../../util/memo.js';
import type { Constant, Decision, PathCondition, Primitive, Term } from '../types.js';

export const ALWAYS: PathCondition = { kind: 'constant', value: true };

/** Past this many decisions a path forgets the earlier ones, which bounds the evaluator's recursion. */
const MAX_DECISIONS = 200;

/** The path that goes on from `previous` where a test comes out this way. */
export function decided(
  previous: PathCondition,
  { node, summary, outcome, isTainted }: Pick<Decision, 'node' | 'summary' | 'outcome' | 'isTainted'>,
): Decision {
  const depth = depthOf(previous) + 1;
  return depth > MAX_DECISIONS
    ? { kind: 'decision', node, summary, outcome, isTainted, previous: ALWAYS, depth: 1 }
    : { kind: 'decision', node, summary, outcome, isTainted, previous, depth };
}

function depthOf(path: PathCondition): number {
  if (path.kind === 'or') return depthOf(path.operands.at(-1)!);
  return path.kind === 'decision' ? path.depth : 0;
}

const areOpposite = (a: PathCondition | undefined, b: Decision): boolean =>
  a?.kind === 'decision' && a.node === b.node && a.previous === b.previous && a.outcome !== b.outcome;

/** Where paths that parted at `fork` meet again. Both sides of a test together say nothing. */
export function joinPaths(fork: PathCondition, paths: readonly PathCondition[]): PathCondition {
  const operands: PathCondition[] = [];
  for (let path of paths) {
    while (path.kind === 'decision' && areOpposite(operands.at(-1), path)) {
      operands.pop();
      path = path.previous;
    }
    if (path === fork) return fork;
    if (path !== operands.at(-1)) operands.push(path);
  }
  return operands.length === 1 ? operands[0]! : { kind: 'or', operands };
}

/** The decisions that every path to a place has made, the latest first. */
export const decisionsOf: (path: PathCondition) => readonly Decision[] = perObject((path) => {
  if (path.kind !== 'or') return path.kind === 'decision' ? [path, ...decisionsOf(path.previous)] : [];
  return path.operands.map(decisionsOf).reduce((common, others) => common.filter((it) => others.includes(it)));
});

/** The decisions on the way to one place that were not made on the way to another. */
export function decisionsBeyond(path: PathCondition, other: PathCondition): Decision[] {
  const made = decisionsOf(other);
  return decisionsOf(path).filter((decision) => !made.includes(decision));
}

export const allOf = (...operands: Term[]): Term => ({ kind: 'and', operands });
export const anyOf = (operands: readonly Term[]): Term => ({ kind: 'or', operands });
export const negated = (operand: Term): Term => ({ kind: 'not', operand });
export const literal = (value: Primitive): Constant => ({ kind: 'constant', value });
