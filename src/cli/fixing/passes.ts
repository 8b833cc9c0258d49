import { Batch } from '../../eslint/batch.js';
import type { Problem } from '../../eslint/problem.js';
import type { Edit, Fix, Safety } from '../../fix/types.js';
import { isFinding, type Entry, type FindingEntry, type Lint } from '../lint.js';
import { sumOf } from '../lists.js';
import { plural, progress } from '../screen.js';
import { refusalOf, type Change } from './disk.js';

/** A fix that was made, and where its finding's code now lies. */
export interface Made {
  rule: string;
  file: string;
  offset: number;
  fix: Fix;
}

export interface Fixed {
  /** What is left. */
  lint: Lint;
  changes: Change[];
  made: Made[];
  /** Why the fixes of some findings that are left were not made. */
  refusals: Map<Problem, string>;
}

export interface Job {
  /** Lints the project as it would be with these texts. */
  lintWith(overlay: ReadonlyMap<string, string>): Lint;
  wants(entry: Entry): boolean;
  allowed: readonly Safety[];
}

interface Candidate {
  problem: Problem;
  fix: Fix;
}

/** Far above what a project needs: every pass removes findings, unless the fixes of two rules feed each other. */
const MAX_PASSES = 1000;

const NO_CURE = 'its fix would not remove it';

function shifted(offset: number, edits: readonly Edit[]): number {
  const growth = ({ start, end, text }: Edit): number => {
    if (end <= offset) return text.length - (end - start);
    return start < offset ? start - offset : 0;
  };
  return offset + sumOf(edits, growth);
}

const findingsOf = (lint: Lint): FindingEntry[] => lint.entries.filter(isFinding);

/** What is wrong with the outcome of some fixes, judged by linting it. */
function faultOf(before: Lint, after: Lint, made: readonly Candidate[]): string | undefined {
  const gaps = ({ analysis }: Lint): number => analysis.notices.length + analysis.crashes.size;
  if (gaps(after) > gaps(before)) return 'the fixed code could not be analysed';
  const suppressed = (lint: Lint): number => findingsOf(lint).filter((entry) => entry.suppression).length;
  if (suppressed(after) < suppressed(before)) return 'its fix would also change a suppressed finding';
  for (const rule of new Set(made.map(({ problem }) => problem.rule))) {
    const count = (list: readonly { problem: Problem }[]): number => list.filter((e) => e.problem.rule === rule).length;
    if (count(findingsOf(after)) > count(findingsOf(before)) - count(made)) return NO_CURE;
  }
  return undefined;
}

/** The fixes whose findings still stand where they stood. Naming them at once spares an analysis for each halving. */
function uncured(before: Lint, after: Lint, made: readonly Candidate[], batch: Batch): Candidate[] {
  const moved = (file: string, offset: number): number => shifted(offset, batch.editsOf(file));
  const fixed = new Set(made.map(({ problem }) => problem));
  const expected = new Set(
    findingsOf(before)
      .filter(({ problem }) => !fixed.has(problem))
      .map(({ problem: { rule, file, start } }) => `${rule.name} ${file} ${moved(file, start)}`),
  );
  const others = findingsOf(after)
    .map(({ problem }) => problem)
    .filter(({ rule, file, start }) => !expected.has(`${rule.name} ${file} ${start}`));
  return made.filter(({ problem: { rule, file, start, finding } }) => {
    const [from, to] = [moved(file, start), moved(file, finding.node.end)];
    return others.some((it) => it.rule === rule && it.file === file && from <= it.start && it.start < to);
  });
}

/** Fixes a project in memory, pass after pass, until nothing is left that it can fix. */
class Fixer {
  #overlay = new Map<string, string>();
  readonly #originals = new Map<string, string | undefined>();
  readonly #unwritable = new Map<string, string | undefined>();
  /** By rule, file and offset, and moved along with the edits, so that no fix is tried twice. */
  #refused: { rule: string; file: string; offset: number; reason: string }[] = [];
  #made: Made[] = [];

  constructor(
    private readonly job: Job,
    private lint: Lint,
  ) {}

