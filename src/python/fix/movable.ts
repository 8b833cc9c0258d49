// Whether work can move to a thread, with an `await` in its place.

import { eventsUnder } from '../../analysis/call-graph.js';
import { describeCallee, describePlace } from '../../analysis/describe.js';
import { originsOf, peek } from '../../analysis/domain/objects.js';
import { onlyConstant } from '../../analysis/domain/values.js';
import { contains } from '../../analysis/places.js';
import type { Event, Place } from '../../analysis/types.js';
import { KEYWORDS } from '../../catalog/python/types.js';
import { Blocked } from '../../fix/kit/plan.js';
import { usesOf } from '../../queries/deadlines.js';
import type { PythonModel } from '../handlers/model.js';
import { apiOf, threaded } from '../machine.js';
import {
  functionAround,
  is,
  isComprehension,
  lastNameOf,
  nodesUnder,
  ownAncestorsOf,
  ownNodesOf,
  type Node,
} from '../syntax/nodes.js';
import { outlivesRequest } from './conflicts.js';
import { isSpelledIn } from './users.js';

const ON_TRIO = /backend\s*=\s*["']trio|\btrio\.run\(/;
const OF_THE_LOOP = /^(?:asyncio|anyio|signal|mcp\.Context)\b/;

function requireUnbound(model: PythonModel, work: readonly Event[]): void {
  const inside = new Set(work.map(({ node }) => node));
  for (const event of work) {
    if (event.kind === 'call' && event.via !== 'import' && is(event.callee.node, 'AsyncFunctionDef'))
      throw new Blocked(`it starts a coroutine at ${describePlace(event.node)}`);
    if (event.kind !== 'library') continue;
    if (OF_THE_LOOP.test(event.callee.path))
      throw new Blocked(`\`${describeCallee(event)}\` at ${describePlace(event.node)} needs the event loop's thread`);
    const maker = [event, ...originsOf(event.callee)].find((it) => apiOf(it).belongsToThread);
    const option = maker && apiOf(maker).belongsToThread?.unless;
    if (!maker || (option && onlyConstant(peek(maker.args.at(KEYWORDS)!, option))?.value === false)) continue;
    const isConfined =
      inside.has(maker.node) &&
      !outlivesRequest(model, maker) &&
      usesOf(model, maker).every(({ node }) => inside.has(node));
    if (!isConfined)
      throw new Blocked(`the connection from ${describePlace(maker.node)} belongs to the thread that made it`);
  }
}

/** A `with` that binds no name is there for what it holds, such as a lock or a redirection. */
const isHold = (node: Node): boolean =>
  is(node, 'With') &&
  node.items.some(
    ({ context_expr: it, optional_vars }) => !optional_vars && !(is(it, 'Call') && lastNameOf(it.func) === 'suppress'),
  );

const isAcquire = (node: Node): boolean =>
  is(node, 'Call') && lastNameOf(node.func) === 'acquire' && !is(node.parent, 'Await');

/** What may be held at a place, and would stay so while other requests run. `others` is the rest of its function's work. */
function holdAt(place: Node, others: readonly Event[]): Place | undefined {
  const ancestors = ownAncestorsOf(place);
  const items = ancestors.flatMap((it) => (is(it, 'With') ? it.items : []));
  const codeUnder = (events: readonly Event[]): Node[] =>
    eventsUnder(events).flatMap((it) =>
      it.kind === 'call' && it.via !== 'import' && !threaded.has(it.callee) ? ownNodesOf(it.callee.node) : [],
    );
  const entering = others.filter(({ node }) => items.some(({ context_expr }) => contains(context_expr, node)));
  const holdsAcrossYield = (it: Node): boolean => isHold(it) && ownNodesOf(it).some((inner) => is(inner, 'Yield'));
  const isKept = (it: Node): boolean =>
    isAcquire(it) && !ownNodesOf(functionAround(it)!).some((other) => lastNameOf(other) === 'release');
  return (
    ancestors.find(isHold) ??
    codeUnder(entering).find((it) => holdsAcrossYield(it) || isAcquire(it)) ??
    ownNodesOf(functionAround(place)!).find((it) => isAcquire(it) && !contains(place, it)) ??
    codeUnder(others).find(isKept)
  );
}

/** Throws where the code at a place cannot run in a thread. `moved` is its work, and `own` that of its whole function. */
export function requireMovable(model: PythonModel, place: Node, moved: readonly Event[], own: readonly Event[]): void {
  const [ancestors, where] = [ownAncestorsOf(place), describePlace(place)];
  if (isSpelledIn(model, ON_TRIO)) throw new Blocked('the server may run on Trio, which `asyncio` does not serve');
  const hold = holdAt(
    place,
    own.filter((it) => !moved.includes(it)),
  );
  if (hold)
    throw new Blocked(`what ${describePlace(hold)} takes would be held across an \`await\`, which could deadlock`);
  const change = eventsUnder(own).find((it) => it.kind === 'library' && apiOf(it).changesProcess);
  if (change)
    throw new Blocked(`${describePlace(change.node)} changes the whole process, which other requests would see`);
  if (ancestors.filter(isComprehension).length > 1)
    throw new Blocked(`before Python 3.11, the nested comprehension at ${where} takes no \`await\``);
  if (
    ancestors.some((it) => is(it, 'ExceptHandler')) &&
    (is(place, 'With') || moved.some(({ kind }) => kind === 'call'))
  )
    throw new Blocked(`a thread would not see the exception that is handled at ${where}`);
  if (ancestors.some((it) => is(it, 'Try') && nodesUnder(it).some((inner) => lastNameOf(inner) === 'StopIteration')))
    throw new Blocked('`StopIteration` cannot come back from a thread');
  requireUnbound(model, eventsUnder(moved));
}
