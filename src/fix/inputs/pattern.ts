// Escapes the arguments that are pasted into a regular expression.
import { withCallers } from '../../analysis/call-graph.js';
import { atomsOf } from '../../analysis/domain/values.js';
import { inputsIn } from '../../analysis/taint/taints.js';
import type { LibraryCall } from '../../analysis/types.js';
import type { JsModel } from '../../handlers/model.js';
import { mayBacktrack } from '../../queries/argument-patterns.js';
import { Draft } from '../kit/draft.js';
import type { Helper } from '../kit/helper.js';
import { Blocked, planOf } from '../kit/plan.js';
import { writtenCall } from '../timeout/slot.js';
import type { FixPlan, FixScope } from '../types.js';
import { piecesOf, writtenText } from './pieces.js';

/** `RegExp.escape` needs Node 24. */
const escapeRegExp: Helper = {
  name: 'escapeRegExp',
  code: `
/** Makes a pattern that matches this text and nothing else. */
function escapeRegExp(text: unknown): string {
  return String(text).replace(/[\\\\^$.*+?()[\\]{}|]/g, '\\\\$&');
}`,
};

export function fixOpenPattern(
  model: JsModel,
  calls: readonly [LibraryCall, ...LibraryCall[]],
  scope: FixScope,
): FixPlan {
  return planOf(() => {
    const draft = new Draft(model.project, scope);
    const [argument] = writtenCall(calls).arguments ?? [];
    const summaries = [...withCallers(calls.map(({ summary }) => summary))];
    const open = (argument ? piecesOf(writtenText(argument), summaries) : [])
      .filter((piece) => 'hole' in piece)
      .filter(({ value }) => inputsIn(value).some((input) => calls.some((call) => mayBacktrack(call, input))));
    if (open.length === 0) throw new Blocked('the pattern is put together elsewhere');
    for (const { hole, value } of open) {
      const isSyntax = atomsOf(value, 'constant').some((it) => /[\\^$*+?([{|]/.test(String(it.value)));
      if (isSyntax || value.some(({ kind }) => kind === 'text' || kind === 'object'))
        throw new Blocked("the argument comes with a part of the server's own pattern");
      draft.wrap(hole, `${draft.helper(hole, escapeRegExp)}(`, ')');
    }
    const caveat = 'The argument is now matched as plain text, also for a caller that relied on pattern syntax in it.';
    return { safety: 'unsafe', title: 'Escape the argument', caveat, edits: draft.edits() };
  });
}
