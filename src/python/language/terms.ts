// A test in Python, as the core's evaluator reads it.

import { allOf, anyOf, literal, negated } from '../../analysis/conditions/paths.js';
import { idOf } from '../../analysis/domain/code.js';
import { isModule } from '../../analysis/places.js';
import type { Place, Primitive, Summary, Term } from '../../analysis/types.js';
import { bindingsOf, initializerOf, outlineOf, scopeOf } from '../syntax/names.js';
import { is, type Of } from '../syntax/nodes.js';

/** The names under which the queries know what a response says of its success. */
const MEMBER_NAMES: Readonly<Partial<Record<string, string>>> = { status_code: 'status', is_success: 'ok' };

/** A variable that is assigned again may differ from one reading to the next, so each of those is a symbol of its own. */
function symbolOf(name: Of<'Name'>, summary: Summary, reach: 'local' | 'project'): Term {
  const scope = scopeOf(name.id, name);
  const isFixed =
    bindingsOf(scope).own.get(name.id)?.length === 1 && !outlineOf(name.getSourceFile()).reassigned.has(name.id);
  const key = `${idOf(scope === summary.node && !isModule(scope) ? summary : scope)} ${name.id} ${isFixed ? '' : name.pos}`;
  const initializer = reach === 'project' || scope === summary.node ? initializerOf(name) : undefined;
  return { kind: 'symbol', key, name: name.id, definition: initializer && (() => termOf(initializer, summary, reach)) };
}

function comparisonOf({ left, ops, comparators }: Of<'Compare'>, inner: (node: Place) => Term): Term | undefined {
  const operands = [left, ...comparators];
  const terms = ops.map(({ nodeType }, index): Term | undefined => {
    const [a, written] = [inner(operands[index]!), operands[index + 1]!];
    const b = inner(written);
    const same = (right: Term): Term => ({ kind: 'compare', operator: '===', left: a, right });
    const below = (small: Term, large: Term): Term => ({ kind: 'compare', operator: '<', left: small, right: large });
    const among = is(written, 'Tuple', 'List', 'Set') ? anyOf(written.elts.map((it) => same(inner(it)))) : undefined;
    const all = {
      Eq: same(b),
      Is: same(b),
      NotEq: negated(same(b)),
      IsNot: negated(same(b)),
      Lt: below(a, b),
      Gt: below(b, a),
      LtE: negated(below(b, a)),
      GtE: negated(below(a, b)),
      In: among,
      NotIn: among && negated(among),
    };
    return all[nodeType];
  });
  return terms.every((term) => term !== undefined) ? (terms.length === 1 ? terms[0] : allOf(...terms)) : undefined;
}

export function termOf(node: Place, summary: Summary, reach: 'local' | 'project'): Term {
  const inner = (part: Place): Term => termOf(part, summary, reach);
  const key = `${idOf(summary)} at ${idOf(node)}`;
  if (is(node, 'Name')) return symbolOf(node, summary, reach);
  if (is(node, 'Constant') && (node.value === null || typeof node.value !== 'object'))
    return literal(node.value as Primitive);
  if (is(node, 'Attribute'))
    return { kind: 'member', owner: inner(node.value), name: MEMBER_NAMES[node.attr] ?? node.attr };
  if (is(node, 'UnaryOp') && node.op.nodeType === 'Not') return negated(inner(node.operand));
  if (is(node, 'BoolOp')) return { kind: node.op.nodeType === 'And' ? 'and' : 'or', operands: node.values.map(inner) };
  if (is(node, 'Await', 'NamedExpr')) return inner(node.value);
  // A change of case leaves a setting the same choice.
  if (is(node, 'Call') && is(node.func, 'Attribute') && /^(?:lower|strip)$/.test(node.func.attr))
    return inner(node.func.value);
  if (is(node, 'Call')) return { kind: 'symbol', key, call: { callee: inner(node.func), args: node.args.map(inner) } };
  if (is(node, 'MatchValue') && is(node.parent?.parent, 'Match'))
    return { kind: 'compare', operator: '===', left: inner(node.parent.parent.subject), right: inner(node.value) };
  return (is(node, 'Compare') ? comparisonOf(node, inner) : undefined) ?? { kind: 'symbol', key };
}
