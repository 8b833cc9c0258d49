import { relative } from 'node:path';
import { lint } from '../../src/cli/lint.js';
import { Workspace } from '../../src/project/workspace.js';

/** What the command would report on a project, without the cost of a process. */
export function findingsIn(root: string, selection: Parameters<typeof lint>[1] = { preset: 'recommended' }) {
  const { analysis, entries } = lint(new Workspace(root).snapshot(), selection);
  // Silence for either of these reasons would prove nothing.
  if (!analysis.model?.handlers.length) throw new Error(`Found no handler in ${root}`);
  for (const error of analysis.crashes.values()) throw error;
  return entries.map(({ file, span, ruleId, message }) => ({
    file: relative(root, file).replaceAll('\\', '/'),
    line: span.line,
    rule: ruleId?.replace('mcp-lint/', ''),
    message,
  }));
}
