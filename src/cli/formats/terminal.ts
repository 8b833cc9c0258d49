import type { Reach } from '../../analysis/model.js';
import { describeFix } from '../../linter/fixes.js';
import { NAMESPACE } from '../../linter/package.js';
import { printable, sentence } from '../../linter/text.js';
import { byPlace, isFinding, type Entry, type FindingEntry } from '../lint.js';
import { groupBy } from '../lists.js';
import { placeOf, shown } from '../paths.js';
import { byCost, excerptOf, levelOf, plansFixes, relatedText, remedyOf, stepsOf, type Report } from '../report.js';
import { clip, pad, plural, widest, widthOf, wrap, type Screen, type Style } from '../screen.js';
import { frameOf } from './frame.js';
import { summaryOf } from './summary.js';

/** Up to this many findings are all shown in full. */
const FEW = 8;
/** Beyond that, this many of each rule are. */
const IN_FULL = { error: 3, warn: 1 };
/** Up to this many of a rule's other findings get a line each; more are listed by file. */
const ONE_A_LINE = 10;
const LONGEST_CHAIN = 9;

/** The findings of one rule at one level, the costliest first. */
type Group = [FindingEntry, ...FindingEntry[]];

const styleOf = ({ severity }: Entry): Style => (severity === 'error' ? 'red' : 'yellow');
const positionOf = ({ file, span }: Entry): string => `${shown(file)}:${span.line}:${span.column}`;

function headingOf(entry: Entry, screen: Screen): string[] {
  const severity = levelOf(entry.severity);
  const name = entry.ruleId?.replace(`${NAMESPACE}/`, '') ?? (entry.kind === 'syntax' ? 'syntax' : 'disable comment');
  const [title, position] = [printable(name), positionOf(entry)];
  const head = `${screen.paint('bold', screen.paint(styleOf(entry), severity))} ${screen.paint('bold', title)}`;
  const fits = widthOf(`${severity} ${title}  ${position}`) <= screen.columns;
  return fits ? [`${head}  ${screen.paint('cyan', position)}`] : [head, `  ${screen.paint('cyan', position)}`];
}

function chainOf(reach: Reach, screen: Screen, { verbose }: { verbose: boolean }): string[] {
  const steps = stepsOf(reach).map(({ label, node }, index) => ({
    label: index === 0 ? label : `→ ${label}`,
    place: placeOf(node),
  }));
  const skipped = verbose ? 0 : steps.length - LONGEST_CHAIN;
  if (skipped > 1) steps.splice(LONGEST_CHAIN >> 1, skipped, { label: `… ${skipped} more calls`, place: '' });
  const room = screen.columns - 6 - widest(steps.map(({ place }) => place));
  const width = Math.min(widest(steps.map(({ label }) => label)), Math.max(room, 0));
  return steps.flatMap(({ label, place }) => {
    const start = `    ${pad(clip(label, screen.columns - 4), width)}`;
    if (widthOf(`${start}  ${place}`) <= screen.columns) return [`${start}  ${screen.paint('dim', place)}`.trimEnd()];
    return [start, `      ${screen.paint('dim', place)}`];
  });
}

function remedyText({ problem }: FindingEntry, report: Report): string | undefined {
  const remedy = remedyOf(problem, report);
  if (remedy.by === 'person') return remedy.reason && `No automatic fix: ${sentence(remedy.reason)}`;
  return `${remedy.by === 'fix' ? '--fix' : '--fix --unsafe-fixes'}: ${sentence(describeFix(remedy.fix))}`;
}

function inFull(entry: Entry, report: Report, screen: Screen, { verbose }: { verbose: boolean }): string[] {
  const lines = [...headingOf(entry, screen), ...wrap(entry.message, screen, '  ')];
  if (!isFinding(entry)) return lines;
  const { reach } = entry.problem.finding;
  const remedy = plansFixes(report, { verbose }) && remedyText(entry, report);
  const related = relatedText(entry.problem, shown, verbose ? Infinity : undefined);
  return [
    ...lines,
    '',
    ...frameOf(entry.problem, styleOf(entry), screen),
    ...(related ? ['', ...wrap(related, screen, '  ', '    ')] : []),
    ...(reach ? ['', ...chainOf(reach, screen, { verbose })] : []),
    ...(remedy ? ['', ...wrap(remedy, screen, '  ')] : []),
  ];
}

function inBrief(entries: readonly FindingEntry[], screen: Screen): string[] {
  if (entries.length > ONE_A_LINE) {
    return [...groupBy(entries.toSorted(byPlace), ({ file }) => file)].flatMap(([file, inFile]) =>
      wrap(`${shown(file)}:${inFile.map(({ span }) => span.line).join(', ')}`, screen, '  ', '    '),
    );
  }
  const width = widest(entries.map(positionOf));
  const room = screen.columns - width - 4;
  return entries.map((entry) => {
    const code = excerptOf(entry.problem.finding.node);
    const position = screen.paint('cyan', positionOf(entry));
    if (room < 12) return `  ${position}`;
    return `  ${position}${' '.repeat(width - widthOf(positionOf(entry)))}  ${screen.paint('dim', clip(code, room))}`;
  });
}

/** A long report scrolls its beginning away, so its end names the costliest finding of each rule again. */
function overviewOf(groups: readonly Group[], screen: Screen): string[] {
  const digits = Math.max(...groups.map(({ length }) => String(length).length));
  const width = Math.max(...groups.map(([{ problem }]) => problem.rule.name.length));
  const rows = groups.flatMap((group) => {
    const [first] = group;
    const label = `  ${String(group.length).padStart(digits)} ${pad(first.problem.rule.name, width)}`;
    const [name, place] = [screen.paint(styleOf(first), label), screen.paint('cyan', positionOf(first))];
    return widthOf(`${label}  ${positionOf(first)}`) <= screen.columns ? [`${name}  ${place}`] : [name, `    ${place}`];
  });
  return [screen.paint('bold', 'By rule, with the place to start:'), ...rows];
}

/** The costliest findings of each rule in full, and where its others are. */
export function terminalReport(report: Report, screen: Screen, { verbose }: { verbose: boolean }): string {
  const findings = report.entries.filter(isFinding).sort(byCost);
  const showAll = verbose || findings.length <= FEW;
  const blocks: string[][] = [];
  const groups = [...groupBy(findings, ({ ruleId, severity }) => `${ruleId} ${severity}`).values()] as Group[];
  for (const group of groups) {
    const [{ severity, problem }] = group;
    const count = showAll ? group.length : IN_FULL[severity];
    for (const entry of group.slice(0, count)) blocks.push(inFull(entry, report, screen, { verbose }));
    const rest = group.slice(count);
    if (rest.length === 0) continue;
    const heading = plural(rest.length, `more ${problem.rule.name} ${levelOf(severity)}`);
    blocks.push([screen.paint('bold', heading), ...inBrief(rest, screen)]);
  }
  // What was not analysed comes last, where it is seen.
  for (const entry of report.entries) if (!isFinding(entry)) blocks.push(inFull(entry, report, screen, { verbose }));
  const abridged = !showAll && blocks.length < report.entries.length;
  if (!showAll && !report.fixes) blocks.push(overviewOf(groups, screen));
  blocks.push(summaryOf(report, screen, { verbose, abridged }));
  return blocks.map((lines) => lines.join('\n')).join('\n\n');
}
