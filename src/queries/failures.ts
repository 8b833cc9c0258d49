// Caught failures that a tool answers with as if they were its result.

import { spellings } from '../analysis/domain/text.js';
import { atomsOf } from '../analysis/domain/values.js';
import type { Handler, Model } from '../analysis/model.js';
import type { Place, Summary } from '../analysis/types.js';
import { FAILURE } from '../catalog/heuristics.js';
import { perObject } from '../util/memo.js';
import { successesOf, textsOf, trailsTo, trailsToStrings, type Hop, type Trail } from './answers.js';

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

const admitsFailure = ({ node, summary }: Hop): boolean =>
  summary.language.contracts.wordsIn(node).strings.some((text) => FAILURE.wording.test(text));

/** Whether an expression reports what was caught, unlike a fallback or the answer to a question. */
function reportsFailure(hop: Hop): boolean {
  const { contracts } = hop.summary.language;
  const recovery = contracts.recoveryAt(hop.node, hop.summary.node);
  if (!recovery || contracts.wordsIn(hop.node).keys.some((key) => FAILURE.verdict.test(key))) return false;
  if (admitsFailure(hop)) return true;
  // An error that was expected is quoted as a reason, unless a helper makes a result of it.
  return recovery.quotesError && (!recovery.isSelective || hop.call !== undefined);
}

function isForFailures(model: Model, { call }: Hop, next: Hop): boolean {
  const fn = call!.callee.node;
  const isRecovering = ({ node, summary }: Hop): boolean => summary.language.contracts.recoveryAt(node, summary.node) !== undefined;
  return model.callsTo(fn).every(isRecovering) || (next.summary.exits.length === 1 && admitsFailure(next));
}

function failureOn(model: Model, handler: Handler, trail: Trail, form: 'result' | 'bare'): HiddenFailure[] {
  // Past a second attempt's call, a `catch` further in is the one that gives up.
  const index = trail.findLastIndex(reportsFailure);
  const [hop, next] = [trail[index], trail[index + 1]];
  if (!hop) return [];
  const { node, summary } = hop;
  const isInHelper = form === 'result' && next !== undefined && isForFailures(model, hop, next);
  return [{ node, summary, handler, form, ...(isInHelper ? { helper: next.summary.node, mark: next } : { mark: hop }) }];
}

/** The strings that a `catch` returns, and that become the whole text of a success. */
function failedTextsOf(model: Model, handler: Handler): HiddenFailure[] {
  const texts = atomsOf(successesOf(handler, 'isError').flatMap(textsOf), 'text').filter((text) => spellings([text]).every((it) => FAILURE.wording.test(it)));
  if (texts.length === 0 || atomsOf(handler.result ?? [], 'object').some((it) => it.properties.has('isError') && texts.some((text) => textsOf(it).includes(text))))
    return [];
  return [...model.summariesOf(handler)].flatMap((summary) =>
    summary.exits.flatMap(({ node, value }) =>
      node && texts.some((text) => value.includes(text)) && reportsFailure({ node, summary })
        ? { node, summary, handler, form: 'text' as const, mark: { node, summary } }
        : [],
    ),
  );
}

export const hiddenFailuresOf: (model: Model) => readonly HiddenFailure[] = perObject((model) =>
  model.handlers
    // A dispatcher's unnamed run takes the branches of all its tools.
    .filter(({ kind, name, listed }) => kind === 'tool' && (listed || name !== undefined) && !FAILURE.probe.test(name ?? ''))
    .flatMap((handler) => [
      ...successesOf(handler, 'isError').flatMap((result) => trailsTo(handler, result, 'isError').flatMap((trail) => failureOn(model, handler, trail, 'result'))),
      ...trailsToStrings(handler).flatMap((trail) => failureOn(model, handler, trail, 'bare')),
      ...failedTextsOf(model, handler),
    ]),
);
