import { describeFix } from '../../eslint/offers.js';
import { sentence } from '../../eslint/text.js';
import { isFinding } from '../lint.js';
import { groupBy, sumOf } from '../lists.js';
import { shown } from '../paths.js';
import { countOf, remedyOf, type FixSummary, type Report } from '../report.js';
import { plural, wrap, type Screen } from '../screen.js';

/** Things of one kind are listed up to this many, unless --verbose is given. */
const MOST = 6;

interface Item {
  text: string;
  file: string;
  line: number;
}

export const unlistedLines = (count: number): string[] =>
  count > 0 ? [`  … and ${count} more, which --verbose lists.`] : [];

/** Each different text once, the commonest first, above the places that it applies to. */
function listOf(
  items: readonly Item[],
  screen: Screen,
  { places, kinds }: { places: number; kinds: number },
): string[] {
  const groups = [...groupBy(items, ({ text }) => text)].sort(([, a], [, b]) => b.length - a.length);
  const lines = groups.slice(0, kinds).flatMap(([text, group]) => {
    const listed = group.slice(0, places).map(({ file, line }) => `${shown(file)}:${line}`);
    const more = group.length > places ? ` and ${group.length - places} more` : '';
    const where = wrap(listed.join(', ') + more, screen, '    ').map((line) => screen.paint('dim', line));
    return [...wrap(text, screen, '  '), ...where];
  });
  const unlisted = sumOf(groups.slice(kinds), ([, group]) => group.length);
  return [...lines, ...unlistedLines(unlisted)];
}

function fixLines(report: Report, { made, files, written }: FixSummary, screen: Screen, verbose: boolean): string[] {
  const all = { places: Infinity, kinds: Infinity };
  const section = (
    title: string,
    items: readonly Item[],
    limits = verbose ? all : { places: MOST, kinds: MOST },
  ): string[] => (items.length === 0 ? [] : [screen.paint('bold', title), ...listOf(items, screen, limits), '']);

  const done = made.map(({ fix, ...place }) => ({ ...place, safety: fix.safety, text: sentence(describeFix(fix)) }));
  const [safe, unsafe] = [done.filter((it) => it.safety === 'safe'), done.filter((it) => it.safety !== 'safe')];
  const left = report.entries.filter(isFinding).map(({ file, span, problem }) => {
    const remedy = remedyOf(problem, report);
    const text =
      remedy.by === 'person' ? `${problem.rule.name}: ${remedy.reason ?? 'no automatic fix'}` : describeFix(remedy.fix);
    return { file, line: span.line, by: remedy.by, text: sentence(text) };
  });
  const [forFlag, forPerson] = [left.filter(({ by }) => by === 'unsafe'), left.filter(({ by }) => by === 'person')];
  const need = (items: readonly Item[]): string => plural(items.length, 'finding needs', 'findings need');
  const verb = written ? 'Fixed' : 'Would fix';
  const total = `${verb} ${plural(made.length, 'finding')} in ${plural(files, 'file')}.`;
  return [
    ...section(`${verb} safely:`, safe),
    // Whatever may have changed behaviour is never left out.
    ...section(`${verb}, for you to read:`, unsafe, all),
    ...section(`${need(forFlag)} --unsafe-fixes:`, forFlag),
    ...section(`${need(forPerson)} a person:`, forPerson),
    made.length === 0 ? 'Nothing was fixed.' : screen.paint('green', written ? total : `${total} Nothing was written.`),
  ];
}

function fixableText(report: Report): string | undefined {
  const remedies = report.entries.filter(isFinding).map(({ problem }) => remedyOf(problem, report).by);
  const [safe, unsafe] = [
    remedies.filter((by) => by === 'safe').length,
    remedies.filter((by) => by === 'unsafe').length,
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

export function coverageText({ projects }: Report): string {
  const handlers = projects.flatMap(({ analysis }) => analysis.model?.handlers ?? []);
  // A dispatcher's default branch is no handler of its own, unless there is nothing else.
  const count = handlers.filter(({ listed }) => listed).length || handlers.length;
  const read = sumOf(projects, ({ analysis }) => analysis.project.files.length);
  const chosen = sumOf(projects, ({ files }) => files.length);
  const incomplete = new Set(projects.flatMap(({ analysis }) => analysis.notices.map(({ file }) => file))).size;
  return [
    `${plural(count, 'handler')} found, ${plural(read, 'file')} read`,
    chosen < read ? `, ${chosen} reported on` : '',
    incomplete > 0 ? `, ${incomplete} not fully analysed.` : '.',
  ].join('');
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
    fixes ? undefined : fixableText(report),
    view.abridged ? '--verbose shows each in full; --explain <rule> says why it matters.' : undefined,
    ...leftOutTexts(report),
    coverageText(report),
  ];
  return [
    ...(fixes ? fixLines(report, fixes, screen, view.verbose) : []),
    screen.paint('bold', screen.paint(colour, verdictText(report))),
    ...notes.flatMap((note) => (note === undefined ? [] : wrap(note, screen))),
  ];
}