  run(): Fixed {
    let isFresh = true;
    for (let pass = 1; pass <= MAX_PASSES; pass += 1) {
      progress.show(`Fixing, pass ${pass}: ${plural(this.#made.length, 'fix', 'fixes')} so far`);
      const candidates = this.#candidates();
      if (candidates.length > 0) {
        if (this.#attempt(candidates)) isFresh = false;
      } else if (isFresh || this.#refused.length === 0) break;
      // A second run would try the refused fixes on the final code, so this one does.
      else [this.#refused, isFresh] = [[], true];
    }
    const { root } = this.lint.analysis.project;
    const changes = [...this.#overlay].map(([file, after]) => ({
      root,
      file,
      before: this.#originals.get(file),
      after,
    }));
    const refusals = new Map<Problem, string>();
    for (const { problem } of findingsOf(this.lint)) {
      const reason = this.#refusalFor(problem);
      if (reason !== undefined) refusals.set(problem, reason);
    }
    return { lint: this.lint, changes: changes.filter((c) => c.before !== c.after), made: this.#made, refusals };
  }

  #refusalFor({ rule, file, start }: Problem): string | undefined {
    return this.#refused.find((it) => it.rule === rule.name && it.file === file && it.offset === start)?.reason;
  }

  #refuse({ rule, file, start }: Problem, reason: string): void {
    this.#refused.push({ rule: rule.name, file, offset: start, reason });
  }

  #whyUnwritable(file: string): string | undefined {
    if (!this.#originals.has(file)) {
      const { project } = this.lint.analysis;
      this.#originals.set(file, project.text(file));
      this.#unwritable.set(file, refusalOf({ root: project.root, file, before: this.#originals.get(file) }));
    }
    return this.#unwritable.get(file);
  }

  #candidates(): Candidate[] {
    return findingsOf(this.lint).flatMap((entry) => {
      const { problem } = entry;
      if (entry.suppression || !this.job.wants(entry) || this.#refusalFor(problem) !== undefined) return [];
      const plan = problem.plan('project');
      const fix = plan && 'fixes' in plan && plan.fixes.find(({ safety }) => this.job.allowed.includes(safety));
      if (!fix) return [];
      const obstacle = fix.edits.map(({ file }) => this.#whyUnwritable(file)).find((reason) => reason !== undefined);
      if (obstacle === undefined) return [{ problem, fix }];
      this.#refuse(problem, obstacle);
      return [];
    });
  }

  /** Makes as many of the fixes as go together. Where the outcome is wrong, it refuses the fixes to blame, halving if need be. */
  #attempt(candidates: readonly Candidate[]): boolean {
    const { project } = this.lint.analysis;
    const batch = new Batch((file) => (project.text(file) === undefined ? undefined : project.source(file)));
    const admitted = candidates.filter(({ problem, fix }) => {
      const admission = batch.add(fix.edits);
      if (admission === 'broken') this.#refuse(problem, 'its fix would not parse');
      return admission === 'added';
    });
    if (admitted.length === 0) return false;

    const overlay = new Map([...this.#overlay, ...batch.texts()]);
    const after = this.job.lintWith(overlay);
    const fault = faultOf(this.lint, after, admitted);
    if (fault === undefined) {
      const made = admitted.map(({ problem: { rule, file, start }, fix }) => ({
        rule: rule.name,
        file,
        offset: start,
        fix,
      }));
      const move = <T extends { file: string; offset: number }>(it: T): T => ({
        ...it,
        offset: shifted(it.offset, batch.editsOf(it.file)),
      });
      this.#made = [...this.#made, ...made].map(move);
      this.#refused = this.#refused.map(move);
      [this.#overlay, this.lint] = [overlay, after];
      return true;
    }
    const blamed =
      admitted.length === 1 ? admitted : fault === NO_CURE ? uncured(this.lint, after, admitted, batch) : [];
    for (const { problem } of blamed) this.#refuse(problem, fault);
    if (blamed.length > 0) return false;
    const half = admitted.length >> 1;
    return this.#attempt(admitted.slice(0, half)) || this.#attempt(admitted.slice(half));
  }
}

export const fixInMemory = (job: Job, lint: Lint): Fixed => new Fixer(job, lint).run();
