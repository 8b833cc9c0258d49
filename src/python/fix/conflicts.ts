// Which code the event loop kept apart, and a new `await` would let interleave.

import { eventsUnder } from '../../analysis/call-graph.js';
import { originsOf } from '../../analysis/domain/objects.js';
import { HOLE } from '../../analysis/domain/text.js';
import { atomsOf, isInstance, isString, isTaint } from '../../analysis/domain/values.js';
import { inputsIn } from '../../analysis/taint/taints.js';
import type { Cell, Event, LibraryCall, Place, Summary, Value } from '../../analysis/types.js';
import { hrefsOf } from '../../queries/calls.js';
import { pathAt, writesAt } from '../../queries/file-uses.js';
import { append, memo, perObject } from '../../util/memo.js';
import type { PythonModel } from '../handlers/model.js';
import { isCollection } from '../interpreter/objects.js';
import { apiOf, threaded } from '../machine.js';
import { is, ownAncestorsOf, ownNodesOf, type Definition, type Node, type Of } from '../syntax/nodes.js';
import { changedBy, variableAt } from './variables.js';

/** A variable, the call that made a connection, or a file by the end of its path. */
type Resource = Cell | Variable | Place | string;

/** A variable or a field by its name, since the model does not say where each is read. */
interface Variable {
  readonly variable: string;
}

const variables = new Map<string, Variable>();
const variableNamed = (variable: string): Variable => memo(variables, variable, () => ({ variable }));

const isVariable = (resource: Resource): resource is Variable => typeof resource !== 'string' && 'variable' in resource;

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

/** Whether each request that gets to a function makes a temporary folder, in which its paths of unknown root are taken to lie. */
function hasPrivateFolder(model: PythonModel, summary: Summary): boolean {
  const served = servedPrivately(model);
  return served.size > 0 && (model.reachOf([summary])?.handlers ?? []).every((handler) => served.has(handler));
}

const servedPrivately = perObject((model: PythonModel) => {
  const makers = model.libraryCalls.filter((call) => apiOf(call).makesPrivateFolder && !call.task);
  return new Set(model.reachOf(makers.map(({ summary }) => summary))?.handlers);
});

function fileAccessesAt(model: PythonModel, call: LibraryCall, position: number): Access[] {
  const path = pathAt(call, position);
  const names = hrefsOf(path).map((it) => it.slice(it.lastIndexOf('/') + 1));
  if (hrefsOf(path).every((it) => it.startsWith(HOLE)) && hasPrivateFolder(model, call.summary)) return [];
  // Of a path with nothing spelled out and nothing from the caller, such as a temporary file's, no conflict is seen.
  return names
    .filter((name) => name !== HOLE || inputsIn(path).length > 0)
    .map((resource) => ({ resource, writes: writesAt(call, position) }));
}

function accessesAt(model: PythonModel, call: LibraryCall): Access[] {
  const { file, probes, makesFolder } = call.api;
  if (file && !probes && !makesFolder) return file.paths.flatMap((position) => fileAccessesAt(model, call, position));
  const maker = originsOf(call.callee).find((it) => apiOf(it).oneAtATime);
  const isShared = maker && (apiOf(maker).oneAtATime === 'all' || outlivesRequest(model, maker));
  return isShared ? [{ resource: maker.node, writes: true }] : [];
}

/** Making a client twice, where two first calls meet, does no harm. */
const isSetUp = (value: Value): boolean =>
  value.some((atom) => atom.kind === 'library' || isInstance(atom)) &&
  !value.some((atom) => isString(atom) || isTaint(atom) || isCollection(atom));

/** A call or a mention of a variable. A change that is made through another name has the whole function for its node. */
export interface Step {
  readonly node: Place;
  readonly accesses: readonly Access[];
}

const knownSteps = perObject<PythonModel, Map<Summary, Step[]>>(() => new Map());

/** Where a function itself reads and changes the state that requests share. */
const ownStepsOf = (model: PythonModel, summary: Summary): Step[] =>
  memo(knownSteps(model), summary, () => {
    const all = ownNodesOf(summary.node);
    const stores = all.some(takesLock) ? [] : (model.memory.stores.get(summary) ?? []);
    const cells = stores.flatMap(({ cell, value }) => (isSetUp(value) ? [] : { resource: cell, writes: true }));
    const steps = all.flatMap((node) => {
      const changed = cells.length > 0 ? changedBy(node) : undefined;
      const name = changed ?? variableAt(node);
      if (!name || ownAncestorsOf(node).some(takesLock)) return [];
      return {
        node,
        accesses: [{ resource: variableNamed(name), writes: name === changed }, ...(changed ? cells : [])],
      };
    });
    const isHidden = cells.length > 0 && !steps.some(({ accesses }) => accesses.length > 1);
    return isHidden ? [...steps, { node: summary.node, accesses: cells }] : steps;
  });

