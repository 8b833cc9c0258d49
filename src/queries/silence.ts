import { peek } from '../analysis/domain/objects.js';
import { atomsOf, NOTHING, onlyConstant } from '../analysis/domain/values.js';
import type { Handler, Model } from '../analysis/model.js';
import { inputsIn } from '../analysis/taint/data.js';
import { withCallers } from '../analysis/trace.js';
import type { Activation, Event, Value } from '../analysis/types.js';
import { memo, perObject } from '../project/memo.js';
import { ts, type TS } from '../project/typescript.js';
import { declarationOf } from '../syntax/declarations.js';
import { contains, enclosingFunction, findInBody, isOperation, unwrap } from '../syntax/nodes.js';
import { areExclusive, endsAfter, guardsOf, isJump } from './branches.js';
import { isNegation, lastNameOf, literalOf } from './syntax.js';
import { findDeep } from './waiting.js';

/** The operands of a condition that comes out this way, each with what it must be. */
function needsOf(condition: TS.Expression, outcome: boolean): [TS.Expression, boolean][] {
  const node = unwrap(condition);
  if (isNegation(node)) return needsOf(node.operand, !outcome);
  const operator = outcome ? ts.SyntaxKind.AmpersandAmpersandToken : ts.SyntaxKind.BarBarToken;
  if (isOperation(node, operator)) return [node.left, node.right].flatMap((side) => needsOf(side, outcome));
  return [[node, outcome]];
}

/** The top-level variables that a test reads, itself or through a function such as `isSilent()`. */
function flagsOf(model: Model, test: TS.Expression): TS.Declaration[] {
  const read = ts.isCallExpression(test)
    ? model
        .eventsAt(test)
        .flatMap((event) => (event.kind === 'call' ? event.callee.returns.map(({ node }) => node) : []))
    : [test];
  return [...new Set(read)]
    .flatMap((node) => (ts.isIdentifier(node) && declarationOf(node)) || [])
    .filter((declaration) => ts.isVariableDeclaration(declaration) && !enclosingFunction(declaration));
}

const assignmentsTo: (flag: TS.Declaration) => TS.BinaryExpression[] = perObject((flag) => {
  const found: TS.BinaryExpression[] = [];
  findDeep(flag.getSourceFile(), (node) => {
    if (isOperation(node, ts.SyntaxKind.EqualsToken) && ts.isIdentifier(node.left) && declarationOf(node.left) === flag)
      found.push(node);
    return false;
  });
  return found;
});

/** What a parameter, or a member of one, is in this activation. Empty for any other expression. */
function argumentAt(node: TS.Node, activation: Activation): Value {
  const memberOf = (owner: Value, name: TS.Node): Value => [
    ...atomsOf(owner, 'input'),
    ...peek(atomsOf(owner, 'object'), lastNameOf(name)),
  ];
  if (ts.isPropertyAccessExpression(node)) return memberOf(argumentAt(node.expression, activation), node.name);
  if (ts.isBindingElement(node))
    return memberOf(argumentAt(node.parent.parent, activation), node.propertyName ?? node.name);
  if (ts.isParameter(node) && node.parent === activation.node)
    return activation.args[node.parent.parameters.indexOf(node)] ?? NOTHING;
  const declaration = ts.isIdentifier(node) && declarationOf(node);
  return declaration ? argumentAt(declaration, activation) : NOTHING;
}

/** `restores` gives the flag a value that is not known, as code does that puts back what it found. */
type Effect = 'silences' | 'unsilences' | 'restores';

/** A variable that switches output off while it is not `prints`. */
class Flag {
  readonly #assignments: readonly TS.BinaryExpression[];
  /** The activations that assign it, or lead to one that does. */
  readonly #changers: ReadonlySet<Activation>;
  readonly #effects = new Map<Activation, Effect | undefined>();

  constructor(
    private readonly model: Model,
    declaration: TS.Declaration,
    private readonly prints: boolean,
  ) {
    this.#assignments = assignmentsTo(declaration);
    const owners = this.#assignments.flatMap((node) => enclosingFunction(node) ?? []);
    this.#changers = withCallers(owners.flatMap((owner) => model.callsTo(owner).map(({ callee }) => callee)));
  }

