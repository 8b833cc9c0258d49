import { itemsOf, peek } from '../analysis/domain/objects.js';
import { atomsOf, definedPart, onlyConstant, unionOf } from '../analysis/domain/values.js';
import type { Language } from '../analysis/language.js';
import type { Handler, Model, Reach } from '../analysis/model.js';
import { answersOf } from '../analysis/reach.js';
import { sizeTaintsIn } from '../analysis/taint/taints.js';
import type { LibraryCall, ObjectValue, Place, SizeTaint, Summary, Value } from '../analysis/types.js';
import { append, perObject } from '../util/memo.js';

/** A place where a value enters a result. */
export interface Payload {
  /** The property that holds it, or the expression that is returned bare. */
  readonly node: Place;
  readonly value: Value;
  /** The data was assigned later, or the item is a copy of another, so it may have entered elsewhere first. */
  readonly isEcho?: boolean;
  /** Its result surely has `isError: true`. */
  readonly isError?: boolean;
  /** What was written in this place, where the property was assigned later. */
  readonly first?: Value | undefined;
  /** `text` and `binary` are strings in a content item. `structured` is any JSON. `bare` is up to the framework. */
  readonly form: 'text' | 'binary' | 'structured' | 'bare';
}

const FORMS = Object.entries({ text: 'text', data: 'binary', blob: 'binary' } as const);
const ENVELOPES = ['content', 'contents', 'messages'];

/** Where a property was written; the object's own place if it was spread in or assigned later. */
const placeOf = (language: Language, object: ObjectValue, name: string): Place =>
  language.propertyOf(object, name) ?? object.node;

/** Adds the payloads in content items. A dispatcher's branches share most of them. */
function addItems(language: Language, value: Value, found: Map<ObjectValue, Payload[]>, depth = 0): void {
  if (depth > 4) return;
  for (const item of value) {
    if (item.kind !== 'object' || found.has(item)) continue;
    const { properties } = item;
    if (item.shape === 'array') {
      addItems(language, itemsOf(item), found, depth + 1);
      continue;
    }
    const isCopy = language.formOf(item) === 'copy';
    const own = FORMS.filter(([name]) => properties.has(name)).map(([name, form]): Payload => {
      const { value, first } = properties.get(name)!;
      const isEcho = isCopy || (first && sizeTaintsIn(first).length === 0);
      return { node: placeOf(language, item, name), value, form, first, isEcho };
    });
    found.set(item, own);
    for (const name of ['resource', 'content']) addItems(language, properties.get(name)?.value ?? [], found, depth + 1);
  }
}

const subjectsIn = (value: Value): string[] => sizeTaintsIn(value).map((taint) => taint.subject);

const isEnvelope = (object: ObjectValue): boolean =>
  ENVELOPES.some((name) =>
    object.properties.get(name)?.value.some((atom) => atom.kind === 'object' && atom.shape === 'array'),
  );

function inEnvelope(language: Language, envelope: ObjectValue): Payload[] {
  const found = new Map<ObjectValue, Payload[]>();
  addItems(
    language,
    unionOf(ENVELOPES, (name) => envelope.properties.get(name)?.value ?? []),
    found,
  );
  const isError = onlyConstant(envelope.properties.get('isError')?.value ?? [])?.value === true;
  const items = [...found.values()].flat().map((item) => (isError ? { ...item, isError } : item));
  const structured = definedPart(envelope.properties.get('structuredContent')?.value ?? []);
  if (structured.length === 0) return items;
  // The same data sent twice is one fault.
  const sent = new Set(items.flatMap(({ value }) => subjectsIn(value)));
  const isNew = subjectsIn(structured).some((subject) => !sent.has(subject));
  return isNew
    ? [...items, { node: placeOf(language, envelope, 'structuredContent'), value: structured, form: 'structured' }]
    : items;
}

/** The returns of the function that is the tool's own, past wrappers that only hand on what their parameter gives. */
function bareReturns(summary: Summary, depth = 0): Payload[] {
  return summary.exits.flatMap(({ node, value }): Payload[] => {
    const bare = value.filter((atom) => atom.kind !== 'object' || !isEnvelope(atom));
    const subjects = new Set(sizeTaintsIn(bare).map((taint) => taint.subject));
    if (!node || subjects.size === 0) return [];
    const inner = summary.events.flatMap((event) => {
      if (event.kind !== 'call' || event.via !== 'direct' || depth > 4) return [];
      return summary.language.callsWrapped(event) &&
        sizeTaintsIn(event.callee.result).some((taint) => subjects.has(taint.subject))
        ? bareReturns(event.callee, depth + 1)
        : [];
    });
    return inner.length > 0 ? inner : [{ node, value: bare, form: 'bare' }];
  });
}

