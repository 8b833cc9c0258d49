// Texts and lists that an assignment in a loop makes grow.

import { concat } from '../../analysis/domain/text.js';
import { atomsOf, isStringOrUrl, NOTHING, union } from '../../analysis/domain/values.js';
import { growthOf } from '../../analysis/operations/growth.js';
import { noteMutation } from '../../analysis/state/heap.js';
import type { Value } from '../../analysis/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { declarationOf } from '../../syntax/declarations.js';
import { findInBody } from '../../syntax/nodes.js';
import type { Machine } from '../machine.js';

/** The value of `all += more`, `all = all.concat(more)` or `all = [...all, more]` in a loop. */
export function accumulated(machine: Machine, node: TS.BinaryExpression, value: Value): Value {
  const { left, right, operatorToken } = node;
  if (!machine.frame.loop || !ts.isIdentifier(left)) return value;
  const isAll = (inner: TS.Node): boolean => ts.isIdentifier(inner) && inner.text === left.text;
  const extendsAll = (inner: TS.Node): boolean =>
    (ts.isSpreadElement(inner) && isAll(inner.expression)) ||
    (ts.isPropertyAccessExpression(inner) && inner.name.text === 'concat' && isAll(inner.expression));
  const isAdded = operatorToken.kind === ts.SyntaxKind.PlusEqualsToken;
  const isText = isAdded && value.some(isStringOrUrl);
  const lists = !isAdded && findInBody(right, extendsAll) ? atomsOf(value, 'object') : [];
  const declaration = isText || lists.length > 0 ? declarationOf(left) : undefined;
  const growth = declaration ? growthOf(machine, declaration, node) : NOTHING;
  if (growth.length === 0) return value;
  for (const list of lists) noteMutation(machine, list).sizedBy = union(list.sizedBy, growth);
  return isText ? concat([value, growth]) : value;
}
