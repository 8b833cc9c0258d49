// Where a lock must keep handlers apart that the event loop kept apart before.

import { withCallers } from '../../analysis/call-graph.js';
import { describePlace } from '../../analysis/describe.js';
import { HOLE } from '../../analysis/domain/text.js';
import { isInstance, isNullish } from '../../analysis/domain/values.js';
import { contains, fileOf } from '../../analysis/places.js';
import type { Cell, Event, LibraryCall, Place, Summary, Value } from '../../analysis/types.js';
import { Blocked } from '../../fix/kit/plan.js';
import { hrefsOf } from '../../queries/calls.js';
import { pathAt, writesAt } from '../../queries/file-uses.js';
import { makersOf } from '../../queries/work.js';
import { perObject } from '../../util/memo.js';
import type { PythonModel } from '../handlers/model.js';
import { threaded } from '../interpreter/functions.js';
import {
  docstringOf,
  is,
  isCallable,
  isLoop,
  ownAncestorsOf,
  ownNodesOf,
  type Definition,
  type Node,
  type Of,
  type Statement,
} from '../syntax/nodes.js';
import type { Draft } from './draft.js';
import { makeAsync } from './handlers.js';
import { indentAt, indented, lineEndAt, lineStartAt, standsAlone, styleOf } from './style.js';

/** A variable, a connection, or a file by the end of its path. */
type Resource = Cell | Place | string;

interface Access {
  readonly resource: Resource;
  readonly writes: boolean;
}

const isSetUp = (value: Value): boolean =>
  value.every((atom) => atom.kind === 'library' || isInstance(atom) || isNullish(atom) || atom.kind === 'unknown') &&
  value.some((atom) => atom.kind === 'library' || isInstance(atom));

/** `with lock:`, as opposed to `with open(…):`. */
export const takesLock = (node: Place): node is Of<'With' | 'AsyncWith'> =>
  is(node, 'With', 'AsyncWith') &&
  node.items.some(({ context_expr, optional_vars }) => !optional_vars && is(context_expr, 'Name', 'Attribute'));

function accessesAt(call: LibraryCall): Access[] {
  const { file, probes, makesFolder, query } = call.api;
  if (file && !probes && !makesFolder)
    return file.paths.flatMap((position) =>
      hrefsOf(pathAt(call, position)).map((path) => ({
        resource: path.slice(path.lastIndexOf('/') + 1),
        writes: writesAt(call, position),
      })),
    );
  // A connection that outlives the request takes one statement at a time.
  const maker = query && query.sql.length > 0 ? makersOf([call])[0] : undefined;
  return maker?.task && !/pool|engine/i.test(maker.callee.path) ? [{ resource: maker.node, writes: true }] : [];
}

const storesOf = ({ memory }: PythonModel, summary: Summary): Access[] =>
  ownNodesOf(summary.node).some(takesLock)
    ? []
    : (memory.stores.get(summary) ?? []).flatMap(({ cell, value }) =>
        isSetUp(value) ? [] : { resource: cell, writes: true },
      );

/** What some events touch, with all that they call, outside any lock. */
function accessesUnder(model: PythonModel, start: readonly Event[]): Access[] {
  const accesses: Access[] = [];
  const events = new Set(start);
  const seen = new Set<Summary>();
  for (const event of events) {
    if (ownAncestorsOf(event.node).some(takesLock)) continue;
    if (event.kind === 'library') accesses.push(...accessesAt(event));
    if (event.kind !== 'call' || event.via === 'import' || seen.size === seen.add(event.callee).size) continue;
    accesses.push(...storesOf(model, event.callee));
    for (const inner of event.callee.events) events.add(inner);
  }
  return accesses;
}

function maySame(a: Resource, b: Resource): boolean {
  if (typeof a !== 'string' || typeof b !== 'string') return a === b;
  const [first, second] = [a, b].map((name) => name.slice(name.lastIndexOf(HOLE) + 1)) as [string, string];
  return a === b || (a.includes(HOLE) && second.endsWith(first)) || (b.includes(HOLE) && first.endsWith(second));
}

const conflict = (ours: readonly Access[], theirs: readonly Access[]): boolean =>
  ours.some((a) => theirs.some((b) => (a.writes || b.writes) && maySame(a.resource, b.resource)));

/** A handler's own function as it runs on the loop, with all that it touches. */
interface User {
  readonly summary: Summary;
  readonly accesses: readonly Access[];
}

