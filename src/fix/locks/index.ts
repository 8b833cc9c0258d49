// The locks that keep a server right once its blocking calls wait. They appear only where the model sees a conflict.
import type { LibraryCall, Summary } from '../../analysis/types.js';
import type { JsModel } from '../../handlers/model.js';
import type { TS } from '../../project/typescript.js';
import { startupSummariesOf } from '../../queries/dispatchers.js';
import { declarationAt } from '../../syntax/declarations.js';
import { enclosingFunction } from '../../syntax/nodes.js';
import { nodeOf } from '../../syntax/places.js';
import { append, memo, perObject } from '../../util/memo.js';
import { perPair } from '../kit/per-pair.js';
import { processFilesOf } from '../references/processes.js';
import { conflictsIn, type Conflict } from './conflicts.js';
import { accessesOf } from './files.js';
import { holds, spanBetween, type Span } from './spans.js';
import { Steps, type Step } from './steps.js';
import { Use } from './types.js';

/** One lock, with every place that takes it. */
export interface Lock {
  name: string;
  /** Of two locks that a request holds at once, it takes the one of lower rank first. */
  rank: number;
  spans: Span[];
  /** The blocking calls and pauses that run under it. */
  inside: Set<TS.Node>;
  /** The blocking calls that use what it guards, under it or not. */
  users: Set<TS.Node>;
  /** The other locks that may be held where it is taken. Taking it is a new wait under them. */
  outer: Set<Lock>;
}

/** A span that needs the lock of one family of resources. */
interface Section {
  span: Span;
  family: string;
  key: string | undefined;
}

const rangeOf = ({ nodes }: Span): [number, number] => [nodes[0]!.pos, nodes.at(-1)!.end];

const isWithin = (inner: Span, outer: Span): boolean =>
  rangeOf(outer)[0] <= rangeOf(inner)[0] && rangeOf(inner)[1] <= rangeOf(outer)[1];

/** The sections for one function's conflicts, the outermost first. Any two lie apart, one within the other, or on one span. */
function sectionsOf(conflicts: readonly Conflict[], steps: readonly Step[]): Section[] {
  const distinct = new Map(conflicts.map((it) => [`${it.family} ${it.first.pos} ${it.last.end}`, it]));
  let parts = [...distinct.values()].map((conflict) => ({
    conflicts: [conflict],
    span: spanBetween(conflict.first, conflict.last, steps),
  }));
  const cross = (a: Span, b: Span): boolean =>
    rangeOf(a)[0] < rangeOf(b)[1] && rangeOf(b)[0] < rangeOf(a)[1] && isWithin(a, b) === isWithin(b, a);
  for (let index = 0; index < parts.length; index++) {
    const part = parts[index]!;
    const other = parts.find((it) => it !== part && cross(it.span, part.span));
    if (!other) continue;
    const all = [...part.conflicts, ...other.conflicts];
    const nodes = all.flatMap(({ first, last }) => [first, last]).sort((a, b) => a.end - b.end);
    const start = nodes.reduce((a, b) => (b.pos < a.pos ? b : a));
    parts = [
      ...parts.filter((it) => it !== part && it !== other),
      { conflicts: all, span: spanBetween(start, nodes.at(-1)!, steps) },
    ];
    index = -1;
  }
  return parts
    .flatMap(({ conflicts: own, span }) =>
      own.map(({ family, key }) => ({ span, family, key: own.length === 1 ? key : undefined })),
    )
    .sort(
      (a, b) =>
        rangeOf(a.span)[0] - rangeOf(b.span)[0] ||
        rangeOf(b.span)[1] - rangeOf(a.span)[1] ||
        (a.family < b.family ? -1 : 1),
    );
}

/** Which families share a lock. */
class Partition {
  readonly #parents = new Map<string, string>();

  find(family: string): string {
    const parent = this.#parents.get(family);
    return parent === undefined ? family : this.find(parent);
  }

