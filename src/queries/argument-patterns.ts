// Arguments in the source of a regular expression.
import { causedBy } from '../analysis/call-graph.js';
import { atomsOf, merge, NOTHING } from '../analysis/domain/values.js';
import type { Model } from '../analysis/model.js';
import { contains } from '../analysis/places.js';
import { Sanitizer } from '../analysis/taint/sanitizers.js';
import { hasTag, inputsIn, passed } from '../analysis/taint/taints.js';
import type { Event, InputTaint, LibraryCall } from '../analysis/types.js';
import { perObject } from '../util/memo.js';
import { isInert, pastesIn } from './pastes.js';

/** `glob`: its wildcards were translated, and the rest was left. `whole`: the caller is meant to write the pattern. */
export interface OpenPattern {
  input: InputTaint;
  form: 'pasted' | 'glob' | 'whole';
}

/** Whether it may have a group in it, without which a pattern does not take exponential time. */
export const mayBacktrack = (call: LibraryCall, input: InputTaint): boolean =>
  !isInert(call, input) && !hasTag(input, 'ungrouped') && !passed(input, call.guards, Sanitizer.vetted);

const vettingIn = perObject((model: Model) => model.libraryCalls.filter(({ api }) => api.vetsPattern));

/** A library's check may be given the compiled pattern, in which the argument is no longer seen. */
function isVetted(model: Model, { summary }: LibraryCall, { subject }: InputTaint): boolean {
  return vettingIn(model).some(
    (check) =>
      causedBy([summary]).has(check.summary) ||
      (inputsIn(merge(check.args)).some((it) => it.subject === subject) &&
        model.reachOf([summary], (handler) => model.summariesOf(handler).has(check.summary))),
  );
}

/** Whether it is compiled only to see that it is valid, or for a database or a browser to run. */
function runsElsewhere(model: Model, { node, summary }: LibraryCall): boolean {
  const use = summary.language.useOf(node);
  if (use.kind === 'discarded') return true;
  if (use.kind === 'argument')
    return model.eventsAt(use.call).some((it) => it.kind === 'library' && it.callee.origin !== undefined);
  const takesAsOption = (event: Event): boolean =>
    event.kind === 'library' &&
    event.callee.origin !== undefined &&
    contains(event.node, node) &&
    atomsOf(event.args.flat(), 'object').some((it) => contains(event.node, it.node) && contains(it.node, node));
  if (summary.events.some(takesAsOption)) return true;
  const asksDocuments = ({ summary: asker, api }: LibraryCall): boolean =>
    api.query?.sql.length === 0 && (asker === summary || summary.callers.some((call) => call.summary === asker));
  return (
    !summary.language.mentions(summary.node, /^(?:test|match|matchAll)$/) && model.libraryCalls.some(asksDocuments)
  );
}

const ANCHOR = /^[\^$()?:]*$/;

export function openPatternOf(model: Model, call: LibraryCall): OpenPattern | undefined {
  const pastes = pastesIn(call.args[0] ?? NOTHING, undefined).filter(
    ({ input }) => mayBacktrack(call, input) && !isVetted(model, call, input),
  );
  const [first] = pastes;
  if (!first || runsElsewhere(model, call)) return undefined;
  const { input, before, after } = first;
  if (hasTag(input, 'wildcards')) return { input, form: 'glob' };
  // Whoever wraps it in a group expects alternatives.
  const isWhole = before + after === '' || (ANCHOR.test(before + after) && before.includes('('));
  const isAlsoWhole = pastes.some((it) => it.input.subject === input.subject && it.before + it.after === '');
  return { input, form: isWhole || isAlsoWhole ? 'whole' : 'pasted' };
}
