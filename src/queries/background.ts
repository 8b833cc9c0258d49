// Which work a tool waits for, and which it starts and leaves, as it does a usage ping.
import { causedBy } from '../analysis/call-graph.js';
import type { Model } from '../analysis/model.js';
import { contains } from '../analysis/places.js';
import type { Call, Event, LibraryCall, Summary } from '../analysis/types.js';
import { perObject } from '../util/memo.js';

/** Whether these events, or what they cause, hand an outcome to someone who waits: by a promise made elsewhere, or as a task's result. */
function reportsBack(start: readonly Event[]): boolean {
  const inner = causedBy(start.flatMap((event) => (event.kind === 'call' ? event.callee : [])));
  const reports = ({ api, callee }: LibraryCall): boolean => {
    const promise = callee.path.startsWith('Promise().') ? callee.origin : undefined;
    return promise ? !inner.has(promise.summary) : api.sendsResult !== undefined || callee.path.endsWith('.emit');
  };
  const all = [...start, ...[...inner].flatMap(({ events }) => events)];
  return all.some((event) => event.kind === 'library' && reports(event));
}

/** Whether its function goes on without it, and nothing learns when it ends. */
function isLeft(event: Call | LibraryCall): boolean {
  const { node, summary } = event;
  const { language } = summary;
  // A promise's executor starts the work that settles it.
  if (summary.callers.some((call) => call.via === 'inline' && language.calleeName(call.node) === 'Promise'))
    return false;
  if (event.kind === 'call') {
    if (event.library?.api.callbacks === 'later') return !reportsBack([event]);
    if (event.via !== 'direct' && event.via !== 'continuation') return false;
  }
  const statement = language.discardOf(node);
  return statement !== undefined && !reportsBack(summary.events.filter((it) => contains(statement, it.node)));
}

const waitedIn: (model: Model) => ReadonlySet<Summary> = perObject((model) => {
  // A dispatcher written by hand sends its answer itself, from wherever the work ends.
  const all = causedBy(model.handlers.flatMap(({ result, roots }) => (result ? [] : roots)));
  const waited = new Set(model.handlers.flatMap(({ roots }) => roots));
  for (const { events } of waited) {
    for (const event of events)
      if (
        event.kind === 'call' &&
        event.via !== 'import' &&
        !waited.has(event.callee) &&
        !(mayOutlast(event) && isLeft(event))
      )
        waited.add(event.callee);
  }
  return new Set([...all, ...waited]);
});

/** Most calls that are statements are over when they return, and need no further look. */
const mayOutlast = ({ callee, via }: Call): boolean =>
  via !== 'direct' || callee.language.isAsync(callee.node) || callee.events.some(({ fate }) => fate === 'returned');

/** Whether some handler's answer waits for it. A blocking call holds up every answer. */
export function isWaitedFor(model: Model, event: Event): boolean {
  if (event.kind !== 'library') return waitedIn(model).has(event.summary);
  return event.api.blocks !== undefined || (waitedIn(model).has(event.summary) && !isLeft(event));
}
