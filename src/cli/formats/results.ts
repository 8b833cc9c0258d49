import type { ESLint, Linter } from 'eslint';
import path from 'node:path';
import { reportFixesFor, type FixOptions, type ReportFixes } from '../../linter/fixes.js';
import { relatedTo } from '../../linter/problem.js';
import { isFinding, type Entry } from '../lint.js';
import { groupBy } from '../lists.js';
import { appliesUnsafeFixes, isUtf8, plansFixes, type Report } from '../report.js';

interface RelatedPlace {
  filePath: string;
  line: number;
  column: number;
}

function messageOf(
  { ruleId, severity, message, span, kind, problem }: Entry,
  reportFixes?: ReportFixes,
): Linter.LintMessage & { related?: RelatedPlace[] } {
  const related = (problem ? relatedTo(problem) : []).map(({ file, span: { line, column } }) => ({
    filePath: path.normalize(file),
    line,
    column,
  }));
  return {
    ruleId,
    severity: severity === 'error' ? 2 : 1,
    message: message + (reportFixes?.note ?? ''),
    ...span,
    ...(kind === 'syntax' && { fatal: true }),
    ...(problem && { messageId: problem.finding.messageId }),
    ...(related.length > 0 && { related }),
    ...(reportFixes?.fix && { fix: reportFixes.fix }),
    ...(reportFixes?.suggestions.length && { suggestions: reportFixes.suggestions }),
  };
}

function resultOf(
  file: string,
  entries: readonly Entry[],
  suppressed: readonly Entry[],
  fixOptions: FixOptions | undefined,
): ESLint.LintResult {
  const problems = entries.filter(isFinding).map(({ problem }) => problem);
  const fixes = fixOptions && reportFixesFor(problems, fixOptions);
  const messages = entries.map((entry) => messageOf(entry, entry.problem && fixes?.get(entry.problem)));
  const count = (test: (message: Linter.LintMessage) => unknown): number => messages.filter(test).length;
  return {
    filePath: path.normalize(file),
    messages,
    suppressedMessages: suppressed.map((entry) => ({
      ...messageOf(entry),
      suppressions: entry.suppression ? [entry.suppression] : [],
    })),
    errorCount: count(({ severity }) => severity === 2),
    fatalErrorCount: count(({ fatal }) => fatal),
    warningCount: count(({ severity }) => severity === 1),
    fixableErrorCount: count(({ severity, fix }) => severity === 2 && fix),
    fixableWarningCount: count(({ severity, fix }) => severity === 1 && fix),
    ...(problems[0] && { source: problems[0].source.text }),
    usedDeprecatedRules: [],
  };
}

/** The report as ESLint would give it with the plugin: a result for each file, clean or not. */
export function resultsOf(report: Report, view: { verbose: boolean }): ESLint.LintResult[] {
  const { projects, entries, suppressed } = report;
  const hasFixes = plansFixes(report, view);
  const [shown, silenced] = [groupBy(entries, ({ file }) => file), groupBy(suppressed, ({ file }) => file)];
  const files = new Set([...projects.flatMap((project) => project.files), ...shown.keys()]);
  const termsFor = (file: string): FixOptions => ({
    isUtf8: isUtf8(file, projects),
    unsafeFixes: appliesUnsafeFixes(file, projects),
  });
  return [...files]
    .sort()
    .map((file) =>
      resultOf(file, shown.get(file) ?? [], silenced.get(file) ?? [], hasFixes ? termsFor(file) : undefined),
    );
}
