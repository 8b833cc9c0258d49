import type { BulkKind, Tag } from '../../catalog/types.js';
import { perObject } from '../../util/memo.js';
import { isData, nextId, NOTHING } from '../domain/values.js';
import { COST_OF, workDone } from '../limits.js';
import type { Atom, Bulk, Cell, Data, Input, LibraryCall, ObjectValue, Text, Url, Value } from '../types.js';
import { both, bothClearances, Sanitizer, type Checks, type Clearance } from './sanitizers.js';

export function newInput(subject: string, path: readonly string[], schema: Value, parent?: Input): Input {
  const views = new Map<string, Data>();
  return {
    kind: 'input',
    id: nextId(),
    subject,
    tags: NO_TAGS,
    cleared: undefined,
    views,
    path,
    schema,
    parent,
    selects: false,
  };
}

export function newBulk(what: BulkKind, source: LibraryCall, subject = `#${nextId()}`): Bulk {
  return { kind: 'bulk', id: nextId(), subject, tags: NO_TAGS, cleared: undefined, views: new Map(), what, source };
}

/** The same data with other tags or another clearance. */
export function viewOf<T extends Data>(data: T, tags: readonly Tag[], cleared: Clearance | undefined): T {
  if (tags === data.tags && cleared === data.cleared) return data;
  const key = cleared ? keyWith(tags, cleared) : keyOf(tags);
  let view = data.views.get(key);
  if (!view) data.views.set(key, (view = { ...data, id: nextId(), tags, cleared }));
  return view as T;
}

const NO_TAGS: readonly Tag[] = [];
const keyOf = perObject((tags: readonly Tag[]) => tags.join());
const longerLists: (tags: readonly Tag[]) => Map<Tag, readonly Tag[]> = perObject(() => new Map<Tag, readonly Tag[]>());

const clearedKeys = perObject<readonly Tag[], Map<number, string>>(() => new Map());

function keyWith(tags: readonly Tag[], { sanitizers, limit }: Clearance): string {
  if (limit) return `${keyOf(tags)}|${sanitizers}|${limit}`;
  const keys = clearedKeys(tags);
  if (!keys.has(sanitizers)) keys.set(sanitizers, `${keyOf(tags)}|${sanitizers}`);
  return keys.get(sanitizers)!;
}

function withTag(tags: readonly Tag[], tag: Tag): readonly Tag[] {
  const lists = longerLists(tags);
  if (!lists.has(tag)) lists.set(tag, [...tags, tag].sort());
  return lists.get(tag)!;
}

export const hasTag = (data: Data, tag: Tag): boolean => data.tags.includes(tag);

export const isNumeric = (data: Data): boolean => hasTag(data, 'number') || hasTag(data, 'length');

export function tagged<T extends Data>(data: T, tag: Tag): T {
  return hasTag(data, tag) ? data : viewOf(data, withTag(data.tags, tag), data.cleared);
}

export function cleared<T extends Data>(data: T, clearance: Clearance | undefined): T {
  return viewOf(data, data.tags, bothClearances(data.cleared, clearance));
}

/** All that is known of the data at a point where these checks hold. */
export function clearanceOf(data: Data, checks: Checks): Clearance | undefined {
  return bothClearances(data.cleared, checks.subjects.get(data.subject));
}

export function passed(data: Data, checks: Checks, sanitizers: number): boolean {
  return ((clearanceOf(data, checks)?.sanitizers ?? 0) & sanitizers) !== 0;
}

/** Whether the caller can make this number as large as they like. */
export function isUnbounded(data: Data, checks: Checks): boolean {
  return data.kind === 'input' && !passed(data, checks, hasTag(data, 'length') ? Sanitizer.short : Sanitizer.bounded);
}

/** Objects looked into for the data of one value, the nearest first. */
const MAX_OBJECTS = 300;
const NO_DATA: readonly Data[] = [];

function collect(value: Value): readonly Data[] {
  const found = new Set<Data>();
  const seen = new Set<Atom>();
  const texts = new Set<Atom>();
  const holders: (ObjectValue | Url)[] = [];
  /** For each holder, whether it lies in a list that was cut. */
  const cuts: boolean[] = [];
  let isCut = false;
  const take = (data: Data): void => {
    if (!isCut || data.kind !== 'bulk' || !hasTag(data, 'item')) found.add(data);
  };
  const look = (atom: Atom): void => {
    if (atom.kind === 'input' || atom.kind === 'bulk') take(atom);
    else if (atom.kind === 'text') {
      if (atom.data.length > 0 && !texts.has(atom)) atom.data.forEach(take);
      if (atom.data.length > 1 && !isCut) texts.add(atom);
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
      holder.items.forEach(lookInto);
      holder.properties.forEach(lookIntoCell);
      lookIntoCell(holder.others);
      lookInto(holder.fallback);
    }
  }
  workDone.comparisons += holders.length * COST_OF.object;
  return found.size > 0 ? [...found] : NO_DATA;
}

