import { perObject } from '../util/memo.js';
import type { Handler, Model } from './model.js';
import { compareNodes } from './places.js';
import type { Event, Place, Summary } from './types.js';

/** A call behind which no rule could see. `cause` is the package, or the import that does not resolve. */
export interface Unchecked {
  readonly node: Place;
  readonly cause: { readonly package: string } | { readonly import: string } | undefined;
}

function uncheckedAt(model: Model, event: Event): Unchecked[] {
  const { node } = event;
  if (event.kind === 'library') {
    const name = model.packageHiding(event);
    return name === undefined ? [] : [{ node, cause: { package: name } }];
  }
  if (event.kind !== 'unfollowed') return [];
  return [{ node, cause: event.missing === undefined ? undefined : { import: event.missing } }];
}

const uncheckedIn = perObject((model: Model) =>
  perObject((summary: Summary) => summary.events.flatMap((event) => uncheckedAt(model, event))),
);

/** The calls on a handler's paths that could not be followed. */
export function uncheckedBy(model: Model, handler: Handler): Unchecked[] {
  const summaries = model.summariesOf(handler);
  const isFollowed = (event: Event): boolean =>
    summaries.has(event.summary) && (event.kind === 'library' || (event.kind === 'call' && event.via === 'direct'));
  const calls = [...summaries]
    .flatMap(uncheckedIn(model))
    .filter(({ node, cause }) => cause ?? !model.eventsAt(node).some(isFollowed));
  return [...new Map(calls.map((call) => [call.node, call])).values()].sort((a, b) => compareNodes(a.node, b.node));
}
