import type { CompileError } from '../../fix/compile/errors.js';
import { describeFix } from '../../linter/fixes.js';
import { sentence } from '../../linter/text.js';
import { isFinding } from '../lint.js';
import { compare, groupBy, sumOf } from '../lists.js';
import { shown } from '../paths.js';
import { byCost, countOf, labelOf, plansFixes, remedyOf, type FixSummary, type Report } from '../report.js';
import { pad, plural, widest, widthOf, wrap, type Screen } from '../screen.js';
import { caveatsOf } from './caveats.js';
import { coverageText, uncheckedText } from './coverage.js';

/** Things of one kind are listed up to this many, unless --verbose is given. */
const MOST = 6;

const BLOCKING_RULES = new Set(['no-blocking-call', 'no-busy-loop']);

interface Place {
  file: string;
  line: number;
}

interface Item extends Place {
  text: string;
}

export const unlistedLines = (count: number): string[] =>
  count > 0 ? [`  … and ${count} more, which --verbose lists.`] : [];

function placesText(places: readonly Place[], most: number): string {
  const listed = places.slice(0, most).map(({ file, line }) => `${shown(file)}:${line}`);
  return listed.join(', ') + (places.length > most ? ` and ${places.length - most} more` : '');
}

const textAbove = (text: string, places: string, screen: Screen): string[] => [
  ...wrap(text, screen, '  '),
  ...wrap(places, screen, '    ').map((line) => screen.paint('dim', line)),
];

/** Each different text once, the commonest first, above the places that it applies to. */
function listOf(items: readonly Item[], screen: Screen, most: number): string[] {
  const groups = [...groupBy(items, ({ text }) => text)].sort(([, a], [, b]) => b.length - a.length);
  const lines = groups.slice(0, most).flatMap(([text, group]) => textAbove(text, placesText(group, most), screen));
  return [...lines, ...unlistedLines(sumOf(groups.slice(most), ([, group]) => group.length))];
}

/** Every test file is named, with its first error. */
function testErrorLines(errors: readonly CompileError[], screen: Screen, most: number): string[] {
  return [...groupBy(errors, ({ file }) => file).values()].flatMap((own) =>
    textAbove(sentence(own[0]!.message), placesText(own, most), screen),
  );
}

/** The handlers that reach a blocking call or a busy loop, those with the most first. */
function blockingSection({ entries, hidden }: Report, screen: Screen, most: number): string[] {
  const reached = [...entries, ...hidden]
    .filter(isFinding)
    .filter(({ problem }) => BLOCKING_RULES.has(problem.rule.name))
    .sort(byCost)
    .flatMap(({ file, span, problem }) =>
      (problem.finding.reach?.handlers ?? []).map((handler) => ({ handler, file, line: span.line })),
    );
  const handlers = [...groupBy(reached, ({ handler }) => handler)].sort(([, a], [, b]) => b.length - a.length);
  const rows = handlers
    .slice(0, most)
    .map(([handler, places]) => ({ label: labelOf(handler), where: placesText(places, 1) }));
  const width = widest(rows.map(({ label }) => label));
  const lines = rows.flatMap(({ label, where }) =>
    width + widthOf(where) + 4 <= screen.columns
      ? `  ${pad(label, width)}  ${screen.paint('dim', where)}`
      : textAbove(label, where, screen),
  );
  const noun = handlers.every(([{ kind }]) => kind === 'tool') ? 'tool' : 'handler';
  const title = `${plural(handlers.length, `${noun} still blocks`, `${noun}s still block`)}:`;
  return section(title, [...lines, ...unlistedLines(handlers.length - rows.length)], screen);
}

const section = (title: string, lines: readonly string[], screen: Screen): string[] =>
  lines.length === 0 ? [] : [screen.paint('bold', title), ...lines, ''];

