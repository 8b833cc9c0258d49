import type { InputTaint } from '../types.js';
import { NO_GUARDS, restricted, type Guards } from './sanitizers.js';
import { sanitized } from './taints.js';

/**
 * The guards that hold, in the callers, of members of an input which they handed over whole. One takes effect only when code
 * reads its member, so callers that differ in a member that is never read share an analysis.
 */
export class DeferredGuards {
  isOver = false;
  /** The inputs that the summary and its callees have put in shared state, and whose guards go with them. */
  kept: Set<InputTaint> | undefined;
  /** The members that the summary and its callees have read. */
  #read: Set<string> | undefined;
  /** The callees that might still read more when they were called: recursive ones, and those that were put off. */
  #pending: Set<DeferredGuards> | undefined;

  /** The members in whose guards its callers differ. */
  #waived: Set<string> | undefined;

  constructor(public guards: Guards = NO_GUARDS) {}

  read(member: InputTaint): InputTaint {
    (this.#read ??= new Set()).add(member.subject);
    const sanitization = this.guards.subjects.get(member.subject);
    return sanitization ? sanitized(member, sanitization) : member;
  }

  takeIn(callee: DeferredGuards): void {
    callee.kept?.forEach((input) => (this.kept ??= new Set()).add(input));
    if (!callee.isOver || callee.#pending) (this.#pending ??= new Set()).add(callee);
    else callee.#read?.forEach((subject) => (this.#read ??= new Set()).add(subject));
  }

  /** Takes on a further caller, if the analysis would be the same under its guards. */
  admit(other: Guards): boolean {
    const { guards } = this;
    if (guards.subjects === other.subjects) return true;
    const isAlike = (subject: string): boolean => {
      const [ours, theirs] = [guards.subjects.get(subject), other.subjects.get(subject)];
      return ours?.sanitizers === theirs?.sanitizers && ours?.limit === theirs?.limit;
    };
    const differing = [...guards.subjects.keys(), ...other.subjects.keys()].filter((subject) => !isAlike(subject));
    if (differing.length === 0) return true;
    if (this.#mayRead(differing)) return false;
    for (const subject of differing) (this.#waived ??= new Set()).add(subject);
    // Should it be run again and read more, it may count only on what holds for every caller.
    this.guards = restricted(guards, isAlike);
    return true;
  }

  /** All that it has read, through its pending callees too. */
  reads(): Set<string> {
    return new Set(this.#readers().flatMap((reader) => [...(reader.#read ?? [])]));
  }

  /** Notes a member that was read only when a callee was run again. */
  readLate(subject: string): void {
    (this.#read ??= new Set()).add(subject);
  }

  hasWaived(subject: string): boolean {
    return this.#waived?.has(subject) === true;
  }

  #mayRead(subjects: readonly string[]): boolean {
    return this.#readers().some((reader) => !reader.isOver || subjects.some((subject) => reader.#read?.has(subject)));
  }

  /** Itself, and the pending callees at any depth. */
  #readers(): DeferredGuards[] {
    const readers = new Set<DeferredGuards>([this]);
    for (const reader of readers) reader.#pending?.forEach((callee) => readers.add(callee));
    return [...readers];
  }
}
