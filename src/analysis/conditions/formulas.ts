// Propositional formulas, and a quick test of whether one can be true.

import { memo } from '../../util/memo.js';

/** A fact, or its denial. Of the facts with one `subject`, such as `mode === 'a'` and `mode === 'b'`, one holds at most. */
interface Literal {
  readonly key: string;
  readonly holds: boolean;
  readonly subject?: string;
}

interface Compound {
  readonly operator: 'and' | 'or';
  readonly parts: readonly Formula[];
}

export type Formula = boolean | Literal | Compound;

export function compound(operator: Compound['operator'], given: readonly Formula[]): Formula {
  const decisive = operator === 'or';
  if (given.includes(decisive)) return decisive;
  const parts = given.filter((part) => part !== !decisive);
  return parts.length > 1 ? { operator, parts } : (parts[0] ?? !decisive);
}

/** Whether each fact holds, and for each subject the fact that does. */
type Facts = Map<string, boolean | string>;

/** Undefined where the facts leave it open. */
function truthOf(formula: Formula, facts: Facts, known: Map<Compound, boolean | undefined>): boolean | undefined {
  if (typeof formula === 'boolean') return formula;
  if ('key' in formula) {
    const { key, holds, subject } = formula;
    const fact = facts.get(key) ?? (subject !== undefined && facts.has(subject) ? false : undefined);
    return fact === undefined ? undefined : fact === holds;
  }
  return memo(known, formula, () => {
    const decisive = formula.operator === 'or';
    const truths = formula.parts.map((part) => truthOf(part, facts, known));
    return truths.includes(decisive) ? decisive : truths.includes(undefined) ? undefined : !decisive;
  });
}

/** Adds all that must hold for the formula to be true. Gives the disjunctions left open, or undefined on a conflict. */
function propagate(formula: Formula, facts: Facts): Compound[] | undefined {
  const goals = new Set([formula]);
  let open: Compound[] = [];
  for (let pending = [formula]; pending.length > 0;) {
    const require = (goal: Formula): unknown => goals.size < goals.add(goal).size && pending.push(goal);
    const known = new Map<Compound, boolean | undefined>();
    for (const goal of pending) {
      if (typeof goal === 'object' && 'parts' in goal) {
        if (goal.operator === 'and') goal.parts.forEach(require);
        else open.push(goal);
      } else if (truthOf(goal, facts, known) === false) return undefined;
      else if (typeof goal === 'object') {
        facts.set(goal.key, goal.holds);
        if (goal.holds && goal.subject !== undefined) facts.set(goal.subject, goal.key);
      }
    }
    pending = [];
    open = open.filter((disjunction) => {
      const possible = disjunction.parts.filter((part) => truthOf(part, facts, known) !== false);
      if (possible.length <= 1) require(possible[0] ?? false);
      return possible.length > 1 && !truthOf(disjunction, facts, known);
    });
  }
  return open;
}

const MAX_TRIES = 60;

/** False only where the formula cannot be true. Open disjunctions are tried one by one, not in every combination. */
export function isSatisfiable(formula: Formula): boolean {
  let tries = MAX_TRIES;
  const search = (goal: Formula, facts: Facts): boolean =>
    tries-- <= 0 ||
    propagate(goal, facts)?.every(({ parts }) => parts.some((part) => search(part, new Map(facts)))) === true;
  return search(formula, new Map());
}
