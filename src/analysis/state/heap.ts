import { append } from '../../util/memo.js';
import { isProbe } from '../calls/insensitive.js';
import { itemsOf, settled } from '../domain/objects.js';
import { constant, nextId, NOTHING, union } from '../domain/values.js';
import type { Engine } from '../engine.js';
import { noteSharedTaint, sizeTaintsIn, taintsIn } from '../taint/taints.js';
import type { Atom, Cell, Closure, InputTaint, ObjectValue, OwnObject, Place, Value } from '../types.js';

const NOT_SEARCHED: ObjectValue['known'] = { version: -1, taints: [] };

export function newObject(engine: Engine, shape: ObjectValue['shape'], node: Place): OwnObject {
  return {
    kind: 'object',
    id: nextId(),
    shape,
    node,
    properties: new Map(),
    others: { value: NOTHING },
    fallback: NOTHING,
    items: [],
    exact: true,
    sizedBy: NOTHING,
    capped: false,
    shared: !engine.request,
    inherits: NOTHING,
    known: NOT_SEARCHED,
  };
}

export function newRecord(engine: Engine, node: Place, properties: Record<string, Value>, fallback = NOTHING): Value {
  const object = newObject(engine, 'plain', node);
  object.fallback = fallback;
  for (const [name, value] of Object.entries(properties)) object.properties.set(name, { value });
  return [object];
}

export function newArray(engine: Engine, node: Place, items: readonly Value[], { exact = false } = {}): OwnObject {
  const array = newObject(engine, 'array', node);
  array.items = items.slice();
  array.exact = exact;
  return array;
}

export function copyObject(object: ObjectValue, change?: (value: Value) => Value): OwnObject {
  const properties = new Map<string, Cell>();
  object.properties.forEach((cell, name) => {
    const value = cell.lazy ? settled(cell) : cell.value;
    properties.set(name, { value: change ? change(value) : value, type: cell.type, first: cell.first });
  });
  const others = { value: change ? change(object.others.value) : object.others.value };
  const items = change ? object.items.map(change) : object.items.slice();
  return { ...object, id: nextId(), properties, others, items, known: NOT_SEARCHED };
}

const READERS_PER_PRUNING = 16;

export function noteRead(engine: Engine, cell: Cell): void {
  if (!engine.request) return;
  const { summary } = engine.frame;
  const readers = (cell.readers ??= []);
  if (readers.at(-1) === summary) return;
  // A reader that is out of date needs no telling, and in an editor there are ever more of them.
  if (readers.push(summary) % READERS_PER_PRUNING === 0) cell.readers = readers.filter(({ stale }) => !stale);
}

export function invalidate(engine: Engine, cell: Cell): void {
  for (const reader of cell.readers ?? []) {
    reader.stale = true;
    engine.memory.outdated.add(reader);
  }
  cell.readers = undefined;
}

/** Whether there is anything to call in it: code, or a library's client, page or connection. */
function holdsCallable(value: Value, depth = 0): boolean {
  return value.some((atom) => {
    if (atom.kind === 'library') return atom.origin !== undefined && atom.known;
    if (atom.kind !== 'object') return atom.kind === 'function';
    if (atom.inherits.length > 0) return true;
    return (
      depth < 2 &&
      [...atom.items, ...[...atom.properties.values()].map((cell) => cell.value)].some((inner) =>
        holdsCallable(inner, depth + 1),
      )
    );
  });
}

/** Only an input with parts keeps its schema. */
const hasMembers = (input: InputTaint): boolean =>
  input.tags.length === 0 && (input.path.length === 0 || input.schema.length > 0) && !isProbe(input);

/** From here on any function may get at the input, so the guards on its members bear on every call. */
export function keepWhole({ request, frame }: Engine, input: InputTaint): void {
  if (!request) return;
  request.stored.add(input);
  (request.wholes ??= new Set()).add(input.subject);
  (frame.deferred.kept ??= new Set()).add(input);
}

/** A job that is queued after a guard runs under that guard, whoever takes it up. */
function keepCaptured(engine: Engine, { id, node, scope }: Closure): void {
  const { request, frame } = engine;
  if (!request || id < request.firstId || frame.guards.subjects.size + frame.deferred.guards.subjects.size === 0)
    return;
  for (const name of engine.language.freeNamesIn(node))
    for (const atom of scope.find(name)?.value ?? NOTHING) if (atom.kind === 'input') keepWhole(engine, atom);
}

function share(engine: Engine, value: Value): void {
  const pending = [...value];
  for (let atom = pending.pop(); atom; atom = pending.pop()) {
    if (atom.kind === 'input' || atom.kind === 'text') engine.request?.stored.add(atom);
    // A checked member counts too, or the code that takes it out would seem safe to a caller that does not check.
    if (atom.kind === 'input' && (hasMembers(atom) || engine.frame.guards.subjects.has(atom.subject)))
      keepWhole(engine, atom);
    else if (atom.kind === 'function') keepCaptured(engine, atom);
    if (atom.kind !== 'object' || atom.shared) continue;
    (atom as OwnObject).shared = true;
    pending.push(...itemsOf(atom));
    for (const open of atom.fallback) if (open.kind === 'input') pending.push(open);
    for (const cell of atom.properties.values()) pending.push(...cell.value);
  }
}

/** Whether the same code made two atoms. */
export function haveSameSite(a: Atom, b: Atom): boolean {
  if (a.kind === 'object' && b.kind === 'object') return a.node === b.node && a.inherits[0] === b.inherits[0];
  if (a.kind === 'function' && b.kind === 'function') return a.node === b.node;
  if (a.kind === 'library' && b.kind === 'library') return a.path === b.path && a.origin?.node === b.origin?.node;
  if (a.kind === 'size' && b.kind === 'size') return a.source.node === b.source.node && a.tags.join() === b.tags.join();
  if (a.kind === 'text' && b.kind === 'text') return a.data.length === 0 && b.data.length === 0;
  return a.kind === b.kind && (a.kind === 'native' || a.kind === 'guard' || a.kind === 'url');
}

