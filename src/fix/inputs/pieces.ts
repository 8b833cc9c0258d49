// A string expression as the literals and the expressions that it is written from.
import { merge } from '../../analysis/domain/values.js';
import type { Summary, Value } from '../../analysis/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { declarationOf } from '../../syntax/declarations.js';
import { callsGlobal, callsMethod, initializerOf } from '../../syntax/expressions.js';
import { isOperation, unwrap } from '../../syntax/nodes.js';
import { outlineOf } from '../../syntax/outline.js';
import { referencesTo } from '../kit/names.js';

export type Literal = TS.StringLiteralLike | TS.TemplateHead | TS.TemplateMiddle | TS.TemplateTail;

/** A hole's `value` is what the model saw there. It is empty where no argument is in that template or sum. */
export type Piece = { literal: Literal } | { hole: TS.Expression; value: Value };

export function piecesOf(expression: TS.Expression, summaries: readonly Summary[], value: Value = []): Piece[] {
  const node = unwrap(expression);
  const partAt = (index: number): Value =>
    merge(
      summaries.flatMap(({ texts = [] }) => texts.flatMap((it) => (it.node === node ? [it.parts[index] ?? []] : []))),
    );
  if (ts.isStringLiteralLike(node)) return [{ literal: node }];
  if (ts.isTemplateExpression(node)) {
    const spans = node.templateSpans.flatMap(({ expression: hole, literal }, index): Piece[] => [
      { hole, value: partAt(2 * index + 1) },
      { literal },
    ]);
    return [{ literal: node.head }, ...spans];
  }
  if (!isOperation(node, ts.SyntaxKind.PlusToken) || (node !== expression && ts.isBinaryExpression(expression.parent)))
    return [{ hole: expression, value }];
  return [...piecesOf(node.left, summaries, partAt(0)), ...piecesOf(node.right, summaries, partAt(1))];
}

/** What an argument is written as: itself, or the value of a constant that nothing else uses. */
export function writtenText(argument: TS.Expression): TS.Expression {
  const declaration = ts.isIdentifier(argument) ? declarationOf(argument) : undefined;
  if (!declaration || !ts.isVariableDeclaration(declaration) || !ts.isIdentifier(declaration.name)) return argument;
  return (referencesTo(declaration.name).length === 1 && declaration.initializer) || argument;
}

/** Whether an expression adds no text to what it reads. `isConverted`: it may change the case or the blanks. */
function formOf(expression: TS.Expression, depth = 0): { isConverted: boolean } | undefined {
  const node = unwrap(expression);
  const inner = callsMethod(node, 'trim', 'trimStart', 'trimEnd', 'toLowerCase', 'toUpperCase', 'toString')
    ? node.expression.expression
    : ts.isCallExpression(node) && callsGlobal(node, 'String') && node.arguments[0];
  if (inner) return formOf(inner, depth) && { isConverted: true };
  if (isOperation(node, ts.SyntaxKind.QuestionQuestionToken) || isOperation(node, ts.SyntaxKind.BarBarToken))
    return formOf(node.right, depth) && formOf(node.left, depth);
  if (ts.isCallExpression(node))
    return callsMethod(node, 'join', 'replace', 'replaceAll') ? undefined : { isConverted: false };
  const isFixed = ts.isIdentifier(node) && !outlineOf(node.getSourceFile()).reassigned.has(declarationOf(node)!);
  const value = isFixed && depth < 4 ? initializerOf(node) : undefined;
  return value ? formOf(value, depth + 1) : { isConverted: false };
}

/** Whether a hole has an argument as it was sent, or a plain word in its place, and none of the server's syntax. */
export function isBareValue(hole: TS.Expression, value: Value): boolean {
  const form = formOf(hole);
  const isKept = (tag: string): boolean =>
    ['number', 'length', 'parsed'].includes(tag) || (tag === 'converted' && form!.isConverted);
  return (
    form !== undefined &&
    value.every((atom) => {
      if (atom.kind === 'constant') return /^[\w %-]*$/.test(String(atom.value));
      return atom.kind === 'input' ? atom.tags.every(isKept) : atom.kind === 'unknown' && atom.sort !== 'any';
    })
  );
}
