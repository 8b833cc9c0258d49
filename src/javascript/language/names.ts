// What the code calls a callee, for messages.

import { ts, type TS } from '../../project/typescript.js';
import { functionName, isFunctionNode, unwrap } from '../../syntax/nodes.js';

const MAX_QUOTE = 40;

/** A short piece of the user's code, on one line. */
function quote(node: TS.Node): string {
  const text = node.getText().replace(/\s*\n\s*/g, '');
  return text.length > MAX_QUOTE ? `${text.slice(0, MAX_QUOTE - 1).toWellFormed()}…` : text;
}

/** What a call is called in the code: `fs.readFileSync`, or only the last name of a long chain. */
export function calleeText(node: TS.Node): string {
  if (ts.isTaggedTemplateExpression(node)) return quote(node.tag);
  if (!ts.isCallExpression(node) && !ts.isNewExpression(node)) return quote(node);
  const callee = unwrap(node.expression);
  if (isFunctionNode(callee)) return functionName(callee) ?? 'inline function';
  const isPlain = /^[\w$#.?!]+$/.test(callee.getText()) && callee.getText().length <= MAX_QUOTE;
  return !isPlain && ts.isPropertyAccessExpression(callee) ? callee.name.text : quote(callee);
}
