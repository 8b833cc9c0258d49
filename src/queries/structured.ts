// Successes that lack the structured content which their tool's output schema promises.

import type { Handler, Model } from '../analysis/model.js';
import type { Place, Value } from '../analysis/types.js';
import { perObject } from '../util/memo.js';
import { trailsToStrings, trailsToSuccesses, type Hop, type Trail } from './answers.js';
import { outputSchemaOf } from './declarations.js';
import { hiddenFailuresOf } from './failures.js';

export interface TextOnly {
  /** Where the tool's own code gives the result. */
  readonly hop: Hop;
  /** The expression that makes it, which may lie in a helper. */
  readonly made: Place;
  readonly handler: Handler;
  readonly schema: Value;
  /** It is a string, for the framework to wrap. */
  readonly isBare: boolean;
  /** A tool with no output schema gives its result in the same place. */
  readonly isShared: boolean;
}

/** A function that only puts its arguments into a result. */
const isBuilder = ({ summary: { node, exits, language } }: Hop): boolean =>
  exits.length === 1 && !language.isAsync(node) && language.parameterCount(node) !== 0;

function ownHopOf(trail: Trail): Hop {
  const isOwn = (hop: Hop, index: number): boolean => {
    const call = trail[index - 1]?.call;
    return call?.via !== 'direct' || !isBuilder(hop) || call.summary.language.callsWrapped(call);
  };
  return trail.findLast(isOwn)!;
}

/** Code that takes a result apart and builds it anew leaves the data out where there is none, or on purpose. */
const isRebuilt = ({ summary: { node, language } }: Hop): boolean =>
  language.contracts.usesMember(node, 'structuredContent', 'reads');

const keyOf = (trail: Trail): Place => ownHopOf(trail).node;

const textOnlyTrailsOf: (handler: Handler) => Trail[] = perObject((handler) =>
  trailsToSuccesses(handler, 'structuredContent').filter((trail) => !isRebuilt(trail.at(-1)!)),
);

const givesStructured = ({ result = [] }: Handler): boolean =>
  result.some((it) => it.kind === 'object' && it.properties.has('structuredContent'));

type Found = Omit<TextOnly, 'isShared'> & { trail: Trail };

export function textOnlyResultsOf(model: Model): TextOnly[] {
  const found = model.handlers.flatMap((handler) => {
    const schema = handler.kind === 'tool' ? outputSchemaOf(model, handler) : undefined;
    if (!schema) return [];
    const resultsOn = (trails: readonly Trail[], { isBare }: { isBare: boolean }): Found[] =>
      trails.map((trail) => ({ trail, hop: ownHopOf(trail), made: trail.at(-1)!.node, handler, schema, isBare }));
    return [
      ...resultsOn(textOnlyTrailsOf(handler), { isBare: false }),
      ...resultsOn(trailsToStrings(handler), { isBare: true }),
    ];
  });
  if (found.length === 0) return [];
  // A failure needs `isError` and no data, which another rule says.
  const failures = new Set(hiddenFailuresOf(model).map(({ node }) => node));
  // Where the engine cannot tell a dispatcher's branches apart, a tool seems to give the results of the others.
  const dispatchers = new Set(found.flatMap(({ handler }) => (handler.method && handler.registration) || []));
  const untyped = model.handlers.filter((it) => it.name !== undefined && !outputSchemaOf(model, it));
  const others = untyped.filter((it) => it.registration && dispatchers.has(it.registration));
  const shared = new Set(untyped.flatMap(textOnlyTrailsOf).map(keyOf));
  const isMixed = (handler: Handler): boolean =>
    new Set(textOnlyTrailsOf(handler).map(keyOf)).size > 1 || givesStructured(handler);
  const theirs = new Set(others.flatMap(textOnlyTrailsOf).map(keyOf));
  return found
    .filter(
      ({ trail, handler }) =>
        !trail.some(({ node }) => failures.has(node)) &&
        !(handler.method && theirs.has(keyOf(trail)) && isMixed(handler)),
    )
    .map((it) => ({ ...it, isShared: shared.has(it.hop.node) }));
}