  join(a: string, b: string): void {
    if (this.find(a) !== this.find(b)) this.#parents.set(this.find(a), this.find(b));
  }
}

/** Families that are only ever locked together share a lock. */
function partitionBySpans(sections: readonly Section[]): Partition {
  const numbers = new Map(sections.map(({ span }, index) => [span, index]));
  const places = new Map<string, Set<number>>();
  for (const { family, span } of sections) memo(places, family, () => new Set()).add(numbers.get(span)!);
  const [partition, firsts] = [new Partition(), new Map<string, string>()];
  for (const [family, own] of places)
    partition.join(
      family,
      memo(firsts, [...own].join(), () => family),
    );
  return partition;
}

/** What requests do under each lock, by the family that stands for it. */
interface Nesting {
  /** The sections that some request enters without holding their lock. */
  needed: Set<Section>;
  /** The locks that a request takes again while it holds them. */
  retaken: Set<string>;
  inside: Map<string, Set<TS.Node>>;
  outer: Map<string, Set<string>>;
}

function nestingOf(steps: Steps, sections: Map<TS.Node, Section[]>, locks: Partition): Nesting {
  const nesting: Nesting = { needed: new Set(), retaken: new Set(), inside: new Map(), outer: new Map() };
  const seen = new Map<string, Set<Summary>>();
  const queue = steps.roots.map((it): [Summary, string[]] => [it, []]);
  for (const [summary, held] of queue) {
    const visited = memo(seen, held.toSorted().join('\0'), () => new Set());
    if (visited.has(summary)) continue;
    visited.add(summary);
    for (const { node, blocks, callees } of steps.of(summary)) {
      const now = [...held];
      for (const section of sections.get(nodeOf(summary))?.filter(({ span }) => holds(span, node)) ?? []) {
        const lock = locks.find(section.family);
        if (now.includes(lock)) {
          if (held.includes(lock)) nesting.retaken.add(lock);
          continue;
        }
        nesting.needed.add(section);
        for (const outer of now) memo(nesting.outer, lock, () => new Set()).add(outer);
        now.push(lock);
      }
      for (const lock of blocks ? now : []) memo(nesting.inside, lock, () => new Set()).add(node);
      for (const callee of callees) queue.push([callee, now]);
    }
  }
  return nesting;
}

/** Two locks that requests take in either order, at once or by way of others. */
function cycleIn({ outer }: Nesting): [string, string] | undefined {
  for (const [lock, direct] of outer) {
    const above = new Set(direct);
    for (const other of above) {
      if (outer.get(other)?.has(lock)) return [lock, other];
      outer.get(other)?.forEach((it) => above.add(it));
    }
  }
  return undefined;
}

/** Whether a lock can be one for each entry of a map: every span has its key at hand, and none lies under another. */
function isKeyed(group: readonly Section[], { retaken }: Nesting, name: string): boolean {
  const hasKey = ({ span: { nodes }, key, family }: Section): boolean =>
    key !== undefined && family === name && (declarationAt(nodes[0]!, key)?.end ?? Infinity) <= nodes[0]!.pos;
  return !retaken.has(name) && group.every(hasKey);
}

