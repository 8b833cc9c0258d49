import { NO_CHECKS, restricted, type Checks } from './checks.js';
import { copyObject } from './heap.js';
import type { Machine } from './machine.js';
import { perObject } from './syntax.js';
import {
  isFunction,
  LATER,
  nextId,
  PRIMITIVE,
  SETTING,
  unionOf,
  type Atom,
  type Data,
  type ObjectValue,
  type Text,
  type Value,
} from './values.js';

const MAX_DEPTH = 3;
const MAX_ENTRIES = 40;

export const idOf: (key: object) => number = perObject(nextId);

/** Folds a number into a hash. Two lanes of it make collisions too rare to matter. */
function mix(hash: number, value: number): number {
  const low = Math.imul((hash % LANE) ^ (value % LANE), 0x9e3779b1) + Math.imul(value / LANE, 0x85ebca6b);
  const high =
    Math.imul((hash / LANE) ^ (value / LANE), 0xc2b2ae35) + Math.imul(value % LANE, 0x27d4eb2f) + (low >>> 13);
  return ((high ^ (high >>> 15)) & (LANE - 1)) * LANE + ((low ^ (low >>> 16) ^ (high >>> 20)) & (LANE - 1)) + 1;
}

const LANE = 2 ** 26;

/** What the coarse form leaves out. */
const IGNORED = 0;

/** Tells apart the calls that need an analysis of their own. The coarse form ignores strings and numbers. */
export class Signature {
  readonly key: number;
  /** The caller's checks that can matter to the callee. */
  readonly checks: Checks;
  /** It has a closure that this request made, and so data and code that the coarse form does not show. */
  hasNewCode = false;
  private subjects: string[] | undefined;
  private isPartial = false;

  constructor(
    private readonly machine: Machine,
    private readonly coarse: boolean,
    { callee, self, args }: { callee: Atom; self: Value; args: readonly Value[] },
    checks: Checks,
  ) {
    let key = mix(mix((machine.request ? 2 : 4) + Number(coarse), this.ofAtom(callee, 0)), this.ofValue(self, 1));
    for (const argument of args) key = mix(key, this.ofValue(argument, 0));
    const bears = (subject: string): boolean =>
      subject.startsWith('size') || this.subjects?.some((seen) => subject.startsWith(seen)) === true;
    this.checks =
      checks.subjects.size === 0 ? NO_CHECKS : this.hasNewCode || this.isPartial ? checks : restricted(checks, bears);
    this.key = mix(key, this.ofChecks(this.checks));
  }

  private intern(text: string): number {
    const { signatures } = this.machine.memory;
    let id = signatures.get(text);
    if (id === undefined) signatures.set(text, (id = nextId()));
    return id;
  }

  private ofChecks({ subjects }: Checks): number {
    let sum = 0;
    for (const [subject, { verdicts, limit }] of subjects)
      sum = (sum + mix(mix(this.intern(subject), verdicts), limit)) % (LANE * LANE);
    return sum;
  }

  private ofValue(value: Value, depth: number): number {
    if (value.length === 1) return this.ofAtom(value[0]!, depth);
    let sum = IGNORED;
    const seen: number[] = [];
    for (const atom of value) {
      const hash = this.ofAtom(atom, depth);
      if (hash === IGNORED || (this.coarse && seen.includes(hash))) continue;
      seen.push(hash);
      sum = (sum + (this.coarse ? hash : mix(1, hash))) % (LANE * LANE);
    }
    return sum;
  }

  /** Whether it was there before the work in hand began, so that there are only so many like it. */
  private isOld(id: number): boolean {
    return this.machine.request !== undefined && id < this.machine.request.firstId;
  }

  private ofData(data: Data): number {
    (this.subjects ??= []).push(data.subject);
    return mix(2, data.id);
  }

