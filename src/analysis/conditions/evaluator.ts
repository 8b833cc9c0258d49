// The one evaluator of path conditions: whether some run can satisfy them, perhaps under assumptions.

import { memo } from '../../util/memo.js';
import { idOf } from '../domain/code.js';
import type { Comparison, Decision, Option, Primitive, SymbolTerm, Term } from '../types.js';
import { compound, isSatisfiable, type Formula } from './formulas.js';
import { allOf, ALWAYS, literal, negated } from './paths.js';

/** What a query takes a symbol, a member or a comparison to be. Undefined leaves it open. */
export type Assumption = (term: Term, evaluator: Evaluator) => Term | undefined;

/** How many definitions deep a term is followed, and into how many values it is split. */
const MAX_DEFINITIONS = 12;
const MAX_OPTIONS = 24;

function fold(operator: Comparison['operator'], left: Primitive, right: Primitive): boolean {
  if (operator === '<') return Number(left) < Number(right);
  return operator === '==' ? String(left ?? null) === String(right ?? null) : left === right;
}

/** Terms with one key have one value. */
function keyOf(term: Term): string {
  if (term.kind === 'constant') return `${typeof term.value} ${String(term.value)}`;
  if (term.kind === 'member') return `${keyOf(term.owner)}.${term.name}`;
  if (term.kind === 'typeof') return `typeof ${keyOf(term.operand)}`;
  return term.kind === 'symbol' ? term.key : `#${idOf(term)}`;
}

const only = (value: Term): Option[] => [{ when: ALWAYS, value }];

export class Evaluator {
  readonly #formulas = { true: new Map<Term, Formula>(), false: new Map<Term, Formula>() };
  readonly #tests = new Map<Decision, Term>();
  readonly #definitions = new Map<string, Term | undefined>();
  /** The symbols and members whose definitions are being followed. */
  readonly #open = new Set<string>();

  constructor(
    private readonly assume?: Assumption,
    private readonly reach: 'local' | 'project' = 'project',
  ) {}

