import type { BulkKind, Tag } from '../catalog/types.js';
import { both, bothClearances, Verdict, type Checks, type Clearance } from './checks.js';
import type { LibraryCall } from './trace.js';
import {
  isData,
  nextId,
  NOTHING,
  union,
  unionOf,
  type Atom,
  type Bulk,
  type Data,
  type Input,
  type ObjectValue,
  type Text,
  type Value,
} from './values.js';

export function newInput(owner: object, subject: string, path: readonly string[], schema: Value): Input {
  const base = { id: nextId(), subject, tags: [], cleared: undefined, views: new Map<string, Data>() };
  return { kind: 'input', ...base, owner, path, schema, selects: false };
}

export function newBulk(what: BulkKind, source: LibraryCall, subject = `#${nextId()}`): Bulk {
  return { kind: 'bulk', id: nextId(), subject, tags: [], cleared: undefined, views: new Map(), what, source };
}

/** The same data with other tags or another clearance. */
export function viewOf<T extends Data>(data: T, tags: readonly Tag[], cleared: Clearance | undefined): T {
  if (tags === data.tags && cleared === data.cleared) return data;
  const key = `${tags.join()}|${cleared?.verdicts}|${cleared?.limit}`;
  let view = data.views.get(key);
  if (!view) data.views.set(key, (view = { ...data, id: nextId(), tags, cleared }));
  return view as T;
}

export const hasTag = (data: Data, tag: Tag): boolean => data.tags.includes(tag);

export const isNumeric = (data: Data): boolean => hasTag(data, 'number') || hasTag(data, 'length');

export function tagged<T extends Data>(data: T, tag: Tag): T {
  return hasTag(data, tag) ? data : viewOf(data, [...data.tags, tag].sort(), data.cleared);
}

export function cleared<T extends Data>(data: T, clearance: Clearance | undefined): T {
  return viewOf(data, data.tags, bothClearances(data.cleared, clearance));
}

/** All that is known of the data at a point where these checks hold. */
export function clearanceOf(data: Data, checks: Checks): Clearance | undefined {
  return bothClearances(data.cleared, checks.subjects.get(data.subject));
}

export function passed(data: Data, checks: Checks, verdicts: number): boolean {
  return ((clearanceOf(data, checks)?.verdicts ?? 0) & verdicts) !== 0;
}

/** Whether the caller can make this number as large as they like. */
export function isUnbounded(data: Data, checks: Checks): boolean {
  return data.kind === 'input' && !passed(data, checks, hasTag(data, 'length') ? Verdict.short : Verdict.bounded);
}

const MAX_DEPTH = 8;

function collect(value: Value, depth: number, seen: Set<ObjectValue>): Value {
  let found = NOTHING;
  for (const atom of value) {
    if (isData(atom)) found = union(found, [atom]);
    else if (atom.kind === 'text') found = union(found, atom.data);
    else if (depth >= MAX_DEPTH) continue;
    else if (atom.kind === 'url')
      found = union(found, collect(union(atom.href, atom.base ?? NOTHING), depth + 1, seen));
    else if (atom.kind === 'object' && atom.shape !== 'class' && atom.shape !== 'module' && !seen.has(atom)) {
      seen.add(atom);
      let inner = union(collect(atom.others.value, depth + 1, seen), collect(atom.fallback, depth + 1, seen));
      for (const item of atom.items) inner = union(inner, collect(item, depth + 1, seen));
      for (const cell of atom.properties.values()) inner = union(inner, collect(cell.value, depth + 1, seen));
      if (atom.capped) inner = inner.filter((data) => data.kind !== 'bulk' || !hasTag(data, 'item'));
      found = union(found, inner);
    }
  }
  return found;
}

const NO_DATA: readonly Data[] = [];

/** All the data in a value, within strings and objects too. */
export function dataIn(value: Value): readonly Data[] {
  const only = value.length === 1 ? value[0] : undefined;
  if (only?.kind === 'constant' || only?.kind === 'unknown' || only?.kind === 'library') return NO_DATA;
  return only?.kind === 'text' ? only.data : collect(value, 0, new Set()).filter(isData);
}

export const inputsIn = (value: Value): Input[] => dataIn(value).filter((data) => data.kind === 'input');

export const bulksIn = (value: Value): Bulk[] => dataIn(value).filter((data) => data.kind === 'bulk');

export function newText(parts: readonly Value[]): Text {
  return { kind: 'text', parts, data: unionOf(parts, dataIn).filter(isData) };
}

/** Changes the data in a value and in its strings, and keeps everything else. */
export function mapData(value: Value, change: (data: Data) => Data, done?: Map<Atom, Atom>): Value {
  let result: Atom[] | undefined;
  for (const [index, atom] of value.entries()) {
    let changed = atom;
    if (isData(atom)) changed = change(atom);
    else if (atom.kind === 'text' && atom.data.some((data) => change(data) !== data)) {
      // Texts share their parts, so each is rebuilt once.
      const rebuilt = (done ??= new Map<Atom, Atom>());
      changed = rebuilt.get(atom) ?? {
        kind: 'text',
        parts: atom.parts.map((part) => mapData(part, change, rebuilt)),
        data: atom.data.map(change),
      };
      rebuilt.set(atom, changed);
    }
    if (changed !== atom) (result ??= [...value])[index] = changed;
  }
  return result ? [...new Set(result)] : value;
}

/** Writes what has been checked into the data itself, so that it is not lost when paths meet. */
export function withChecks(value: Value, checks: Checks): Value {
  if (checks.subjects.size === 0) return value;
  return mapData(value, (data) => cleared(data, checks.subjects.get(data.subject)));
}

/** As `withChecks`; a flag or a null also remembers the checks, made since `before`, under which it was chosen. */
export function stamp(value: Value, checks: Checks, before: Checks): Value {
  if (checks.subjects === before.subjects) return value;
  return withChecks(value, checks).map((atom) => {
    if (atom.kind === 'test') {
      return { kind: 'test', whenTrue: both(checks, atom.whenTrue), whenFalse: both(checks, atom.whenFalse) };
    }
    const isFlag = atom.kind === 'constant' && (typeof atom.value === 'boolean' || !atom.value);
    return isFlag ? { ...atom, under: atom.under ? both(checks, atom.under) : checks } : atom;
  });
}
