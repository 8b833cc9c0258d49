import { SHAPING_OPTION, TIMEOUT_OPTION } from '../../catalog/heuristics.js';
import { REQUEST } from '../../catalog/libraries/fetch.js';
import { perObject } from '../../util/memo.js';
import { idOf } from '../domain/code.js';
import { isExactly, isFunction, LATER, merge, nextId, PRIMITIVE, unionOf, UNKNOWN } from '../domain/values.js';
import type { Engine } from '../engine.js';
import type { Frame } from '../state/frame.js';
import { copyObject } from '../state/heap.js';
import { both, NO_GUARDS, restricted, type Guards } from '../taint/sanitizers.js';
import { inputsIn, sizeTaintsIn } from '../taint/taints.js';
import type { Atom, Closure, LibraryCall, ObjectValue, Taint, Text, Value } from '../types.js';

const MAX_DEPTH = 3;
const MAX_ENTRIES = 40;
/** Objects that are looked at in one argument. A merged configuration may have thousands, and goes everywhere. */
const MAX_OBJECTS = 100;

/** Folds a number into a hash. Two lanes of it make collisions too rare to matter. */
function mix(hash: number, value: number): number {
  const low = Math.imul((hash ^ value) & MASK, 0x9e3779b1) + Math.imul(value / LANE, 0x85ebca6b);
  const high =
    Math.imul((hash / LANE) ^ (value / LANE), 0xc2b2ae35) + Math.imul(value & MASK, 0x27d4eb2f) + (low >>> 13);
  return ((high ^ (high >>> 15)) & MASK) * LANE + ((low ^ (low >>> 16) ^ (high >>> 20)) & MASK) + 1;
}

const LANE = 2 ** 26;
const MASK = LANE - 1;

export const isToolName = ({ request }: Engine, atom: Atom): boolean =>
  atom.kind === 'constant' && atom.value !== undefined && atom.value === request?.name;

/** What the coarse form leaves out. */
const IGNORED = 0;

/** `coarse` ignores strings and numbers. `bare` sees only which data and which code there are. */
export type Sensitivity = 'exact' | 'coarse' | 'bare';

const SENSITIVITIES: readonly Sensitivity[] = ['exact', 'coarse', 'bare'];

/** How a guard on a subject bears on a call that is given this data, or may find it in shared state. */
function bearingOn(
  met: ReadonlySet<string>,
  subject: string,
  stored?: ReadonlySet<string>,
): 'now' | 'deferred' | undefined {
  if (met.has(subject) || subject.startsWith('size')) return 'now';
  for (const given of met)
    if (subject.startsWith(given)) return subject.includes(' ', given.length) ? 'now' : 'deferred';
  if (stored) for (const kept of stored) if (subject.startsWith(kept)) return 'deferred';
  return undefined;
}

/** The data that a library's client or request was made with. A later guard on it counts where that is used. */
const configuredWith: (call: LibraryCall) => readonly Taint[] = perObject(({ api, callee, args }) => {
  const inherited = callee.origin ? configuredWith(callee.origin) : [];
  const configures = api.configures !== undefined || `${callee.path}()` === REQUEST;
  return configures ? [...inputsIn(merge(args)), ...inherited] : inherited;
});

/** A result may be built around data of any size, so where that came from counts however deep it lies. */
function withSources(hash: number, value: Value): number {
  const taints = sizeTaintsIn(value).filter((taint) => !taint.sanitized);
  return [...new Set(taints.map(({ source }) => idOf(source.node)))].reduce(mix, hash);
}

/** Tells apart the calls that need an analysis of their own. */
export interface ContextKey {
  readonly key: number;
  /** The caller's guards that can matter to the callee, and those that do only if it reads a member of its input. */
  readonly guards: Guards;
  readonly deferred: Guards;
  /** Which objects it has, where the key goes only by their contents. */
  readonly identity: number;
}

export function contextKeyOf(
  engine: Engine,
  sensitivity: Sensitivity,
  { callee, self, args }: { callee: Atom; self: Value; args: readonly Value[] },
  frame: Pick<Frame, 'guards' | 'deferred'>,
): ContextKey {
  const met = frame.guards.subjects.size + frame.deferred.guards.subjects.size > 0 ? new Set<string>() : undefined;
  const hasher = new Hasher(engine, sensitivity, met);
  const phase = SENSITIVITIES.indexOf(sensitivity) * 2 + Number(!engine.request);
  let key = mix(mix(phase, hasher.ofAtom(callee, 0)), hasher.ofArgument(self, 1));
  for (const argument of args) key = mix(key, hasher.ofArgument(argument, 0));
  let guards = met ? frame.guards : NO_GUARDS;
  let deferred = frame.deferred.guards;
  if (met && !hasher.isPartial) {
    const wholes = engine.request?.wholes;
    deferred = both(
      restricted(deferred, (it) => bearingOn(met, it, wholes) !== undefined),
      restricted(guards, (it) => bearingOn(met, it, wholes) === 'deferred'),
    );
    guards = restricted(guards, (it) => bearingOn(met, it) === 'now');
  }
  if (guards.subjects.size > 0) key = mix(key, hasher.ofGuards(guards));
  return { key, guards, deferred, identity: hasher.identity };
}

