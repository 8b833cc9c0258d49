// The locks that keep a server right once its blocking calls wait. They appear only where the model sees a conflict.
import type { Activation, LibraryCall } from '../../flow/types.js';
import type { Model } from '../../handlers/types.js';
import { append, memo, perObject } from '../../project/memo.js';
import type { TS } from '../../project/typescript.js';
import { startupActivationsOf } from '../../queries/dispatchers.js';
import { enclosingFunction } from '../../syntax/nodes.js';
import { perPair } from '../kit/per-pair.js';
import { processFilesOf } from '../references/processes.js';
import { claimsIn, type Claim } from './conflicts.js';
import { accessesOf } from './files.js';
import { covers, spanBetween, type Span } from './spans.js';
import { Steps } from './steps.js';
import { Use } from './types.js';

/** One lock, with every place that takes it. */
export interface Lock {
  name: string;
  spans: Span[];
  /** The blocking calls and pauses that run under it. */
  inside: Set<TS.Node>;
  /** The blocking calls that use what it guards, under it or not. */
  users: Set<TS.Node>;
  /** The other locks that may be held where it is taken. Taking it is a new wait under them. */
  outer: Set<Lock>;
}

/** A span, with the families of resources that it needs. */
interface Section {
  span: Span;
  families: Set<string>;
}

const overlap = (a: Span, b: Span): boolean =>
  a.nodes.some((it) => covers(b, it)) || b.nodes.some((it) => covers(a, it));

/** The sections for one function's claims, those that overlap made one. */
function sectionsOf(claims: readonly Claim[]): Section[] {
  let sections: Section[] = [];
  for (const { family, first, last } of claims) {
    let next: Section = { span: spanBetween(first, last), families: new Set([family]) };
    for (let other; (other = sections.find(({ span }) => overlap(span, next.span)));) {
      const nodes = [...other.span.nodes, ...next.span.nodes];
      const [start, end] = [
        nodes.reduce((a, b) => (b.pos < a.pos ? b : a)),
        nodes.reduce((a, b) => (b.end > a.end ? b : a)),
      ];
      next = { span: spanBetween(start, end), families: new Set([...other.families, ...next.families]) };
      sections = sections.filter((it) => it !== other);
    }
    sections.push(next);
  }
  return sections;
}

/** Which families share a lock. */
class Partition {
  readonly #parents = new Map<string, string>();

  find(family: string): string {
    const parent = this.#parents.get(family);
    return parent === undefined ? family : this.find(parent);
  }

  of({ families }: Section): string {
    return this.find([...families][0]!);
  }

  join(a: string, b: string): void {
    if (this.find(a) !== this.find(b)) this.#parents.set(this.find(a), this.find(b));
  }
}

/** What requests do under each lock, by the family that stands for it. */
interface Nesting {
  /** The sections that some request enters without holding their lock. */
  needed: Set<Section>;
  inside: Map<string, Set<TS.Node>>;
  outer: Map<string, Set<string>>;
}