const usersIn = perObject((model: PythonModel): User[] => {
  const summaries = new Set(
    model.handlers.flatMap((handler) =>
      [...model.summariesOf(handler)].filter((it) => it.node === handler.definition && !threaded.has(it)),
    ),
  );
  return [...summaries].map((summary) => ({
    summary,
    accesses: [...storesOf(model, summary), ...accessesUnder(model, summary.events)],
  }));
});

/** The handlers that must take turns once these calls let others run, through any chain of conflicts. */
function rivalsOf(model: PythonModel, boundaries: readonly Event[]): User[] {
  const all = usersIn(model);
  const above = withCallers(boundaries.map(({ summary }) => summary));
  const group = new Set(
    all.filter((user) => above.has(user.summary) && all.some((other) => conflict(user.accesses, other.accesses))),
  );
  for (const user of group) for (const other of all) if (conflict(user.accesses, other.accesses)) group.add(other);
  return [...group];
}

const blocksOf = (node: Node): (readonly Statement[])[] =>
  ['body', 'orelse', 'finalbody']
    .map((field) => (node as unknown as Record<string, unknown>)[field])
    .filter((it): it is Statement[] => Array.isArray(it));

/** The fewest statements of one block that hold all of some nodes. */
function spanAround(fn: Definition, nodes: readonly Place[]): readonly Statement[] {
  const body = fn.body.filter((it) => it !== docstringOf(fn) && !is(it, 'Global', 'Nonlocal'));
  const holds = (block: readonly Statement[]): boolean =>
    block.length > 0 && nodes.every(({ pos, end }) => block[0]!.pos <= pos && end <= block.at(-1)!.end);
  // A lock within a loop would be given up between its turns, and an `elif` is no statement of its own.
  const candidates = ownNodesOf(fn)
    .filter((it) => it !== fn && !isLoop(it) && !isCallable(it) && !ownAncestorsOf(it).some(isLoop))
    .flatMap(blocksOf);
  const block =
    candidates.findLast((it) => holds(it) && standsAlone(it[0]!) && !it[0]!.getText().startsWith('elif')) ?? body;
  const touches = (statement: Statement): boolean => nodes.some((node) => contains(statement, node));
  return nodes.length === 0 ? body : block.slice(block.findIndex(touches), block.findLastIndex(touches) + 1);
}

/** Puts the conflicting steps of every handler under one lock. Call it last, since it takes the draft's edits in. Gives its caveats. */
export function lockConflicts(model: PythonModel, draft: Draft, boundaries: readonly Event[]): string[] {
  const rivals = rivalsOf(model, boundaries);
  const [first] = rivals;
  if (!first) return [];
  const far = rivals.find(({ summary }) => fileOf(summary.node) !== fileOf(first.summary.node));
  if (far)
    throw new Blocked(
      `it needs a lock that ${describePlace(first.summary.node)} and ${describePlace(far.summary.node)} share`,
    );
  const contended = rivals.flatMap(({ accesses }) => accesses);
  const { resource } = contended.find(({ writes }) => writes)!;
  const name = `${typeof resource === 'string' ? 'files' : 'pos' in resource ? 'connection' : 'state'}_lock`;
  const spans = rivals
    .map(({ summary }) => {
      const fn = summary.node as Definition;
      const inner = model.callsTo(fn).find((call) => rivals.some((it) => withCallers([call.summary]).has(it.summary)));
      if (inner) throw new Blocked(`a lock in \`${fn.name}\` would be taken twice from ${describePlace(inner.node)}`);
      const steps = summary.events.filter((event) => conflict(accessesUnder(model, [event]), contended));
      return spanAround(fn, storesOf(model, summary).length > 0 ? [] : steps.map(({ node }) => node));
    })
    .sort((a, b) => a[0]!.pos - b[0]!.pos || b.at(-1)!.end - a.at(-1)!.end);
  const caveats = rivals.flatMap(({ summary }) => makeAsync(model, draft, summary.node));
  let done = 0;
  for (const span of spans) {
    const [start, last] = [span[0]!, span.at(-1)!];
    if (last.end <= done) continue;
    if (start.pos < done || !standsAlone(start))
      throw new Blocked(`the steps at ${describePlace(start)} cannot be put under one lock`);
    const source = start.getSourceFile();
    const lock = draft.helper(start, { name, code: `${name} = {{asyncio}}.Lock()` });
    done = lineEndAt(source.text, last.end);
    draft.rework(
      start,
      lineStartAt(source.text, start.pos),
      done,
      (code) => `${indentAt(start)}async with ${lock}:\n${indented(code, styleOf(source).unit)}`,
    );
  }
  return [
    `Handlers that use the same ${name.replace('_lock', '')} take turns under \`${name}\`, and a cancelled call gives it up while its thread runs on`,
    ...caveats,
  ];
}
