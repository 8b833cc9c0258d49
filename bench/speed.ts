// CPU time and memory beside plain ESLint. README.md here has the method.
import { mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { Argument, Command, InvalidArgumentError, Option } from 'commander';
import { ESLint } from 'eslint';
import type { Place } from './speed/edits.js';
import { Lab, quantile, type Usage } from './speed/lab.js';
import { sizeOf, subjects, type SubjectName } from './speed/subjects.js';
import { table } from './table.js';

interface Options {
  project: SubjectName[];
  runs: number;
  edits: number;
  keep?: string;
}

/** One figure as a multiple of another, with the most that it should be. */
interface Ratio {
  what: string;
  subject: SubjectName;
  measure: keyof Usage;
  ours: number;
  reference: number;
  target?: number;
}

const PROJECTS: SubjectName[] = ['desktop-commander', 'generated'];
const WARM_EDITS = 15;
const SCATTERED_EDITS = 40;

function compare(what: string, subject: SubjectName, ours: Usage, reference: Usage, targets: Partial<Usage>): Ratio[] {
  return (['cpu', 'memory'] as const).map((measure) => {
    return { what, subject, measure, ours: ours[measure], reference: reference[measure], target: targets[measure] };
  });
}

const besideBaseline =
  (linter: 'command' | 'plugin' | 'n/no-sync', lab: Lab, targets: Partial<Usage>) =>
  (subject: SubjectName): Ratio[] =>
    compare(`${linter} / baseline`, subject, lab.cold(linter, subject), lab.cold('baseline', subject), targets);

function scaled(lab: Lab, subject: SubjectName): Ratio[] {
  const [large, small] = [lab.cold('command', subject), lab.cold('command', 'generated')];
  return compare('command / command on generated', subject, large, small, { cpu: 10, memory: 10 });
}

const afterEdits =
  (lab: Lab, place: Place, what: string) =>
  (subject: SubjectName): Ratio[] => {
    const { cpu } = lab.editing(subject, place === 'anywhere' ? SCATTERED_EDITS : WARM_EDITS, place, 'cpu');
    const common = { subject, measure: 'cpu', reference: lab.cold('command', subject).cpu } as const;
    const median = { ...common, what: `${what} / command`, ours: quantile(cpu, 0.5), target: 0.1 };
    const slow = { ...common, what: `${what}, 90th percentile / command`, ours: quantile(cpu, 0.9) };
    return place === 'anywhere' ? [median, slow] : [median];
  };

const ROWS: Record<string, (lab: Lab, options: Options) => Ratio[]> = {
  command: (lab, { project }) => project.flatMap(besideBaseline('command', lab, { cpu: 0.6, memory: 0.8 })),
  plugin: (lab, { project }) => project.flatMap(besideBaseline('plugin', lab, { cpu: 1.5 })),
  large: (lab) => besideBaseline('command', lab, { cpu: 0.7 })('large-repository'),
  'one-file': (lab, { project }) =>
    project.flatMap((it) =>
      compare('one unrelated file / command', it, lab.cold('one file', it), lab.cold('command', it), { cpu: 0.3 }),
    ),
  'no-mcp': (lab) => besideBaseline('plugin', lab, { cpu: 1.1 })('no-mcp'),
  'no-sync': (lab, { project }) => project.flatMap(besideBaseline('n/no-sync', lab, {})),
  warm: (lab, { project }) => project.flatMap(afterEdits(lab, 'function', 'edit in a function')),
  top: (lab, { project }) => project.flatMap(afterEdits(lab, 'top level', 'edit at the top level')),
  anywhere: (lab, { project }) => project.flatMap(afterEdits(lab, 'anywhere', 'edit anywhere')),
  python: (lab) =>
    compare(
      'command / command on as much TypeScript',
      'python',
      lab.cold('command', 'python'),
      lab.cold('command', 'as-much-typescript'),
      { cpu: 1 },
    ),
  code: (lab) => scaled(lab, 'ten-times-code'),
  tools: (lab) => scaled(lab, 'ten-times-tools'),
  edits: (lab, { project, edits }) =>
    project.slice(0, 1).map((subject) => {
      const { heap } = lab.editing(subject, edits, 'top level', 'memory');
      const what = `heap after ${edits} edits / after ${Math.ceil(edits / 10)}`;
      return { what, subject, measure: 'memory', ours: heap.at(-1)!, reference: heap[0]!, target: 1.1 };
    }),
};

const amount = (measure: keyof Usage, value: number): string =>
  measure === 'cpu' ? `${value.toFixed(2)} s` : `${value.toFixed(0)} MiB`;

/** The round with the median ratio, and the range of all. */
function cellsOf(rounds: Ratio[]): string[] {
  const ratioOf = ({ ours, reference }: Ratio): number => ours / reference;
  const sorted = rounds.toSorted((a, b) => ratioOf(a) - ratioOf(b));
  const middle = sorted[sorted.length >> 1]!;
  const { what, subject, measure, ours, reference, target } = middle;
  const verdict = target === undefined ? '' : `${target}: ${ratioOf(middle) <= target ? 'met' : 'missed'}`;
  const figures = `${amount(measure, ours)} / ${amount(measure, reference)}`;
  const range = sorted.length > 1 ? [sorted[0]!, sorted.at(-1)!].map((it) => ratioOf(it).toFixed(2)).join(' to ') : '';
  return [what, subject, measure === 'cpu' ? 'CPU' : 'memory', figures, ratioOf(middle).toFixed(2), range, verdict];
}

function report(lab: Lab, ratios: Ratio[][], { runs }: Options): string {
  const machine = `${availableParallelism()} cores (${cpus()[0]?.model})`;
  const sizes = [...lab.written].map((subject) => {
    const { files, lines } = sizeOf(join(lab.rootOf(subject), subjects[subject].folder));
    const findings = (['command', 'plugin', 'n/no-sync'] as const).map((linter) =>
      String(lab.usages.get(`${linter} on ${subject}`)?.findings ?? ''),
    );
    return [subject, String(files), lines.toLocaleString('en'), ...findings];
  });
  return [
    `Node ${process.version}, ESLint ${ESLint.version}, ${process.platform}, ${machine}. Medians of ${runs} rounds.`,
    table([['Comparison', 'Project', 'Measure', 'Figures', 'Ratio', 'Range', 'Target'], ...ratios.map(cellsOf)]),
    table([['Project', 'Files', 'Lines', 'Findings: command', 'plugin', 'n/no-sync'], ...sizes]),
  ].join('\n\n');
}

function count(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number above 0.');
  return Number(text);
}

const command = new Command('npm run bench --')
  .addArgument(new Argument('[rows...]', 'what to measure; by default, all').choices(Object.keys(ROWS)))
  .addOption(new Option('--project <names...>', 'where to measure it').choices(PROJECTS).default(PROJECTS))
  .option('--runs <count>', 'rounds of measuring', count, 5)
  .option('--edits <count>', 'edits in the row "edits"', count, 1000)
  .option('--keep <folder>', 'write the projects and configurations here, and leave them for profiling')
  .parse();
const options = command.opts<Options>();

const folder = options.keep ? resolve(options.keep) : mkdtempSync(join(tmpdir(), 'mcp-lint-bench-'));
try {
  const lab = new Lab(folder);
  const rounds = new Map<string, Ratio[][]>();
  // A machine's speed drifts, so each round measures both sides of every ratio.
  for (let round = 1; round <= options.runs; round++) {
    lab.usages.clear();
    for (const row of command.args.length > 0 ? command.args : Object.keys(ROWS)) {
      if (row === 'edits' && round > 1) continue;
      console.error(`Round ${round}: measuring ${row}`);
      try {
        rounds.set(row, [...(rounds.get(row) ?? []), ROWS[row]!(lab, options)]);
      } catch (error) {
        console.error((error as Error).message);
        process.exitCode = 1;
      }
    }
  }
  const ratios = [...rounds.values()].flatMap((all) => all[0]!.map((_, index) => all.map((round) => round[index]!)));
  console.log(report(lab, ratios, options));
} finally {
  if (!options.keep) rmSync(folder, { recursive: true });
}
