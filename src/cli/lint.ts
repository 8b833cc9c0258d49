import { rules } from '../../rules/index.js';
import type { RuleOptions } from '../../rules/rule.js';
import { mayServeMcp } from '../handlers/sources.js';
import { Analysis } from '../linter/analysis.js';
import { withoutSuppressedFixes, type ProblemsAt } from '../linter/covers.js';
import { applyDirectives, mayHaveDirectives, type Suppression } from '../linter/directives.js';
import { levelsOf, unanalysedCode, type Severity } from '../linter/levels.js';
import { ruleId } from '../linter/package.js';
import type { Problem, Span } from '../linter/problem.js';
import { sentence } from '../linter/text.js';
import type { Notice } from '../project/facts.js';
import { CODE_FILE } from '../project/paths.js';
import type { Project } from '../project/types.js';
import type { Snapshot } from '../project/workspace.js';
import type { Options } from './arguments.js';
import { compare, groupBy } from './lists.js';
import { progress } from './screen.js';

/** One line of a report. */
export interface Entry {
  file: string;
  span: Span;
  /** `finding`: from a rule. `comment`: about a disable comment. Otherwise code that was not analysed. */
  kind: 'finding' | 'comment' | Notice['kind'];
  ruleId: string | null;
  severity: Severity;
  message: string;
  problem?: Problem;
  suppression?: Suppression;
  /** It concerns the whole project, whichever paths were named. */
  isConfiguration?: true;
}

export type FindingEntry = Entry & { problem: Problem };

export const isFinding = (entry: Entry): entry is FindingEntry => entry.problem !== undefined;

/** Whether it tells of code that does not parse, or that a limit cut off. */
export const isGap = ({ kind }: Entry): boolean => kind === 'syntax' || kind === 'skipped';

/** All that there is to say about one snapshot, wherever in the project it lies. */
export interface Lint {
  analysis: Analysis;
  /** The names of the rules that ran. */
  ran: ReadonlySet<string>;
  /** By file and position. */
  entries: Entry[];
}

export const problemsOf = ({ entries }: Lint): Problem[] => entries.filter(isFinding).map(({ problem }) => problem);

export function problemsAtIn(lint: Lint): ProblemsAt {
  const byNode = groupBy(problemsOf(lint), ({ finding }) => finding.node);
  return (node) => byNode.get(node) ?? [];
}

/** The lint, with no fix that would change one of its suppressed findings. */
export function keepingSuppressedCode(lint: Lint): Lint {
  const suppressed = new Set(lint.entries.filter(({ suppression }) => suppression).map(({ problem }) => problem));
  if (suppressed.size === 0) return lint;
  const problemsAt = problemsAtIn(lint);
  const entries = lint.entries.map((entry) =>
    isFinding(entry)
      ? { ...entry, problem: withoutSuppressedFixes(entry.problem, problemsAt, (it) => suppressed.has(it)) }
      : entry,
  );
  return { ...lint, entries };
}

type Selection = Pick<Options, 'preset' | 'rule'>;

function levelsFor({ settings }: Project, { preset, rule: only }: Selection): Map<string, Severity> {
  const levels = levelsOf(preset, settings.rules);
  if (!only) return levels;
  const usual = levelsOf('strict', {});
  const chosen = only.map((name) => [name, levels.get(name) ?? usual.get(name) ?? 'error'] as const);
  return new Map([...[...levels].filter(([name]) => name === unanalysedCode.name), ...chosen]);
}

function noticeEntry(
  { file, position, kind, message, isConfiguration }: Notice,
  project: Project,
): Omit<Entry, 'severity'> {
  const before = position === 0 ? [''] : (project.text(file) ?? '').slice(0, position).split(/\r\n|[\n\r\u2028\u2029]/);
  const [line, column] = [before.length, (before.at(-1)?.length ?? 0) + 1];
  const span = { line, column, endLine: line, endColumn: column };
  return {
    file,
    span,
    kind,
    ruleId: kind === 'syntax' ? null : ruleId(unanalysedCode.name),
    message: sentence(message),
    isConfiguration,
  };
}

function findingEntry(problem: Problem): Omit<Entry, 'severity'> {
  const { file, span, message, rule } = problem;
  return { file, span, kind: 'finding', ruleId: ruleId(rule.name), message, problem };
}

export const byPlace = (a: Entry, b: Entry): number =>
  compare(a.file, b.file) ||
  a.span.line - b.span.line ||
  a.span.column - b.span.column ||
  compare(a.ruleId ?? '', b.ruleId ?? '') ||
  compare(a.message, b.message);

export function lint(project: Snapshot, selection: Selection): Lint {
  // The model parses only what a server leads to, but a file that does not parse is an error anywhere.
  const parsed = project.mentions(mayServeMcp) ? project.files : [];
  project.prepare(parsed);
  for (const file of parsed) project.source(file);
  const analysis = Analysis.of(project);
  const levels = levelsFor(project, selection);
  const strict = selection.preset === 'strict';
  for (const rule of rules.filter(({ name }) => levels.has(name))) {
    progress.show(`Checking ${rule.name}`);
    analysis.problems(rule, { strict });
  }

  const noticesByFile = groupBy(analysis.notices, ({ file }) => file);
  const entriesOf = (file: string): Entry[] => {
    const notices = (noticesByFile.get(file) ?? []).map((notice) => noticeEntry(notice, project));
    const broken = notices.filter(({ kind }) => kind === 'syntax');
    if (broken.length > 0) return broken.map((entry) => ({ ...entry, severity: 'error' }));

    const itemsOf = (name: string, options: Partial<RuleOptions> = {}): Omit<Entry, 'severity'>[] => {
      if (name === unanalysedCode.name) return notices;
      const rule = rules.find((candidate) => candidate.name === name);
      const isOff = selection.rule ? !levels.has(name) : project.settings.rules[name] === 'off';
      return rule && !isOff
        ? (analysis.problems(rule, { strict: options.strict ?? strict }).get(file) ?? []).map(findingEntry)
        : [];
    };
    const plain = [...levels].flatMap(([name, severity]) => itemsOf(name).map((item) => ({ ...item, severity })));
    if (!CODE_FILE.test(file)) return plain;
    const source = mayHaveDirectives(project.text(file) ?? '', { hasItems: plain.length > 0 }) && project.source(file);
    const applied = source && applyDirectives({ source, levels, itemsOf });
    if (!applied) return plain;
    return [
      ...applied.results.map(({ item, ...result }) => ({ ...item, ...result })),
      ...applied.directiveProblems.map((problem) => ({ ...problem, file, kind: 'comment' as const })),
    ];
  };

  const files = new Set([...project.files, ...noticesByFile.keys()]);
  return { analysis, ran: new Set(levels.keys()), entries: [...files].flatMap(entriesOf).sort(byPlace) };
}
