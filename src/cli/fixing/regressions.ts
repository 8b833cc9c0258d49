// Judges the outcome of a pass, and says which fixes are to blame.
import { describeFailure, fatalAmong, type CompileError } from '../../fix/compile/errors.js';
import type { Fix } from '../../fix/types.js';
import type { Batch } from '../../linter/batch.js';
import { CHANGES_SUPPRESSED, coveredBy } from '../../linter/covers.js';
import { isSameEdit } from '../../linter/edits.js';
import type { Problem } from '../../linter/problem.js';
import { isFinding, problemsAtIn, problemsOf, type Lint } from '../lint.js';
import type { Candidate } from './candidates.js';
import { editAt, successorsOf } from './tracking.js';

/** What came of some fixes that were made together. */
export interface Outcome {
  before: Lint;
  after: Lint;
  batch: Batch;
  candidates: readonly Candidate[];
  successors: ReadonlyMap<Problem, Problem>;
  /** The findings that should be gone, each with its fix: the candidates' own, and those that went along with them. */
  cured: ReadonlyMap<Problem, Fix>;
}

export interface Regression {
  reason: string;
  /** The culprits that can be named at once, which spares an analysis for each halving. */
  blamed: ReadonlyMap<Candidate, string>;
}

const NO_CURE = 'its fix would not remove it';

export function outcomeOf(before: Lint, after: Lint, batch: Batch, candidates: readonly Candidate[]): Outcome {
  const cured = new Map(candidates.flatMap(({ problems, fix }) => problems.map((problem) => [problem, fix] as const)));
  const others = problemsOf(before).filter((problem) => !cured.has(problem));
  const successors = successorsOf([...others, ...cured.keys()], problemsOf(after), batch);
  const problemsAt = problemsAtIn(before);
  for (const { fix, problems } of candidates) {
    for (const covered of coveredBy(fix, problems[0], problemsAt)) {
      if (!successors.has(covered) && !cured.has(covered)) cured.set(covered, fix);
    }
  }
  return { before, after, batch, candidates, successors, cured };
}

/** What linting shows to be wrong. */
export function lintRegression({ before, after, candidates, successors, cured }: Outcome): Regression | undefined {
  const gaps = ({ analysis }: Lint): number => analysis.notices.length + analysis.crashes.size;
  if (gaps(after) > gaps(before)) return { reason: 'the fixed code could not be analysed', blamed: new Map() };
  const suppressed = ({ entries }: Lint): number => entries.filter((it) => isFinding(it) && it.suppression).length;
  if (suppressed(after) < suppressed(before)) return { reason: CHANGES_SUPPRESSED, blamed: new Map() };

  const gone = [...cured.keys()];
  const isCured = [...new Set(gone.map(({ rule }) => rule))].every((rule) => {
    const count = (problems: readonly Problem[]): number => problems.filter((it) => it.rule === rule).length;
    return count(problemsOf(after)) <= count(problemsOf(before)) - count(gone);
  });
  if (isCured) return undefined;
  const uncured = candidates.filter(({ problems }) => problems.some((problem) => successors.has(problem)));
  return { reason: NO_CURE, blamed: new Map(uncured.map((candidate) => [candidate, NO_CURE])) };
}

/** What the compiler's new errors show to be wrong. An error in code that a fix wrote is that fix's. */
export function compileRegression(
  { before, batch, candidates }: Outcome,
  errors: readonly CompileError[],
): Regression | undefined {
  const { project } = before.analysis;
  const [first] = fatalAmong(
    errors,
    candidates.map(({ fix }) => fix),
  );
  if (!first) return undefined;
  const blamed = new Map<Candidate, string>();
  for (const error of errors.toReversed()) {
    const edit = editAt(error.start, batch.editsOf(error.file));
    const writers = candidates.filter(
      ({ fix }) => edit && fix.edits.some((own) => isSameEdit(own, edit)) && fatalAmong([error], [fix]).length > 0,
    );
    for (const writer of writers) blamed.set(writer, describeFailure(project, error));
  }
  return { reason: describeFailure(project, first), blamed };
}
