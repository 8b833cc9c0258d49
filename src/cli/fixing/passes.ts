// Fixes a project in memory, pass after pass, until nothing is left that it can fix.
import { fatalAmong, newErrors, type CompileError } from '../../fix/compile/errors.js';
import type { Fix, Safety } from '../../fix/types.js';
import { Batch } from '../../linter/batch.js';
import { coveredBy, type ProblemsAt } from '../../linter/covers.js';
import { applyEdits } from '../../linter/edits.js';
import type { Problem } from '../../linter/problem.js';
import { memo } from '../../util/memo.js';
import { isFinding, problemsAtIn, type Entry, type Lint } from '../lint.js';
import { groupBy } from '../lists.js';
import { plural, progress } from '../screen.js';
import { candidatesOf, firstAtEachNode, type Candidate } from './candidates.js';
import { refusalOf, type Change } from './disk.js';
import { compileRegression, lintRegression, outcomeOf, type Outcome, type Regression } from './regressions.js';
import type { Review } from './review.js';
import { carriedOver, movedStart, withMovedPlaces } from './tracking.js';

/** A fix that was made, and where its finding's code now lies. */
export interface AppliedFix {
  rule: string;
  file: string;
  offset: number;
  fix: Fix;
}

export interface Fixed {
  /** What is left. */
  lint: Lint;
  changes: Change[];
  made: AppliedFix[];
  /** Why the fixes of some findings that are left were not made. */
  refusals: Map<Problem, string>;
  /** The compiler's errors that unsafe fixes leave in tests. */
  testErrors: CompileError[];
}

export interface Job {
  /** Lints the project as it would be with these texts. */
  lintWith(overlay: ReadonlyMap<string, string>): Lint;
  wants(entry: Entry): boolean;
  allowed: readonly Safety[];
  /** Decides on each unsafe fix. */
  review: Review | undefined;
}

/** Far above what a project needs: every pass removes findings, unless the fixes of two rules feed each other. */
const MAX_PASSES = 1000;

const isSafe = ({ fix }: Candidate): boolean => fix.safety === 'safe';

/** Safe fixes apart from unsafe ones, since they are held to different terms, or else by number. */
function halvesOf(candidates: readonly Candidate[]): Candidate[][] {
  const byLevel = [...groupBy(candidates, isSafe).values()];
  const half = candidates.length >> 1;
  return byLevel.length > 1 ? byLevel : [candidates.slice(0, half), candidates.slice(half)];
}

class Fixer {
  #lint: Lint;
  #overlay = new Map<string, string>();
  readonly #unwritable = new Map<string, string | undefined>();
  #refusals = new Map<Problem, string>();
  /** Whether the review accepted each finding's fix. */
  #answers = new Map<Problem, boolean>();
  #made: AppliedFix[] = [];
  #mayBreakTests = false;

  constructor(
    private readonly job: Job,
    private readonly original: Lint,
    private readonly compiles: 'each pass' | 'at the end',
  ) {
    this.#lint = original;
  }

