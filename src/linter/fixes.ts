import type { Edit, Fix, Safety } from '../fix/types.js';
import { Batch } from './batch.js';
import { applyEdits, inOrder } from './edits.js';
import type { Problem } from './problem.js';
import { printable, sentence } from './text.js';

/** ESLint's form of a fix: one replacement in one file. */
export interface Replacement {
  range: [number, number];
  text: string;
}

/** What an ESLint report carries beside its message. */
export interface ReportFixes {
  fix: Replacement | undefined;
  suggestions: { desc: string; fix: Replacement }[];
  /** Follows the message where nothing is offered, and says why. */
  note: string;
}

/** How the fixes of one file are offered. */
export interface FixOptions {
  /** ESLint saves UTF-8, which would damage a file that is anything else. */
  isUtf8: boolean;
  unsafeFixes: boolean;
  /** Why some of these fixes do not compile. Without it, none is checked. */
  compileFailures?: (fixes: readonly Fix[]) => ReadonlyMap<Fix, string>;
}

/** The levels that `--fix` applies. */
export const appliedLevels = ({ unsafeFixes }: Pick<FixOptions, 'unsafeFixes'>): readonly Safety[] =>
  unsafeFixes ? ['safe', 'unsafe'] : ['safe'];

function replacementOf(text: string, edits: readonly Edit[], from = Infinity): Replacement {
  const sorted = inOrder(edits);
  const start = Math.min(from, sorted[0]?.start ?? 0);
  const end = Math.max(...sorted.map((edit) => edit.end));
  return { range: [start, end], text: applyEdits(text.slice(0, end), sorted).slice(start) };
}

export const describeFix = ({ title, caveat }: Fix): string =>
  caveat ? `${sentence(title)} ${sentence(caveat)}` : printable(title);

function fixesInFile(problem: Problem): Fix[] {
  const plan = problem.plan('file');
  if (!plan || 'blocked' in plan) return [];
  return plan.fixes.filter(({ edits }) => edits.length > 0 && edits.every(({ file }) => file === problem.file));
}

function noteOn(problem: Problem, applied: readonly Safety[]): string {
  const plan = problem.plan('preview');
  if (!plan) return '';
  if ('blocked' in plan) return ` No automatic fix: ${sentence(plan.blocked)}`;
  const safeties = plan.fixes.map(({ safety }) => safety);
  if (safeties.some((it) => applied.includes(it))) return ' To fix it across files, run mcp-lint --fix.';
  return safeties.includes('unsafe') ? ' To fix it across files, run mcp-lint --fix --unsafe-fixes.' : '';
}

/**
 * ESLint makes, in one pass, every fix whose range lies clear of the one before. Two that share an edit therefore wait
 * for each other, as they should. Two that lie apart may still clash, as when each counts on the other to keep an
 * import in use: the later one's range is stretched back to touch the earlier, so that it waits too.
 */
function replacementsOf(fixes: ReadonlyMap<Problem, Fix>): Map<Problem, Replacement> {
  const candidates = [...fixes]
    .map(([problem, fix]) => ({ problem, fix, replacement: replacementOf(problem.source.text, fix.edits) }))
    .sort(({ replacement: a }, { replacement: b }) => a.range[0] - b.range[0] || a.range[1] - b.range[1]);

  const replacements = new Map<Problem, Replacement>();
  const batch = new Batch(() => candidates[0]?.problem.source);
  let done = -1;
  for (const { problem, fix, replacement } of candidates) {
    const admission = replacement.range[0] > done ? batch.add(fix.edits) : 'overlaps';
    if (admission === 'broken') continue;
    if (admission === 'added') done = replacement.range[1];
    replacements.set(
      problem,
      admission === 'later' ? replacementOf(problem.source.text, fix.edits, done) : replacement,
    );
  }
  return replacements;
}

/** A fix that fails to compile may still be a good start, so it is left to the author. */
function demoted(fix: Fix, failure: string): Fix {
  const caveat = [fix.caveat, `Not automatic, because ${failure}`].flatMap((text) => (text ? sentence(text) : []));
  return { ...fix, safety: 'manual', caveat: caveat.join(' ') };
}

/** The fixes for all the problems of one file. */
export function reportFixesFor(problems: readonly Problem[], options: FixOptions): Map<Problem, ReportFixes> {
  if (!options.isUtf8) {
    const note = ' No automatic fix: the file is not valid UTF-8.';
    return new Map(problems.map((it) => [it, { fix: undefined, suggestions: [], note: it.finding.fix ? note : '' }]));
  }
  const applied = appliedLevels(options);
  const automatic = new Map<Problem, Fix>();
  for (const problem of problems) {
    const fix = fixesInFile(problem).find(({ safety }) => applied.includes(safety));
    if (fix) automatic.set(problem, fix);
  }
  const failures = options.compileFailures?.([...automatic.values()].filter(({ retypes }) => retypes));
  const replacements = replacementsOf(new Map([...automatic].filter(([, fix]) => !failures?.has(fix))));

  const fixesFor = (problem: Problem): ReportFixes => {
    const fixes = fixesInFile(problem).map((fix) => {
      const failure = failures?.get(fix);
      return failure === undefined ? fix : demoted(fix, failure);
    });
    // An unsafe fix stays a suggestion even where it is applied: only there does an editor show its caveat.
    const suggestions = fixes
      .filter(({ safety }) => safety !== 'safe')
      .map((fix) => ({ desc: describeFix(fix), fix: replacementOf(problem.source.text, fix.edits) }));
    return { fix: replacements.get(problem), suggestions, note: fixes.length > 0 ? '' : noteOn(problem, applied) };
  };
  return new Map(problems.map((problem) => [problem, fixesFor(problem)]));
}