  /** Whether the handler has switched the output off on every way to the test that guards this event. */
  silences(handler: Handler, event: Event, test: TS.Node): boolean {
    const own = this.model.activationsOf(handler);
    if (!handler.roots.some((root) => this.#changers.has(root))) return false;
    const ways = new Set([event]);
    for (const way of ways) {
      const { activation, node } = way;
      const effect = this.#lastEffect(activation, way === event ? test : node);
      if (effect === 'unsilences') return false;
      // A timer fires once the function that set it has ended.
      const isLate = way.kind === 'call' && way.library?.api.callbacks === 'later';
      if (isLate && handler.roots.some((root) => this.#effectOf(root) !== 'silences')) return false;
      if (effect === 'silences') continue;
      if (handler.roots.includes(activation)) return false;
      for (const call of activation.callers) if (own.has(call.activation)) ways.add(call);
    }
    return true;
  }

  #assigned({ right }: TS.BinaryExpression, activation: Activation): Effect {
    const given = argumentAt(unwrap(right), activation);
    const known = literalOf(right) ?? onlyConstant(given);
    if (known) return Boolean(known.value) === this.prints ? 'unsilences' : 'silences';
    return inputsIn(given).length > 0 ? 'unsilences' : 'restores';
  }

  /** What a call of it leaves behind; undefined where that is what it found. */
  #effectOf(activation: Activation): Effect | undefined {
    if (!this.#effects.has(activation)) {
      this.#effects.set(activation, undefined);
      const effect = this.#lastEffect(activation);
      // A setter that is handed the earlier value restores for its caller; any other function, for itself.
      const own = this.#assignments.filter((node) => enclosingFunction(node) === activation.node);
      this.#effects.set(activation, effect === 'restores' && own.length !== 1 ? undefined : effect);
    }
    return this.#effects.get(activation);
  }

  /** The last change that counts before `goal`, or before the function ends. */
  #lastEffect(activation: Activation, goal?: TS.Node): Effect | undefined {
    if (!this.#changers.has(activation)) return undefined;
    const isBefore = (node: TS.Node): boolean =>
      !goal || (node.end <= goal.pos && !areExclusive(this.model, node, goal));
    const changes = [
      ...this.#assignments
        .filter((node) => enclosingFunction(node) === activation.node && isBefore(node))
        .map((node) => ({ node, effect: this.#assigned(node, activation) })),
      ...activation.events.flatMap((event) =>
        event.kind === 'call' && this.#changers.has(event.callee) && isBefore(event.node)
          ? { node: event.node, effect: this.#effectOf(event.callee) }
          : [],
      ),
    ];
    for (const { node, effect } of changes.sort((a, b) => b.node.end - a.node.end)) {
      const branches = guardsOf(node)
        .map(([test]) => test)
        .filter((test) => contains(test.parent, node));
      const shared = goal ? guardsOf(goal).map(([test]) => test) : [];
      const tests = branches.filter((test) => !shared.includes(test));
      // A branch that a setting or the flag itself decides is taken to be meant. One that the caller decides is not.
      const isChosen = tests.some((test) =>
        findInBody(test, (part) => atomsOf(argumentAt(part, activation), 'input').length > 0),
      );
      if (!effect || (effect === 'silences' && isChosen)) continue;
      if (effect === 'silences' || isChosen || tests.length === 0) return effect;
      const leavesEarly =
        !goal && tests.some((test) => endsAfter(node, (end) => isJump(end) && contains(test.parent, end)));
      if (!leavesEarly) return 'restores';
    }
    return undefined;
  }
}

type Flags = Map<TS.Declaration, Flag>;

/** The flags that print while false, and those that print while true. */
const flagsIn = perObject<Model, Flags[]>(() => [false, true].map((): Flags => new Map()));

function flagOf(model: Model, declaration: TS.Declaration, prints: boolean): Flag {
  return memo(flagsIn(model)[Number(prints)]!, declaration, () => new Flag(model, declaration, prints));
}

/** Whether a handler sets a flag that switches off these events of one node, as it may in code shared with a command. */
export function silencersOf(model: Model, events: readonly [Event, ...Event[]]): (handler: Handler) => boolean {
  const flags = guardsOf(events[0].node)
    .flatMap(([test, outcome]) => (typeof outcome === 'boolean' ? needsOf(test, outcome) : []))
    .flatMap(([test, prints]) =>
      flagsOf(model, test).map((declaration) => ({ test, flag: flagOf(model, declaration, prints) })),
    );
  return (handler) =>
    flags.some(({ test, flag }) => {
      const own = events.filter(({ activation }) => model.activationsOf(handler).has(activation));
      return own.length > 0 && own.every((event) => flag.silences(handler, event, test));
    });
}