  /** Also gives the errors that the compiler finds in the result, and did not find before. */
  async run(): Promise<Omit<Fixed, 'testErrors'> & { errors: CompileError[] }> {
    let isFresh = true;
    for (let pass = 1; pass <= MAX_PASSES; pass += 1) {
      progress.show(`Fixing, pass ${pass}: ${plural(this.#made.length, 'fix', 'fixes')} so far`);
      const candidates = firstAtEachNode(this.#candidates());
      if (candidates.length > 0) {
        if (this.#attempt(await this.#chosen(candidates))) isFresh = false;
      } else if (isFresh || this.#refusals.size === 0) break;
      // A second run would try the refused fixes on the final code, so this one does.
      else [this.#refusals, isFresh] = [new Map<Problem, string>(), true];
    }
    const { project } = this.original.analysis;
    const changes = [...this.#overlay]
      .map(([file, after]) => ({ root: project.root, file, before: project.text(file), after }))
      .filter(({ before, after }) => before !== after);
    const needsCompiling = changes.length > 0 && (this.compiles === 'at the end' || this.#mayBreakTests);
    const errors = needsCompiling ? this.#newErrors(this.original, this.#overlay) : [];
    return { lint: this.#lint, changes, made: this.#made, refusals: this.#refusals, errors };
  }

  #newErrors({ analysis }: Lint, texts: ReadonlyMap<string, string>): CompileError[] {
    progress.show('Compiling the fixed code');
    return newErrors(analysis.project, texts, 'full');
  }

  #refuse({ problems }: Candidate, reason: string): void {
    for (const problem of problems) this.#refusals.set(problem, reason);
  }

  #whyUnwritable(file: string): string | undefined {
    const { project } = this.original.analysis;
    return memo(this.#unwritable, file, () => refusalOf({ root: project.root, file, before: project.text(file) }));
  }

  #fixFor(problem: Problem, problemsAt: ProblemsAt): Fix | undefined {
    const isDeclined = (it: Problem): boolean => this.#answers.get(it) === false;
    const plan = isDeclined(problem) || this.#refusals.has(problem) ? undefined : problem.plan('project');
    const fixes = (plan && 'fixes' in plan ? plan.fixes : []).filter(
      (fix) => this.job.allowed.includes(fix.safety) && !coveredBy(fix, problem, problemsAt).some(isDeclined),
    );
    // Nobody is asked about a finding that plain --fix mends.
    return (this.job.review && fixes.find(({ safety }) => safety === 'safe')) ?? fixes[0];
  }

  #candidates(): Candidate[] {
    const problemsAt = problemsAtIn(this.#lint);
    const fixes = new Map<Problem, Fix>();
    for (const entry of this.#lint.entries.filter(isFinding)) {
      const fix = !entry.suppression && this.job.wants(entry) && this.#fixFor(entry.problem, problemsAt);
      if (fix) fixes.set(entry.problem, fix);
    }
    return candidatesOf(fixes).filter((candidate) => {
      const obstacle = candidate.fix.edits.map(({ file }) => this.#whyUnwritable(file)).find((it) => it !== undefined);
      if (obstacle !== undefined) this.#refuse(candidate, obstacle);
      return obstacle === undefined;
    });
  }

  #newBatch(): Batch {
    const { analysis } = this.#lint;
    return new Batch((file) => (analysis.project.text(file) === undefined ? undefined : analysis.source(file)));
  }

  /** The candidates that the review lets through. A fix is shown only on the code that it will be applied to. */
  async #chosen(candidates: Candidate[]): Promise<Candidate[]> {
    const { review } = this.job;
    if (!review) return candidates;
    const settled = candidates.filter((it) => isSafe(it) || it.problems.some((problem) => this.#answers.get(problem)));
    if (settled.length > 0) return settled;

    const batch = this.#newBatch();
    const chosen: Candidate[] = [];
    for (const [index, candidate] of candidates.entries()) {
      const { fix, problems } = candidate;
      const admission = batch.admits(fix.edits);
      if (admission === 'broken') chosen.push(candidate);
      if (admission !== 'added') continue;
      const isAccepted = await review.accepts(candidate, this.#changesBy(fix), candidates.length - index - 1);
      for (const problem of problems) this.#answers.set(problem, isAccepted);
      if (isAccepted && batch.add(fix.edits) === 'added') chosen.push(candidate);
    }
    return chosen;
  }

  #changesBy({ edits }: Fix): Change[] {
    const { project } = this.#lint.analysis;
    return [...groupBy(edits, ({ file }) => file)].map(([file, own]) => {
      const before = project.text(file);
      return { root: project.root, file, before, after: applyEdits(before ?? '', own) };
    });
  }

  /** Makes as many of the fixes as go together. Where the outcome is wrong, it refuses the fixes to blame, halving if need be. */
  #attempt(candidates: readonly Candidate[]): boolean {
    const batch = this.#newBatch();
    const admitted = candidates.filter((candidate) => {
      const admission = batch.add(candidate.fix.edits);
      if (admission === 'broken') this.#refuse(candidate, 'its fix would not parse');
      return admission === 'added';
    });
    const [only] = admitted;
    if (!only) return false;

    const overlay = new Map([...this.#overlay, ...batch.texts()]);
    const outcome = outcomeOf(this.#lint, this.job.lintWith(overlay), batch, admitted);
    const regression = lintRegression(outcome) ?? this.#compileRegression(outcome);
    if (!regression) {
      this.#advance(outcome, overlay);
      return true;
    }
    const blamed = admitted.length === 1 ? new Map([[only, regression.reason]]) : regression.blamed;
    for (const [candidate, reason] of blamed) this.#refuse(candidate, reason);
    return blamed.size === 0 && halvesOf(admitted).some((half) => this.#attempt(half));
  }

  #compileRegression(outcome: Outcome): Regression | undefined {
    if (this.compiles === 'at the end') return undefined;
    const errors = this.#newErrors(outcome.before, outcome.batch.texts());
    const regression = compileRegression(outcome, errors);
    this.#mayBreakTests ||= !regression && errors.length > 0;
    return regression;
  }

  #advance({ after, batch, successors, cured }: Outcome, overlay: Map<string, string>): void {
    const made = [...cured].map(([{ rule, file, start }, fix]) => ({ rule: rule.name, file, offset: start, fix }));
    this.#made = [...this.#made, ...made].map((it) => ({
      ...it,
      offset: movedStart(it.offset, batch.editsOf(it.file)),
      fix: withMovedPlaces(it.fix, this.#lint.analysis.project, batch),
    }));
    this.#refusals = carriedOver(this.#refusals, successors);
    this.#answers = carriedOver(this.#answers, successors);
    [this.#overlay, this.#lint] = [overlay, after];
  }
}

/** Compiling is slow and seldom fails, so it is done once. Only a failure, or a review that cannot be repeated, needs it in each pass. */
export async function fixInMemory(job: Job, lint: Lint): Promise<Fixed> {
  const quick = job.review ? undefined : await new Fixer(job, lint, 'at the end').run();
  const isSound =
    quick &&
    fatalAmong(
      quick.errors,
      quick.made.map(({ fix }) => fix),
    ).length === 0;
  const { errors, ...fixed } = isSound ? quick : await new Fixer(job, lint, 'each pass').run();
  return { ...fixed, testErrors: errors.filter(({ isInTest }) => isInTest) };
}
