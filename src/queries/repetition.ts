import { causedBy, withCallers } from '../analysis/call-graph.js';
import { decisionsOf } from '../analysis/conditions/paths.js';
import { itemsOf, originsOf, sizeOf } from '../analysis/domain/objects.js';
import { merge } from '../analysis/domain/values.js';
import type { Model } from '../analysis/model.js';
import { contains } from '../analysis/places.js';
import { isUnbounded, taintsIn } from '../analysis/taint/taints.js';
import type { Atom, Event, LibraryCall, Loop, Place, Summary, Value } from '../analysis/types.js';
import { perObject } from '../util/memo.js';

const givesMany = ({ api }: LibraryCall): boolean => Boolean(api.lists ?? api.walks ?? api.query);

/** Whether these events, or what they cause, list a folder. */
function listsFolder(start: readonly Event[]): boolean {
  const inner = causedBy(start.flatMap((event) => (event.kind === 'call' ? event.callee : [])));
  const all = [...start, ...[...inner].flatMap(({ events }) => events)];
  return all.some((event) => event.kind === 'library' && (event.api.lists ?? event.api.walks));
}

const isWalk = ({ recursive, events }: Summary): boolean => recursive && listsFolder(events);

const MAX_ATOMS = 200;

/** Whether a list is, or was made from, a folder's entries, a query's rows or the content of a file or a reply. */
function comesFromOutside(list: Value): boolean {
  const seen = new Set<Atom>(list);
  for (const atom of seen) {
    if (atom.kind === 'size') return !atom.sanitized;
    if (atom.kind === 'library' && originsOf(atom).some(givesMany)) return true;
    if (seen.size < MAX_ATOMS) partsOf(atom).forEach((part) => seen.add(part));
  }
  return false;
}

function partsOf(atom: Atom): Value {
  if (atom.kind === 'text') return merge(atom.parts);
  if (atom.kind === 'library') return atom.origin?.api.passes ? merge(atom.origin.args) : [];
  if (atom.kind !== 'object' || atom.capped || atom.inherits.length > 0) return [];
  return merge([itemsOf(atom), ...[...atom.properties.values()].map(({ value }) => value)]);
}

/** Whether something other than the code sets how many turns it takes. A few candidates, retries or parent folders are few. */
function isOpenEnded(loop: Loop): boolean {
  const { node, summary, over, operands, guards } = loop;
  if (taintsIn(merge([sizeOf(over), ...operands])).some((data) => isUnbounded(data, guards))) return true;
  const { form, subject } = summary.language.shapeOf(node);
  const eventsIn = (code: Place): Event[] => summary.events.filter((it) => contains(code, it.node));
  if (form === 'test') return comesFromOutside(merge(operands)) || listsFolder(eventsIn(node));
  if (
    over.every(
      (atom) =>
        atom.kind === 'object' &&
        (atom.capped || (atom.exact && !atom.shared && summary.language.formOf(atom) !== 'empty')),
    )
  )
    return false;
  const origins = subject ? summary.language.originsOf(subject) : [];
  return form === 'stream' || comesFromOutside(over) || listsFolder(origins.flatMap(eventsIn));
}

/** Whether a loop of unbounded size in its own function runs it. What a loop returns is run once. */
function isInLoop({ loop, node, summary }: Event): boolean {
  if (!loop) return false;
  const isReturned = summary.exits.some(
    (exit) => exit.node && contains(exit.node, node) && !contains(exit.node, loop.node),
  );
  for (let around = isReturned ? loop.loop : loop; around; around = around.loop) if (isOpenEnded(around)) return true;
  return false;
}

/** Only the loops around these need judging. */
const leadsToProbe: (model: Model) => ReadonlySet<Summary> = perObject((model) =>
  withCallers(model.libraryCalls.flatMap(({ api, summary }) => (api.blocks === 'metadata' ? summary : []))),
);

/** Whether it runs only while a variable is unset that the same branch sets, as lazy set-up does. */
function runsOnce({ condition, summary }: Event): boolean {
  return decisionsOf(condition).some((decision) => {
    const test = summary.language.testOf(decision, 'project');
    const tested = decision.outcome ? (test.kind === 'not' ? test.operand : undefined) : test;
    const key = tested && 'storage' in tested ? tested.storage?.key : undefined;
    return summary.writes.some((write) => write.target.key === key && decisionsOf(write.condition).includes(decision));
  });
}

const repeatedIn: (model: Model) => ReadonlySet<Summary> = perObject((model) => {
  const calleesOf = ({ events }: Summary, among: (call: Event) => boolean): Summary[] =>
    events.flatMap((event) =>
      event.kind === 'call' &&
      event.via !== 'import' &&
      leadsToProbe(model).has(event.callee) &&
      among(event) &&
      !runsOnce(event)
        ? event.callee
        : [],
    );
  const repeated = new Set(
    model.summaries.flatMap((summary) => (isWalk(summary) ? [summary] : calleesOf(summary, isInLoop))),
  );
  for (const summary of repeated) for (const callee of calleesOf(summary, () => true)) repeated.add(callee);
  return repeated;
});

/** Whether one request may run a metadata call any number of times: it lies in a walk or a loop of unbounded size, here or in a caller. */
export const isRepeated = (model: Model, event: Event): boolean =>
  (isInLoop(event) || repeatedIn(model).has(event.summary)) && !runsOnce(event);

/** The summaries whose walk or loop repeats these metadata calls. A handler that gets to them another way runs them once. */
export function walksAround(events: readonly Event[]): Summary[] {
  const above = withCallers(events.map(({ summary }) => summary));
  const leadsThere = (event: Event): boolean =>
    event.kind === 'call' ? above.has(event.callee) : events.includes(event);
  return [...above].filter(
    (summary) => isWalk(summary) || summary.events.some((event) => leadsThere(event) && isInLoop(event)),
  );
}

/** Whether a loop awaits each item of what it goes through. */
export const isStream = ({ node, summary }: Loop): boolean => summary.language.shapeOf(node).form === 'stream';
