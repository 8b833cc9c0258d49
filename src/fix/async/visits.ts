import { describePlace } from '../../handlers/describe.js';
import type { Model } from '../../handlers/types.js';
import { memo } from '../../project/memo.js';
import { ts, type TS } from '../../project/typescript.js';
import { declarationOf } from '../../syntax/declarations.js';
import { consumerOf, contains, isFunctionNode, isWrapper, unwrap } from '../../syntax/nodes.js';
import type { Draft } from '../kit/draft.js';
import { globalAt } from '../kit/names.js';
import { perPair } from '../kit/per-pair.js';
import { Blocked } from '../kit/plan.js';
import { isTyped } from '../kit/style.js';
import { actionsIn } from './body.js';
import type { Fn } from './callbacks.js';
import { changesIn, isMadeBy } from './changes.js';
import { calleesAt } from './concurrent.js';
import { functionIn } from './members.js';
import { dottedName, importedAs, isAccess, memberName } from './mentions.js';
import { IN_ORDER } from './support.js';
import { givesPromise } from './waits.js';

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

/** What tells one list from another across functions: its variable, or the name of its field or export. */
function identityOf(expression: TS.Expression): TS.Node | string | undefined {
  const node = unwrap(expression);
  if (isAccess(node)) return memberName(node) ?? node.getText();
  if (!ts.isIdentifier(node)) return undefined;
  const declaration = declarationOf(node);
  const isLocal = declaration && !importedAs(declaration) && ts.findAncestor(declaration, isFunctionNode);
  return isLocal ? declaration : node.text;
}

/** Whether a callback, or anything that it calls, changes the list that is being visited. */
function changesList(model: Model, list: TS.Expression, callback: Fn): boolean {
  const own = identityOf(list);
  if (own === undefined) return false;
  const names = new Set([own]);
  const isList = (it: TS.Expression): boolean => names.has(identityOf(it) ?? '');
  const functions = new Set<TS.Node>([callback]);
  for (const fn of functions) {
    for (const call of actionsIn(fn).calls) {
      for (const callee of calleesAt(model, call)) {
        // Entered again, the function that declares the list has a list of its own.
        if (typeof own !== 'string' && contains(callee, own)) continue;
        functions.add(callee);
        const parameters = isFunctionNode(callee) ? callee.parameters : [];
        for (const [index, it] of call.arguments.entries())
          if (parameters[index] && isList(it)) names.add(parameters[index]);
      }
    }
  }
  const setsItem = ({ target }: { target: TS.Expression }): boolean => isAccess(target) && isList(target.expression);
  return [...functions].some(
    (fn) => [...changesIn(fn).values()].flat().some(isList) || actionsIn(fn).assignments.some(setsItem),
  );
}

const changersOf = perPair<Model, TS.Expression, Map<Fn, boolean>>(() => new Map());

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
    fn.parameters.length <= 2 + extra &&
    !memo(changersOf(model, list), fn, () => changesList(model, list, fn));
  if (!isPlain) throw new Blocked(`called back by \`${name}\` at ${describePlace(call)}`);
}

const MAX_STEPS = 20;

/** Whether the code shows that an expression has the type `any`: by an annotation, or as parsed JSON. */
function isAny(model: Model, node: TS.Node | undefined, steps = 0): boolean {
  if (!node || steps > MAX_STEPS) return false;
  const of = (it: TS.Node | undefined): boolean => isAny(model, it, steps + 1);
  const { type } = node as { type?: TS.TypeNode };
  if (type && !ts.isSatisfiesExpression(node)) return /^(?:any|Promise<any>)$/.test(type.getText());
  if (isWrapper(node) || isAccess(node) || ts.isAwaitExpression(node)) return of(node.expression);
  if (ts.isIdentifier(node)) return of(declarationOf(node));
  if (ts.isBindingElement(node)) return of(node.parent.parent);
  if (ts.isVariableDeclaration(node)) {
    const loop = node.parent.parent;
    return !functionIn(node) && of(ts.isForOfStatement(loop) ? loop.expression : node.initializer);
  }
  if (ts.isBinaryExpression(node)) return /^(?:\?\?|\|\|)$/.test(node.operatorToken.getText()) && of(node.left);
  if (ts.isConditionalExpression(node)) return of(node.whenTrue) || of(node.whenFalse);
  if (!ts.isCallExpression(node)) return false;
  if (/^(?:JSON\.parse|require)$/.test(dottedName(node.expression))) return true;
  if (isAccess(node.expression) && of(node.expression)) return true;
  return model.eventsAt(node).some((it) => {
    const fn = it.kind === 'call' && it.via === 'direct' ? (it.callee.node as Fn) : undefined;
    return fn && (fn.type ? of(fn) : actionsIn(fn).returned.some(of));
  });
}

/** `list.map(f)` becomes `mapInOrder(list, f)`. */
export function writeVisit(draft: Draft, model: Model, call: TS.CallExpression): void {
  const { expression: list, name } = call.expression as TS.PropertyAccessExpression;
  const { text } = call.getSourceFile();
  const comments = text.slice(list.end, name.getStart()).replace(/\.\s*$/, '');
  const helper = draft.helper(call, IN_ORDER.get(name.text)!);
  // A method of `any` gives `any`, and the code that follows may compile only so.
  const staysAny = /^(?:map|flatMap|filter|find|reduce)$/.test(name.text) && isTyped(call) && isAny(model, list);
  if (staysAny) draft.wrap(call, `(${helper}(`, ` as ${globalAt(call, 'Promise')}<any>)`);
  else draft.wrap(call, `${helper}(`);
  const gap = comments.trim() ? comments : /^\s/.test(text.slice(call.arguments.pos)) ? '' : ' ';
  draft.replaceRange(call, { start: list.end, end: call.arguments.pos }, `,${gap}`);
}
