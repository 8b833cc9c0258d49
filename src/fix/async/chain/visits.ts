import type { JsModel } from '../../../handlers/model.js';
import { ts, type TS } from '../../../project/typescript.js';
import { declarationOf } from '../../../syntax/declarations.js';
import { consumerOf, findInBody, isWritten, unwrap } from '../../../syntax/nodes.js';
import type { Draft } from '../../kit/draft.js';
import { isMentioned, referencesTo } from '../../kit/names.js';
import { placeIn } from '../../kit/place.js';
import { Blocked } from '../../kit/plan.js';
import { endOf } from '../../kit/statements.js';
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
export function checkVisit(model: JsModel, call: TS.CallExpression, fn: Fn): void {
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

const namesBoundBy = (name: TS.BindingName): TS.Identifier[] =>
  ts.isIdentifier(name)
    ? [name]
    : name.elements.flatMap((it) => (ts.isBindingElement(it) ? namesBoundBy(it.name) : []));

/** The callback of a `forEach` over a list, where it can be the body of a `for…of` as it is. */
export function bodyOfLoop(model: JsModel, call: TS.CallExpression): TS.ArrowFunction | undefined {
  const [fn] = call.arguments;
  const isStatement = ts.isExpressionStatement(call.parent) && call.expression.getText().endsWith('.forEach');
  if (!isStatement || !fn || !ts.isArrowFunction(fn) || !ts.isBlock(fn.body) || fn.parameters.length !== 1)
    return undefined;
  const lists = model.eventsAt(call).flatMap((it) => (it.kind === 'loop' ? it.over : []));
  // A map's `forEach` gives its values, and a loop its entries.
  const isList =
    lists.some(({ kind }) => kind !== 'unknown') && !lists.some((it) => it.kind === 'object' && it.shape === 'map');
  const { name, initializer, dotDotDotToken } = fn.parameters[0]!;
  const names = namesBoundBy(name);
  const isAssigned = names.some((it) => referencesTo(it).some(isWritten));
  const isShadowed = names.some(({ text }) => isMentioned(call.expression, text));
  const list = (call.expression as TS.PropertyAccessExpression).expression;
  // A loop would also visit what its body adds to an array, and its iterations would share a `var`.
  const differs = (node: TS.Node): boolean =>
    ts.isReturnStatement(node) ||
    (ts.isVariableDeclarationList(node) && !(node.flags & ts.NodeFlags.BlockScoped)) ||
    (node.kind === list.kind && node.getText() === list.getText());
  const isPlain = !initializer && !dotDotDotToken && !isAssigned && !isShadowed;
  return isList && isPlain && !findInBody(fn, differs) ? fn : undefined;
}

/** `list.forEach(f)` becomes a loop where it can, and `list.map(f)` becomes `mapInOrder(list, f)`. */
export function writeVisit(draft: Draft, model: JsModel, call: TS.CallExpression): { isLoop: boolean } {
  const { expression: list, name } = call.expression as TS.PropertyAccessExpression;
  const body = bodyOfLoop(model, call);
  if (body) {
    draft.wrap(call, `for (const ${body.parameters[0]!.name.getText()} of `);
    draft.replaceRange(call, { start: list.end, end: body.body.getStart() }, ') ');
    draft.replaceRange(call, { start: body.end, end: endOf(call.parent) }, '');
    return { isLoop: true };
  }
  const { text } = call.getSourceFile();
  const comments = text.slice(list.end, name.getStart()).replace(/\.\s*$/, '');
  const helper = draft.helper(call, IN_ORDER.get(name.text)!);
  draft.wrap(call, `${helper}(`);
  const gap = comments.trim() ? comments : /^\s/.test(text.slice(call.arguments.pos)) ? '' : ' ';
  draft.replaceRange(call, { start: list.end, end: call.arguments.pos }, `,${gap}`);
  return { isLoop: false };
}
