import type { Handler, Model } from '../../analysis/model.js';
import { compareNodes } from '../../analysis/places.js';
import { uncheckedBy, type Unchecked } from '../../analysis/unchecked.js';
import { printable } from '../../linter/text.js';
import { groupBy, sumOf } from '../lists.js';
import { fileOf } from '../paths.js';
import type { Report } from '../report.js';
import { plural } from '../screen.js';

const MOST_NAMED = 3;

export interface Coverage {
  model: Model;
  handler: Handler;
  unchecked: Unchecked[];
  /** A limit, or a file that does not parse, cut its analysis short. */
  isPartial: boolean;
}

/** How much was seen of each tool, resource and prompt in the chosen paths. */
export function coverageOf({ projects }: Report): Coverage[] {
  const programs = projects.flatMap((project) => project.analysis.models.map((model) => ({ project, model })));
  return programs.flatMap(({ project, model }) => {
    const isChosen = ({ node, roots }: Handler): boolean =>
      [node, ...roots.map((root) => root.node)].some((part) => project.covers(fileOf(part)));
    const gaps = groupBy(model.notices, ({ file }) => file);
    const hasGap = (node: Handler['node']): boolean =>
      gaps.get(fileOf(node))?.some(({ position }) => node.pos <= position && position < node.end) === true;
    return model.handlers
      .filter((handler) => handler.listed && isChosen(handler))
      .sort((a, b) => compareNodes(a.node, b.node))
      .map((handler) => ({
        model,
        handler,
        unchecked: uncheckedBy(model, handler),
        isPartial: gaps.size > 0 && [handler, ...model.summariesOf(handler)].some(({ node }) => hasGap(node)),
      }));
  });
}

/** The commonest first. */
function namesText(names: readonly string[]): string {
  const sorted = [...groupBy(names, (name) => name)]
    .sort(([, a], [, b]) => b.length - a.length)
    .map(([name]) => printable(name));
  const more = sorted.length > MOST_NAMED ? [`${sorted.length - MOST_NAMED} more`] : [];
  return [...sorted.slice(0, MOST_NAMED), ...more].join(', ').replace(/, ([^,]*)$/, ' and $1');
}

/** How many handlers were checked in full, and what hid the rest. Undefined where all were. */
export function uncheckedText(report: Report): string | undefined {
  const all = coverageOf(report);
  const whole = all.filter(({ unchecked, isPartial }) => unchecked.length === 0 && !isPartial);
  if (whole.length === all.length) return undefined;
  const causes = all.flatMap(({ unchecked }) => unchecked.flatMap(({ cause }) => cause ?? []));
  const packages = causes.flatMap((cause) => ('package' in cause ? cause.package : []));
  const imports = causes.flatMap((cause) => ('import' in cause ? cause.import : []));
  const noun = all.every(({ handler }) => handler.kind === 'tool') ? 'tool' : 'handler';
  return [
    `${whole.length} of ${plural(all.length, noun)} checked in full; --list-tools shows the rest.`,
    packages.length > 0 &&
      `Nothing is known of ${namesText(packages)}: see "requests", "blocking" and "plain" in mcp-lint.json.`,
    imports.length > 0 && `Not found: ${namesText(imports)}.`,
  ]
    .filter((part) => part !== false)
    .join(' ');
}

export function coverageText({ projects }: Report): string {
  if (projects.every(({ analysis }) => analysis.skipped)) return 'No server leads to the files that were named.';
  const handlers = projects.flatMap(({ analysis }) => analysis.models.flatMap((model) => model.handlers));
  // A dispatcher's default branch is no handler of its own, unless there is nothing else.
  const count = handlers.filter(({ listed }) => listed).length || handlers.length;
  const read = sumOf(projects, ({ analysis }) => analysis.files.length);
  const chosen = sumOf(projects, ({ files }) => files.length);
  const incomplete = new Set(projects.flatMap(({ analysis }) => analysis.notices.map(({ file }) => file))).size;
  return [
    `${plural(count, 'handler')} found, ${plural(read, 'file')} read`,
    chosen < read ? `, ${chosen} reported on` : '',
    incomplete > 0 ? `, ${incomplete} not fully analysed.` : '.',
  ].join('');
}
