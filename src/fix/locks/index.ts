// The locks that keep a server right once its blocking calls wait. They appear only where the model sees a conflict.
import type { Activation, LibraryCall } from '../../flow/types.js';
import type { Model } from '../../handlers/types.js';
import { append, memo, perObject } from '../../project/memo.js';
import type { TS } from '../../project/typescript.js';
import { startupActivationsOf } from '../../queries/dispatchers.js';
import { enclosingFunction } from '../../syntax/nodes.js';
import { Conflicts, type Claim } from './conflicts.js';
import { accessesOf } from './files.js';
import { covers, spanBetween, type Span } from './spans.js';
import { Steps } from './steps.js';
import { Use } from './types.js';

/** One lock, with every place that takes it. Spans that overlap share a lock, so that no two locks ever nest. */
export interface Lock {
  name: string;
  spans: Span[];
  /** The blocking calls and pauses that run under it. */
  inside: Set<TS.Node>;
  /** The blocking calls that use what it guards, under it or not. */
  users: Set<TS.Node>;
}

interface Candidate {
  span: Span;
  families: Set<string>;
}

/** The spans of one function's claims, those that overlap made one. */
function mergedSpans(claims: readonly Claim[]): Candidate[] {
  let candidates: Candidate[] = [];
  for (const { family, first, last } of claims) {
    let next: Candidate = { span: spanBetween(first, last), families: new Set([family]) };
    for (let other; (other = candidates.find(({ span }) => overlap(span, next.span)));) {
      const nodes = [...other.span.nodes, ...next.span.nodes];
      const [start, end] = [
        nodes.reduce((a, b) => (b.pos < a.pos ? b : a)),
        nodes.reduce((a, b) => (b.end > a.end ? b : a)),
      ];
      next = { span: spanBetween(start, end), families: new Set([...other.families, ...next.families]) };
      candidates = candidates.filter((it) => it !== other);
    }
    candidates.push(next);
  }
  return candidates;
}

const overlap = (a: Span, b: Span): boolean =>
  a.nodes.some((it) => covers(b, it)) || b.nodes.some((it) => covers(a, it));

function findLocks(model: Model, pauses: readonly TS.Node[]): Lock[] {
  const steps = new Steps(model, pauses);
  const claims = new Map<TS.Node, Claim[]>();
  for (const claim of Conflicts.claimsIn(model, steps)) append(claims, enclosingFunction(claim.first)!, claim);
  const candidates = new Map([...claims].map(([fn, own]) => [fn, mergedSpans(own)]));

  // Going down from the handlers, a span that is met under another adds its resources to that one's lock.
  const outermost = new Map<Candidate, Set<TS.Node>>();
  const seen = new Map<Candidate | undefined, Set<Activation>>();
  const queue = model.handlers.flatMap(({ roots }) =>
    roots.map((it): [Activation, Candidate | undefined] => [it, undefined]),
  );
  for (const [activation, holder] of queue) {
    const visited = memo(seen, holder, () => new Set());
    if (visited.has(activation)) continue;
    visited.add(activation);
    for (const { node, blocks, callees } of steps.of(activation)) {
      const own = candidates.get(activation.node)?.find(({ span }) => covers(span, node));
      const outer = holder ?? own;
      own?.families.forEach((family) => outer!.families.add(family));
      if (outer && blocks) memo(outermost, outer, () => new Set()).add(node);
      else if (outer) memo(outermost, outer, () => new Set());
      for (const callee of callees) queue.push([callee, outer]);
    }
  }

  let groups: { families: Set<string>; candidates: Candidate[] }[] = [];
  for (const candidate of outermost.keys()) {
    const joined = groups.filter(({ families }) => [...candidate.families].some((it) => families.has(it)));
    const families = new Set([...joined.flatMap((it) => [...it.families]), ...candidate.families]);
    groups = [
      ...groups.filter((it) => !joined.includes(it)),
      { families, candidates: [...joined.flatMap((it) => it.candidates), candidate] },
    ];
  }
  const blocking = model.libraryCalls.filter(({ api }) => api.blocks);
  return groups.map(({ families, candidates: own }) => {
    const names = [...families].sort();
    const isUser = (call: LibraryCall): boolean =>
      steps
        .of(call.activation)
        .some(({ node, uses }) => node === call.node && [...uses.keys()].some(({ family }) => families.has(family)));
    return {
      name: names.map((it) => steps.guarded.get(it)).find((it) => it !== undefined) ?? names.slice(0, 3).join(', '),
      spans: own.map(({ span }) => span),
      inside: new Set(own.flatMap((it) => [...outermost.get(it)!])),
      users: new Set(blocking.filter(isUser).map(({ node }) => node)),
    };
  });
}

const locksIn = perObject((model: Model) => findLocks(model, []));

/** The locks that a new wait at these nodes calls for. */
export function locksFor(model: Model, nodes: readonly TS.Node[]): Lock[] {
  const pauses = nodes.filter((node) => !model.eventsAt(node).some((it) => it.kind === 'library' && it.api.blocks));
  return (pauses.length > 0 ? findLocks(model, pauses) : locksIn(model)).filter(({ inside, users }) =>
    nodes.some((node) => inside.has(node) || users.has(node)),
  );
}

/** The families of files whose content the server reads, at start-up too. */
const readIn = perObject((model: Model): ReadonlySet<string> => {
  const calls = [...startupActivationsOf(model), ...model.activations].flatMap(({ events }) =>
    events.filter((it) => it.kind === 'library'),
  );
  const reads = calls.flatMap((call) => accessesOf(model, call)).filter(({ use }) => use & Use.Read);
  return new Set(reads.map(({ resource }) => resource.family));
});

/** Whether the server also reads a file that one of these calls writes. */
export const isReadBack = (model: Model, calls: readonly LibraryCall[]): boolean =>
  calls.some((call) => accessesOf(model, call).some(({ resource }) => readIn(model).has(resource.family)));
