import path from 'node:path';
import { causeOf } from '../linter/text.js';
import { normalizePath } from '../project/paths.js';
import type { Options } from './arguments.js';
import { Baseline } from './baseline.js';
import { check, requireHandlers, type Checked } from './check.js';
import { pageText, renderPage } from './explain.js';
import { loadFormat } from './formats/index.js';
import { summaryOf } from './formats/summary.js';
import { byPlace, openEntries, type Lint } from './lint.js';
import { compare, sumOf } from './lists.js';
import { shown } from './paths.js';
import { countOf, type FixSummary, type Report } from './report.js';
import { plural, progress, screenOf, type Screen } from './screen.js';
import { pathsLeftOut, targetsOf } from './targets.js';
import { recoverWrites } from './writing/recover.js';
import { save } from './writing/save.js';

const note = (text: string): void => void process.stderr.write(`${text}\n`);

/** Prints a text, or writes it to the output file. */
async function publish(
  render: (screen: Screen) => string | Promise<string>,
  roots: readonly string[],
  { outputFile, color }: Options,
): Promise<void> {
  const text = await render(screenOf(outputFile === undefined ? process.stdout : undefined, color));
  const output = text === '' || text.endsWith('\n') ? text : `${text}\n`;
  if (outputFile === undefined) process.stdout.write(output);
  else await save(path.resolve(outputFile), output, roots, 'Give --output-file another path.');
}

const rootsOf = (checked: readonly Checked[]): string[] => checked.map(({ target }) => target.workspace.root);

async function checkAll(options: Options): Promise<Checked[]> {
  // Several projects may share one baseline.
  const baselines = new Map<string, Baseline>();
  const checked: Checked[] = [];
  const review = options.interactive && new (await import('./fixing/review.js')).Review(options.color);
  try {
    const targets = targetsOf(options.paths);
    for (const { workspace } of targets) recoverWrites(workspace.root).forEach(note);
    for (const target of targets) {
      const file = Baseline.locate(target.workspace.root, options);
      if (file !== undefined && !baselines.has(file)) baselines.set(file, Baseline.load(file));
      checked.push(await check(target, file === undefined ? undefined : baselines.get(file), options, review));
    }
  } finally {
    review?.close();
  }
  if (!options.allowNoHandlers) requireHandlers(checked);
  return checked;
}

/** Returns how many accepted findings are gone and still listed. */
async function updateBaselines(
  checked: readonly Checked[],
  lintOf: (checked: Checked) => Lint,
  options: Options,
): Promise<number> {
  const gone = new Map<Baseline, number>();
  for (const it of checked) {
    const { baseline, target } = it;
    if (!baseline) continue;
    gone.set(baseline, (gone.get(baseline) ?? 0) + baseline.prune(lintOf(it), target.covers));
    if (options.writeBaseline) it.original = baseline.accept(it.original, target.covers);
  }
  if (!options.writeBaseline && !options.pruneBaseline) return sumOf(gone, ([, count]) => count);
  for (const [baseline, count] of gone) {
    await save(baseline.file, baseline.toString(), rootsOf(checked), 'Give --baseline another path.');
    const dropped = count > 0 ? `; dropped ${count} that ${count === 1 ? 'is' : 'are'} gone` : '';
    note(`${shown(baseline.file)} accepts ${plural(baseline.size, 'finding')}${dropped}.`);
  }
  return 0;
}

function fixSummaryOf(checked: readonly Checked[], written: boolean): FixSummary {
  const fixed = checked.flatMap((it) => it.fixed ?? []);
  const made = fixed.flatMap(({ made, lint }) =>
    made.map(({ offset, ...rest }) => {
      const line = lint.analysis.source(rest.file)?.getLineAndCharacterOfPosition(offset).line ?? 0;
      return { ...rest, line: line + 1 };
    }),
  );
  return {
    written,
    files: fixed.flatMap(({ changes }) => changes).length,
    made: made.sort((a, b) => compare(a.file, b.file) || a.line - b.line),
    refusals: new Map(fixed.flatMap(({ refusals }) => [...refusals])),
    testErrors: fixed.flatMap(({ testErrors }) => testErrors),
  };
}

function reportOf(checked: readonly Checked[], lintOf: (checked: Checked) => Lint, options: Options): Report {
  const all = checked.flatMap((it) => lintOf(it).entries.filter(({ file }) => it.target.covers(file))).sort(byPlace);
  const open = checked.flatMap((it) => openEntries(lintOf(it), it.target.covers)).sort(byPlace);
  return {
    projects: checked.map((it) => {
      const [{ analysis }, { covers }] = [lintOf(it), it.target];
      return { analysis, covers, unsafeFixes: it.unsafeFixes, files: analysis.files.filter(covers) };
    }),
    entries: options.quiet ? open.filter(({ severity }) => severity === 'error') : open,
    hidden: options.quiet ? open.filter(({ severity }) => severity === 'warn') : [],
    suppressed: all.filter(({ suppression }) => suppression),
    stale: 0,
    fixes: undefined,
  };
}

function statusOf({ entries, hidden }: Report, { maxWarnings = Infinity }: Options): number {
  const warnings = countOf([...entries, ...hidden], 'warn');
  if (warnings > maxWarnings) note(`${plural(warnings, 'warning')}, and --max-warnings allows ${maxWarnings}.`);
  return countOf(entries, 'error') > 0 || warnings > maxWarnings ? 1 : 0;
}

/** Does what the options ask, and returns the exit status. */
export async function run(options: Options): Promise<number> {
  if (options.explain !== undefined) {
    const page = pageText(options.explain);
    await publish((screen) => renderPage(page, screen), [normalizePath('.')], options);
    return 0;
  }
  const format = await loadFormat(options);
  const checked = await checkAll(options);
  progress.clear();
  if (options.paths.length > 0) {
    for (const { target, original } of checked) pathsLeftOut(target, original.analysis).forEach(note);
  }

  const changes = checked.flatMap(({ fixed }) => fixed?.changes ?? []);
  if (options.diff) {
    const { patchOf } = await import('./fixing/patch.js');
    process.stdout.write(patchOf(changes, screenOf(process.stdout, options.color), { exact: !process.stdout.isTTY }));
  } else if (changes.length > 0) await (await import('./fixing/disk.js')).writeChanges(changes);

  const afterFixes = ({ fixed, original }: Checked): Lint => fixed?.lint ?? original;
  const onDisk = options.diff ? ({ original }: Checked): Lint => original : afterFixes;
  const stale = await updateBaselines(checked, onDisk, options);
  const fixes = options.fix || options.diff ? fixSummaryOf(checked, !options.diff) : undefined;
  const report = { ...reportOf(checked, onDisk, options), stale, fixes: options.diff ? undefined : fixes };

  const isPrinted = options.outputFile === undefined;
  if (!options.diff || !isPrinted) await publish((screen) => format(report, screen), rootsOf(checked), options);
  // People still get the summary where standard output is for a program.
  const isForPrograms = options.format === 'github' || (fixes !== undefined && options.format !== 'terminal');
  if (!options.listTools && (options.diff || !isPrinted || isForPrograms)) {
    const view = { verbose: options.verbose === true, abridged: false };
    const left = { ...reportOf(checked, afterFixes, options), stale, fixes };
    note(summaryOf(left, screenOf(process.stderr, options.color), view).join('\n'));
  }
  const [crash] = report.projects.flatMap(({ analysis }) => [...analysis.crashes]);
  if (crash) throw new Error(`${crash[0].name} did not run: ${causeOf(crash[1])}`, { cause: crash[1] });
  return options.listTools ? 0 : statusOf(report, options);
}
