// The code that one lock goes around. It must be able to become a function, and hold up no other work.
import { contains } from '../../analysis/places.js';
import { ts, type TS } from '../../project/typescript.js';
import { declarationOf, namesDeclaredBy } from '../../syntax/declarations.js';
import { mentionsIn } from '../../syntax/mentions.js';
import { enclosingFunction, findInBody, isFunctionNode, isWritten } from '../../syntax/nodes.js';
import { statementsAround } from '../kit/statements.js';
import { isTyped } from '../kit/style.js';
import { alwaysExits, areExclusive } from '../references/branches.js';
import type { Step } from './steps.js';

export interface Span {
  /** Neighbouring statements, or the expression that an arrow function gives. */
  nodes: readonly TS.Node[];
  /** It ends its function, or else `gives` later code those of its variables that are used there. */
  form: { returns: true } | { gives: string[] };
  /** Each `break` or `continue` that leads to its end, and becomes a `return`. */
  jumps: readonly TS.Node[];
  /** The statement after which the lock is let go, where slow work follows within the span. */
  lastHeld?: TS.Node | undefined;
  /** Slow work that it would hold the lock over, and that has nothing to do with it. */
  stranger?: TS.Node | undefined;
  /** The variable that names the one entry of a map which it locks. */
  key?: string | undefined;
}

/** Whether the lock is held at a node. */
export const holds = ({ nodes, lastHeld }: Span, node: TS.Node): boolean =>
  nodes.some((it) => contains(it, node)) && node.end <= (lastHeld?.end ?? Infinity);

/** Each `break` and `continue` that leaves some statements, with the statement that it belongs to. */
function jumpsOutOf(statements: readonly TS.Statement[]): Map<TS.BreakOrContinueStatement, TS.Node> {
  const jumps = new Map<TS.BreakOrContinueStatement, TS.Node>();
  const visit = (node: TS.Node): void => {
    if (!ts.isBreakOrContinueStatement(node)) return void (isFunctionNode(node) || ts.forEachChild(node, visit));
    const target = ts.findAncestor(node, (it) =>
      node.label
        ? ts.isLabeledStatement(it) && it.label.text === node.label.text
        : ts.isIterationStatement(it, false) || (ts.isBreakStatement(node) && ts.isSwitchStatement(it)),
    )!;
    if (!statements.some((it) => contains(it, target))) jumps.set(node, target);
  };
  statements.forEach(visit);
  return jumps;
}

/** Whether a jump does the same as running off the end of these statements. */
function leadsToEnd(jump: TS.BreakOrContinueStatement, target: TS.Node, last: TS.Statement): boolean {
  const siblings = statementsAround(last)!;
  const next = siblings[siblings.indexOf(last) + 1];
  if (jump.label) return false;
  if (next)
    return (
      next.kind === jump.kind &&
      !(next as TS.BreakStatement).label &&
      jumpsOutOf([next]).get(next as TS.BreakStatement) === target
    );
  return ts.isContinueStatement(jump) && last.parent.parent === target;
}

/** The span of these statements, unless they cannot become the body of a function. */
function spanOf(statements: readonly TS.Statement[], fn: TS.FunctionLikeDeclaration): Span | undefined {
  const [first, last] = [statements[0]!, statements.at(-1)!];
  const usesOutside = (name: string): TS.Identifier[] =>
    (mentionsIn(first.parent).get(name) ?? []).filter((it) => it.pos < first.pos || last.end < it.end);
  const gives = statements.flatMap(namesDeclaredBy).filter((name) => usesOutside(name).length > 0);
  const jumps = jumpsOutOf(statements);
  const has = (test: (node: TS.Node) => boolean): boolean => statements.some((it) => findInBody(it, test));
  const isLast = first.parent === fn.body && statementsAround(first)!.at(-1) === last;
  const hasVar = has((it) => ts.isVariableDeclarationList(it) && !(it.flags & ts.NodeFlags.BlockScoped));
  if ((hasVar && !isLast) || gives.flatMap(usesOutside).some((it) => isWritten(it) || it.pos < first.pos))
    return undefined;
  if (has(ts.isReturnStatement)) {
    const ends = (isLast || alwaysExits(statements)) && gives.length + jumps.size === 0;
    return ends ? { nodes: statements, form: { returns: true }, jumps: [] } : undefined;
  }
  const areEnds = [...jumps].every(([jump, target]) => gives.length === 0 && leadsToEnd(jump, target, last));
  return areEnds ? { nodes: statements, form: { gives }, jumps: [...jumps.keys()] } : undefined;
}

/** The variables from outside a span that it assigns. TypeScript does not see that in a callback. */
export function hiddenAssignmentsIn({ nodes, form }: Span): TS.Node[] {
  const fn = enclosingFunction(nodes[0]!)!;
  const names = 'gives' in form && isTyped(fn) ? nodes.flatMap((it) => [...mentionsIn(it).values()].flat()) : [];
  return names
    .filter(isWritten)
    .flatMap((it) => declarationOf(it) ?? [])
    .filter((declaration) => contains(fn, declaration) && !nodes.some((it) => contains(it, declaration)));
}

/** Every span around two nodes of a function, the least first. */
function* spansAround(first: TS.Node, last: TS.Node, fn: TS.FunctionLikeDeclaration): Generator<Span | undefined> {
  for (let outer = first; outer !== fn; outer = outer.parent) {
    const siblings = ts.isStatement(outer) ? statementsAround(outer) : undefined;
    if (!siblings || !contains(outer.parent, last)) continue;
    const ends = [outer, ts.findAncestor(last, (it) => it.parent === outer.parent)].map((it) =>
      siblings.indexOf(it as TS.Statement),
    );
    const [from, to] = [Math.min(...ends), Math.max(...ends) + 1];
    const rest = spanOf(
      siblings.slice(from, ts.isBreakStatement(siblings.at(-1)!) && to < siblings.length ? -1 : undefined),
      fn,
    );
    const tight = spanOf(siblings.slice(from, to), fn);
    // A result that is only put into words may as well be made under the lock.
    const isShort = siblings.length === to + 1 && tight && 'gives' in tight.form && tight.form.gives.length > 0;
    yield* isShort && !findInBody(siblings[to]!, ts.isAwaitExpression) ? [rest, tight] : [tight, rest];
  }
  yield { nodes: ts.isBlock(fn.body!) ? fn.body.statements : [fn.body!], form: { returns: true }, jumps: [] };
}

/** The least code from one node to another that a lock can go around. `steps` are all those of their function. */
export function spanBetween(first: TS.Node, last: TS.Node, steps: readonly Step[]): Span {
  const fn = enclosingFunction(first)!;
  const slow = steps.filter(({ blocks, waits }) => blocks || waits);
  const spans = [...spansAround(first, last, fn)]
    .filter((it) => it !== undefined)
    .map((span): Span => {
      const end = span.nodes.findLast((it) => contains(it, first) || contains(it, last))!;
      const lastHeld = slow.some(({ node }) => node.end > end.end && holds(span, node)) ? end : undefined;
      const isStranger = ({ node, waits }: Step): boolean =>
        node !== first && node !== last && (waits || (areExclusive(first, node) && areExclusive(last, node)));
      return {
        ...span,
        lastHeld,
        stranger: slow.find((it) => holds({ ...span, lastHeld }, it.node) && isStranger(it))?.node,
      };
    });
  const narrow = spans.filter(({ stranger }) => !stranger);
  return narrow.find((it) => hiddenAssignmentsIn(it).length === 0) ?? narrow[0] ?? spans[0]!;
}
