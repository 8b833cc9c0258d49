import { describeCall } from '../analysis/describe.js';
import type { Handler, Reach } from '../analysis/model.js';
import type { Place } from '../analysis/types.js';
import type { CompileError } from '../fix/compile/errors.js';
import type { Fix } from '../fix/types.js';
import type { Analysis } from '../linter/analysis.js';
import { appliedLevels } from '../linter/fixes.js';
import type { Severity } from '../linter/levels.js';
import { relatedTo, type Problem } from '../linter/problem.js';
import { printable } from '../linter/text.js';
import type { Entry } from './lint.js';
import { repositoryOf, shown } from './paths.js';

/** A project that was linted, and which of its files the paths chose. */
export interface Linted {
  analysis: Analysis;
  files: readonly string[];
  /** Whether --fix applies unsafe fixes here. */
  unsafeFixes: boolean;
  covers(file: string): boolean;
}

export interface FixSummary {
  /** False under --diff. */
  written: boolean;
  files: number;
  made: { rule: string; file: string; line: number; fix: Fix }[];
  refusals: ReadonlyMap<Problem, string>;
  /** The compiler's errors that the fixes leave in tests. */
  testErrors: readonly CompileError[];
}

/** What every format is made from. */
export interface Report {
  projects: readonly Linted[];
  /** What is reported, by file and position. */
  entries: readonly Entry[];
  suppressed: readonly Entry[];
  /** What --quiet left out. */
  hidden: readonly Entry[];
  /** Accepted findings that are gone. */
  stale: number;
  fixes: FixSummary | undefined;
}

export const levelOf = (severity: Severity): 'error' | 'warning' => (severity === 'error' ? 'error' : 'warning');

export const countOf = (entries: readonly Entry[], severity: Severity): number =>
  entries.filter((entry) => entry.severity === severity).length;

/** The folder that the paths in a report for a code host start from. */
export const baseOf = ({ projects }: Report): string =>
  repositoryOf(projects[0]?.analysis.project.root ?? process.cwd());

/** How a node's code begins, on one line. */
export const excerptOf = (node: Place): string => printable(node.getText().slice(0, 400).replace(/\s+/g, ' '));

export function labelOf({ kind, name, method }: Handler): string {
  if (name !== undefined) return printable(`${kind} ${name}`);
  return method === undefined ? `unnamed ${kind}` : printable(`${method} handler`);
}

/** The way from a handler to a finding: the handler, then each call on the way. */
export function stepsOf({ handlers, chain }: Reach): { label: string; node: Place }[] {
  return [
    ...handlers.slice(0, 1).map((handler) => ({ label: labelOf(handler), node: handler.node })),
    ...chain.map((call) => ({ label: printable(describeCall(call)), node: call.node })),
  ];
}

const FEW_RELATED = 3;

/** `Affects a.ts:3, b.ts:8, b.ts:12 and 9 more`; undefined where it affects no other place. */
export function relatedText(
  problem: Problem,
  nameOf: (file: string) => string,
  most = FEW_RELATED,
): string | undefined {
  const related = relatedTo(problem);
  const listed = related.slice(0, most).map(({ file, span }) => `${nameOf(file)}:${span.line}`);
  const more = related.length > most ? ` and ${related.length - most} more` : '';
  const verb = related.length === problem.parts?.length ? 'Affects' : 'Also at';
  return related.length > 0 ? `${verb} ${listed.join(', ')}${more}` : undefined;
}

export const isUtf8 = (file: string, projects: readonly Linted[]): boolean =>
  projects.every(({ analysis }) => analysis.project.read(file)?.utf8 !== false);

export const appliesUnsafeFixes = (file: string, projects: readonly Linted[]): boolean =>
  projects.some((project) => project.unsafeFixes && project.covers(file));

/** The summaries past which planning the fixes takes a good part of a run. */
const LARGE_PROGRAM = 1500;

/** Whether a report says what --fix would do, which in a large program it works out only on request. */
export const plansFixes = ({ projects, fixes }: Report, { verbose }: { verbose: boolean }): boolean =>
  verbose ||
  fixes !== undefined ||
  projects.every(({ analysis }) => analysis.models.every(({ summaries }) => summaries.length <= LARGE_PROGRAM));

/** Who can mend a finding: `--fix`, `--unsafe-fixes`, or only a person, perhaps for a known reason. */
export type Remedy = { by: 'fix' | 'unsafe-fixes'; fix: Fix } | { by: 'person'; reason: string | undefined };

export function remedyOf(problem: Problem, report: Report): Remedy {
  if (problem.parts) {
    // It is gone only once its hardest part is.
    const remedies = problem.parts.map((part) => remedyOf(part, report));
    return remedies.find(({ by }) => by === 'person') ?? remedies.find(({ by }) => by !== 'fix') ?? remedies[0]!;
  }
  const refusal = report.fixes?.refusals.get(problem);
  if (refusal !== undefined) return { by: 'person', reason: refusal };
  const plan = problem.plan('project');
  if (!plan || 'blocked' in plan) return { by: 'person', reason: plan?.blocked };
  // A finding that --fix has left was declined, and still needs the flag.
  const isDefault = !report.fixes && appliesUnsafeFixes(problem.file, report.projects);
  for (const by of ['fix', 'unsafe-fixes'] as const) {
    const levels = appliedLevels({ unsafeFixes: isDefault || by === 'unsafe-fixes' });
    const fix = plan.fixes.find(({ safety }) => levels.includes(safety));
    if (!fix) continue;
    const foreign = fix.edits.find(({ file }) => !isUtf8(file, report.projects));
    return foreign ? { by: 'person', reason: `${shown(foreign.file)} is not valid UTF-8` } : { by, fix };
  }
  return { by: 'person', reason: 'its fix is an editor suggestion for you to finish' };
}

const USUAL_COST = 50;

/** Errors before warnings, then the more harmful, then those that more handlers reach. */
export function byCost(a: Entry, b: Entry): number {
  const cost = ({ problem }: Entry): number => problem?.finding.cost ?? USUAL_COST;
  const reach = ({ problem }: Entry): number => problem?.finding.reach?.handlers.length ?? 0;
  return Number(a.severity === 'warn') - Number(b.severity === 'warn') || cost(b) - cost(a) || reach(b) - reach(a);
}
