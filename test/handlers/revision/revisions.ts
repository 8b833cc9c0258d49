import { rules } from '../../../rules/index.js';
import type { Analysis } from '../../../src/linter/analysis.js';
import type { Problem } from '../../../src/linter/problem.js';

/** With places for nodes, since comparing two nodes would walk both trees without end. */
function planOf(problem: Problem) {
  const plan = problem.plan('file');
  if (!plan || 'blocked' in plan) return plan;
  return plan.fixes.map((fix) => ({ ...fix, covers: fix.covers?.map((node) => node.getStart()) }));
}

/** All that an editor shows of a project, with the fixes in one file. */
export function reportOf(analysis: Analysis, file: string) {
  const problems = rules.flatMap((rule) => [...analysis.problems(rule, { strict: true }).values()].flat());
  return {
    problems: problems.map((it) => [it.file, it.span, it.message, it.file === file && planOf(it)]),
    tools: analysis.model!.handlers.map(({ name, listed, node }) => [name, listed, node.getStart()]),
    notices: analysis.notices,
    crashes: [...analysis.crashes],
  };
}

/** A new analysis shares nothing with the last. */
export const isRevision = (analysis: Analysis, last: Analysis) => analysis.model!.startup[0] === last.model!.startup[0];