function findLocks(model: JsModel, steps: Steps): Lock[] {
  const conflicts = new Map<TS.Node, Conflict[]>();
  for (const conflict of conflictsIn(model, steps)) append(conflicts, enclosingFunction(conflict.first)!, conflict);
  if (conflicts.size === 0) return [];
  const own = new Map<TS.Node, Summary[]>();
  for (const summary of steps.summaries) append(own, summary.node, summary);
  const stepsIn = (fn: TS.Node): Step[] => own.get(fn)?.flatMap((it) => steps.of(it)) ?? [];
  const sections = new Map([...conflicts].map(([fn, made]) => [fn, sectionsOf(made, stepsIn(fn))]));
  const partition = partitionBySpans([...sections.values()].flat());
  // Locks that could wait for each other become one, which a task may take again. So none can deadlock.
  let nesting = nestingOf(steps, sections, partition);
  for (let cycle; (cycle = cycleIn(nesting)); nesting = nestingOf(steps, sections, partition)) partition.join(...cycle);

  const groups = new Map<string, Section[]>();
  for (const section of nesting.needed) append(groups, partition.find(section.family), section);
  const rankOf = (id: string): number => Math.max(0, ...[...(nesting.outer.get(id) ?? [])].map((it) => rankOf(it) + 1));
  const locks = new Map<string, Lock>();
  for (const [id, group] of groups) {
    const families = [...new Set([...sections.values()].flat().map(({ family }) => family))]
      .filter((it) => partition.find(it) === id)
      .sort();
    const known = families.map((it) => steps.guarded.get(it)).find((it) => it !== undefined);
    const name = known ?? families.slice(0, 2).join(', ');
    const byKey = known === undefined && isKeyed(group, nesting, name);
    const spans = [...new Set(group.map(({ span, key }) => (byKey ? { ...span, key } : span)))];
    locks.set(id, {
      name,
      rank: rankOf(id),
      spans,
      inside: nesting.inside.get(id) ?? new Set(),
      users: new Set(),
      outer: new Set(),
    });
  }
  for (const [id, lock] of locks) nesting.outer.get(id)?.forEach((it) => lock.outer.add(locks.get(it)!));
  for (const { node, uses, blocks, isCall } of steps.summaries.flatMap((it) => steps.of(it))) {
    for (const [{ family }, use] of blocks && isCall ? uses : [])
      if (use !== Use.Named) locks.get(partition.find(family))?.users.add(node);
  }
  return [...locks.values()];
}

/** The locks of each server, by the handlers that it has. */
const locksIn = perObject<JsModel, Map<string, Lock[]>>(() => new Map());

/** The handlers that may run in one process with a file. */
const neighboursOf = perPair((model: JsModel, source: TS.SourceFile) => {
  const files = new Set(processFilesOf(model, source));
  const areNear = model.handlers.map(({ roots }) => roots.some(({ node }) => files.has(node.getSourceFile().fileName)));
  const startup = model.startup.filter(({ node }) => files.has(node.getSourceFile().fileName));
  return {
    key: areNear.join(),
    startup,
    roots: model.handlers.flatMap(({ roots }, index) => (areNear[index] ? roots : [])),
  };
});

/** The locks that a new wait at these nodes calls for. */
export function locksFor(model: JsModel, nodes: readonly TS.Node[]): Lock[] {
  const pauses = nodes.filter((node) => !model.eventsAt(node).some((it) => it.kind === 'library' && it.api.blocks));
  const { key, roots, startup } = neighboursOf(model, nodes[0]!.getSourceFile());
  const find = (): Lock[] => findLocks(model, Steps.from(model, roots, startup, pauses));
  const all = pauses.length > 0 ? find() : memo(locksIn(model), key, find);
  const locks = new Set(all.filter(({ inside, users }) => nodes.some((node) => inside.has(node) || users.has(node))));
  // Locks that share a span are written together.
  for (const { outer, spans } of locks)
    for (const other of all) if (outer.has(other) || other.spans.some((it) => spans.includes(it))) locks.add(other);
  return [...locks];
}

/** The families of files whose content the server reads, at start-up too. */
const readIn = perObject((model: JsModel): ReadonlySet<string> => {
  const summaries = [...startupSummariesOf(model), ...model.summaries];
  const calls = summaries.flatMap(({ events }) => events.filter((it) => it.kind === 'library'));
  const reads = calls.flatMap((call) => accessesOf(model, call)).filter(({ use }) => use & Use.Read);
  return new Set(reads.map(({ resource }) => resource.family + resource.shape));
});

/** Whether the server also reads a file that one of these calls writes. */
export const isReadBack = (model: JsModel, calls: readonly LibraryCall[]): boolean =>
  calls.some((call) =>
    accessesOf(model, call).some(({ resource }) => readIn(model).has(resource.family + resource.shape)),
  );
