// Makes long work stop when its request is cancelled.
import { onlyString } from '../../analysis/domain/text.js';
import type { LibraryCall, Loop } from '../../analysis/types.js';
import { DEADLINE } from '../../catalog/libraries/deadline-support.js';
import type { JsModel } from '../../handlers/model.js';
import { ts, type TS } from '../../project/typescript.js';
import { deadlineOf, usesOf } from '../../queries/deadlines.js';
import { optionOf } from '../../queries/options.js';
import { declarationOf } from '../../syntax/declarations.js';
import { callsGlobal } from '../../syntax/expressions.js';
import { unwrap } from '../../syntax/nodes.js';
import { nodeOf } from '../../syntax/places.js';
import { Draft } from '../kit/draft.js';
import { addArgument, addProperty, isSimple, literalIn, propertyIn } from '../kit/options.js';
import { Blocked, planOf } from '../kit/plan.js';
import { CANCEL_CAVEAT } from '../signal.js';
import { deadline } from '../timeout/helpers.js';
import { addressText } from '../timeout/reporting.js';
import { setOption } from '../timeout/set-option.js';
import { slotOf } from '../timeout/slot.js';
import type { Fix, FixPlan, FixScope } from '../types.js';
import { SignalPath, type Signal } from './pass-down.js';

function fixOf(draft: Draft, path: SignalPath, title: string): Fix {
  const fix: Fix = { safety: 'unsafe', title, caveat: `${CANCEL_CAVEAT}.`, edits: draft.edits() };
  return path.changesSignatures ? { ...fix, retypes: true } : fix;
}

/** Joins the request's signal to the one that a call has for its deadline. */
function combine(
  draft: Draft,
  model: JsModel,
  calls: readonly LibraryCall[],
  own: TS.Expression,
  signal: Signal,
): void {
  const { code, isOptional } = signal;
  if (own.getText() === code) return;
  if (ts.isCallExpression(own) && callsGlobal(own, 'AbortSignal.timeout') && own.arguments.length === 1) {
    // Within `AbortSignal.any`, Node before 22.16 may collect a timeout before it fires.
    const made = `${draft.helper(own, deadline)}(${addressText(draft, calls)}, ${own.arguments[0]!.getText()}, ${code})`;
    return draft.replace(own, made);
  }
  const isDeadline = model.eventsAt(own).some((it) => it.kind === 'library' && it.callee.path === DEADLINE);
  if (isDeadline && ts.isCallExpression(own) && own.arguments.length === 2) return addArgument(draft, own, 2, code);
  const signals = calls.flatMap((call) => optionOf(call, deadlineOf(call)!.signal!));
  const isControlled = signals.every((it) => it.kind === 'library' && it.origin?.callee.path === 'AbortController');
  if (!isControlled || !isSimple(own)) throw new Blocked('its signal is made elsewhere');
  const both = `AbortSignal.any([${own.getText()}, ${code}])`;
  draft.replace(own, isOptional ? `${code} ? ${both} : ${own.getText()}` : both);
}

export function fixUncancelledCall(
  model: JsModel,
  calls: readonly [LibraryCall, ...LibraryCall[]],
  scope: FixScope,
): FixPlan {
  return planOf(() => {
    const [first] = calls;
    const [draft, node] = [new Draft(model.project, scope), nodeOf(first)];
    const { signal: option = '', stops } = deadlineOf(first) ?? {};
    if (calls.some((call) => deadlineOf(call)?.signal !== option))
      throw new Blocked('it may call one of several libraries');
    const emitsError = first.api.process?.streams ?? stops?.includes('destroy');
    if (emitsError && !usesOf(model, first).some((use) => onlyString(use.args[0]) === 'error'))
      throw new Blocked('it has no error listener, so a cancel would end the process');
    const slot = slotOf(calls, (first.api.request ?? first.api.process)?.options ?? []);
    const literal = literalIn(slot.argument);
    const property = literal && propertyIn(literal, option);
    const path = new SignalPath(draft, model, node);
    const signal = path.signalAt(node);

    if (property && ts.isPropertyAssignment(property))
      combine(draft, model, calls, unwrap(property.initializer), signal);
    else if (property) {
      const isParameter =
        ts.isShorthandPropertyAssignment(property) && ts.isParameter(declarationOf(property.name) ?? property);
      if (!isParameter || signal.code !== option) throw new Blocked('its signal is made elsewhere');
    } else if (calls.some((call) => optionOf(call, option).length > 0))
      throw new Blocked('its signal is set elsewhere');
    else if (literal && !option.includes('.'))
      addProperty(draft, literal, signal.code === option ? option : `${option}: ${signal.code}`);
    else setOption(draft, slot, { path: option.split('.'), text: signal.code });
    return fixOf(draft, path, "Pass the request's signal down");
  });
}

export function fixUncancelledPoll(model: JsModel, [loop]: readonly [Loop, ...Loop[]], scope: FixScope): FixPlan {
  return planOf(() => {
    const [draft, node] = [new Draft(model.project, scope), nodeOf(loop)];
    const body = ts.isIterationStatement(node, false) ? node.statement : undefined;
    const first = body && ts.isBlock(body) ? body.statements[0] : body;
    if (!first) throw new Blocked('the loop has no body');
    const path = new SignalPath(draft, model, node);
    const { code, isOptional } = path.signalAt(node);
    draft.before(first, `${code}${isOptional ? '?.' : '.'}throwIfAborted()${draft.styleAt(node).semicolon}`);
    return fixOf(draft, path, "Check the request's signal in each turn");
  });
}
