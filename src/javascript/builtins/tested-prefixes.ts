// How a string starts, by the tests that were made of it, as in `entry.startsWith('.') && host.endsWith(entry)`.

import { decisionsOf } from '../../analysis/conditions/paths.js';
import { concat } from '../../analysis/domain/text.js';
import { constant, PRIMITIVE, unionOf } from '../../analysis/domain/values.js';
import type { Value } from '../../analysis/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { declarationOf } from '../../syntax/declarations.js';
import { callsMethod, isNegation, literalOf, referenceOf } from '../../syntax/expressions.js';
import { isOperation, unwrap } from '../../syntax/nodes.js';
import { outlineOf } from '../../syntax/outline.js';
import { nodeOf } from '../../syntax/places.js';
import type { MethodCall } from './builtin.js';

/** A variable or a member, and the text that it starts with. */
type Prefix = readonly [reference: string | undefined, text: string];

function prefixesShownBy(test: TS.Node, { outcome }: { outcome: boolean }): Prefix[] {
  if (!ts.isExpression(test)) return [];
  const node = unwrap(test);
  if (isNegation(node)) return prefixesShownBy(node.operand, { outcome: !outcome });
  if (isOperation(node, outcome ? ts.SyntaxKind.AmpersandAmpersandToken : ts.SyntaxKind.BarBarToken))
    return [node.left, node.right].flatMap((side) => prefixesShownBy(side, { outcome }));
  if (!outcome) return [];
  const shown = (subject: TS.Expression, text: TS.Expression | undefined): Prefix[] => {
    const value = text && literalOf(text)?.value;
    return typeof value === 'string' ? [[referenceOf(subject), value]] : [];
  };
  if (callsMethod(node, 'startsWith')) return shown(node.expression.expression, node.arguments[0]);
  if (!isOperation(node, ts.SyntaxKind.EqualsEqualsEqualsToken) || !ts.isElementAccessExpression(node.left)) return [];
  return literalOf(node.left.argumentExpression)?.value === 0 ? shown(node.left.expression, node.right) : [];
}

const MAX_DEPTH = 6;

/** The texts that an expression may start with; an empty one where that is not known. */
function startsOf(expression: TS.Expression, known: readonly Prefix[], depth = 0): string[] {
  const node = unwrap(expression);
  const within = (inner: TS.Expression, more: readonly Prefix[] = []): string[] =>
    depth < MAX_DEPTH ? startsOf(inner, [...known, ...more], depth + 1) : [''];
  if (ts.isStringLiteralLike(node)) return [node.text];
  if (ts.isTemplateExpression(node)) return [node.head.text];
  if (isOperation(node, ts.SyntaxKind.PlusToken)) return within(node.left);
  if (ts.isConditionalExpression(node)) {
    return [
      ...within(node.whenTrue, prefixesShownBy(node.condition, { outcome: true })),
      ...within(node.whenFalse, prefixesShownBy(node.condition, { outcome: false })),
    ];
  }
  if (callsMethod(node, 'slice', 'substring', 'toLowerCase')) {
    const start = node.arguments[0] ? literalOf(node.arguments[0])?.value : 0;
    return within(node.expression.expression).map((text) => (typeof start === 'number' ? text.slice(start) : ''));
  }
  const declaration = ts.isIdentifier(node) ? declarationOf(node) : undefined;
  if (declaration && outlineOf(node.getSourceFile()).reassigned.has(declaration)) return [''];
  const tested = known.find(([reference]) => reference !== undefined && reference === referenceOf(node));
  if (tested) return [tested[1]];
  return declaration && ts.isVariableDeclaration(declaration) && declaration.initializer
    ? within(declaration.initializer)
    : [''];
}

/** The first argument of a call, with the start that the path to it has shown. */
export function withTestedPrefix({ machine, node }: MethodCall, operand: Value): Value {
  const [argument] = ts.isCallExpression(node) ? node.arguments : [];
  if (!argument || operand.every((atom) => atom.kind === 'constant' && String(atom.value).startsWith('.')))
    return operand;
  const known = decisionsOf(machine.frame.condition).flatMap((decision) => prefixesShownBy(nodeOf(decision), decision));
  const starts = startsOf(argument, known);
  return starts.every((text) => text.startsWith('.'))
    ? unionOf(starts, (text) => concat([constant(text), PRIMITIVE]))
    : operand;
}
