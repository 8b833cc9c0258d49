// A string expression as the literals and the expressions that it is written from.
import { merge } from '../../analysis/domain/values.js';
import type { Summary, Value } from '../../analysis/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { declarationOf } from '../../syntax/declarations.js';
import { isOperation, unwrap } from '../../syntax/nodes.js';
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
