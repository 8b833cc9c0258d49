// Keeps a fix away from the suppressed findings that it would change along with its own.
import type { Place } from '../analysis/types.js';
import type { Fix } from '../fix/types.js';
import type { Problem } from './problem.js';

export const CHANGES_SUPPRESSED = 'its fix would also change a suppressed finding';

export type ProblemsAt = (node: Place) => readonly Problem[];

/** The other findings that a fix changes. Where several rules report one node, it is the finding of the fix's own rule. */
export function coveredBy({ covers = [] }: Fix, problem: Problem, problemsAt: ProblemsAt): Problem[] {
  return covers
    .filter((node) => node !== problem.finding.node)
    .flatMap((node) => {
      const own = problemsAt(node).filter(({ rule }) => rule === problem.rule);
      return own.length > 0 ? own : problemsAt(node).filter(({ rule }) => rule.fixable);
    });
}

/** The problem, planned without the fixes that cover a suppressed finding. */
export function withoutSuppressedFixes(
  problem: Problem,
  problemsAt: ProblemsAt,
  isSuppressed: (other: Problem) => boolean,
): Problem {
  return {
    ...problem,
    plan(scope) {
      const plan = problem.plan(scope);
      if (!plan || 'blocked' in plan) return plan;
      const fixes = plan.fixes.filter((fix) => !coveredBy(fix, problem, problemsAt).some(isSuppressed));
      return fixes.length > 0 ? { fixes } : { blocked: CHANGES_SUPPRESSED };
    },
  };
}
