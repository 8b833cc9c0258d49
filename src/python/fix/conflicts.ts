// Which code the event loop kept apart, and a new `await` would let interleave.

import { causedBy } from '../../analysis/call-graph.js';
import { originsOf } from '../../analysis/domain/objects.js';
import { HOLE } from '../../analysis/domain/text.js';
import { atomsOf, isInstance, isString, isTaint } from '../../analysis/domain/values.js';
import { inputsIn } from '../../analysis/taint/taints.js';
import type { Cell, Event, LibraryCall, Place, Summary, Value } from '../../analysis/types.js';
import { hrefsOf } from '../../queries/calls.js';
import { pathAt, writesAt } from '../../queries/file-uses.js';
import { memo, perObject } from '../../util/memo.js';
import type { PythonModel } from '../handlers/model.js';
import { isCollection } from '../interpreter/attributes.js';
import { threaded } from '../interpreter/functions.js';
import { apiOf } from '../machine.js';
import { scopeOf } from '../syntax/names.js';
import { functionAround, is, ownAncestorsOf, ownNodesOf, type Node, type Of } from '../syntax/nodes.js';

/** A variable, the call that made a connection, or a file by the end of its path. */
type Resource = Cell | Variable | Place | string;

/** A variable or a field by its name, since the model does not say where each is read. */
interface Variable {
  readonly variable: string;
}

const variables = new Map<string, Variable>();
export const variableNamed = (variable: string): Variable => memo(variables, variable, () => ({ variable }));

export const isVariable = (resource: Resource): resource is Variable =>
  typeof resource !== 'string' && 'variable' in resource;

const MUTATOR = /^(?:append|add|extend|insert|update|pop|remove|setdefault|clear)$/;

export interface Access {
  readonly resource: Resource;
  readonly writes: boolean;
}

/** `with lock:`, as opposed to `with open(…):`. */
export const takesLock = (node: Place): node is Of<'With' | 'AsyncWith'> =>
  is(node, 'With', 'AsyncWith') &&
  node.items.some(
    ({ context_expr, optional_vars }) => !optional_vars && is(context_expr, 'Name', 'Attribute', 'Subscript'),
  );

/** The calls that made the library values which requests leave in shared state. */
const keptIn = perObject(
  ({ memory }: PythonModel) =>
    new Set(
      [...memory.stores.values()]
        .flat()
        .flatMap(({ value }) => atomsOf(value, 'library').flatMap(originsOf))
        .map(({ node }) => node),
    ),
);

export const outlivesRequest = (model: PythonModel, maker: LibraryCall): boolean =>
  maker.task !== undefined || keptIn(model).has(maker.node);

function fileAccessesAt(call: LibraryCall, position: number): Access[] {
  const path = pathAt(call, position);
  const names = hrefsOf(path).map((it) => it.slice(it.lastIndexOf('/') + 1));
  // Of a path with nothing spelled out and nothing from the caller, such as a temporary file's, no conflict is seen.
  return names
    .filter((name) => name !== HOLE || inputsIn(path).length > 0)
    .map((resource) => ({ resource, writes: writesAt(call, position) }));
}

function accessesAt(model: PythonModel, call: LibraryCall): Access[] {
  const { file, probes, makesFolder, query, vendor } = call.api;
  if (file && !probes && !makesFolder) return file.paths.flatMap((position) => fileAccessesAt(call, position));
  const maker = (query ?? vendor) ? originsOf(call.callee).find((it) => apiOf(it).oneAtATime) : undefined;
  const isShared = maker && (apiOf(maker).oneAtATime === 'all' || outlivesRequest(model, maker));
  return isShared ? [{ resource: maker.node, writes: true }] : [];
}

/** Making a client twice, where two first calls meet, does no harm. */
const isSetUp = (value: Value): boolean =>
  value.some((atom) => atom.kind === 'library' || isInstance(atom)) &&
  !value.some((atom) => isString(atom) || isTaint(atom) || isCollection(atom));

/** The name of a variable outside a function, or of a field, that a node mentions. */
export function variableAt(node: Node): string | undefined {
  if (is(node, 'Attribute')) return node.attr;
  return is(node, 'Name') && scopeOf(node.id, node) !== functionAround(node) ? node.id : undefined;
}

/** The variable whose value a node assigns or changes. */
function changedBy(node: Node): string | undefined {
  const isStore = is(node, 'Name', 'Attribute', 'Subscript') && node.ctx.nodeType !== 'Load';
  const isMutator = is(node, 'Attribute') && is(node.parent, 'Call') && MUTATOR.test(node.attr);
  if (!isStore && !isMutator) return undefined;
  let target: Node = isMutator ? node.value : node;
  while (is(target, 'Subscript')) target = target.value;
  return variableAt(target);
}