/** The key that also tells it apart from the calls that differ only in their deferred guards. */
export function withDeferred(engine: Engine, contextKey: ContextKey): ContextKey {
  const deferred = new Hasher(engine, 'exact', undefined).ofGuards(contextKey.deferred);
  return { ...contextKey, key: mix(mix(contextKey.key, 14), deferred) };
}

class Hasher {
  identity = 0;
  /** The values may hold data that their hash does not show. */
  isPartial = false;
  private readonly coarse: boolean;
  private objects = 0;
  /** The argument in hand has records that were not looked into. */
  private isCut = false;

  constructor(
    private readonly engine: Engine,
    private readonly sensitivity: Sensitivity,
    /** Collects the subjects that it meets, where there are guards that could bear on them. */
    private readonly met: Set<string> | undefined,
  ) {
    this.coarse = sensitivity !== 'exact';
  }

  private intern(text: string): number {
    const { interned } = this.engine.memory;
    let id = interned.get(text);
    if (id === undefined) interned.set(text, (id = nextId()));
    return id;
  }

  ofGuards({ subjects }: Guards): number {
    let sum = 0;
    for (const [subject, { sanitizers, limit }] of subjects)
      sum = (sum + mix(mix(this.intern(subject), sanitizers), limit)) % (LANE * LANE);
    return sum;
  }

  ofArgument(value: Value, depth: number): number {
    this.objects = 0;
    this.isCut = false;
    const hash = this.ofValue(value, depth);
    return this.isCut ? withSources(hash, value) : hash;
  }

  private ofValue(value: Value, depth: number): number {
    if (value.length === 1) return this.ofAtom(value[0]!, depth);
    let sum = IGNORED;
    const seen: number[] | undefined = this.coarse ? [] : undefined;
    for (let index = 0; index < value.length; index++) {
      const hash = this.ofAtom(value[index]!, depth);
      if (hash === IGNORED || seen?.includes(hash)) continue;
      seen?.push(hash);
      sum = (sum + (this.coarse ? hash : mix(1, hash))) % (LANE * LANE);
    }
    return sum;
  }

  /** Whether it was there before the work in hand began, so that there are only so many like it. */
  private isOld(id: number): boolean {
    return this.engine.request !== undefined && id < this.engine.request.firstId;
  }

  private ofData(data: Taint): number {
    this.met?.add(data.subject);
    return mix(2, data.id);
  }

  ofAtom(atom: Atom, depth: number): number {
    const { coarse } = this;
    switch (atom.kind) {
      case 'constant':
        if (isToolName(this.engine, atom)) return mix(3, this.intern(String(atom.value)));
        if (this.sensitivity === 'bare') return IGNORED;
        if (typeof atom.value === 'string') return coarse ? IGNORED : mix(3, this.intern(atom.value));
        return coarse && typeof atom.value === 'number' ? IGNORED : mix(4, this.intern(String(atom.value)));
      case 'unknown':
        return coarse && !atom.missing ? IGNORED : mix(5, idOf(atom));
      case 'guard':
        return coarse ? IGNORED : mix(mix(6, this.ofGuards(atom.whenTrue)), this.ofGuards(atom.whenFalse));
      case 'input':
      case 'size':
        return this.ofData(atom);
      case 'text':
        return this.ofText(atom);
      case 'url':
        return depth > MAX_DEPTH
          ? 7
          : mix(mix(7, this.ofValue(atom.href, depth + 1)), this.ofValue(atom.base ?? [], depth + 1));
      case 'function':
        return this.ofClosure(atom, depth);
      case 'native':
        this.isPartial ||= !this.isOld(atom.id);
        // What settles one promise does not settle another.
        return mix(
          8,
          coarse && depth <= MAX_DEPTH && atom.target.some(isFunction) ? this.ofValue(atom.target, depth + 1) : atom.id,
        );
      case 'library':
        if (atom.api.schema) return mix(9, coarse ? 0 : atom.id);
        if (this.met && atom.origin && !this.isOld(atom.id))
          for (const { subject } of configuredWith(atom.origin)) this.met.add(subject);
        if (!atom.known) return coarse ? IGNORED : mix(10, this.intern(atom.path));
        return coarse && atom.origin && !this.isOld(atom.id)
          ? mix(this.intern(atom.path), idOf(atom.origin.node))
          : mix(9, atom.id);
      case 'object':
        return this.ofObject(atom, depth);
      default:
        return coarse && atom.kind === 'typed' ? IGNORED : mix(11, idOf(atom));
    }
  }