  /** False only where no run satisfies them all. */
  mayHold(...conditions: Term[]): boolean {
    return isSatisfiable(this.#formula(allOf(...conditions), 'true'));
  }

  /** Whether every run that satisfies one condition satisfies the other. */
  implies(condition: Term, consequence: Term): boolean {
    return !this.mayHold(condition, negated(consequence));
  }

  testOf(decision: Decision): Term {
    return memo(this.#tests, decision, () => decision.summary.language.testOf(decision, this.reach));
  }

  /** The names and the strings in a term, and in the variables behind it, for heuristics to go by. */
  wordsOf(term: Term): string[] {
    switch (term.kind) {
      case 'constant':
        return typeof term.value === 'string' ? [term.value] : [];
      case 'symbol':
        if (term.call) return [term.call.callee, ...term.call.args].flatMap((part) => this.wordsOf(part));
        return [term.name ?? '', ...(this.#through(term, (definition) => this.wordsOf(definition)) ?? [])];
      case 'member':
        return [...this.wordsOf(term.owner), term.name];
      case 'compare':
        return [...this.wordsOf(term.left), ...this.wordsOf(term.right)];
      case 'and':
      case 'or':
        return term.operands.flatMap((operand) => this.wordsOf(operand));
      case 'choice':
        return term.options.flatMap(({ value }) => this.wordsOf(value));
      default:
        return 'operand' in term ? this.wordsOf(term.operand) : [];
    }
  }

  /** Gives what `use` makes of a symbol's definition, where it has one that may be followed. */
  #through<Result>(symbol: SymbolTerm, use: (definition: Term) => Result): Result | undefined {
    const { key, definition } = symbol;
    if (!definition || this.#open.has(key) || this.#open.size >= MAX_DEFINITIONS) return undefined;
    const term = memo(this.#definitions, key, definition);
    this.#open.add(key);
    const result = term && use(term);
    this.#open.delete(key);
    return result;
  }

  /** The formula that is true where a term comes out as `outcome`. */
  #formula(term: Term, outcome: `${boolean}`): Formula {
    const formulas = this.#formulas[outcome];
    return memo(formulas, term, () => {
      // A test may depend on its own earlier outcome, of which nothing is known.
      formulas.set(term, true);
      return this.#translate(term, outcome);
    });
  }

  #translate(term: Term, outcome: `${boolean}`): Formula {
    const holds = outcome === 'true';
    const inner = (part: Term): Formula => this.#formula(part, outcome);
    const assumed = this.#assumed(term);
    if (assumed) return inner(assumed);
    switch (term.kind) {
      case 'constant':
        return Boolean(term.value) === holds;
      case 'record':
      case 'typeof':
        return holds;
      case 'not':
        return this.#formula(term.operand, `${!holds}`);
      case 'and':
      case 'or':
        return compound((term.kind === 'and') === holds ? 'and' : 'or', term.operands.map(inner));
      case 'decision': {
        const taken = { key: `${idOf(term.summary)} at ${idOf(term.node)}`, holds: term.outcome === holds };
        if (!holds) return compound('or', [inner(term.previous), taken]);
        return compound('and', [inner(term.previous), taken, this.#formula(this.testOf(term), `${term.outcome}`)]);
      }
      case 'compare':
        return this.#either(term.left, (left) =>
          this.#either(term.right, (right) => this.#compare({ ...term, left, right }, outcome)),
        );
      case 'symbol':
        return compound('and', [{ key: term.key, holds }, this.#through(term, inner) ?? true]);
      case 'member':
        return this.#either(term, (value) => (value.kind === 'member' ? { key: keyOf(value), holds } : inner(value)));
      case 'choice':
        return this.#either(term, inner);
    }
  }

  #assumed(term: Term): Term | undefined {
    const isLeaf = term.kind === 'symbol' || term.kind === 'member' || term.kind === 'compare';
    return isLeaf ? this.assume?.(term, this) : undefined;
  }

  /** The formula that is true where `judge`'s is, for whichever value the term has. */
  #either(term: Term, judge: (value: Term) => Formula): Formula {
    const judged = this.#optionsOf(term).map(({ when, value }) =>
      compound('and', [this.#formula(when, 'true'), judge(value)]),
    );
    return compound('or', judged);
  }

  /** Compares two values that can be split no further. */
  #compare({ operator, left, right }: Comparison, outcome: `${boolean}`): Formula {
    const holds = outcome === 'true';
    if (left.kind === 'constant' && right.kind === 'constant') return fold(operator, left.value, right.value) === holds;
    const [value, other] = operator !== '<' && left.kind === 'constant' ? [right, left] : [left, right];
    const key = `${keyOf(value)} ${operator === '<' ? '<' : '='} ${keyOf(other)}`;
    if (operator === '<' || other.kind !== 'constant') return { key, holds };
    if (value.kind === 'record') return !holds;
    const isBoolean = (value.kind === 'not' || value.kind === 'compare') && typeof other.value === 'boolean';
    if (isBoolean) return this.#formula(value, `${other.value === holds}`);
    if (!holds) return { key, holds };
    const subject = operator === '===' ? `${keyOf(value)} =` : undefined;
    return compound('and', [{ key, holds, subject }, this.#formula(value, `${Boolean(other.value)}`)]);
  }

  /** The values that a term may have, each with the condition under which it does. */
  #optionsOf(term: Term): readonly Option[] {
    const options = this.#split(term);
    return options.length <= MAX_OPTIONS ? options : only({ kind: 'symbol', key: keyOf(term) });
  }

  #split(term: Term): readonly Option[] {
    const within = (outer: readonly Option[], inner: (value: Term) => readonly Option[]): Option[] =>
      outer.flatMap(({ when, value }) => inner(value).map((it) => ({ when: allOf(when, it.when), value: it.value })));
    const assumed = this.#assumed(term);
    if (assumed) return this.#optionsOf(assumed);
    switch (term.kind) {
      case 'symbol':
        return this.#through(term, (definition) => this.#optionsOf(definition)) ?? only(term);
      case 'choice':
        return within(term.options, (value) => this.#optionsOf(value));
      case 'and':
      case 'or': {
        const goesOn = (operand: Term): Term => (term.kind === 'and' ? operand : negated(operand));
        const options = term.operands.map((value, index, all) => ({
          when: allOf(...all.slice(0, index).map(goesOn), index < all.length - 1 ? negated(goesOn(value)) : ALWAYS),
          value,
        }));
        return this.#split({ kind: 'choice', options });
      }
      case 'member':
        return within(this.#optionsOf(term.owner), (owner) => {
          const written = owner.kind === 'record' ? owner.member(term.name) : undefined;
          // A record may take a member from its earlier self, as in `state = { done: state.done }`.
          const key = keyOf(term);
          if (!written || this.#open.has(key)) return only({ ...term, owner });
          this.#open.add(key);
          const options = this.#optionsOf(written);
          this.#open.delete(key);
          return options;
        });
      case 'typeof':
        return within(this.#optionsOf(term.operand), (operand) =>
          only(operand.kind === 'constant' ? literal(typeof operand.value) : { ...term, operand }),
        );
      default:
        return only(term);
    }
  }
}

/** The last name of a variable, a member or a callee, or a string's text. */
export function lastNameIn(term: Term): string {
  if (term.kind === 'constant') return typeof term.value === 'string' ? term.value : '';
  if (term.kind === 'symbol') return term.call ? lastNameIn(term.call.callee) : (term.name ?? '');
  return term.kind === 'member' ? term.name : '';
}
