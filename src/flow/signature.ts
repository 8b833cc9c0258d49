import type { Checks } from './checks.js';
import { copyObject } from './heap.js';
import type { Machine } from './machine.js';
import { perObject } from './syntax.js';
import {
  isFunction,
  LATER,
  nextId,
  PRIMITIVE,
  unionOf,
  type Atom,
  type ObjectValue,
  type Text,
  type Value,
} from './values.js';

const MAX_DEPTH = 3;
const MAX_ENTRIES = 40;

export const idOf: (key: object) => number = perObject(nextId);

/** Tells apart the calls that need an analysis of their own. The coarse form ignores strings and numbers. */
export class Signature {
  private sawData = false;

  constructor(
    private readonly machine: Machine,
    private readonly coarse: boolean,
  ) {}

  ofCall(callee: Atom, self: Value, args: readonly Value[], checks: Checks): string {
    let text = `${this.machine.request ? 'r' : 's'}${this.coarse ? '~' : '='}${this.ofAtom(callee, 0)}@${this.ofValue(self, 1)}`;
    for (const argument of args) text += `,${this.ofValue(argument, 0)}`;
    return this.sawData && checks.subjects.size > 0 ? `${text}?${this.intern(checksText(checks.subjects))}` : text;
  }

  private intern(text: string): number {
    const { signatures } = this.machine.memory;
    let id = signatures.get(text);
    if (id === undefined) signatures.set(text, (id = signatures.size));
    return id;
  }

  private ofValue(value: Value, depth: number): string {
    if (value.length === 1) return this.ofAtom(value[0]!, depth);
    return [...new Set(value.map((atom) => this.ofAtom(atom, depth)))].filter(Boolean).join('|');
  }

  /** Whether it was there before the work in hand began, so that there are only so many like it. */
  private isOld(id: number): boolean {
    return this.machine.request !== undefined && id < this.machine.request.firstId;
  }

  private ofAtom(atom: Atom, depth: number): string {
    switch (atom.kind) {
      case 'constant':
        if (typeof atom.value === 'string') return this.coarse ? '' : `s${this.intern(atom.value)}`;
        return this.coarse && typeof atom.value === 'number' ? '' : String(atom.value);
      case 'unknown':
        return this.coarse ? '' : `u${idOf(atom)}`;
      case 'test':
        return this.coarse
          ? ''
          : `b${this.intern(checksText(atom.whenTrue.subjects) + checksText(atom.whenFalse.subjects))}`;
      case 'input':
      case 'bulk':
        this.sawData = true;
        return `d${atom.id}`;
      case 'text':
        return this.ofText(atom);
      case 'url':
        return depth > MAX_DEPTH
          ? 'U'
          : `U(${this.ofValue(atom.href, depth + 1)};${this.ofValue(atom.base ?? [], depth + 1)})`;
      case 'function':
        return this.coarse && !this.isOld(atom.id) ? `n${idOf(atom.node)}` : `f${atom.id}`;
      case 'native':
        return this.coarse && depth <= MAX_DEPTH ? `B${this.ofValue(atom.target, depth + 1)}` : `f${atom.id}`;
      case 'library':
        if (atom.api.schema && this.coarse) return 'z';
        if (!this.machine.catalog.isKnown(atom.path) && !atom.api.schema) return this.coarse ? '' : atom.path;
        return this.coarse && atom.origin && !this.isOld(atom.id)
          ? `${atom.path}${idOf(atom.origin.node)}`
          : `l${atom.id}`;
      case 'object':
        return this.ofObject(atom, depth);
      default:
        return `t${idOf(atom)}`;
    }
  }

  private ofText(text: Text): string {
    if (text.data.length > 0) this.sawData = true;
    if (this.coarse) {
      if (text.data.length === 0) return '';
      // Whether data leads the string decides whether it can choose a host.
      const leads = text.parts[0]?.some((atom) => atom.kind !== 'constant');
      return `T${leads ? '^' : ''}${text.data.map((data) => data.id).join('.')}`;
    }
    text.signature ??= this.intern(text.parts.map((part) => this.ofValue(part, MAX_DEPTH)).join('+'));
    return `T${text.signature}`;
  }

  private ofObject(object: ObjectValue, depth: number): string {
    const isData = object.inherits.length === 0 && object.shape !== 'class' && object.shape !== 'module';
    if (object.shared && (!this.coarse || !isData || this.isOld(object.id))) return `o${object.id}`;
    const size = object.properties.size + object.items.length;
    if (depth >= MAX_DEPTH || size > MAX_ENTRIES) return this.coarse ? `n${idOf(object.node)}` : `o${object.id}`;
    let text = '';
    for (const [name, cell] of object.properties) {
      const inner = this.ofValue(cell.value, depth + 1);
      if (inner !== '' || !this.coarse || SHAPING_OPTION.test(name)) text += `${name}:${inner},`;
    }
    for (const value of [...object.items, object.others.value, object.fallback, object.sizedBy, object.inherits]) {
      const inner = value.length > 0 ? this.ofValue(value, depth + 1) : '';
      if (inner !== '' || !this.coarse) text += `${inner};`;
    }
    return `${object.shape[0]}${object.capped ? '<' : ''}{${text}}`;
  }
}

/** Options whose mere presence changes what a rule or a fix concludes. */
const SHAPING_OPTION = /timeout|method|max|limit/i;

const checksText: (subjects: Checks['subjects']) => string = perObject((subjects) =>
  [...subjects].map(([subject, { verdicts, limit }]) => `${subject}=${verdicts}/${limit}`).join(),
);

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