/** Whether a function is where the loop hands control to plain code: an `async def`, or a handler that can become one. */
export const isEntered = (model: PythonModel, { node, callers }: Summary): boolean =>
  is(node, 'AsyncFunctionDef') ||
  (callers.some(({ via }) => via === 'handler') && model.handlers.some(({ definition }) => definition === node));

/** What an event touches before the loop gets control again, outside any lock. */
function accessesUnder(model: PythonModel, start: Event): Access[] {
  const accesses: Access[] = [];
  const events = new Set([start]);
  const seen = new Set<Summary>();
  for (const event of events) {
    if (ownAncestorsOf(event.node).some(takesLock)) continue;
    if (event.kind === 'library' && event.api.blocks) accesses.push(...accessesAt(model, event));
    if (event.kind !== 'call' || event.via === 'import' || seen.size === seen.add(event.callee).size) continue;
    if (threaded.has(event.callee) || is(event.callee.node, 'AsyncFunctionDef')) continue;
    accesses.push(...ownStepsOf(model, event.callee).flatMap((it) => it.accesses));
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

/** A function that the loop enters, with its steps that may need a lock. */
export interface User {
  readonly fn: Definition;
  readonly steps: readonly Step[];
}

export const suspends = (node: Node): boolean => is(node, 'Await', 'AsyncWith', 'AsyncFor', 'Yield');

const mayBlock = (event: Event): boolean =>
  eventsUnder([event]).some((it) => it.kind === 'library' && it.api.blocks !== undefined);

/** The steps that a new `await` may part or move: those with no `await` between them and a blocking call. */
function tornIn(fn: Place, steps: readonly Step[], blocking: readonly Event[]): Step[] {
  const waits = ownNodesOf(fn).filter(suspends);
  const stretchOf = ({ node }: Step | Event): number => waits.filter(({ end }) => end <= node.pos).length;
  const stretches = new Set(blocking.map(stretchOf));
  return steps.filter((step) => (step.node === fn ? stretches.size > 0 : stretches.has(stretchOf(step))));
}

function accessesIn(steps: readonly Step[]): Access[] {
  const writes = new Map<Resource, boolean>();
  for (const it of steps.flatMap(({ accesses }) => accesses))
    writes.set(it.resource, it.writes || writes.get(it.resource) === true);
  return Array.from(writes, ([resource, isWritten]) => ({ resource, writes: isWritten }));
}

/** The steps that conflict with some accesses, cut down to those conflicts. */
const contending = (steps: readonly Step[], others: readonly Access[]): Step[] =>
  steps
    .map((step) => ({ ...step, accesses: accessesIn([step]).filter((it) => conflict([it], others)) }))
    .filter(({ accesses }) => accesses.length > 0);

const usersIn = perObject((model: PythonModel): User[] => {
  const entered = model.summaries.filter((summary) => !threaded.has(summary) && isEntered(model, summary));
  const users = entered.map((summary) => {
    const calls = summary.events.map((event) => ({ node: event.node, accesses: accessesUnder(model, event) }));
    const steps = [...ownStepsOf(model, summary), ...calls];
    return {
      fn: summary.node as Definition,
      steps,
      torn: tornIn(summary.node, steps, summary.events.filter(mayBlock)),
    };
  });
  // A variable is read at once, so only its writers can be seen half done.
  const torn = accessesIn(users.flatMap((it) => it.torn)).filter((it) => it.writes || !isVariable(it.resource));
  const all = accessesIn(users.flatMap(({ steps }) => steps));
  const atStake = torn.filter((it) => conflict([it], all)).map(({ resource }) => ({ resource, writes: true }));
  return users.map(({ fn, steps }) => ({ fn, steps: contending(steps, atStake) }));
});

/** For each function that conflicts with any, itself included: all that it does through a chain of conflicts. */
const groupsIn = perObject((model: PythonModel): Map<Place, User[]> => {
  const byFunction = new Map<Definition, Step[]>();
  for (const { fn, steps } of usersIn(model)) for (const step of steps) append(byFunction, fn, step);
  const all = Array.from(byFunction, ([fn, steps]) => ({ fn, steps, accesses: accessesIn(steps) }));
  const groups = new Map<Place, User[]>();
  for (const first of all) {
    if (groups.has(first.fn)) continue;
    const group = new Set(all.filter((other) => conflict(first.accesses, other.accesses)));
    for (const user of group) for (const other of all) if (conflict(user.accesses, other.accesses)) group.add(other);
    const contended = accessesIn([...group].flatMap(({ steps }) => steps));
    const users = [...group].map(({ fn, steps }) => ({ fn, steps: contending(steps, contended) }));
    for (const { fn } of users) groups.set(fn, users);
  }
  return groups;
});

/** The functions that must take turns once these gain an `await`. */
export const rivalsOf = (model: PythonModel, functions: readonly Place[]): User[] =>
  [...new Set(functions.map((fn) => groupsIn(model).get(fn)))].flatMap((group) => group ?? []);
