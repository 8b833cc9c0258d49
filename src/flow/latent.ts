import { both, NO_CHECKS, restricted, type Checks } from './checks.js';
import { cleared } from './data.js';
import type { Input } from './types.js';

/**
 * The checks that callers made on members of an input which they handed over whole. One takes effect only when code
 * reads its member, so callers that differ in a member that is never read share an analysis.
 */
export class Latent {
  /** The members that the activation and its callees have read. */
  #read: Set<string> | undefined;
  /** It has called what was still running or was put off, and so may read any. */
  #readsAny = false;
  isOver = false;

  constructor(private checks: Checks = NO_CHECKS) {}

  get #isSettled(): boolean {
    return this.isOver && !this.#readsAny;
  }

  /** What a callee is given: these checks, and those that its caller has made. */
  with(checks: Checks): Checks {
    return both(this.checks, checks);
  }

  read(member: Input): Input {
    (this.#read ??= new Set()).add(member.subject);
    const clearance = this.checks.subjects.get(member.subject);
    return clearance ? cleared(member, clearance) : member;
  }

  takeIn(callee: Latent): void {
    this.#readsAny ||= !callee.#isSettled;
    callee.#read?.forEach((subject) => (this.#read ??= new Set()).add(subject));
  }

  /** Takes on a further caller, if the analysis would be the same under its checks. */
  admit(other: Checks): boolean {
    const { checks } = this;
    if (checks.subjects === other.subjects) return true;
    const isAlike = (subject: string): boolean => {
      const [ours, theirs] = [checks.subjects.get(subject), other.subjects.get(subject)];
      return ours?.verdicts === theirs?.verdicts && ours?.limit === theirs?.limit;
    };
    const differing = [...checks.subjects.keys(), ...other.subjects.keys()].filter((subject) => !isAlike(subject));
    if (differing.some((subject) => !this.#isSettled || this.#read?.has(subject))) return false;
    // Should it be run again and read more, it may count only on what holds for every caller.
    this.checks = restricted(checks, isAlike);
    return true;
  }
}
