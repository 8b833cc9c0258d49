import { ts, type TS } from '../../project/typescript.js';
import { literalName, unwrap } from '../../syntax/nodes.js';
import type { Draft } from './draft.js';
import { braced, indentOf, startsLine, type Style } from './style.js';

/** The member that gives an object literal this property, leaving spreads aside. */
export function propertyIn(literal: TS.ObjectLiteralExpression, name: string): TS.ObjectLiteralElementLike | undefined {
  return literal.properties.findLast((property) => literalName(property.name) === name);
}

export function literalIn(expression: TS.Expression | undefined): TS.ObjectLiteralExpression | undefined {
  const inner = expression && unwrap(expression);
  return inner && ts.isObjectLiteralExpression(inner) ? inner : undefined;
}

/** `a: { b: value }` for the path `a`, `b`. */
export function propertyText([name, ...inner]: readonly string[], value: string, style: Style): string {
  return `${name}: ${inner.length === 0 ? value : braced([propertyText(inner, value, style)], style)}`;
}

/** Adds an item to the end of a list with commas, on a line of its own if the last has one. */
function append(draft: Draft, list: TS.NodeArray<TS.Node>, last: TS.Node, text: string): void {
  if (!startsLine(last)) return draft.wrap(last, '', `, ${text}`);
  const source = last.getSourceFile();
  // A comment at the end of the line stays with the item that it speaks of.
  const end = ts.getTrailingCommentRanges(source.text, list.end)?.at(-1)?.end ?? list.end;
  const line = draft.styleAt(last).newline + indentOf(last) + text;
  if (!list.hasTrailingComma) draft.wrap(last, '', end === last.end ? `,${line}` : ',');
  if (list.hasTrailingComma || end > last.end) {
    draft.replaceRange(last, { start: end, end }, list.hasTrailingComma ? `${line},` : line);
  }
}

function prepend(draft: Draft, next: TS.Node, text: string): void {
  if (!startsLine(next)) return draft.wrap(next, `${text}, `);
  const source = next.getSourceFile();
  const start = ts.getTrailingCommentRanges(source.text, next.pos)?.at(-1)?.end ?? next.pos;
  draft.replaceRange(next, { start, end: start }, `${draft.styleAt(next).newline}${indentOf(next)}${text},`);
}

/** Adds a property to an object literal: at its end, or `before` one of its members. */
export function addProperty(draft: Draft, literal: TS.ObjectLiteralExpression, text: string, before?: TS.Node): void {
  const last = literal.properties.at(-1);
  if (before) return prepend(draft, before, text);
  if (last) return append(draft, literal.properties, last, text);
  const { padding } = draft.styleAt(literal);
  const start = literal.getStart() + 1;
  const isBlank = literal.getText().slice(1, -1).trim() === '';
  draft.replaceRange(literal, { start, end: isBlank ? literal.end - 1 : start }, padding + text + padding);
}

/** Removes one of several properties, with its line if it has one to itself. */
export function removeProperty(draft: Draft, property: TS.ObjectLiteralElementLike): void {
  const { properties } = property.parent as TS.ObjectLiteralExpression;
  const index = properties.indexOf(property);
  const next = properties[index + 1];
  const range = next
    ? { start: property.pos, end: next.pos }
    : { start: properties[index - 1]!.end, end: property.end };
  draft.replaceRange(property, range, '');
}

/** Makes `text` the argument at an index. Those from there on move up, and missing ones become `undefined`. */
export function addArgument(
  draft: Draft,
  call: TS.CallExpression | TS.NewExpression,
  index: number,
  text: string,
): void {
  const list = call.arguments;
  const next = list?.[index];
  if (next) return prepend(draft, next, text);
  const added = [...Array<string>(index - (list?.length ?? 0)).fill('undefined'), text].join(', ');
  const last = list?.at(-1);
  if (list && last) append(draft, list, last, added);
  else if (list) draft.replaceRange(call, { start: list.end, end: list.end }, added);
  else draft.wrap(call, '', `(${added})`);
}

/** A name or a chain of properties, which can be read twice. */
export function isSimple(expression: TS.Expression): boolean {
  if (ts.isPropertyAccessExpression(expression)) return isSimple(expression.expression);
  return ts.isIdentifier(expression) || expression.kind === ts.SyntaxKind.ThisKeyword;
}

/** Whether an operator beside it could take a part of it. */
export const bindsLoosely = (expression: TS.Expression): boolean =>
  ts.isBinaryExpression(expression) ||
  ts.isConditionalExpression(expression) ||
  ts.isAsExpression(expression) ||
  ts.isSatisfiesExpression(expression);
