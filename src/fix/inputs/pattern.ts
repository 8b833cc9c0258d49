// Escapes the arguments that are pasted into a regular expression.
import { withCallers } from '../../analysis/call-graph.js';
import { atomsOf } from '../../analysis/domain/values.js';
import { inputsIn } from '../../analysis/taint/taints.js';
import type { LibraryCall } from '../../analysis/types.js';
import type { JsModel } from '../../handlers/model.js';
import { ts, type TS } from '../../project/typescript.js';
import { mayBacktrack } from '../../queries/argument-patterns.js';
import { declarationAt, declarationsIn } from '../../syntax/declarations.js';
import { callsMethod, literalOf } from '../../syntax/expressions.js';
import { isAsync } from '../../syntax/nodes.js';
import { Draft } from '../kit/draft.js';
import type { Helper } from '../kit/helper.js';
import { Blocked, planOf } from '../kit/plan.js';
import { actionsIn } from '../references/body.js';
import { declarationBehind, functionOf } from '../references/definitions.js';
import { writtenCall } from '../timeout/slot.js';
import type { FixPlan, FixScope } from '../types.js';
import { isBareValue, piecesOf, writtenText } from './pieces.js';

/** `RegExp.escape` needs Node 24. */
const escapeRegExp: Helper = {
  name: 'escapeRegExp',
  code: `
/** Makes a pattern that matches this text and nothing else. */
function escapeRegExp(text: unknown): string {
  return String(text).replace(/[\\\\^$.*+?()[\\]{}|]/g, '\\\\$&');
}`,
};

/** Whether a function does nothing but put a backslash before each character that means something in a pattern. */
function isEscaper(fn: TS.FunctionLikeDeclaration): boolean {
  const { calls, returned } = actionsIn(fn);
  const [call] = calls;
  if (!call || calls.length > 1 || isAsync(fn) || !callsMethod(call, 'replace', 'replaceAll')) return false;
  const isAll = fn.body === call || (returned.length === 1 && returned[0] === call);
  const [pattern, replacement] = call.arguments;
  const [, members] = /^\/\[([^^].*)\]\/g$/.exec(pattern?.getText() ?? '') ?? [];
  return (
    isAll &&
    fn.parameters.length === 1 &&
    call.expression.expression.getText() === fn.parameters[0]!.name.getText() &&
    replacement !== undefined &&
    literalOf(replacement)?.value === '\\$&' &&
    ['\\\\', ...'^$.*+?()[]{}|'].every((character) => members?.includes(character))
  );
}

/** The project's own escaper, where the file has one in scope. */
function escaperAt(model: JsModel, hole: TS.Node): string | undefined {
  return [...declarationsIn(hole.getSourceFile())].find(([text, declaration]) => {
    const name = ts.getNameOfDeclaration(declaration);
    const behind = name && ts.isIdentifier(name) ? declarationBehind(model, name) : undefined;
    const fn = behind && functionOf(model.project, behind);
    return fn !== undefined && isEscaper(fn) && declarationAt(hole, text) === declaration;
  })?.[0];
}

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
      if (!isBareValue(hole, value)) throw new Blocked('the argument may be escaped in part already');
      const own = escaperAt(model, hole);
      // The template made a string of it, and the project's function may take nothing else.
      if (own === undefined) draft.wrap(hole, `${draft.helper(hole, escapeRegExp)}(`, ')');
      else draft.wrap(hole, `${own}(String(`, '))');
    }
    const caveat = 'The argument is now matched as plain text, also for a caller that relied on pattern syntax in it.';
    return { safety: 'unsafe', title: 'Escape the argument', caveat, edits: draft.edits() };
  });
}
