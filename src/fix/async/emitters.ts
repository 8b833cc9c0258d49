import type { LibraryCall, Value } from '../../flow/types.js';
import type { Model } from '../../handlers/types.js';
import { append, perObject } from '../../project/memo.js';
import type { TS } from '../../project/typescript.js';
import { contains, enclosingFunction } from '../../syntax/nodes.js';
import { perPair } from '../kit/per-pair.js';
import { stepAt, type Step } from './steps.js';
import { ascentOf, reach } from './stretches.js';

export const LISTENS = /^(?:on|once|(?:add|prepend)\w*Listener|pipe)$/;

const startsEmitter = ({ api, callee }: LibraryCall): boolean =>
  !callee.promisified && !!(api.emits ?? api.process?.streams ?? api.process?.callsBack);

/** Whether a value is, or has as a property, something that such a call made. */
function holds(value: Value, test: (origin: LibraryCall) => boolean, depth = 1): boolean {
  return value.some((atom) => {
    if (atom.kind === 'object') {
      return depth > 0 && [...atom.properties.values()].some((cell) => holds(cell.value, test, depth - 1));
    }
    let origin = atom.kind === 'library' ? atom.origin : undefined;
    while (origin && !test(origin)) origin = origin.callee.origin;
    return origin !== undefined;
  });
}

/** Whether a call gives a child, a stream or a socket that it has started, and whose events wait for no listener. */
export const givesEmitter = (model: Model, node: TS.Node): boolean =>
  model.eventsAt(node).some((it) => {
    if (it.kind === 'library') return startsEmitter(it);
    return it.kind === 'call' && it.via === 'direct' && holds(it.callee.result, startsEmitter);
  });

const startsIn = perObject((model: Model) => {
  const starts = new Map<TS.Node, LibraryCall[]>();
  for (const call of model.libraryCalls) if (startsEmitter(call)) append(starts, call.node, call);
  return starts;
});

/** Where code listens to what starts at a node, reads it, or gives it to a library. */
const attendersOf = perPair((model: Model, start: TS.Node): Step[] => {
  const calls = startsIn(model).get(start)!;
  const isIt = (value: Value): boolean => holds(value, (origin) => origin.node === start);
  const uses = new Set(calls.flatMap((it) => it.uses));
  for (const use of uses) for (const next of use.uses) uses.add(next);
  const events = [
    ...[...uses].filter(({ callee }) => LISTENS.test(callee.path.split('.').at(-1)!)),
    ...model.libraryCalls.filter(({ args, callee }) => !/^(?:console|JSON)\./.test(callee.path) && args.some(isIt)),
    ...model.loops.filter(({ over }) => isIt(over)),
  ];
  return [...new Set(events.map(({ node }) => node))].flatMap((node) => stepAt(model, node) ?? []);
});

/** Whether one step may run on this side of another with no break between, in whichever functions they are. */
function adjoins(model: Model, wait: Step, side: 'next' | 'previous', other: Step): boolean {
  const levels = [...ascentOf(model, other, side === 'next' ? 'previous' : 'next').near];
  return [...ascentOf(model, wait, side).near].some((level) =>
    levels.some((it) => it.graph === level.graph && reach(model, level, side).includes(it)),
  );
}

/** What starts before a step and is attended to after it, though it may travel by a field or a table. */
export function emitterAround(model: Model, wait: Step): TS.Node | undefined {
  return [...startsIn(model).keys()].find((node) => {
    const start = enclosingFunction(node) && stepAt(model, node);
    if (!start || !adjoins(model, wait, 'previous', start)) return false;
    // What the starting function attends to itself, on a later call or round, is another child or stream.
    const isOwn = (it: Step): boolean =>
      [...ascentOf(model, it, 'previous').near].some(({ node }) => contains(start.graph.fn, node));
    return attendersOf(model, node).some((it) => !isOwn(it) && adjoins(model, wait, 'next', it));
  });
}
