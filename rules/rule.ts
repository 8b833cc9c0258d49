import type { Model, Reach } from '../src/analysis/model.js';
import type { Place } from '../src/analysis/types.js';
import type { Fixers, FixPlan, FixScope, SharedFixers } from '../src/fix/types.js';

/** What several findings have in common. Those that hold the same object are reported as one. */
export interface Cause<MessageId extends string = string> {
  /** Where it can be mended once. Without one, it is reported at the first of its findings. */
  node: Place | undefined;
  /** Its message may use `{{places}}`, as in "3 calls", and `{{reach}}`. Both count what is not suppressed. */
  messageId: MessageId;
  data: Record<string, string>;
  /** What each of its findings is: "call". */
  noun: string;
}

export interface Finding<MessageId extends string = string> {
  /** Where it is reported. One node gets one finding from a rule. */
  node: Place;
  messageId: MessageId;
  /** Fills the message's `{{placeholders}}`. */
  data: Record<string, string>;
  /** Absent only for start-up code, which few rules report. */
  reach?: Reach;
  /** How much harm it does beside others of its rule, from 0 to 100, for putting the costliest first. Default 50. */
  cost?: number;
  cause?: Cause<MessageId>;
  /** Worked out only when asked for. */
  fix?: (scope: FixScope) => FixPlan;
}

export interface RuleOptions {
  /** Also report the kinds of finding that only the `strict` preset wants. */
  strict: boolean;
}

export interface RuleContext<Available = Fixers> extends RuleOptions {
  model: Model;
  fixers: Available;
}

export type SharedContext = RuleContext<SharedFixers>;

export interface Rule<MessageId extends string = string> {
  /** Without the `mcp-lint/` prefix. */
  name: string;
  /** One sentence, starting with "Disallow" or "Require". */
  description: string;
  severity: 'error' | 'warn';
  /** The mildest preset that switches it on. */
  preset: 'recommended' | 'strict';
  /** The rule under which an earlier release made some of its findings, and under which a baseline may list them. */
  formerly?: string;
  /** Set for a security rule: its weaknesses by CWE number, and its severity on the CVSS scale. */
  security?: { cwe: readonly number[]; severity: number };
  /** It reports more under `strict`, so it takes that option. */
  hasStrictOption?: true;
  /** Some of its findings have a safe fix. */
  fixable?: true;
  /** Some of its findings have an unsafe or manual fix. */
  hasSuggestions?: true;
  messages: Readonly<Record<MessageId, string>>;
  /** Every finding in the project. */
  check(context: RuleContext): Finding<MessageId>[];
}

/** A rule that reads Python as well. */
export interface SharedRule<MessageId extends string = string> extends Rule<MessageId> {
  readsPython: true;
  check(context: SharedContext): Finding<MessageId>[];
}

export const readsPython = (rule: Rule): rule is SharedRule => 'readsPython' in rule;
