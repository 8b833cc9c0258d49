// Caught failures that a tool answers with as if they were its result.

import { onlyString } from '../analysis/domain/text.js';
import { atomsOf } from '../analysis/domain/values.js';
import type { Handler, Model } from '../analysis/model.js';
import type { Words } from '../analysis/syntax/contracts.js';
import type { Place, Summary } from '../analysis/types.js';
import { FAILURE } from '../catalog/heuristics.js';
import { perObject } from '../util/memo.js';
import { successesOf, textsOf, trailsToStrings, trailsToSuccesses, type Hop, type Trail } from './answers.js';

export interface HiddenFailure {
  /** The expression in the `catch`. */
  readonly node: Place;
  readonly handler: Handler;
  readonly summary: Summary;
  /** `result`: it gives a whole result. `bare`: a string that the framework wraps. `text`: one that a caller wraps. */
  readonly form: 'result' | 'bare' | 'text';
  /** The function that it calls for the result, where that is there only for failures. */
  readonly helper?: Place;
  /** Where the result is to be marked: in that helper, or else here. */
  readonly mark: Hop;
}

const wordsAt = ({ node, summary }: Hop): Words => summary.language.contracts.wordsIn(node);

const admitsFailure = ({ strings, denied }: Words): boolean =>
  strings.some((text) => FAILURE.wording.test(text)) || denied.some((key) => FAILURE.flag.test(key));

/** Whether an expression reports what was caught, unlike a fallback or the answer to a question. */
function reportsFailure(hop: Hop): boolean {
  const recovery = hop.summary.language.contracts.recoveryAt(hop.node, hop.summary.node);
  if (!recovery) return false;
  const words = wordsAt(hop);
  const opening = words.strings.find((text) => text !== 'text' && text !== '') ?? '';
  if (words.denied.some((key) => key === 'isError' || FAILURE.verdict.test(key)) || FAILURE.partial.test(opening))
    return false;
  if (admitsFailure(words)) return true;
  const { call } = hop;
  // A function that waits may use the error to try another way. An error that was expected is quoted as a reason.
  return (
    recovery.quotesError && (call ? call.callee.language.waitsIn(call.callee.node).length === 0 : !recovery.isSelective)
  );
}

/** Whether the function that a hop lies in is called only for failures, or says itself that it reports one. */
function isForFailures(model: Model, hop: Hop): boolean {
  const { node: fn, exits, language } = hop.summary;
  if (model.callsTo(fn).every(({ node, summary }) => language.contracts.recoveryAt(node, summary.node))) return true;
  const words = wordsAt(hop);
  // A second parameter may choose the wording.
  return exits.length === 1 && admitsFailure(language.parameterCount(fn) === 1 ? words : { ...words, strings: [] });
}

function failureOn(model: Model, handler: Handler, trail: Trail, form: 'result' | 'bare'): HiddenFailure[] {
  // Past a second attempt's call, a `catch` further in is the one that gives up.
  const index = trail.findLastIndex(reportsFailure);
  const [hop, next] = [trail[index], trail[index + 1]];
  if (!hop) return [];
  const { node, summary } = hop;
  const isInHelper = form === 'result' && next !== undefined && isForFailures(model, next);
  return [
    { node, summary, handler, form, ...(isInHelper ? { helper: next.summary.node, mark: next } : { mark: hop }) },
  ];
}

/** The strings that a `catch` returns or assigns, and that become the whole text of a success. */
function failedTextsOf(model: Model, handler: Handler): HiddenFailure[] {
  const texts = atomsOf(successesOf(handler, 'isError').flatMap(textsOf), 'text').filter(({ parts }) =>
    FAILURE.wording.test(onlyString(parts[0]) ?? ''),
  );
  if (
    texts.length === 0 ||
    atomsOf(handler.result ?? [], 'object').some(
      (it) => it.properties.has('isError') && texts.some((text) => textsOf(it).includes(text)),
    )
  )
    return [];
  return [...model.summariesOf(handler)].flatMap((summary) =>
    [...summary.exits, ...summary.writes.map(({ node, value }) => ({ node: node.parent, value }))].flatMap(
      ({ node, value }) =>
        node && texts.some((text) => value.includes(text)) && reportsFailure({ node, summary })
          ? { node, summary, handler, form: 'text' as const, mark: { node, summary } }
          : [],
    ),
  );
}

export const hiddenFailuresOf: (model: Model) => readonly HiddenFailure[] = perObject((model) =>
  model.handlers
    // A dispatcher's unnamed run takes the branches of all its tools.
    .filter(
      ({ kind, name, listed }) => kind === 'tool' && (listed || name !== undefined) && !FAILURE.probe.test(name ?? ''),
    )
    .flatMap((handler) => [
      ...trailsToSuccesses(handler, 'isError').flatMap((trail) => failureOn(model, handler, trail, 'result')),
      ...trailsToStrings(handler).flatMap((trail) => failureOn(model, handler, trail, 'bare')),
      ...failedTextsOf(model, handler),
    ]),
);
