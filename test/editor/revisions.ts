import { rules } from '../../dist/rules/index.js';
import type { Analysis } from '../../dist/src/eslint/analysis.js';

/** A plan also holds syntax nodes, which differ between analyses. */
const textOf = (plan: unknown) => JSON.stringify(plan, (key, value) => (key === 'covers' ? value.length : value));

/** All that an editor shows of a project, with the fixes in one file. */
export function reportOf(analysis: Analysis, file: string) {
  const problems = rules.flatMap((rule) => [...analysis.problems(rule, true).values()].flat());
  return {
    problems: problems.map((it) => [it.file, it.span, it.message, it.file === file && textOf(it.plan('file'))]),
    tools: analysis.model!.handlers.map(({ name, listed, node }) => [name, listed, node.getStart()]),
    notices: analysis.notices,
    crashes: [...analysis.crashes],
  };
}

/** A new analysis shares nothing with the last. */
export const isRevision = (analysis: Analysis, last: Analysis) => analysis.model!.startup[0] === last.model!.startup[0];