function nestingOf(steps: Steps, sections: Map<TS.Node, Section[]>, locks: Partition): Nesting {
  const nesting: Nesting = { needed: new Set(), inside: new Map(), outer: new Map() };
  const seen = new Map<string, Set<Activation>>();
  const queue = steps.roots.map((it): [Activation, string[]] => [it, []]);
  for (const [activation, held] of queue) {
    const visited = memo(seen, held.join('\0'), () => new Set());
    if (visited.has(activation)) continue;
    visited.add(activation);
    for (const { node, blocks, callees } of steps.of(activation)) {
      const section = sections.get(activation.node)?.find(({ span }) => covers(span, node));
      const taken = section && !held.includes(locks.of(section)) ? locks.of(section) : undefined;
      const now = taken === undefined ? held : [...held, taken].sort();
      if (taken !== undefined) {
        nesting.needed.add(section!);
        for (const lock of held) memo(nesting.outer, taken, () => new Set()).add(lock);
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

function findLocks(model: Model, roots: readonly Activation[], pauses: readonly TS.Node[]): Lock[] {
  const steps = new Steps(model, roots, pauses);
  const claims = new Map<TS.Node, Claim[]>();
  for (const claim of claimsIn(model, steps)) append(claims, enclosingFunction(claim.first)!, claim);
  if (claims.size === 0) return [];
  const sections = new Map([...claims].map(([fn, own]) => [fn, sectionsOf(own)]));
  const partition = new Partition();
  for (const section of [...sections.values()].flat())
    for (const family of section.families) partition.join(family, partition.of(section));
  // Locks that could wait for each other become one, which a task may take again. So none can deadlock.
  let nesting = nestingOf(steps, sections, partition);
  for (let cycle; (cycle = cycleIn(nesting)); nesting = nestingOf(steps, sections, partition)) partition.join(...cycle);

  const groups = new Map<string, Section[]>();
  for (const section of nesting.needed) append(groups, partition.of(section), section);
  const locks = new Map<string, Lock>();
  for (const [key, group] of groups) {
    const families = [...new Set(group.flatMap((it) => [...it.families]))].sort();
    const name =
      families.map((it) => steps.guarded.get(it)).find((it) => it !== undefined) ?? families.slice(0, 2).join(', ');
    const inside = nesting.inside.get(key) ?? new Set();
    locks.set(key, { name, spans: group.map(({ span }) => span), inside, users: new Set(), outer: new Set() });
  }
  for (const [key, lock] of locks) nesting.outer.get(key)?.forEach((it) => lock.outer.add(locks.get(it)!));
  for (const { node, uses, blocks, calls } of steps.activations.flatMap((it) => steps.of(it)))
    for (const [{ family }, use] of blocks && calls.length > 0 ? uses : [])
      if (use !== Use.Named) locks.get(partition.find(family))?.users.add(node);
  return [...locks.values()];
}

/** The locks of each server, by the handlers that it has. */
const locksIn = perObject<Model, Map<string, Lock[]>>(() => new Map());

/** The handlers that may run in one process with a file. */
const neighboursOf = perPair((model: Model, source: TS.SourceFile) => {
  const files = new Set(processFilesOf(model, source));
  const areNear = model.handlers.map(({ roots }) => roots.some(({ node }) => files.has(node.getSourceFile().fileName)));
  return { key: areNear.join(), roots: model.handlers.flatMap(({ roots }, index) => (areNear[index] ? roots : [])) };
});

/** The locks that a new wait at these nodes calls for. */
export function locksFor(model: Model, nodes: readonly TS.Node[]): Lock[] {
  const pauses = nodes.filter((node) => !model.eventsAt(node).some((it) => it.kind === 'library' && it.api.blocks));
  const { key, roots } = neighboursOf(model, nodes[0]!.getSourceFile());
  const find = (): Lock[] => findLocks(model, roots, pauses);
  const all = pauses.length > 0 ? find() : memo(locksIn(model), key, find);
  const locks = new Set(all.filter(({ inside, users }) => nodes.some((node) => inside.has(node) || users.has(node))));
  for (const { outer } of locks) outer.forEach((it) => locks.add(it));
  return [...locks];
}

/** The families of files whose content the server reads, at start-up too. */
const readIn = perObject((model: Model): ReadonlySet<string> => {
  const activations = [...startupActivationsOf(model), ...model.activations];
  const calls = activations.flatMap(({ events }) => events.filter((it) => it.kind === 'library'));
  const reads = calls.flatMap((call) => accessesOf(model, call)).filter(({ use }) => use & Use.Read);
  return new Set(reads.map(({ resource }) => resource.family));
});

/** Whether the server also reads a file that one of these calls writes. */
export const isReadBack = (model: Model, calls: readonly LibraryCall[]): boolean =>
  calls.some((call) => accessesOf(model, call).some(({ resource }) => readIn(model).has(resource.family)));
