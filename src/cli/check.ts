import { Analysis } from '../linter/analysis.js';
import { appliedLevels } from '../linter/fixes.js';
import { findRoot, SETTINGS_FILE, Workspace } from '../project/workspace.js';
import type { Options } from './arguments.js';
import type { Baseline } from './baseline.js';
import { UserError } from './errors.js';
import type { Fixed } from './fixing/passes.js';
import type { Review } from './fixing/review.js';
import { isChosen, isGap, keepingSuppressedCode, lint, pythonFor, type Entry, type Lint } from './lint.js';
import { sumOf } from './lists.js';
import { shown } from './paths.js';
import { plural, progress } from './screen.js';
import type { Target } from './targets.js';

/** A target after linting and, if asked for, fixing in memory. */
export interface Checked {
  target: Target;
  baseline: Baseline | undefined;
  original: Lint;
  /** Whether --fix applies unsafe fixes here, by the flag or the settings. */
  unsafeFixes: boolean;
  fixed: Fixed | undefined;
}

const hasHandlers = ({ models }: Analysis): boolean => models.some(({ handlers }) => handlers.length > 0);

export async function check(
  target: Target,
  baseline: Baseline | undefined,
  options: Options,
  review: Review | undefined,
): Promise<Checked> {
  const lintWith = (overlay?: ReadonlyMap<string, string>): Lint => {
    const result = lint(target.workspace.snapshot(overlay), options, target, python);
    return keepingSuppressedCode(baseline ? { ...result, entries: baseline.suppress(result.entries) } : result);
  };
  progress.show('Finding files');
  const project = target.workspace.snapshot();
  const python = await pythonFor(project, target.paths);
  progress.show(`Following handlers through ${plural(project.files.length + project.pythonFiles.length, 'file')}`);
  const original = lintWith();
  const unsafeFixes = options.unsafeFixes ?? project.settings.unsafeFixes;
  const checked = { target, baseline, original, unsafeFixes };
  if (!options.fix && !options.diff) return { ...checked, fixed: undefined };

  const { fixInMemory } = await import('./fixing/passes.js');
  const wants = (entry: Entry): boolean =>
    isChosen(entry, target.covers) && !(options.quiet && entry.severity === 'warn');
  const allowed = appliedLevels({ unsafeFixes: unsafeFixes || review !== undefined });
  return { ...checked, fixed: await fixInMemory({ lintWith, wants, allowed, review }, original) };
}

/** Files that belong to no server may be named, as a commit hook does, so long as there is a server here. */
function isServerNearby(checked: readonly Checked[]): boolean {
  const root = findRoot(process.cwd());
  if (checked.some(({ target }) => !target.onlyFiles || target.workspace.root === root)) return false;
  return hasHandlers(Analysis.of(new Workspace(root).snapshot()));
}

/** With no handler, no findings would prove nothing. */
export function requireHandlers(checked: readonly Checked[]): void {
  const analyses = checked.map(({ original }) => original.analysis);
  if (analyses.some((it) => it.skipped ?? hasHandlers(it)) || isServerNearby(checked)) return;

  const count = sumOf(analyses, ({ files }) => files.length);
  const where = analyses.map(({ project }) => project.root).join(', ');
  const cause = `Found no MCP handler in ${where} (${plural(count, 'file')} read)`;
  const [gap, ...others] = checked.flatMap(({ original }) => original.entries.filter(isGap));
  const [unread] = analyses.flatMap(({ project, python }) => [...project.notices(), ...(python?.model.notices ?? [])]);
  const more = others.length > 0 ? ` (and ${others.length} more)` : '';
  if (gap) throw new UserError(cause, `Mend ${shown(gap.file)}:${gap.span.line}${more} first. ${gap.message}`);
  if (unread) throw new UserError(cause, `Look at ${shown(unread.file)} first. ${unread.message}`);
  throw new UserError(cause, `Name the server's folder, or list its functions under "handlers" in ${SETTINGS_FILE}.`);
}