/** All the data in a value, within strings and objects too. */
export function dataIn(value: Value): readonly Data[] {
  if (value.length !== 1) return value.some(mayHoldData) ? collect(value) : NO_DATA;
  const atom = value[0]!;
  if (atom.kind === 'text') return atom.data;
  return isData(atom) ? [atom] : mayHoldData(atom) ? collect(value) : NO_DATA;
}

const mayHoldData = (atom: Atom): boolean => atom.kind === 'object' || atom.kind === 'url' || carriesData(atom);

export const inputsIn = (value: Value): Input[] => dataIn(value).filter((data) => data.kind === 'input');

export const bulksIn = (value: Value): Bulk[] => dataIn(value).filter((data) => data.kind === 'bulk');

function indexOfView(data: readonly Data[], one: Data): number {
  const { views, tags, cleared } = one;
  for (let index = 0; index < data.length; index++) {
    const other = data[index]!;
    if (other.tags === tags && other.views === views && (!other.cleared || !cleared || other === one)) return index;
  }
  return -1;
}

/** Of the views that differ only in what was checked, the least checked speaks for all. */
export function newText(parts: readonly Value[], nesting = 0): Text {
  const data: Data[] = [];
  for (const part of parts) {
    for (const one of dataIn(part)) {
      const index = indexOfView(data, one);
      if (index < 0 && data.length < MAX_DATA_IN_TEXT) data.push(one);
      else if (index >= 0 && !one.cleared) data[index] = one;
    }
  }
  return textOf(parts, data, nesting);
}

function textOf(parts: readonly Value[], data: readonly Data[], nesting: number): Text {
  return { kind: 'text', parts, data, nesting, signature: undefined, coarseSignature: undefined };
}

const MAX_DATA_IN_TEXT = 64;

function mapText(text: Text, change: (data: Data) => Data, done: WeakMap<Atom, Atom>): Atom {
  const data = mapData(text.data, change, done) as readonly Data[];
  if (data === text.data) return text;
  const parts = text.parts.map((part) => mapData(part, change, done));
  return textOf(parts, data, text.nesting);
}

/** Changes the data in a value and in its strings, and keeps everything else. Texts share their parts, hence `done`. */
export function mapData(value: Value, change: (data: Data) => Data, done?: WeakMap<Atom, Atom>): Value {
  let result: Atom[] | undefined;
  let mayRepeat = false;
  for (let index = 0; index < value.length; index++) {
    const atom = value[index]!;
    const { kind } = atom;
    if (kind === 'text' ? atom.data.length === 0 : kind !== 'input' && kind !== 'bulk') continue;
    let changed = done?.get(atom);
    if (!changed) {
      changed = kind === 'text' ? mapText(atom, change, (done ??= new Map())) : change(atom as Data);
      done?.set(atom, changed);
    }
    if (changed === atom) continue;
    mayRepeat ||= (result ?? value).includes(changed);
    (result ??= value.slice())[index] = changed;
  }
  return mayRepeat ? [...new Set(result)] : (result ?? value);
}

/** The texts that each set of checks has been written into. A variable is read many times under the same checks. */
const bakings = new WeakMap<Checks['subjects'], Map<Atom, Atom>>();

const carriesData = (atom: Atom): boolean => isData(atom) || (atom.kind === 'text' && atom.data.length > 0);

/** Writes what has been checked into the data itself, so that it is not lost when paths meet. */
export function withChecks(value: Value, checks: Checks): Value {
  if (checks.subjects.size === 0 || !value.some(carriesData)) return value;
  const { subjects } = checks;
  if (!bakings.has(subjects)) bakings.set(subjects, new Map());
  const bake = (data: Data): Data => (subjects.has(data.subject) ? cleared(data, subjects.get(data.subject)) : data);
  return mapData(value, bake, bakings.get(subjects));
}

/** As `withChecks`; a flag or a null also remembers the checks, made since `before`, under which it was chosen. */
export function stamp(value: Value, checks: Checks, before: Checks): Value {
  if (checks.subjects === before.subjects) return value;
  return withChecks(value, checks).map((atom) => {
    if (atom.kind === 'test') {
      return { ...atom, whenTrue: both(checks, atom.whenTrue), whenFalse: both(checks, atom.whenFalse) };
    }
    const isFlag = atom.kind === 'constant' && (typeof atom.value === 'boolean' || !atom.value);
    return isFlag ? { ...atom, under: atom.under ? both(checks, atom.under) : checks } : atom;
  });
}
