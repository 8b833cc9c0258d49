import type { SizeKind, Tag } from '../../catalog/types.js';
import { perObject } from '../../util/memo.js';
import { isTaint, nextId, NOTHING } from '../domain/values.js';
import { COMPARISONS_PER, workDone } from '../limits.js';
import type {
  Atom,
  Cell,
  Constant,
  InputTaint,
  LibraryCall,
  ObjectValue,
  SizeTaint,
  Taint,
  Text,
  Url,
  Value,
} from '../types.js';
import {
  both,
  bothSanitizations,
  BY_DATA,
  BY_DEFAULT,
  lastBranch,
  Sanitizer,
  type Guards,
  type Sanitization,
} from './sanitizers.js';

export function newInput(subject: string, path: readonly string[], schema: Value, parent?: InputTaint): InputTaint {
  const views = new Map<string, Taint>();
  return {
    kind: 'input',
    id: nextId(),
    subject,
    tags: NO_TAGS,
    sanitized: undefined,
    views,
    path,
    schema,
    parent,
    selects: false,
  };
}

export function newSizeTaint(what: SizeKind, source: LibraryCall, subject = `#${nextId()}`): SizeTaint {
  return { kind: 'size', id: nextId(), subject, tags: NO_TAGS, sanitized: undefined, views: new Map(), what, source };
}

/** The same data with other tags or another sanitization. */
export function viewOf<T extends Taint>(data: T, tags: readonly Tag[], sanitized: Sanitization | undefined): T {
  if (tags === data.tags && sanitized === data.sanitized) return data;
  const key = sanitized ? keyWith(tags, sanitized) : keyOf(tags);
  let view = data.views.get(key);
  if (!view) data.views.set(key, (view = { ...data, id: nextId(), tags, sanitized }));
  return view as T;
}

const NO_TAGS: readonly Tag[] = [];
const keyOf = perObject((tags: readonly Tag[]) => tags.join());
const longerLists: (tags: readonly Tag[]) => Map<Tag, readonly Tag[]> = perObject(() => new Map<Tag, readonly Tag[]>());

const sanitizedKeys = perObject<readonly Tag[], Map<number, string>>(() => new Map());

function keyWith(tags: readonly Tag[], { sanitizers, limit }: Sanitization): string {
  if (limit) return `${keyOf(tags)}|${sanitizers}|${limit}`;
  const keys = sanitizedKeys(tags);
  if (!keys.has(sanitizers)) keys.set(sanitizers, `${keyOf(tags)}|${sanitizers}`);
  return keys.get(sanitizers)!;
}

function withTag(tags: readonly Tag[], tag: Tag): readonly Tag[] {
  const lists = longerLists(tags);
  if (!lists.has(tag)) lists.set(tag, [...tags, tag].sort());
  return lists.get(tag)!;
}

export const hasTag = (data: Taint, tag: Tag): boolean => data.tags.includes(tag);

export const isNumeric = (data: Taint): boolean => hasTag(data, 'number') || hasTag(data, 'length');

/** Whether it is the size to which a text or a list was built. */
export const isGrown = (atom: Atom): boolean =>
  atom.kind === 'size' && (atom.what === 'built' || atom.what === 'pages');

export function tagged<T extends Taint>(data: T, tag: Tag): T {
  return hasTag(data, tag) ? data : viewOf(data, withTag(data.tags, tag), data.sanitized);
}

export function sanitized<T extends Taint>(data: T, sanitization: Sanitization | undefined): T {
  return viewOf(data, data.tags, bothSanitizations(data.sanitized, sanitization));
}

/** All that is known of the data at a point where these guards hold. */
export function sanitizationOf(data: Taint, guards: Guards): Sanitization | undefined {
  return bothSanitizations(data.sanitized, guards.subjects.get(data.subject));
}

export function passed(data: Taint, guards: Guards, sanitizers: number): boolean {
  return ((sanitizationOf(data, guards)?.sanitizers ?? 0) & sanitizers) !== 0;
}

/** Whether the caller can make this number as large as they like. */
export function isUnbounded(data: Taint, guards: Guards): boolean {
  return data.kind === 'input' && !passed(data, guards, hasTag(data, 'length') ? Sanitizer.short : Sanitizer.bounded);
}