/** A record that is left out for its peer's sake hands the peer the inputs that it holds whole. */
function handOver(engine: Engine, record: ObjectValue, peer: ObjectValue, depth = 0): void {
  const wholesIn = (value: Value, theirs: Value = NOTHING): Value => {
    let wholes = NOTHING;
    for (const atom of value) {
      if (atom.kind === 'input' && hasMembers(atom)) wholes = union(wholes, [atom]);
      else if (atom.kind === 'function') keepCaptured(engine, atom);
      else if (atom.kind === 'object' && !atom.shared && depth < 2) {
        // Callers of one helper each make their own record.
        const inner = theirs.find((other) => other.kind === 'object');
        if (inner) handOver(engine, atom, inner, depth + 1);
      }
    }
    return wholes;
  };
  record.properties.forEach(({ value }, name) => {
    const cell = peer.properties.get(name);
    const wholes = wholesIn(value, cell?.value);
    if (cell && wholes.length > 0) accumulate(engine, cell, wholes, peer);
  });
  const items = record.items.flatMap((item, index) => wholesIn(item, peer.items[index]));
  if (items.length > 0) addItem(engine, peer, items);
  const open = wholesIn(record.fallback);
  if (open.length === 0) return;
  share(engine, open);
  alter(engine, peer, 'fallback', union(peer.fallback, open));
}

/**
 * Adds to what a cell that outlives the request may hold. Each place in the code contributes once, so shared state
 * stops growing, and whoever read it or its `owner` before it gained something to call, or to branch on, is analysed again.
 */
export function accumulate(
  engine: Engine,
  cell: Cell,
  value: Value,
  owner?: ObjectValue,
  watched = owner?.others ?? cell,
): void {
  const { memory, request, frame } = engine;
  append(memory.stores, frame.summary, { cell, owner, value });
  if (!request) memory.tasks.seal();
  const before = cell.value;
  const added = value.filter((atom) => {
    const peer = before.find((known) => haveSameSite(known, atom));
    if (peer?.kind === 'object' && atom.kind === 'object' && !atom.shared) handOver(engine, atom, peer);
    return !peer;
  });
  cell.value = union(before, added);
  if (cell.value !== before && taintsIn(added).length > 0) noteSharedTaint();
  share(engine, cell.value === before ? value.filter((atom) => atom.kind !== 'object') : added);
  if (cell.value === before) return;
  const wasDecided =
    !cell.mutable && before.length === 1 && before[0]?.kind === 'constant' && typeof before[0].value === 'string';
  const change = {
    epoch: memory.epoch,
    target: cell,
    before: { value: before },
    after: { value: cell.value },
    watched,
    invalidates: wasDecided || holdsCallable(added),
  };
  if (request) memory.changes.push(change);
  if (change.invalidates) invalidate(engine, change.watched);
}

/** Changes what is known of an object as a whole. What a request does to a shared one can be compared and wound back. */
export function alter<Field extends 'exact' | 'fallback' | 'traps'>(
  { memory, request, frame }: Engine,
  object: ObjectValue,
  field: Field,
  value: ObjectValue[Field],
): void {
  const { others, shared, [field]: old } = object;
  Object.assign(object, { [field]: value });
  if (!shared || !request) return;
  if (field === 'fallback' && old !== value) noteSharedTaint();
  append(memory.stores, frame.summary, { cell: others, owner: object, value: constant(field) });
  const [before, after] = [{ [field]: old }, { [field]: value }];
  if (old !== value)
    memory.changes.push({ epoch: memory.epoch, target: object, before, after, watched: others, invalidates: false });
}

/** Opens an object for change, and notes that an edit which undoes the running task must undo its maker too. */
export function opened(engine: Engine, object: ObjectValue): OwnObject {
  engine.memory.tasks.noteChangeOf(object);
  return object as OwnObject;
}

/** As `opened`. It also notes that the running functions change an object that they did not make. */
export function noteMutation(engine: Engine, object: ObjectValue): OwnObject {
  if (object.shared) return opened(engine, object);
  for (
    let frame: Engine['frame'] | undefined = engine.frame;
    frame && frame.firstId > object.id;
    frame = frame.parent
  ) {
    frame.impure = true;
  }
  return object as OwnObject;
}

/** Adds a value that an object may hold in this cell. */
export function store(engine: Engine, object: ObjectValue, cell: Cell, value: Value): void {
  noteMutation(engine, object);
  if (object.shared && engine.request) accumulate(engine, cell, value, object);
  else cell.value = union(withoutReplaced(cell.value, value), value);
}

/** `item.text = cut(item.text)` leaves nothing of the text that was there. */
function withoutReplaced(before: Value, value: Value): Value {
  if (before.every((atom) => atom.kind === 'object' || atom.kind === 'constant')) return before;
  const subjects = sizeTaintsIn(value)
    .filter((taint) => taint.sanitized)
    .map((taint) => taint.subject);
  if (subjects.length === 0) return before;
  return before.filter(
    (atom) => atom.kind === 'object' || !sizeTaintsIn([atom]).some(({ subject }) => subjects.includes(subject)),
  );
}

const MAX_ITEMS = 5000;

export function addItem(engine: Engine, list: ObjectValue, value: Value): void {
  alter(engine, list, 'exact', false);
  if ((list.shared && engine.request) || list.items.length >= MAX_ITEMS) return store(engine, list, list.others, value);
  noteMutation(engine, list).items.push(value);
}