/** What a function itself reads and changes of the state that requests share. */
export const variablesOf = (model: PythonModel, summary: Summary): Access[] =>
  memo(knownVariables(model), summary, () => findVariables(model, summary));

const knownVariables = perObject((_: PythonModel) => new Map<Summary, Access[]>());

function findVariables({ memory }: PythonModel, summary: Summary): Access[] {
  const nodes = ownNodesOf(summary.node).filter((it) => !ownAncestorsOf(it).some(takesLock));
  const cells = ownNodesOf(summary.node).some(takesLock)
    ? []
    : (memory.stores.get(summary) ?? []).filter(({ value }) => !isSetUp(value));
  const named = (nameAt: typeof variableAt, writes: boolean): Access[] =>
    [...new Set(nodes.flatMap((it) => nameAt(it) ?? []))].map((name) => ({ resource: variableNamed(name), writes }));
  return [
    ...cells.map(({ cell }) => ({ resource: cell, writes: true })),
    ...(cells.length > 0 ? named(changedBy, true) : []),
    ...named(variableAt, false),
  ];
}

/** Whether a function is where the loop hands control to plain code: an `async def`, or a handler that can become one. */
export const isEntered = (model: PythonModel, { node, callers }: Summary): boolean =>
  is(node, 'AsyncFunctionDef') ||
  (callers.some(({ via }) => via === 'handler') && model.handlers.some(({ definition }) => definition === node));

/** What an event touches before the loop gets control again, outside any lock. */
export function accessesUnder(model: PythonModel, start: Event): Access[] {
  const accesses: Access[] = [];
  const events = new Set([start]);
  const seen = new Set<Summary>();
  for (const event of events) {
    if (ownAncestorsOf(event.node).some(takesLock)) continue;
    if (event.kind === 'library' && event.api.blocks) accesses.push(...accessesAt(model, event));
    if (event.kind !== 'call' || event.via === 'import' || seen.size === seen.add(event.callee).size) continue;
    if (threaded.has(event.callee) || is(event.callee.node, 'AsyncFunctionDef')) continue;
    accesses.push(...variablesOf(model, event.callee));
    for (const inner of event.callee.events) events.add(inner);
  }
  return accesses;
}

function maySame(a: Resource, b: Resource): boolean {
  if (typeof a !== 'string' || typeof b !== 'string') return a === b;
  const [first, second] = [a, b].map((name) => name.slice(name.lastIndexOf(HOLE) + 1)) as [string, string];
  return a === b || (a.includes(HOLE) && second.endsWith(first)) || (b.includes(HOLE) && first.endsWith(second));
}

export const conflict = (ours: readonly Access[], theirs: readonly Access[]): boolean =>
  ours.some((a) => theirs.some((b) => (a.writes || b.writes) && maySame(a.resource, b.resource)));

/** A function that the loop enters, with all that it touches from there. */
export interface User {
  readonly summary: Summary;
  readonly accesses: readonly Access[];
}

const usersIn = perObject((model: PythonModel): User[] => {
  const users = model.summaries
    .filter((summary) => !threaded.has(summary) && isEntered(model, summary))
    .map((summary) => {
      const all = [...variablesOf(model, summary), ...summary.events.flatMap((event) => accessesUnder(model, event))];
      const written = new Set(all.filter(({ writes }) => writes).map(({ resource }) => resource));
      return {
        summary,
        accesses: [...new Set(all.map(({ resource }) => resource))].map((resource) => ({
          resource,
          writes: written.has(resource),
        })),
      };
    });
  // Only a writer that comes to wait can be seen half done, so no other makes a variable's readers take turns.
  const waits = ({ summary }: User): boolean =>
    [...causedBy([summary])].some(({ events }) => events.some((it) => it.kind === 'library' && it.api.blocks));
  const torn = new Set(
    users
      .filter(waits)
      .flatMap(({ accesses }) => accesses.flatMap(({ resource, writes }) => (writes ? [resource] : []))),
  );
  return users.map(({ summary, accesses }) => ({
    summary,
    accesses: accesses.filter(({ resource }) => !isVariable(resource) || torn.has(resource)),
  }));
});

/** The functions that must take turns once these gain an `await`, through any chain of conflicts. */
export function rivalsOf(model: PythonModel, functions: readonly Place[]): User[] {
  const all = usersIn(model);
  const group = new Set(
    all.filter(
      (user) => functions.includes(user.summary.node) && all.some((other) => conflict(user.accesses, other.accesses)),
    ),
  );
  for (const user of group) for (const other of all) if (conflict(user.accesses, other.accesses)) group.add(other);
  return [...group];
}