/** Code that appends a note to every result does not bring their data in again. */
function withoutEchoes(payloads: readonly Payload[]): Payload[] {
  const seen = new Set(payloads.flatMap(({ value, isEcho }) => (isEcho ? [] : subjectsIn(value))));
  return payloads.filter(
    ({ value, isEcho }) => !isEcho || subjectsIn(value).some((subject) => !seen.has(subject) && seen.add(subject)),
  );
}

/** One of each set of payloads that are the same value in the same place. */
function distinct(payloads: readonly Payload[]): Payload[] {
  const places = new Map<Value, Payload[]>();
  return payloads.filter((payload) => {
    const isRepeat = places
      .get(payload.value)
      ?.some(
        ({ node, isEcho, isError }) =>
          node === payload.node && isEcho === payload.isEcho && isError === payload.isError,
      );
    if (!isRepeat) append(places, payload.value, payload);
    return !isRepeat;
  });
}

/** Everything that a handler sends back. */
export const payloadsOf: (handler: Handler) => Payload[] = perObject((handler) => {
  const language = handler.roots[0]?.language;
  if (!language || handler.kind === 'request') return [];
  const answers = atomsOf(answersOf(handler), 'object');
  const results = handler.result ? answers : [...answers, ...atomsOf(peek(answers, 'result'), 'object')];
  const enveloped = withoutEchoes(distinct(results.filter(isEnvelope).flatMap((it) => inEnvelope(language, it))));
  return handler.bare ? [...enveloped, ...handler.roots.flatMap((root) => bareReturns(root))] : enveloped;
});

/** What a handler's tasks hand in as their results. */
function storedBy(model: Model, handler: Handler, stores: readonly LibraryCall[]): Payload[] {
  return stores
    .filter(({ summary }) => model.summariesOf(handler).has(summary))
    .flatMap(({ api, args, summary }) =>
      atomsOf(args[api.sendsResult ?? 0] ?? [], 'object')
        .filter(isEnvelope)
        .flatMap((result) => inEnvelope(summary.language, result)),
    );
}

/** A later assignment mixes the texts of all the results that it may meet. What entered at another stays theirs. */
function ownPartOf({ value, first, isEcho }: Payload, all: readonly Payload[]): Value {
  if (!first || isEcho) return value;
  const own = new Set(subjectsIn(first));
  const entered = new Set(all.flatMap((other) => (other.isEcho ? [] : subjectsIn(other.first ?? other.value))));
  return sizeTaintsIn(value).filter(({ subject }) => own.has(subject) || !entered.has(subject));
}

/** The places where data that `pick` finds enters a result, each with the handlers that send it and what each sends. */
export function resultSitesOf(
  model: Model,
  pick: (value: Value, payload: Payload) => SizeTaint | undefined,
): { payload: Payload; taint: SizeTaint; taints: SizeTaint[]; reach: Reach; senders: Handler[] }[] {
  const places = new Map<Place, { payload: Payload; taints: Map<Handler, SizeTaint> }>();
  const stores = model.libraryCalls.filter(({ api }) => api.sendsResult !== undefined);
  for (const handler of model.handlers) {
    const payloads = [...payloadsOf(handler), ...storedBy(model, handler, stores)];
    for (const payload of payloads) {
      const taint = pick(ownPartOf(payload, payloads), payload);
      if (!taint) continue;
      if (!places.has(payload.node)) places.set(payload.node, { payload, taints: new Map() });
      places.get(payload.node)?.taints.set(handler, taint);
    }
  }
  return [...places.values()].flatMap(({ payload, taints }) => {
    const summaries = [...taints].flatMap(([handler, { source }]) =>
      model.summariesOf(handler).has(source.summary) ? [source.summary] : handler.roots,
    );
    const reach = model.reachOf(summaries, (handler) => taints.has(handler));
    const sent = reach?.handlers.flatMap((handler) => taints.get(handler) ?? []) ?? [];
    const [taint] = sent;
    return reach && taint ? [{ payload, taint, taints: sent, reach, senders: [...taints.keys()] }] : [];
  });
}
