import { bulksIn } from '../flow/data.js';
import { itemsOf, peek } from '../flow/heap.js';
import { literalName, perObject, unwrap } from '../flow/syntax.js';
import type { Activation } from '../flow/trace.js';
import { atomsOf, definedPart, unionOf, type Bulk, type ObjectValue, type Value } from '../flow/values.js';
import { answersOf } from '../handlers/reach.js';
import type { Handler, Model, Reach } from '../handlers/types.js';
import { ts, type TS } from '../project/typescript.js';

/** A place where a value enters a result. */
export interface Payload {
  /** The property that holds it, or the expression that is returned bare. */
  readonly node: TS.Node;
  readonly value: Value;
  /** The data was assigned later, or the item is a copy of another, so it may have entered elsewhere first. */
  readonly isEcho?: boolean;
  /** `text` and `binary` are strings in a content item. `structured` is any JSON. `bare` is up to the framework. */
  readonly form: 'text' | 'binary' | 'structured' | 'bare';
}

const FORMS = { text: 'text', data: 'binary', blob: 'binary' } as const;
const ENVELOPES = ['content', 'contents', 'messages'];

/** Where a property was written; the object's own place if it was spread in or assigned later. */
function placeOf({ node }: ObjectValue, name: string): TS.Node {
  return (
    (ts.isObjectLiteralExpression(node)
      ? node.properties.findLast((property) => literalName(property.name) === name)
      : undefined) ?? node
  );
}

function inItems(value: Value, depth = 0): Payload[] {
  if (depth > 4) return [];
  return atomsOf(value, 'object').flatMap((item) => {
    if (item.shape === 'array') return inItems(itemsOf(item), depth + 1);
    const own = Object.entries(FORMS).flatMap(([name, form]): Payload[] => {
      const cell = item.properties.get(name);
      const isCopy = ts.isObjectLiteralExpression(item.node) && item.node.properties.some(ts.isSpreadAssignment);
      const isEcho = isCopy || (cell?.first && bulksIn(cell.first).length === 0);
      return cell ? [{ node: placeOf(item, name), value: cell.value, form, isEcho }] : [];
    });
    return [
      ...own,
      ...['resource', 'content'].flatMap((name) => inItems(item.properties.get(name)?.value ?? [], depth + 1)),
    ];
  });
}

const isEnvelope = (object: ObjectValue): boolean =>
  ENVELOPES.some((name) =>
    object.properties.get(name)?.value.some((atom) => atom.kind === 'object' && atom.shape === 'array'),
  );

function inEnvelope(envelope: ObjectValue): Payload[] {
  const items = inItems(unionOf(ENVELOPES, (name) => envelope.properties.get(name)?.value ?? []));
  const structured = definedPart(envelope.properties.get('structuredContent')?.value ?? []);
  // The same data sent twice is one fault.
  const sent = new Set(items.flatMap(({ value }) => bulksIn(value).map((bulk) => bulk.subject)));
  const isNew = bulksIn(structured).some((bulk) => !sent.has(bulk.subject));
  return isNew
    ? [...items, { node: placeOf(envelope, 'structuredContent'), value: structured, form: 'structured' }]
    : items;
}

/** The returns of the function that is the tool's own, past wrappers that only hand on what their parameter gives. */
function bareReturns(activation: Activation, depth = 0): Payload[] {
  return activation.returns.flatMap(({ node, value }): Payload[] => {
    const bare = value.filter((atom) => atom.kind !== 'object' || !isEnvelope(atom));
    const subjects = new Set(bulksIn(bare).map((bulk) => bulk.subject));
    if (subjects.size === 0) return [];
    const inner = activation.events.flatMap((event) => {
      if (event.kind !== 'call' || event.via !== 'direct' || !ts.isCallExpression(event.node) || depth > 4) return [];
      const isWrapped = ts.isIdentifier(unwrap(event.node.expression)) && ts.isCallExpression(event.callee.node.parent);
      const isProperty =
        ts.isPropertyAssignment(event.callee.node.parent) &&
        event.callee.node.parent.parent.properties.some(({ name }) => literalName(name) === 'name');
      return (isWrapped || isProperty) && bulksIn(event.callee.result).some((bulk) => subjects.has(bulk.subject))
        ? bareReturns(event.callee, depth + 1)
        : [];
    });
    return inner.length > 0 ? inner : [{ node, value: bare, form: 'bare' }];
  });
}

/** Code that appends a note to every result does not bring their data in again. */
function withoutEchoes(payloads: readonly Payload[]): Payload[] {
  const seen = new Set(
    payloads.flatMap(({ value, isEcho }) => (isEcho ? [] : bulksIn(value).map((bulk) => bulk.subject))),
  );
  return payloads.filter(
    ({ value, isEcho }) => !isEcho || bulksIn(value).some(({ subject }) => !seen.has(subject) && seen.add(subject)),
  );
}

/** Everything that a handler sends back. */
export const payloadsOf: (handler: Handler) => Payload[] = perObject((handler) => {
  if (handler.kind === 'request') return [];
  const answers = atomsOf(answersOf(handler), 'object');
  const results = handler.result ? answers : [...answers, ...atomsOf(peek(answers, 'result'), 'object')];
  const enveloped = withoutEchoes(results.filter(isEnvelope).flatMap(inEnvelope));
  return handler.bare ? [...enveloped, ...handler.roots.flatMap((root) => bareReturns(root))] : enveloped;
});

/** The places where data that `pick` finds enters a result, each with the handlers that send it. */
export function resultSitesOf(
  model: Model,
  pick: (value: Value) => Bulk | undefined,
): { payload: Payload; bulk: Bulk; reach: Reach; senders: Handler[] }[] {
  const places = new Map<TS.Node, { payload: Payload; bulks: Map<Handler, Bulk> }>();
  for (const handler of model.handlers) {
    for (const payload of payloadsOf(handler)) {
      const bulk = pick(payload.value);
      if (!bulk) continue;
      if (!places.has(payload.node)) places.set(payload.node, { payload, bulks: new Map() });
      places.get(payload.node)?.bulks.set(handler, bulk);
    }
  }
  return [...places.values()].flatMap(({ payload, bulks }) => {
    const activations = [...bulks].flatMap(([handler, { source }]) =>
      model.activationsOf(handler).has(source.activation) ? [source.activation] : handler.roots,
    );
    const reach = model.reachOf(activations, (handler) => bulks.has(handler));
    const bulk = reach && bulks.get(reach.handlers[0]!);
    return bulk ? [{ payload, bulk, reach, senders: [...bulks.keys()] }] : [];
  });
}
