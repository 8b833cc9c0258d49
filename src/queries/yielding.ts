import { causedBy } from '../analysis/call-graph.js';
import { contains } from '../analysis/places.js';
import type { Event, Place, Summary } from '../analysis/types.js';

const IMMEDIATE = /^(?:Promise\b|JSON\.|console\.|process\.nextTick|queueMicrotask|crypto\.create(?:Hash|Hmac)|Math\.)/;

/** Whether waiting for what this does may hand control back to the event loop. */
function mayWait(event: Event): boolean {
  if (event.kind !== 'library') return event.kind === 'unfollowed';
  const { blocks, clock, passes, file } = event.api;
  return !(blocks ?? clock ?? (passes && !file)) && !IMMEDIATE.test(event.callee.path);
}

/** Whether the code under `root`, as this summary runs it, ever lets other requests in. `await null` does not. */
export function letsOthersRun(summary: Summary, root: Place): boolean {
  const { language } = summary;
  const isPending = (event: Event): boolean =>
    event.kind === 'library' && event.callee.path === 'Promise' && event.uses.length === 0;
  return language.waitsIn(root).some(({ node, on }) => {
    const events = summary.events.filter((event) => contains(node, event.node));
    // `await` on a call that left no trace is of something that could not be followed.
    if (on === 'value' || events.length === 0) return on !== 'nothing';
    const inner = [...causedBy(events.flatMap((event) => (event.kind === 'call' ? event.callee : [])))];
    return (
      [...events, ...inner.flatMap((one) => one.events)].some((event) => mayWait(event) || isPending(event)) ||
      inner.some((one) => language.waitsIn(one.node).some((wait) => wait.on === 'value'))
    );
  });
}