/** Objects looked into for the data of one value, the nearest first. */
const MAX_OBJECTS = 300;
const NO_TAINTS: readonly Taint[] = [];

/** Counts the times that a request has put a taint in shared state, or that shared state was wound back. */
let sharedVersion = 0;
export const noteSharedTaint = (): number => ++sharedVersion;

/** The taints under a shared object. Services hold each other and go everywhere, and hardly ever hold one. */
function taintsUnder(object: ObjectValue): readonly Taint[] {
  const { known } = object;
  return known.version === sharedVersion ? known.taints : collect([object], object);
}

/** `root` is set where the value is that shared object. */
function collect(value: Value, root?: ObjectValue): readonly Taint[] {
  const found = new Set<Taint>();
  const seen = new Set<Atom>();
  const texts = new Set<Atom>();
  const holders: (ObjectValue | Url)[] = [];
  /** For each holder, whether it lies in a list that was cut. */
  const cuts: boolean[] = [];
  let isCut = false;
  const take = (data: Taint): void => {
    if (!isCut || data.kind !== 'size' || !hasTag(data, 'item')) found.add(data);
  };
  const look = (atom: Atom): void => {
    if (atom.kind === 'input' || atom.kind === 'size') take(atom);
    else if (atom.kind === 'text') {
      if (atom.data.length > 0 && !texts.has(atom)) atom.data.forEach(take);
      if (atom.data.length > 1 && !isCut) texts.add(atom);
    } else if (atom.kind === 'object' && atom.shared && (!root || atom.known.version === sharedVersion)) {
      taintsUnder(atom).forEach(take);
    } else if ((atom.kind === 'object' || atom.kind === 'url') && seen.size < MAX_OBJECTS && !seen.has(atom)) {
      seen.add(atom);
      holders.push(atom);
      cuts.push(isCut);
    }
  };
  const lookInto = (inner: Value): void => {
    workDone.comparisons += inner.length;
    inner.forEach(look);
  };
  const lookIntoCell = (cell: Cell): void => lookInto(cell.value);
  lookInto(value);
  for (let index = 0; index < holders.length; index++) {
    const holder = holders[index]!;
    isCut = cuts[index]!;
    if (holder.kind === 'url') [holder.href, holder.base ?? NOTHING].forEach(lookInto);
    else if (holder.shape !== 'class' && holder.shape !== 'module') {
      isCut ||= holder.capped;
      if (holder.sizedBy.length > 0 && !isCut) lookInto(holder.sizedBy.filter(isGrown));
      holder.items.forEach(lookInto);
      holder.properties.forEach(lookIntoCell);
      lookIntoCell(holder.others);
      lookInto(holder.fallback);
    }
  }
  workDone.comparisons += holders.length * COMPARISONS_PER.object;
  const taints = found.size > 0 ? [...found] : NO_TAINTS;
  if (root) {
    const known = { version: sharedVersion, taints: taints.slice(0, MAX_TAINTS_IN_TEXT) };
    for (const holder of taints === NO_TAINTS ? holders : [root]) if (holder.kind === 'object') holder.known = known;
  }
  return root ? root.known.taints : taints;
}

/** All the data in a value, within strings and objects too. */
export function taintsIn(value: Value): readonly Taint[] {
  if (value.length !== 1) return value.some(mayHoldTaint) ? collect(value) : NO_TAINTS;
  const atom = value[0]!;
  if (atom.kind === 'text') return atom.data;
  return isTaint(atom) ? [atom] : mayHoldTaint(atom) ? collect(value) : NO_TAINTS;
}

const mayHoldTaint = (atom: Atom): boolean => atom.kind === 'object' || atom.kind === 'url' || carriesTaint(atom);

export const inputsIn = (value: Value): InputTaint[] => taintsIn(value).filter((data) => data.kind === 'input');

export const sizeTaintsIn = (value: Value): SizeTaint[] => taintsIn(value).filter((data) => data.kind === 'size');

function indexOfView(data: readonly Taint[], one: Taint): number {
  const { views, tags, sanitized } = one;
  for (let index = 0; index < data.length; index++) {
    const other = data[index]!;
    if (other.tags === tags && other.views === views && (!other.sanitized || !sanitized || other === one)) return index;
  }
  return -1;
}

