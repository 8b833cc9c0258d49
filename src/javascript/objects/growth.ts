// Data that the server builds itself, to a size that the caller, a large constant or another service sets.
// A text holds the taint among its parts. A list holds it in `sizedBy`, so that it survives `map` and ends at `slice`.

import { causedBy } from '../../analysis/call-graph.js';
import { sizeOf } from '../../analysis/domain/objects.js';
import { concat } from '../../analysis/domain/text.js';
import {
  atomsOf,
  constant,
  isStringOrUrl,
  NOTHING,
  numbersOf,
  stringsOf,
  union,
} from '../../analysis/domain/values.js';
import { RecordedLibraryCall } from '../../analysis/events.js';
import { contains } from '../../analysis/places.js';
import { noteMutation } from '../../analysis/state/heap.js';
import { countIn, turnsOf } from '../../analysis/taint/counts.js';
import { isGrown, newSizeTaint } from '../../analysis/taint/taints.js';
import type { Event, LibraryCall, Loop, Place, Value } from '../../analysis/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { declarationOf } from '../../syntax/declarations.js';
import { findInBody } from '../../syntax/nodes.js';
import { nodeOf } from '../../syntax/places.js';
import { newLibraryValue } from '../libraries/values.js';
import type { Machine } from '../machine.js';
import { keepsCount } from './iteration.js';

/** Rules and padding are far below any limit, and a taint on each would keep their summaries apart. */
const MIN_BYTES = 10_000;

/** The taint's source is no event. Its one argument is the caller's count, or the bytes where those are known. */
function builtAt(machine: Machine, node: Place, size: Value): Value {
  const source = new RecordedLibraryCall(machine, newLibraryValue(machine, 'built', undefined), [size], node);
  return [newSizeTaint('built', source)];
}

/** The taint of `count` copies of `piece`; nothing where they are few. */
export function builtFrom(machine: Machine, node: Place, count: Value = NOTHING, piece: Value = NOTHING): Value {
  if (!machine.request) return NOTHING;
  const input = countIn(count, machine.frame);
  if (input) return builtAt(machine, node, [input]);
  const [numbers, texts] = [numbersOf(count), stringsOf(piece)];
  if (numbers.length === 0 || numbers.length < count.length) return NOTHING;
  const each = texts.length > 0 && texts.length === piece.length ? Math.min(...texts.map(({ length }) => length)) : 1;
  const bytes = Math.min(...numbers) * each;
  return bytes >= MIN_BYTES && bytes < Infinity ? builtAt(machine, node, constant(bytes)) : NOTHING;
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
  return grown.length > 0 && keepsCount(nodeOf(loop)) ? NOTHING : grown;
};

/** The taint of something made at `start` that grows in each turn of the loops which began after it. */
export function growthOf(machine: Machine, start: Place, node: Place): Value {
  if (!machine.request) return NOTHING;
  for (let { loop } = machine.frame; loop && !contains(loop.node, start); loop = loop.loop) {
    if (loop.summary.language.shapeOf(loop.node).form !== 'test') {
      const grown = inherited(loop);
      if (grown.length > 0) return grown;
      continue;
    }
    const [input, pager] = [turnsOf(loop), pagerOf(loop)];
    if (input) return builtAt(machine, node, [input]);
    if (pager) return [newSizeTaint('pages', pager)];
  }
  return NOTHING;
}

/** The value of `all += more`, `all = all.concat(more)` or `all = [...all, more]` in a loop. */
export function accumulated(machine: Machine, node: TS.BinaryExpression, value: Value): Value {
  const { left, right, operatorToken } = node;
  if (!machine.frame.loop || !ts.isIdentifier(left)) return value;
  const isAll = (inner: TS.Node): boolean => ts.isIdentifier(inner) && inner.text === left.text;
  const extendsAll = (inner: TS.Node): boolean =>
    (ts.isSpreadElement(inner) && isAll(inner.expression)) ||
    (ts.isPropertyAccessExpression(inner) && inner.name.text === 'concat' && isAll(inner.expression));
  const isAdded = operatorToken.kind === ts.SyntaxKind.PlusEqualsToken;
  const isText = isAdded && value.some(isStringOrUrl);
  const lists = !isAdded && findInBody(right, extendsAll) ? atomsOf(value, 'object') : [];
  const declaration = isText || lists.length > 0 ? declarationOf(left) : undefined;
  const growth = declaration ? growthOf(machine, declaration, node) : NOTHING;
  if (growth.length === 0) return value;
  for (const list of lists) noteMutation(machine, list).sizedBy = union(list.sizedBy, growth);
  return isText ? concat([value, growth]) : value;
}
