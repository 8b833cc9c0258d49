import { effectsOf, type Effect } from '../../analysis/describe.js';
import { compareNodes } from '../../analysis/places.js';
import type { Place } from '../../analysis/types.js';
import type { Unchecked } from '../../analysis/unchecked.js';
import { printable } from '../../linter/text.js';
import { isFinding, isGap, type Entry } from '../lint.js';
import { groupBy } from '../lists.js';
import { fileOf, lineOf, placeOf, relative, shown } from '../paths.js';
import { countOf, excerptOf, labelOf, type Report } from '../report.js';
import { clip, pad, plural, widest, widthOf, wrap, type Screen } from '../screen.js';
import { coverageOf, coverageText, type Coverage } from './coverage.js';
import { unlistedLines } from './summary.js';

const MOST_UNFOLLOWED = 20;

interface Row extends Coverage {
  effects: Effect[];
  findings: readonly Entry[];
}

function rowsOf(report: Report): Row[] {
  const reached = report.entries
    .filter(isFinding)
    .flatMap((entry) => (entry.problem.finding.reach?.handlers ?? []).map((handler) => ({ handler, entry })));
  const findings = groupBy(reached, ({ handler }) => handler);
  return coverageOf(report).map((coverage) => ({
    ...coverage,
    effects: effectsOf(coverage.model, coverage.handler),
    findings: (findings.get(coverage.handler) ?? []).map(({ entry }) => entry),
  }));
}

export function toolsAsJson(report: Report, { verbose }: { verbose: boolean }): string {
  const place = (node: Place): object => ({ file: relative(process.cwd(), fileOf(node)), line: lineOf(node) });
  const describe = ({ handler: { kind, name, node }, effects, findings, unchecked }: Row): object => ({
    kind,
    name: name ?? null,
    ...place(node),
    ...(verbose && {
      effects,
      errors: countOf(findings, 'error'),
      warnings: countOf(findings, 'warn'),
      unfollowed: unchecked.map((call) => ({ ...place(call.node), code: excerptOf(call.node), ...call.cause })),
    }),
  });
  return JSON.stringify(rowsOf(report).map(describe));
}

function rowLines({ handler, effects, findings, unchecked }: Row, width: number, screen: Screen): string[] {
  const [errors, warnings] = [countOf(findings, 'error'), countOf(findings, 'warn')];
  const counts = [
    errors > 0 && plural(errors, 'error'),
    warnings > 0 && plural(warnings, 'warning'),
    unchecked.length > 0 && `${plural(unchecked.length, 'call')} not followed`,
  ].filter((count) => count !== false);
  const facts = [effects.join(', '), counts.join(', ')].filter((fact) => fact !== '').join('; ');
  const [label, place] = [pad(labelOf(handler), width), placeOf(handler.node)];
  const [name, where] = [screen.paint('bold', label), screen.paint('cyan', place)];
  const colour = errors > 0 ? 'red' : warnings > 0 ? 'yellow' : 'dim';
  return [
    ...(widthOf(`${label}  ${place}`) <= screen.columns ? [`${name}  ${where}`] : [name, `  ${where}`]),
    ...(facts === '' ? [] : wrap(facts, screen, '  ').map((line) => screen.paint(colour, line))),
  ];
}

function causeText(cause: Unchecked['cause']): string {
  if (!cause) return '';
  return printable('package' in cause ? `into ${cause.package}, ` : `${cause.import} was not found, `);
}

function unfollowedLines(rows: readonly Row[], screen: Screen, { verbose }: { verbose: boolean }): string[] {
  const pairs = rows.flatMap(({ handler, unchecked }) => unchecked.map((call) => ({ handler, ...call })));
  const calls = [...groupBy(pairs, ({ node }) => node)].sort(
    ([a, reachA], [b, reachB]) => reachB.length - reachA.length || compareNodes(a, b),
  );
  if (calls.length === 0) return [];
  const listed = verbose ? calls : calls.slice(0, MOST_UNFOLLOWED);
  const title = `${plural(calls.length, 'call')} could not be followed. No rule saw the code behind:`;
  return [
    ...wrap(title, screen).map((line) => screen.paint('bold', line)),
    ...listed.flatMap(([call, [first, ...others]]) => {
      const from = `from ${first ? labelOf(first.handler) : ''}${others.length > 0 ? ` and ${others.length} more` : ''}`;
      const where = wrap(`${placeOf(call)}, ${causeText(first?.cause)}${from}`, screen, '    ').map((line) =>
        screen.paint('dim', line),
      );
      return [`  ${clip(excerptOf(call), screen.columns - 2)}`, ...where];
    }),
    ...unlistedLines(calls.length - listed.length),
  ];
}

export function toolsAsText(report: Report, screen: Screen, { verbose }: { verbose: boolean }): string {
  const rows = rowsOf(report);
  const room = screen.columns - 2 - widest(rows.map(({ handler }) => placeOf(handler.node)));
  const width = Math.min(widest(rows.map(({ handler }) => labelOf(handler))), room);
  const gaps = report.entries.filter(isGap);
  const isWhole =
    rows.length > 0 && gaps.length === 0 && rows.every((row) => row.unchecked.length === 0 && !row.isPartial);
  const blocks = [
    rows.flatMap((row) => rowLines(row, width, screen)),
    rows.length === 0
      ? ['No tool, resource or prompt is declared in these paths.']
      : unfollowedLines(rows, screen, { verbose }),
    isWhole ? ['Every call from these handlers was followed.'] : [],
    gaps.flatMap(({ file, span, message }) => wrap(`${shown(file)}:${span.line}: ${message}`, screen, '', '  ')),
    wrap(coverageText(report), screen),
  ];
  return blocks
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n');
}