  private ofAtom(atom: Atom, depth: number): number {
    const { coarse } = this;
    switch (atom.kind) {
      case 'constant':
        if (typeof atom.value === 'string') return coarse ? IGNORED : mix(3, this.intern(atom.value));
        return coarse && typeof atom.value === 'number' ? IGNORED : mix(4, this.intern(String(atom.value)));
      case 'unknown':
        return coarse ? IGNORED : mix(5, atom === LATER[0] ? 0 : atom === SETTING[0] ? 1 : atom.primitive ? 2 : 3);
      case 'test':
        return coarse ? IGNORED : mix(mix(6, this.ofChecks(atom.whenTrue)), this.ofChecks(atom.whenFalse));
      case 'input':
      case 'bulk':
        return this.ofData(atom);
      case 'text':
        return this.ofText(atom);
      case 'url':
        return depth > MAX_DEPTH
          ? 7
          : mix(mix(7, this.ofValue(atom.href, depth + 1)), this.ofValue(atom.base ?? [], depth + 1));
      case 'function':
        this.hasNewCode ||= !this.isOld(atom.id);
        return mix(8, coarse && !this.isOld(atom.id) ? idOf(atom.node) : atom.id);
      case 'native':
        this.hasNewCode ||= !this.isOld(atom.id);
        return mix(8, coarse && depth <= MAX_DEPTH ? this.ofValue(atom.target, depth + 1) : atom.id);
      case 'library':
        if (atom.api.schema) return mix(9, coarse ? 0 : atom.id);
        if (!this.machine.catalog.isKnown(atom.path)) return coarse ? IGNORED : mix(10, this.intern(atom.path));
        return coarse && atom.origin && !this.isOld(atom.id)
          ? mix(this.intern(atom.path), idOf(atom.origin.node))
          : mix(9, atom.id);
      case 'object':
        return this.ofObject(atom, depth);
      default:
        return coarse && atom.kind === 'typed' ? IGNORED : mix(11, idOf(atom));
    }
  }

  private ofText(text: Text): number {
    let hash = IGNORED;
    for (const data of text.data) hash = mix(hash, this.ofData(data));
    // Whether data leads the string decides whether it can choose a host.
    if (this.coarse) return hash && mix(hash, Number(text.parts[0]?.some((atom) => atom.kind !== 'constant')));
    return (text.signature ??= text.parts.reduce((all, part) => mix(all, this.ofValue(part, MAX_DEPTH)), 12));
  }

  private ofObject(object: ObjectValue, depth: number): number {
    const { coarse } = this;
    const isData = object.inherits.length === 0 && object.shape !== 'class' && object.shape !== 'module';
    if (object.shared && (!coarse || !isData || this.isOld(object.id))) return mix(13, object.id);
    if (depth >= MAX_DEPTH || object.properties.size + object.items.length > MAX_ENTRIES) {
      this.isPartial = true;
      return mix(13, coarse ? idOf(object.node) : object.id);
    }
    let hash = mix(this.intern(object.shape), Number(object.capped));
    for (const [name, cell] of object.properties) {
      const inner = this.ofValue(cell.value, depth + 1);
      if (inner !== IGNORED || !coarse || SHAPING_OPTION.test(name)) hash = mix(mix(hash, this.intern(name)), inner);
    }
    for (const value of [...object.items, object.others.value, object.fallback, object.sizedBy, object.inherits]) {
      const inner = value.length > 0 ? this.ofValue(value, depth + 1) : IGNORED;
      if (inner !== IGNORED || !coarse) hash = mix(hash, inner);
    }
    return hash;
  }
}

/** Options whose mere presence changes what a rule or a fix concludes. */
const SHAPING_OPTION = /timeout|method|max|limit/i;

const isLiteral = (atom: Atom): boolean =>
  (atom.kind === 'constant' && (typeof atom.value === 'string' || typeof atom.value === 'number')) ||
  (atom.kind === 'text' && atom.data.length === 0);

/** Forgets what the coarse signature ignores, so that the shared analysis is right for every caller. */
export function widen(machine: Machine, value: Value, depth = 0): Value {
  return unionOf(value, (atom) => {
    if (isLiteral(atom) || atom.kind === 'unknown') return atom.kind === 'unknown' ? [atom] : PRIMITIVE;
    if (atom.kind !== 'object' || atom.inherits.length > 0 || depth >= MAX_DEPTH) return [atom];
    if (atom.shared && machine.request) return [atom];
    // A list that is still being filled must stay the caller's own.
    if (atom.shape !== 'plain' && !(atom.shape === 'array' && atom.exact && atom.items.length > 0)) return [atom];
    const copy = copyObject(atom, (inner) => widen(machine, inner, depth + 1));
    if (atom.shape === 'plain') copy.fallback = copy.fallback.length > 0 ? copy.fallback : LATER;
    return [copy];
  });
}

/** Whether there is code in the value: a function or a class, or an object that holds one. */
export function holdsCode(value: Value, depth = 2): boolean {
  return value.some((atom) => {
    if (isFunction(atom)) return true;
    if (atom.kind !== 'object') return false;
    if (atom.shape === 'class') return true;
    if (depth === 0) return false;
    for (const cell of atom.properties.values()) if (holdsCode(cell.value, depth - 1)) return true;
    return atom.items.some((item) => holdsCode(item, depth - 1));
  });
}
