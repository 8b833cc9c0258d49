// Precision and recall on the model-labelled corpus. docs/accuracy.md has the method.
import { spawnSync } from 'node:child_process';
import { readFileSync, readdirSync, realpathSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Argument, Command } from 'commander';
import type { ESLint, Linter } from 'eslint';
import { COMMAND, CORPUS, servers, unpack } from './corpus.js';
import { table } from './table.js';

interface Label {
  rule: string;
  expect: 'report' | 'silent' | 'either';
  at: [Place, ...Place[]];
  why: string;
}

interface Place {
  file: string;
  line: number;
  endLine?: number;
}

interface Finding {
  rule: string;
  /** Where it is reported, and then its related places. The files are absolute. */
  places: [Place, ...Place[]];
}

type Message = Linter.LintMessage & { related?: { filePath: string; line: number }[] };

/** A finding is `true`, `false` or `unscored`. A label that asks for one is `found` or `missed`. */
interface Outcome {
  rule: string;
  verdict: 'true' | 'false' | 'unscored' | 'found' | 'missed';
  note: string;
}

const RULES = ['no-blocking-call', 'require-timeout', 'no-unvalidated-url', 'no-unbounded-result'];
const LABELS = join(CORPUS, 'labels');

function findingsIn(root: string, folder: string): Finding[] {
  const options = { cwd: root, encoding: 'utf8', maxBuffer: Infinity, timeout: 300_000 } as const;
  const { status, signal, stdout, stderr } = spawnSync(process.execPath, [COMMAND, '-f', 'json', folder], options);
  if (status !== 0 && status !== 1) throw new Error(`mcp-lint ended with ${status ?? signal} in ${root}\n${stderr}`);
  return (JSON.parse(stdout) as ESLint.LintResult[]).flatMap(({ filePath, messages }) =>
    messages.flatMap(({ ruleId, line, related = [] }: Message): Finding[] => {
      // The labels do not tell the two apart.
      const rule = (ruleId ?? '').replace('mcp-lint/', '').replace('no-sync-metadata', 'no-blocking-call');
      const others = related.map((it) => ({ file: it.filePath, line: it.line }));
      return RULES.includes(rule) ? [{ rule, places: [{ file: filePath, line }, ...others] }] : [];
    }),
  );
}

function score(name: string): Outcome[] {
  const root = realpathSync(unpack(name));
  const { labels } = JSON.parse(readFileSync(join(LABELS, `${name}.json`), 'utf8')) as { labels: Label[] };
  const findings = findingsIn(root, servers[name]!.lint);
  const matches = (finding: Finding, { rule, at }: Label): boolean =>
    finding.rule === rule &&
    at.some(({ file, line, endLine = line }) =>
      finding.places.some((it) => join(root, file) === it.file && line <= it.line && it.line <= endLine),
    );

  const ofFindings = findings.map((finding): Outcome => {
    const hits = labels.filter((label) => matches(finding, label));
    const has = (expected: Label['expect']): boolean => hits.some(({ expect }) => expect === expected);
    const verdict = has('report') ? 'true' : has('either') ? 'unscored' : 'false';
    const [{ file, line }] = finding.places;
    return { rule: finding.rule, verdict, note: `${file}:${line} ${hits[0]?.why ?? 'no label'}` };
  });
  const ofLabels = labels
    .filter(({ expect }) => expect === 'report')
    .map((label): Outcome => {
      const verdict = findings.some((finding) => matches(finding, label)) ? 'found' : 'missed';
      const [{ file, line }] = label.at;
      return { rule: label.rule, verdict, note: `${join(root, file)}:${line} ${label.why}` };
    });
  return [...ofFindings, ...ofLabels];
}

function cellsOf(title: string, outcomes: Outcome[]): string[] {
  const count = (wanted: Outcome['verdict']): number => outcomes.filter(({ verdict }) => verdict === wanted).length;
  const share = (right: number, wrong: number): string =>
    right + wrong === 0 ? '' : `${((100 * right) / (right + wrong)).toFixed(1)}% (${right} of ${right + wrong})`;
  return [title, share(count('true'), count('false')), share(count('found'), count('missed')), `${count('unscored')}`];
}

const labelled = readdirSync(LABELS).map((file) => basename(file, '.json'));
const command = new Command('npm run accuracy --')
  .addArgument(new Argument('[servers...]', 'which to score; by default, all').choices(labelled))
  .option('--verbose', 'list each false and missed finding')
  .parse();

const names = command.args.length > 0 ? command.args : labelled;
const outcomes = names.flatMap(score);
if (command.opts().verbose) {
  for (const { verdict, rule, note } of outcomes)
    if (verdict === 'false' || verdict === 'missed') console.log(`${verdict} ${rule} ${note}`);
}
const byRule = RULES.map((name) =>
  cellsOf(
    `\`${name}\``,
    outcomes.filter(({ rule }) => rule === name),
  ),
);
console.log(`Servers: ${names.length}. The labels are model-labelled, and were used in development.\n`);
console.log(table([['Rule', 'Precision', 'Recall', 'Not scored'], ...byRule, cellsOf('All', outcomes)]));