  /** A request's closure is known by its code and by what it has captured, unless it may change that. */
  private ofClosure({ id, node, scope }: Closure, depth: number): number {
    if (this.isOld(id) || !this.engine.request) return mix(8, id);
    this.isPartial = true;
    if (!this.coarse || depth > MAX_DEPTH) return mix(8, id);
    let hash = mix(8, idOf(node));
    for (const name of this.engine.language.freeNamesIn(node)) {
      const cell = scope.find(name);
      if (!cell || cell.lazy) continue;
      // A wrapper that start-up applied to each tool has its own variables for each.
      if (cell.shared) {
        hash = mix(hash, idOf(cell));
        continue;
      }
      hash = mix(hash, cell.mutable && !cell.owner ? id : this.ofValue(cell.value, depth + 1));
    }
    return hash;
  }

  private ofText(text: Text): number {
    const { data, parts } = text;
    const { met } = this;
    if (met) for (let index = 0; index < data.length; index++) met.add(data[index]!.subject);
    if (!this.coarse)
      return (text.contextKey ??= parts.reduce((all, part) => mix(all, this.ofValue(part, MAX_DEPTH)), 12));
    if (data.length === 0) return IGNORED;
    // Whether data leads the string decides whether it can choose a host.
    const isLed = parts[0]?.some((atom) => atom.kind !== 'constant');
    return (text.coarseKey ??= data.reduce((all, { id }) => mix(all, id), Number(isLed) + 1));
  }

  private ofObject(object: ObjectValue, depth: number): number {
    const { coarse } = this;
    const isPlainData = object.inherits.length === 0 && object.shape !== 'class' && object.shape !== 'module';
    if (object.shared && (!coarse || !isPlainData || this.isOld(object.id))) return mix(13, object.id);
    this.identity = mix(this.identity, object.id);
    const isSurplus = ++this.objects > MAX_OBJECTS;
    if (isSurplus || depth >= MAX_DEPTH || object.properties.size + object.items.length > MAX_ENTRIES) {
      this.isPartial = true;
      if (!coarse) return mix(13, object.id);
      this.isCut ||= isPlainData;
      return this.sensitivity === 'bare' && isPlainData ? IGNORED : mix(13, idOf(object.node));
    }
    const { properties, items, others, fallback, sizedBy, inherits } = object;
    if (this.sensitivity === 'bare') {
      const held = others.value.concat(inherits, ...items);
      let timeouts = 0;
      properties.forEach((cell, name) => {
        held.push(...cell.value);
        if (!isExactly(cell.value, undefined) && TIMEOUT_OPTION.test(name)) timeouts++;
      });
      return this.ofValue(held, depth + 1) + timeouts;
    }
    let hash = this.intern(object.shape) * 2 + Number(object.capped);
    properties.forEach((cell, name) => {
      const inner = this.ofValue(cell.value, depth + 1);
      if (inner !== IGNORED || !coarse || SHAPING_OPTION.test(name)) hash = mix(mix(hash, this.intern(name)), inner);
    });
    const take = (value: Value, position: number): void => {
      const inner = value.length > 0 ? this.ofValue(value, depth + 1) : IGNORED;
      if (inner !== IGNORED) hash = mix(coarse ? hash : mix(hash, position), inner);
    };
    items.forEach(take);
    take(others.value, items.length);
    take(fallback, items.length + 1);
    take(sizedBy, items.length + 2);
    take(inherits, items.length + 3);
    return coarse ? hash : hash + items.length;
  }
}

const isLiteral = (atom: Atom): boolean =>
  (atom.kind === 'constant' && (typeof atom.value === 'string' || typeof atom.value === 'number')) ||
  (atom.kind === 'text' && atom.data.length === 0);

/** Forgets what the coarse context key ignores, so that the shared analysis is right for every caller. */
export function widen(
  engine: Engine,
  value: Value,
  sensitivity: Sensitivity,
  depth = 0,
  copies = new Map<Atom, Atom>(),
): Value {
  if (sensitivity === 'exact') return value;
  return unionOf(value, (atom) => {
    if (isToolName(engine, atom)) return [atom];
    if (sensitivity === 'bare' && atom.kind === 'constant') return UNKNOWN;
    if (isLiteral(atom) || atom.kind === 'unknown') return atom.kind === 'unknown' ? [atom] : PRIMITIVE;
    if (atom.kind !== 'object' || atom.inherits.length > 0 || depth >= MAX_DEPTH) return [atom];
    if (atom.shared && engine.request) return [atom];
    // A list that is still being filled must stay the caller's own.
    if (atom.shape !== 'plain' && !(atom.shape === 'array' && atom.exact && atom.items.length > 0)) return [atom];
    if (copies.has(atom) || copies.size >= MAX_OBJECTS) return [copies.get(atom) ?? atom];
    const copy = copyObject(atom, (inner) => widen(engine, inner, sensitivity, depth + 1, copies));
    copies.set(atom, copy);
    if (atom.shape === 'plain') copy.fallback = copy.fallback.length > 0 ? copy.fallback : LATER;
    return [copy];
  });
}
