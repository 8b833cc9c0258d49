import { rules } from '../../rules/index.js';
import type { RuleOptions } from '../../rules/rule.js';
import type { Program } from '../fix/types.js';
import { mayServeMcp } from '../handlers/sources.js';
import { Analysis } from '../linter/analysis.js';
import { Causes } from '../linter/causes.js';
import { withoutSuppressedFixes, type ProblemsAt } from '../linter/covers.js';
import { applyDirectives, mayHaveDirectives, type Suppression } from '../linter/directives.js';
import { levelsOf, unanalysedCode, type Severity } from '../linter/levels.js';
import { ruleId } from '../linter/package.js';
import type { Problem, Span } from '../linter/problem.js';
import { sentence } from '../linter/text.js';
import type { Notice } from '../project/facts.js';
import { CODE_FILE, isPython, isWithin } from '../project/paths.js';
import type { Project } from '../project/types.js';
import type { Snapshot } from '../project/workspace.js';
import type { Options } from './arguments.js';
import { compare, groupBy } from './lists.js';
import { progress } from './screen.js';
import type { Target } from './targets.js';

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
  /** The file of its cause, where it is reported together with others. */
  causeFile?: string;
  /** It concerns the whole project, whichever paths were named. */
  isConfiguration?: true;
}

export type FindingEntry = Entry & { problem: Problem };

export const isFinding = (entry: Entry): entry is FindingEntry => entry.problem !== undefined;

/** Whether paths that choose these files choose the entry. */
export const isChosen = ({ file, causeFile, isConfiguration }: Entry, covers: (file: string) => boolean): boolean =>
  isConfiguration ?? (covers(file) || (causeFile !== undefined && covers(causeFile)));

/** Whether it tells of code that does not parse, or that a limit cut off. */
export const isGap = ({ kind }: Entry): boolean => kind === 'syntax' || kind === 'skipped';

/** All that there is to say about one snapshot, wherever in the project it lies. */
export interface Lint {
  analysis: Analysis;
  /** The names of the rules that ran. */
  ran: ReadonlySet<string>;
  /** By file and position. Each place of a shared cause has its own. */
  entries: Entry[];
  causes: Causes;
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

export type PythonFrontEnd = (project: Snapshot, named: readonly string[]) => Program;

const holdsAny = (paths: readonly string[], files: readonly string[]): boolean =>
  files.some((file) => paths.some((path) => isWithin(path, file)));

/** The Python front end, where the paths have any work for it. Other runs never load it. */
export async function pythonFor(project: Snapshot, paths: readonly string[]): Promise<PythonFrontEnd | undefined> {
  const isNeeded = holdsAny(paths, [...project.pythonFiles, ...project.pythonTests]);
  return isNeeded ? (await import('../python/index.js')).analysePython : undefined;
}

export function lint(
  project: Snapshot,
  selection: Selection,
  { paths, onlyFiles }: Pick<Target, 'paths' | 'onlyFiles'> = { paths: [], onlyFiles: false },
  analysePython?: PythonFrontEnd,
): Lint {
  // The model parses only what a server leads to. A file that was named must parse as well.
  const parsed = project.mentions(mayServeMcp) ? project.files.filter((file) => paths.includes(file)) : [];
  project.prepare(parsed);
  for (const file of parsed) project.source(file);
  const python = analysePython && ((): Program => analysePython(project, paths));
  const isOnlyPython = python && !holdsAny(paths, project.files);
  const analysis = isOnlyPython
    ? Analysis.ofPython(project, python)
    : onlyFiles
      ? Analysis.ofFiles(project, paths, python)
      : Analysis.of(project, python);
  const levels = levelsFor(project, selection);
  const strict = selection.preset === 'strict';
  const problems = rules
    .filter(({ name }) => levels.has(name))
    .flatMap((rule) => {
      progress.show(`Checking ${rule.name}`);
      return [...analysis.problems(rule, { strict }).values()].flat();
    });
  const causes = new Causes(problems, analysis.files);

  const noticesByFile = groupBy(
    new Set([...analysis.notices, ...project.notices().filter(({ file }) => parsed.includes(file))]),
    ({ file }) => file,
  );
  const entriesOf = (file: string): Entry[] => {
    const notices = (noticesByFile.get(file) ?? []).map((notice) => noticeEntry(notice, project));
    const broken = notices.filter(({ kind }) => kind === 'syntax');
    if (broken.length > 0) return broken.map((entry) => ({ ...entry, severity: 'error' }));

    const wholes = causes.lyingIn(file);
    const itemsOf = (name: string, options: Partial<RuleOptions> = {}): Omit<Entry, 'severity'>[] => {
      if (name === unanalysedCode.name) return notices;
      const rule = rules.find((candidate) => candidate.name === name);
      const isOff = selection.rule ? !levels.has(name) : project.settings.rules[name] === 'off';
      if (!rule || isOff) return [];
      const own = analysis.problems(rule, { strict: options.strict ?? strict }).get(file) ?? [];
      return [...own, ...wholes.filter((whole) => whole.rule === rule)].map(findingEntry);
    };
    const plain = [...levels].flatMap(([name, severity]) => itemsOf(name).map((item) => ({ ...item, severity })));
    if (!CODE_FILE.test(file) && !isPython(file)) return plain;
    const source = mayHaveDirectives(project.text(file) ?? '', { hasItems: plain.length > 0 }) && analysis.source(file);
    const applied = source && applyDirectives({ source, levels, itemsOf });
    if (!applied) return plain;
    return [
      ...applied.results.map(({ item, ...result }) => ({ ...item, ...result })),
      ...applied.directiveProblems.map((problem) => ({ ...problem, file, kind: 'comment' as const })),
    ];
  };

  const files = new Set([...analysis.files, ...noticesByFile.keys()]);
  // A cause was among the items only so that a comment on it counts as used.
  const entries = [...files].flatMap(entriesOf).flatMap((entry): Entry[] => {
    const { problem, suppression } = entry;
    if (!problem?.finding.cause) return [entry];
    if (problem.parts) return [];
    return [{ ...entry, suppression: suppression ?? causes.suppressionOf(problem), causeFile: causes.fileOf(problem) }];
  });
  return { analysis, ran: new Set(levels.keys()), entries: entries.sort(byPlace), causes };
}

/** What is not suppressed in the files that `covers` has, with one entry for each cause. */
export function openEntries({ entries, causes }: Lint, covers: (file: string) => boolean): Entry[] {
  const open = entries.filter((entry) => isChosen(entry, covers) && !entry.suppression);
  const findings = open.filter(isFinding);
  const errors = new Set(findings.filter(({ severity }) => severity === 'error').map(({ problem }) => problem));
  const problems = causes.join(
    findings.map(({ problem }) => problem),
    covers,
  );
  const entryOf = (problem: Problem): Entry => ({
    ...findingEntry(problem),
    severity: (problem.parts ?? [problem]).some((part) => errors.has(part)) ? 'error' : 'warn',
  });
  return [...open.filter((entry) => !isFinding(entry)), ...problems.map(entryOf)];
}
