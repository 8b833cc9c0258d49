import { NAMESPACE } from '../../linter/package.js';
import { printable } from '../../linter/text.js';
import type { Entry } from '../lint.js';
import { fileOf, lineOf, relative } from '../paths.js';
import { baseOf, byCost, levelOf, relatedText, stepsOf, type Report } from '../report.js';

const escapeText = (text: string): string => text.replace(/[%\r\n]/g, encodeURIComponent);
const escapeProperty = (text: string): string => printable(text.replace(/[%\r\n:,]/g, encodeURIComponent));

function annotationOf({ file, span, severity, ruleId, message, problem }: Entry, repository: string): string {
  // GitHub takes columns only within one line.
  const columns = span.line === span.endLine && { col: span.column, endColumn: span.endColumn };
  const place = { file: relative(repository, file), line: span.line, endLine: span.endLine, ...columns };
  const properties = Object.entries({ ...place, title: ruleId ?? NAMESPACE })
    .map(([key, value]) => `${key}=${escapeProperty(String(value))}`)
    .join(',');
  const reach = problem?.finding.reach;
  const chain = (reach ? stepsOf(reach) : []).map(({ label, node }, index) => {
    const where = printable(relative(repository, fileOf(node)));
    return `${index === 0 ? '' : '→ '}${label} (${where}:${lineOf(node)})`;
  });
  const related = (problem && relatedText(problem, (other) => printable(relative(repository, other)))) ?? [];
  return `::${levelOf(severity)} ${properties}::${escapeText([message, related, chain].flat().join('\n'))}`;
}

/** Workflow commands for GitHub Actions. It shows only a step's first few annotations, so the costliest come first. */
export function githubReport(report: Report): string {
  const repository = baseOf(report);
  return report.entries
    .toSorted(byCost)
    .map((entry) => annotationOf(entry, repository))
    .join('\n');
}
