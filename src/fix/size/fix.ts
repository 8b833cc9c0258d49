import { atomsOf } from '../../analysis/domain/values.js';
import type { Handler } from '../../analysis/model.js';
import { sizeTaintsIn } from '../../analysis/taint/taints.js';
import type { Atom, Value } from '../../analysis/types.js';
import type { JsModel } from '../../handlers/model.js';
import { ts, type TS } from '../../project/typescript.js';
import { payloadsOf } from '../../queries/results.js';
import { consumerOf, enclosingFunction, findInBody, literalName, unwrap } from '../../syntax/nodes.js';
import { expressionOf, nodeOf } from '../../syntax/places.js';
import { append, perObject } from '../../util/memo.js';
import { Draft } from '../kit/draft.js';
import { literalIn } from '../kit/options.js';
import { perPair } from '../kit/per-pair.js';
import { placeIn } from '../kit/place.js';
import { Blocked, planOf } from '../kit/plan.js';
import type { Fix, FixPlan, FixScope } from '../types.js';
import { hasUncuttablePart } from './cuttable.js';
import { sizeHelpers } from './helpers.js';

const CUT = 'A longer text is cut, with a notice at its end; if it was JSON, it no longer parses';
const NOT_TEXT = 'the result also has binary data or records, and only text can be cut';

const FEW_PLACES = 2;
const ITEM_LISTS = /^contents?$/;
const SMALL_PROPERTIES = /^(?:isError|type|uri|name|title|mimeType|annotations)$/;

type Property = TS.PropertyAssignment | TS.ShorthandPropertyAssignment;

/** Whether this property is all that can be large in its object. */
const standsAlone = (property: Property): boolean =>
  property.parent.properties.every(
    (other) => other === property || SMALL_PROPERTIES.test(literalName(other.name) ?? ''),
  );

/** Whether it is an item that is written out, and has no text: a picture or a link. */
function isOtherItem(item: TS.Expression): boolean {
  const names = literalIn(item)?.properties.map(({ name }) => literalName(name));
  return names?.every((name) => name !== undefined && name !== 'text' && name !== 'resource') === true;
}

