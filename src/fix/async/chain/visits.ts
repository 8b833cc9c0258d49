import type { Model } from '../../../handlers/types.js';
import { ts, type TS } from '../../../project/typescript.js';
import { declarationOf } from '../../../syntax/declarations.js';
import { consumerOf, unwrap } from '../../../syntax/nodes.js';
import type { Draft } from '../../kit/draft.js';
import { placeIn } from '../../kit/place.js';
import { Blocked } from '../../kit/plan.js';
import { isAccess, memberName } from '../../references/mentions.js';
import type { Fn } from './callbacks.js';
import { givesPromise } from './promises.js';
import { IN_ORDER } from './visit-helpers.js';

/** Typed arrays and arrays with holes are not visited as plain ones are. */
const ODD_LIST = /^(?:new \w+\d+\w*Array|Buffer\.\w+)\([^]*\)$|^(?:new )?Array\([^(),]+\)$/;

/** Nor are iterators, and what cheerio's `$` and lodash's `_` give until it is unwrapped. */
const NO_LIST = /\.(?:keys|values|entries)\(\)$|^[$_](?:\.chain)?\((?![^]*\.(?:toArray|get|value|split)\()/;

/** As in `items.map(f).toArray()`, which shows `items` to be a library's collection. */
function givesOtherThanList(call: TS.CallExpression, method: string): boolean {
  const user = consumerOf(call);
  const member = isAccess(user) && /^(?:map|flatMap|filter)$/.test(method) ? memberName(user) : undefined;
  return member !== undefined && !(member in Array.prototype) && !/^\d+$/.test(member);
}

/** Whether the expression, or the first value of the variable that it names, is spelled so. */
function isMadeBy(expression: TS.Expression, spelling: RegExp): boolean {
  const node = unwrap(expression);
  const declaration = ts.isIdentifier(node) ? declarationOf(node) : undefined;
  return spelling.test(((declaration as TS.VariableDeclaration | undefined)?.initializer ?? node).getText());
}

/** Throws `Blocked` where a helper that awaits each item would not visit as the array method does. */
export function checkVisit(model: Model, call: TS.CallExpression, fn: Fn): void {
  const { expression: list, name: method } = unwrap(call.expression) as TS.PropertyAccessExpression;
  const name = method.text;
  const extra = name === 'reduce' ? 1 : 0;
  const isPlain =
    ts.isPropertyAccessExpression(call.expression) &&
    !ts.isOptionalChain(call) &&
    !call.typeArguments &&
    !isMadeBy(list, ODD_LIST) &&
    !isMadeBy(list, NO_LIST) &&
    !givesOtherThanList(call, name) &&
    call.arguments.length === 1 + extra &&
    !givesPromise(model, fn) &&
    fn.parameters.length <= 2 + extra;
  if (!isPlain) throw new Blocked(`called back by \`${name}\` at ${placeIn(model.project, call)}`);
}

/** `list.map(f)` becomes `mapInOrder(list, f)`. */
export function writeVisit(draft: Draft, call: TS.CallExpression): void {
  const { expression: list, name } = call.expression as TS.PropertyAccessExpression;
  const { text } = call.getSourceFile();
  const comments = text.slice(list.end, name.getStart()).replace(/\.\s*$/, '');
  const helper = draft.helper(call, IN_ORDER.get(name.text)!);
  draft.wrap(call, `${helper}(`);
  const gap = comments.trim() ? comments : /^\s/.test(text.slice(call.arguments.pos)) ? '' : ' ';
  draft.replaceRange(call, { start: list.end, end: call.arguments.pos }, `,${gap}`);
}
