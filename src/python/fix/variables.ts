// Which variables and fields a piece of code mentions, and which it changes.

import { scopeOf } from '../syntax/names.js';
import { functionAround, is, type Node } from '../syntax/nodes.js';

const MUTATOR = /^(?:append|add|extend|insert|update|pop|remove|setdefault|clear)$/;

/** The name of a variable outside a function, or of a field, that a node mentions. */
export function variableAt(node: Node): string | undefined {
  if (is(node, 'Attribute')) return node.attr;
  return is(node, 'Name') && scopeOf(node.id, node) !== functionAround(node) ? node.id : undefined;
}

/** The variable whose value a node assigns or changes. */
export function changedBy(node: Node): string | undefined {
  const isStore = is(node, 'Name', 'Attribute', 'Subscript') && node.ctx.nodeType !== 'Load';
  const isMutator = is(node, 'Attribute') && is(node.parent, 'Call') && MUTATOR.test(node.attr);
  if (!isStore && !isMutator) return undefined;
  let target: Node = isMutator ? node.value : node;
  while (is(target, 'Subscript')) target = target.value;
  return variableAt(target);
}