/** The only `text` of a result that is written in one piece. It may then take the whole limit. */
function isSoleText(node: TS.Node): node is Property {
  if (!ts.isPropertyAssignment(node) && !ts.isShorthandPropertyAssignment(node)) return false;
  const list = consumerOf(node.parent);
  if (literalName(node.name) !== 'text' || !standsAlone(node) || !ts.isArrayLiteralExpression(list)) return false;
  const holder = consumerOf(list);
  return (
    list.elements.every((item) => unwrap(item) === node.parent || isOtherItem(item)) &&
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

/** The expression that returns this object, where a call around it would not change the type that callers see. */
function returnOf(envelope: TS.Node, draft: Draft): TS.Node | undefined {
  const fn = enclosingFunction(envelope);
  const consumer = consumerOf(envelope);
  if (!fn || !ts.isObjectLiteralExpression(envelope)) return undefined;
  // TypeScript gives returned literals each other's properties, and a call's result none.
  const hasOtherReturns = findInBody(fn, (node) => ts.isReturnStatement(node) && node !== consumer);
  if (hasOtherReturns && !fn.type && draft.styleAt(fn).typed) return undefined;
  return ts.isReturnStatement(consumer) ? consumer.expression : consumer === fn ? fn.body : undefined;
}

const subjectsOf = perPair((_: JsModel, atom: Atom) => sizeTaintsIn([atom]).map(({ subject }) => subject));

/** Where a handler's result holds the data of a finding: as the handler returns it, and as it is put together. */
function placesIn(model: JsModel, handler: Handler, node: TS.Node): { returned: TS.Node[]; envelopes: TS.Node[] } {
  const payloads = payloadsOf(handler).filter((payload) => payload.node === node);
  const subjects = new Set(payloads.flatMap(({ value }) => value.flatMap((atom) => subjectsOf(model, atom))));
  const holdsData = (value: Value): boolean =>
    value.some((atom) => subjectsOf(model, atom).some((subject) => subjects.has(subject)));
  const returns = handler.roots.flatMap((root) => root.exits).filter(({ value }) => holdsData(value));
  if (!handler.result || returns.length === 0) throw new Blocked('the result is not returned by its handler');
  const envelopes = atomsOf(handler.result, 'object').filter((object) => holdsData([object]));
  return { returned: returns.flatMap((it) => expressionOf(it) ?? []), envelopes: envelopes.map((it) => nodeOf(it)) };
}

/** All that each returned expression may be, for any tool. */
const returnedBy = perObject((model: JsModel) => {
  const values = new Map<TS.Node, Value[]>();
  for (const { exits } of model.summaries) for (const { node, value } of exits) if (node) append(values, node, value);
  return values;
});

/** The expressions to limit. A handler's own returns are best, since nothing is added to the result after them. */
function resultsOf(model: JsModel, handlers: readonly Handler[], node: TS.Node, draft: Draft): TS.Node[] {
  const isEditable = (place: TS.Node | undefined): place is TS.Node =>
    place !== undefined && (draft.scope !== 'file' || place.getSourceFile() === node.getSourceFile());
  // A limit around what it cannot cut would only hide that finding.
  const isCuttable = (place: TS.Node): boolean => !hasUncuttablePart(model, returnedBy(model).get(place)?.flat() ?? []);
  if (handlers.flatMap(payloadsOf).some((payload) => payload.node === node && payload.form === 'bare')) {
    if (isCuttable(node)) return [node];
    throw new Blocked(NOT_TEXT);
  }
  const places = handlers.map((handler) => placesIn(model, handler, node));
  const returned = [...new Set(places.flatMap((it) => it.returned))];
  const built = [...new Set(places.flatMap((it) => it.envelopes))].map((envelope) => returnOf(envelope, draft));
  const far = returned.find((place) => !isEditable(place));
  const suitsReturns = !far && returned.every(isCuttable);
  const isShorter = returned.length > Math.max(FEW_PLACES, built.length);
  if (built.length > 0 && built.every(isEditable) && built.every(isCuttable) && (!suitsReturns || isShorter))
    return built;
  if (suitsReturns) return returned;
  throw new Blocked(far ? `the result is completed at ${placeIn(model.project, far)}` : NOT_TEXT);
}

function limit(model: JsModel, node: TS.Node, handlers: readonly Handler[], scope: FixScope, maxBytes: number): Fix {
  const draft = new Draft(model.project, scope);
  const { limitText, limitResult } = sizeHelpers(maxBytes);
  if (isSoleText(node)) {
    const name = draft.helper(node, limitText);
    if (ts.isPropertyAssignment(node)) draft.wrap(node.initializer, `${name}(`, ')');
    else draft.wrap(node, `text: ${name}(`, ')');
    return { safety: 'unsafe', title: 'Cut the text to the size limit', caveat: CUT, edits: draft.edits() };
  }
  for (const result of resultsOf(model, handlers, node, draft)) {
    const isText = result === node && isSurelyText(result as TS.Expression);
    const name = draft.helper(result, isText ? limitText : limitResult);
    // An arrow's `({ … })` has its parentheses already.
    if (ts.isParenthesizedExpression(result) && ts.isObjectLiteralExpression(result.expression))
      draft.wrap(result, name);
    else draft.wrap(result, `${name}(`, ')');
  }
  return { safety: 'unsafe', title: "Cut the result's texts to the size limit", caveat: CUT, edits: draft.edits() };
}

/** Keeps what enters the results of these handlers at a node within the limit on a message. */
export function fixResultSize(
  model: JsModel,
  node: TS.Node,
  handlers: readonly Handler[],
  scope: FixScope,
  maxBytes: number,
): FixPlan {
  return planOf(() => limit(model, node, handlers, scope, maxBytes));
}
