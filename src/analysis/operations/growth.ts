// Data that the server builds itself, to a size that the caller, a large constant or another service sets.
// A text holds the taint among its parts. A list holds it in `sizedBy`, so that it survives `map` and ends at `slice`.

import { causedBy } from '../call-graph.js';
import { sizeOf } from '../domain/objects.js';
import { constant, NOTHING, numbersOf, stringsOf } from '../domain/values.js';
import type { Engine } from '../engine.js';
import { RecordedLibraryCall } from '../events.js';
import { contains } from '../places.js';
import { countIn, turnsOf } from '../taint/counts.js';
import { isGrown, newSizeTaint } from '../taint/taints.js';
import type { Event, LibraryCall, Loop, Place, Value } from '../types.js';
import { newLibraryValue } from './library-values.js';

/** Rules and padding are far below any limit, and a taint on each would keep their summaries apart. */
const MIN_BYTES = 10_000;

/** The taint's source is no event. Its one argument is the caller's count, or the bytes where those are known. */
function builtAt(engine: Engine, node: Place, size: Value): Value {
  const source = new RecordedLibraryCall(engine, newLibraryValue(engine, 'built', undefined), [size], node);
  return [newSizeTaint('built', source)];
}

/** The taint of `count` copies of `piece`; nothing where they are few. */
export function builtFrom(engine: Engine, node: Place, count: Value = NOTHING, piece: Value = NOTHING): Value {
  if (!engine.request) return NOTHING;
  const input = countIn(count, engine.frame);
  if (input) return builtAt(engine, node, [input]);
  const [numbers, texts] = [numbersOf(count), stringsOf(piece)];
  if (numbers.length === 0 || numbers.length < count.length) return NOTHING;
  const each = texts.length > 0 && texts.length === piece.length ? Math.min(...texts.map(({ length }) => length)) : 1;
  const bytes = Math.min(...numbers) * each;
  return bytes >= MIN_BYTES && bytes < Infinity ? builtAt(engine, node, constant(bytes)) : NOTHING;
}

const isRequest = (event: Event): event is LibraryCall =>
  event.kind === 'library' && Boolean(event.api.request ?? event.api.vendor);

/** The request with which a loop asks for one page after another, for as long as there are any. */
function pagerOf(loop: Loop): LibraryCall | undefined {
  const { node, summary } = loop;
  if (summary.language.shapeOf(node).waits !== 'each' || summary.language.isLimited(loop)) return undefined;
  const own = summary.events.filter((event) => contains(node, event.node) && event.fate === 'awaited');
  const inner = causedBy(own.flatMap((event) => (event.kind === 'call' ? event.callee : [])));
  return [...own, ...[...inner].flatMap(({ events }) => events)].find(isRequest);
}

/** The growth of the list that a loop goes through, unless it stops at a count. */
const inherited = (loop: Loop): Value => {
  const grown = sizeOf(loop.over).filter(isGrown);
  return grown.length > 0 && loop.summary.language.keepsCount(loop.node) ? NOTHING : grown;
};

/** The taint of something made at `start` that grows in each turn of the loops which began after it. */
export function growthOf(engine: Engine, start: Place, node: Place): Value {
  if (!engine.request) return NOTHING;
  for (let { loop } = engine.frame; loop && !contains(loop.node, start); loop = loop.loop) {
    if (loop.summary.language.shapeOf(loop.node).form !== 'test') {
      const grown = inherited(loop);
      if (grown.length > 0) return grown;
      continue;
    }
    const [input, pager] = [turnsOf(loop), pagerOf(loop)];
    if (input) return builtAt(engine, node, [input]);
    if (pager) return [newSizeTaint('pages', pager)];
  }
  return NOTHING;
}
