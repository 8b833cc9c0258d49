import { bulksIn } from '../../flow/data.js';
import { consumerOf, enclosingFunction, findInBody, literalName, unwrap } from '../../flow/syntax.js';
import { atomsOf, type Value } from '../../flow/values.js';
import { answersOf } from '../../handlers/reach.js';
import type { Handler, Model } from '../../handlers/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { payloadsOf } from '../../queries/results.js';
import { oversizedIn } from '../../queries/sizes.js';
import { Draft } from '../kit/draft.js';
import { Blocked, placeOf, planOf } from '../kit/plan.js';
import type { Fix, FixPlan, FixScope } from '../types.js';
import { sizeHelpers } from './helpers.js';

const CUT = 'A longer text is cut, with a notice at its end; if it was JSON, it no longer parses';
const REFUSED = `${CUT}. Binary or structured content that cannot be cut to fit becomes an error`;

const ITEM_LISTS = /^contents?$/;
const SMALL_PROPERTIES = /^(?:isError|type|uri|name|title|mimeType|annotations)$/;

/** Whether this property is all that can be large in its object. */
const standsAlone = (property: TS.PropertyAssignment | TS.ShorthandPropertyAssignment): boolean =>
  property.parent.properties.every(
    (other) => other === property || SMALL_PROPERTIES.test(literalName(other.name) ?? ''),
  );

/** The `text` of the only item of a result that is written in one piece. It may then take the whole limit. */
function isSoleText(node: TS.Node): node is TS.PropertyAssignment | TS.ShorthandPropertyAssignment {
  if (!ts.isPropertyAssignment(node) && !ts.isShorthandPropertyAssignment(node)) return false;
  const list = consumerOf(node.parent);
  if (literalName(node.name) !== 'text' || !standsAlone(node) || !ts.isArrayLiteralExpression(list)) return false;
  const holder = consumerOf(list);
  return (
    list.elements.length === 1 &&
    ts.isPropertyAssignment(holder) &&
    ITEM_LISTS.test(literalName(holder.name) ?? '') &&
    standsAlone(holder)
  );
}

function isSurelyText(expression: TS.Expression): boolean {
  const inner = unwrap(expression);
  if (ts.isAwaitExpression(inner))
    return /\.(?:text|content|innerText)\(\)$|'utf-?8'\)$/.test(inner.getText()) || isSurelyText(inner.expression);
  return (
    ts.isTemplateExpression(inner) ||
    (ts.isCallExpression(inner) && /\.(?:stringify|join|toString)$/.test(inner.expression.getText()))
  );
}

/** Whether a call around this object changes neither when it is complete nor the type that callers see. */
function canWrap(envelope: TS.Node, handler: Handler, draft: Draft): boolean {
  const fn = enclosingFunction(envelope);
  const consumer = consumerOf(envelope);
  if (!fn || !ts.isObjectLiteralExpression(envelope) || !(ts.isReturnStatement(consumer) || consumer === fn))
    return false;
  // TypeScript gives returned literals each other's properties, and a call's result none.
  const isOnlyReturn = !findInBody(fn, (node) => ts.isReturnStatement(node) && node !== consumer);
  return (
    isOnlyReturn || fn.type !== undefined || !draft.styleAt(fn).typed || handler.roots.some(({ node }) => node === fn)
  );
}

/** The expressions that give a handler's whole result, wherever that holds the data of this finding. */
function resultsOf(handler: Handler, node: TS.Node, draft: Draft): TS.Node[] {
  const payloads = payloadsOf(handler).filter((payload) => payload.node === node);
  if (payloads.some(({ form }) => form === 'bare')) return [node];
  const { resultBytes } = draft.project.settings.limits;
  const subjects = new Set(
    payloads.flatMap(({ value }) => oversizedIn(value, resultBytes)).map(({ subject }) => subject),
  );
  const holdsData = (value: Value): boolean => bulksIn(value).some(({ subject }) => subjects.has(subject));
  const isEditable = (place: TS.Node): boolean =>
    draft.scope === 'project' || place.getSourceFile() === node.getSourceFile();

  const envelopes = atomsOf(answersOf(handler), 'object')
    .filter((object) => holdsData([object]))
    .map((object) => object.node);
  if (handler.result && envelopes.length > 0 && envelopes.every((it) => isEditable(it) && canWrap(it, handler, draft)))
    return envelopes;
  const returned = handler.roots
    .flatMap(({ returns }) => returns)
    .filter(({ value }) => holdsData(value))
    .map((it) => it.node);
  if (!handler.result || returned.length === 0) throw new Blocked('the result is not returned by its handler');
  const far = returned.find((it) => !isEditable(it));
  if (far) throw new Blocked(`the result is completed at ${placeOf(far)}`);
  return returned;
}

function limit(model: Model, node: TS.Node, handlers: readonly Handler[], scope: FixScope): Fix {
  const draft = new Draft(model.project, scope);
  const { limitText, limitResult } = sizeHelpers(model.project.settings.limits.resultBytes);
  if (isSoleText(node)) {
    const name = draft.helper(node, limitText);
    if (ts.isPropertyAssignment(node)) draft.wrap(node.initializer, `${name}(`, ')');
    else draft.wrap(node, `text: ${name}(`, ')');
    return { safety: 'unsafe', title: 'Cut the text to the size limit', caveat: CUT, edits: draft.edits() };
  }
  let caveat = CUT;
  for (const result of new Set(handlers.flatMap((handler) => resultsOf(handler, node, draft)))) {
    const isText = result === node && isSurelyText(result as TS.Expression);
    if (!isText) caveat = REFUSED;
    const name = draft.helper(result, isText ? limitText : limitResult);
    // An arrow's `({ … })` has its parentheses already.
    const inParentheses = [result, result.parent].find(ts.isParenthesizedExpression);
    if (inParentheses && ts.isObjectLiteralExpression(inParentheses.expression)) draft.wrap(inParentheses, name);
    else draft.wrap(result, `${name}(`, ')');
  }
  return { safety: 'unsafe', title: 'Keep the result within the size limit', caveat, edits: draft.edits() };
}

/** Keeps what enters the results of these handlers at a node within the limit on a message. */
export function fixResultSize(model: Model, node: TS.Node, handlers: readonly Handler[], scope: FixScope): FixPlan {
  return planOf(() => limit(model, node, handlers, scope));
}