/** Of the views that differ only in what was checked, the least checked speaks for all. */
export function newText(parts: readonly Value[], nesting = 0): Text {
  const data: Taint[] = [];
  for (const part of parts) {
    for (const one of taintsIn(part)) {
      const index = indexOfView(data, one);
      if (index < 0 && data.length < MAX_TAINTS_IN_TEXT) data.push(one);
      else if (index >= 0 && !one.sanitized) data[index] = one;
    }
  }
  return textOf(parts, data, nesting);
}

function textOf(parts: readonly Value[], data: readonly Taint[], nesting: number): Text {
  return { kind: 'text', parts, data, nesting, contextKey: undefined, coarseKey: undefined };
}

const MAX_TAINTS_IN_TEXT = 64;

function mapText(text: Text, change: (data: Taint) => Taint, done: WeakMap<Atom, Atom>): Atom {
  const data = mapTaints(text.data, change, done) as readonly Taint[];
  if (data === text.data) return text;
  const parts = text.parts.map((part) => mapTaints(part, change, done));
  return textOf(parts, data, text.nesting);
}

/** Changes the data in a value and in its strings, and keeps everything else. Texts share their parts, hence `done`. */
export function mapTaints(value: Value, change: (data: Taint) => Taint, done?: WeakMap<Atom, Atom>): Value {
  let result: Atom[] | undefined;
  let mayRepeat = false;
  for (let index = 0; index < value.length; index++) {
    const atom = value[index]!;
    const { kind } = atom;
    if (kind === 'text' ? atom.data.length === 0 : kind !== 'input' && kind !== 'size') continue;
    let changed = done?.get(atom);
    if (!changed) {
      changed = kind === 'text' ? mapText(atom, change, (done ??= new Map())) : change(atom as Taint);
      done?.set(atom, changed);
    }
    if (changed === atom) continue;
    mayRepeat ||= (result ?? value).includes(changed);
    (result ??= value.slice())[index] = changed;
  }
  return mayRepeat ? [...new Set(result)] : (result ?? value);
}

/** The texts that each set of guards has been written into. A variable is read many times under the same guards. */
const guardedTexts = new WeakMap<Guards['subjects'], Map<Atom, Atom>>();

const carriesTaint = (atom: Atom): boolean => isTaint(atom) || (atom.kind === 'text' && atom.data.length > 0);

/** Writes what has been checked into the data itself, so that it is not lost when paths meet. */
export function withGuards(value: Value, guards: Guards): Value {
  if (guards.subjects.size === 0 || !value.some(carriesTaint)) return value;
  const { subjects } = guards;
  if (!guardedTexts.has(subjects)) guardedTexts.set(subjects, new Map());
  const sanitize = (data: Taint): Taint =>
    subjects.has(data.subject) ? sanitized(data, subjects.get(data.subject)) : data;
  return mapTaints(value, sanitize, guardedTexts.get(subjects));
}

const isVerdict = (atom: Atom): atom is Constant =>
  atom.kind === 'constant' && !atom.under && (typeof atom.value === 'boolean' || atom.value === null);

/** A validator's early `return true` has checked nothing, and must not yield to a later answer that has. */
function withBranch(value: Value, guards: Guards, before: Guards): Value {
  if (!value.some(isVerdict)) return value;
  const under = lastBranch(guards) === lastBranch(before) ? BY_DEFAULT : BY_DATA;
  return value.map((atom) => (isVerdict(atom) ? { ...atom, under } : atom));
}

/** As `withGuards`; a flag or a null also remembers the guards, made since `before`, under which it was chosen. */
export function stamp(value: Value, guards: Guards, before: Guards): Value {
  if (guards.subjects === before.subjects) return guards === before ? value : withBranch(value, guards, before);
  return withGuards(value, guards).map((atom) => {
    if (atom.kind === 'guard') {
      return { ...atom, whenTrue: both(guards, atom.whenTrue), whenFalse: both(guards, atom.whenFalse) };
    }
    const isFlag = atom.kind === 'constant' && (typeof atom.value === 'boolean' || !atom.value);
    return isFlag ? { ...atom, under: atom.under ? both(guards, atom.under) : guards } : atom;
  });
}