function fixLines(
  report: Report,
  { made, files, written, testErrors }: FixSummary,
  screen: Screen,
  { verbose }: { verbose: boolean },
): string[] {
  const most = verbose ? Infinity : MOST;
  const safe = made
    .filter(({ fix }) => fix.safety === 'safe')
    .map((it) => ({ ...it, text: sentence(describeFix(it.fix)) }));
  // Whatever may have changed behaviour is never left out.
  const unsafe = made.filter(({ fix }) => fix.safety !== 'safe').sort((a, b) => compare(a.rule, b.rule));
  const caveats = caveatsOf(unsafe).flatMap(({ text, fixes }) => [
    ...wrap(text, screen, '  '),
    ...fixes
      .flatMap((it) => wrap(`${placesText(it.items, Infinity)}: ${it.text}`, screen, '    '))
      .map((line) => screen.paint('dim', line)),
  ]);
  const left = report.entries.filter(isFinding).map(({ file, span, problem }) => {
    const remedy = remedyOf(problem, report);
    const text =
      remedy.by === 'person' ? `${problem.rule.name}: ${remedy.reason ?? 'no automatic fix'}` : describeFix(remedy.fix);
    return { file, line: span.line, by: remedy.by, text: sentence(text) };
  });
  const [forFlag, forPerson] = [
    left.filter(({ by }) => by === 'unsafe-fixes'),
    left.filter(({ by }) => by === 'person'),
  ];
  const need = (items: readonly Item[]): string => plural(items.length, 'finding needs', 'findings need');
  const verb = written ? 'Fixed' : 'Would fix';
  const total = `${verb} ${plural(made.length, 'finding')} in ${plural(files, 'file')}.`;
  return [
    ...section(`${verb} safely:`, listOf(safe, screen, most), screen),
    ...section(`${verb}, for you to read:`, caveats, screen),
    ...section(
      `Tests that ${written ? 'no longer' : 'would no longer'} compile:`,
      testErrorLines(testErrors, screen, most),
      screen,
    ),
    ...section(`${need(forFlag)} --unsafe-fixes:`, listOf(forFlag, screen, most), screen),
    ...section(`${need(forPerson)} a person:`, listOf(forPerson, screen, most), screen),
    ...blockingSection(report, screen, most),
    made.length === 0 ? 'Nothing was fixed.' : screen.paint('green', written ? total : `${total} Nothing was written.`),
  ];
}

function fixableText(report: Report, view: { verbose: boolean }): string | undefined {
  if (!plansFixes(report, view))
    return report.entries.some(({ problem }) => problem?.finding.fix)
      ? '--diff shows what --fix would mend.'
      : undefined;
  const remedies = report.entries.filter(isFinding).map(({ problem }) => remedyOf(problem, report).by);
  const [safe, unsafe] = [
    remedies.filter((by) => by === 'fix').length,
    remedies.filter((by) => by === 'unsafe-fixes').length,
  ];
  if (safe === 0) return unsafe === 0 ? undefined : `--fix --unsafe-fixes mends ${unsafe}.`;
  return `--fix mends ${safe}${unsafe === 0 ? '' : `, and ${unsafe} more with --unsafe-fixes`}.`;
}

function leftOutTexts({ suppressed, hidden, stale }: Report): string[] {
  const baselined = suppressed.filter(({ suppression }) => suppression?.kind === 'file').length;
  const parts = [
    baselined > 0 && `${baselined} in the baseline`,
    suppressed.length > baselined && `${suppressed.length - baselined} disabled by comments`,
    hidden.length > 0 && `${plural(hidden.length, 'warning')} under --quiet`,
  ].filter((part) => part !== false);
  return [
    parts.length > 0 && `Not shown: ${parts.join(', ')}.`,
    stale > 0 &&
      `${plural(stale, 'finding of the baseline is', 'findings of the baseline are')} gone: run --prune-baseline.`,
  ].filter((text) => text !== false);
}

function verdictText({ entries, fixes }: Report): string {
  const left = !fixes?.made.length ? '' : fixes.written ? ' left' : ' would be left';
  if (entries.length === 0) return `No problems${left}.`;
  const [errors, warnings] = [countOf(entries, 'error'), countOf(entries, 'warn')];
  return `${plural(entries.length, 'problem')}${left} (${plural(errors, 'error')}, ${plural(warnings, 'warning')}).`;
}

/** The end of a report: what was fixed, what is left, and how much was looked at. */
export function summaryOf(report: Report, screen: Screen, view: { verbose: boolean; abridged: boolean }): string[] {
  const { entries, fixes } = report;
  const colour = countOf(entries, 'error') > 0 ? 'red' : entries.length > 0 ? 'yellow' : 'green';
  const notes = [
    fixes ? undefined : fixableText(report, view),
    view.abridged ? '--verbose shows each in full; --explain <rule> says why it matters.' : undefined,
    ...leftOutTexts(report),
    coverageText(report),
    uncheckedText(report),
  ];
  return [
    ...(fixes ? fixLines(report, fixes, screen, view) : []),
    screen.paint('bold', screen.paint(colour, verdictText(report))),
    ...notes.flatMap((note) => (note === undefined ? [] : wrap(note, screen))),
  ];
}
