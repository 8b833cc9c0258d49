// What makes a piece of code run outside a handler: a timer, a signal, a hook, a route.

import { onlyString } from '../../analysis/domain/text.js';
import type { Model } from '../../analysis/model.js';
import { isModule } from '../../analysis/places.js';
import type { Call, Event, LibraryCall, Place, Summary } from '../../analysis/types.js';
import { lastMemberOf } from '../../catalog/paths.js';
import { perObject } from '../../util/memo.js';
import { modulesOf, startupSummariesOf } from '../dispatchers.js';

/** A place in one run of its function. */
export type Step = Pick<Event, 'node' | 'summary'>;

export const isOneOf = <Word>(words: readonly Word[], word: Word | undefined): boolean =>
  word !== undefined && words.includes(word);

export function libraryCallsIn(summaries: Iterable<Summary>): LibraryCall[] {
  const calls: LibraryCall[] = [];
  for (const { events } of summaries) for (const event of events) if (event.kind === 'library') calls.push(event);
  return calls;
}

/** The library calls outside any handler, those of routes and listeners included. */
export const startupCallsOf: (model: Model) => readonly LibraryCall[] = perObject((model) =>
  libraryCallsIn(startupSummariesOf(model)),
);

/** The library call that was given a callback. The call of a bound function does not say. */
export const giverOf = ({ via, library, summary, node }: Call): LibraryCall | undefined =>
  library ?? (via === 'callback' ? libraryCallsIn([summary]).find((call) => call.node === node) : undefined);

/** The calls of the functions that a library call was given. */
export const callbacksOf = ({ summary, node }: LibraryCall): Call[] =>
  summary.events.filter(
    (event): event is Call => event.kind === 'call' && event.via === 'callback' && event.node === node,
  );

/** The event that a call listens to. */
export const eventNameOf = (call: LibraryCall | undefined): string | undefined => onlyString(call?.args[0]);

/** The member that a callback was assigned to, such as `onclose`. */
export function hookOf({ via, summary, node }: Call): string | undefined {
  const write = via === 'callback' && summary.events.find((event) => event.kind === 'write' && event.node === node);
  return write && write.kind === 'write' ? lastMemberOf(write.target.path) : undefined;
}

export function isTimer(call: LibraryCall | undefined): boolean {
  return isOneOf(['interval', 'timeout', 'job'], call?.api.keepsAlive);
}

/** Each run of a function or a module, in a handler or not. */
export function runsOf(model: Model, owner: Place): Summary[] {
  const runs = isModule(owner) ? [modulesOf(model).get(owner)] : model.callsTo(owner).map(({ callee }) => callee);
  return [...new Set(runs)].filter((run) => run !== undefined);
}

/**
 * Whether some chain of calls to a step is one that counts. `judge` sees the step and then each call that leads to it,
 * until it answers for that chain. A chain that it leaves open up to its start counts as `atStart` says.
 */
export function isReached(
  first: Step,
  judge: (step: Step, call: Call | undefined) => boolean | undefined,
  { atStart }: { atStart: boolean },
): boolean {
  const own = judge(first, undefined);
  if (own !== undefined) return own;
  const open = new Set([first.summary]);
  for (const { callers, node } of open) {
    if (atStart && (callers.length === 0 || isModule(node))) return true;
    for (const call of isModule(node) ? [] : callers) {
      const answer = judge(call, call);
      if (answer) return true;
      if (answer === undefined) open.add(call.summary);
    }
  }
  return false;
}
