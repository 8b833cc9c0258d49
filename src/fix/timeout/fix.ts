import { RESPONSE } from '../../catalog/libraries/fetch.js';
import type { Deadline, QueryApi } from '../../catalog/types.js';
import { peek, peekPath } from '../../flow/heap.js';
import { onlyString } from '../../flow/text.js';
import type { LibraryCall, Value } from '../../flow/types.js';
import { atomsOf, definedPart, numbersOf, onlyConstant } from '../../flow/values.js';
import { describePlace } from '../../handlers/describe.js';
import type { Model } from '../../handlers/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { requestsIn } from '../../queries/calls.js';
import { deadlineOf, isTimedSignal, missingDeadline, usesOf } from '../../queries/deadlines.js';
import { optionOf } from '../../queries/options.js';
import { declarationAt } from '../../syntax/declarations.js';
import { Draft } from '../kit/draft.js';
import { isSimple, literalIn, numberText, propertyIn, propertyText } from '../kit/options.js';
import { attempt, Blocked, planOf } from '../kit/plan.js';
import { braced } from '../kit/style.js';
import type { Fix, FixPlan, FixScope } from '../types.js';
import { withDeadline } from './helpers.js';
import { isSlowCommand, riskOf, takesMethodFirst } from './risk.js';
import { holds, setOption, valueText, type Setting } from './set-option.js';
import { slotOf, writtenCall, type Slot } from './slot.js';
import { allowsLonger } from './stated.js';
import { unseenUseOf } from './unseen.js';

/** Every time that a node was seen to call a library: for any tool, and at start-up. */
const callsAt = (model: Model, node: TS.Node): LibraryCall[] =>
  model.eventsAt(node).filter((event) => event.kind === 'library');

const isSwitchedOff = (value: Value): boolean =>
  definedPart(value).some((atom) => atom.kind === 'constant' && (!atom.value || atom.value === Infinity));

/** How much longer an install or a build may take. */
const SLOW_FACTOR = 5;

/** What came of setting an option: a risk found on the way, and the option whose given value stays in force. */
interface Placed {
  risk?: string | undefined;
  kept?: string | undefined;
}

class TimeoutFix {
  readonly #first: LibraryCall;
  readonly #deadline: Deadline;
  readonly #ms: number;
  readonly #seconds: string;

  constructor(
    private readonly model: Model,
    private readonly calls: readonly LibraryCall[],
    private readonly scope: FixScope,
    private readonly coversBody: boolean,
  ) {
    this.#first = calls[0] as LibraryCall;
    this.#deadline = deadlineOf(this.#first) ?? {};
    const { timeoutMs, maxTimeoutMs } = model.project.settings.limits;
    this.#ms = calls.some(isSlowCommand)
      ? Math.max(timeoutMs, Math.min(SLOW_FACTOR * timeoutMs, maxTimeoutMs))
      : timeoutMs;
    this.#seconds = `${this.#ms / 1000} s`;
  }

  /** Once, where the client is made. */
  onInstance(): Fix {
    const makerOf = ({ callee: { origin } }: LibraryCall): LibraryCall | undefined =>
      origin && (origin.api.configures === undefined ? makerOf(origin) : origin);
    const maker = makerOf(this.#first);
    const onCall = this.#first.api.query ? this.#deadline.onInstance : this.#option();
    const option = onCall && (this.#deadline.onInstance ?? onCall);
    const isOnlyMaker = this.calls.every((call) => makerOf(call)?.node === maker?.node);
    if (!maker || !option || !isOnlyMaker || this.#first.api.process)
      throw new Blocked('it has no instance to set it on');
    if (this.scope === 'file' && maker.node.getSourceFile() !== this.#first.node.getSourceFile()) {
      throw new Blocked(`its client is made at ${describePlace(maker.node)}`);
    }
    const [name = ''] = onCall.split('.');
    const own = (call: LibraryCall): Value[] => call.api.request?.options.map((place) => call.args[place] ?? []) ?? [];
    if (this.calls.some((call) => own(call).some((value) => holds(value, name)))) {
      throw new Blocked(`the call overrides the ${name} of its client`);
    }
    const makers = callsAt(this.model, maker.node);
    const slot = slotOf(makers, [maker.api.configures ?? 0]);
    const draft = new Draft(this.model.project, this.scope);
    setOption(draft, slot, { path: option.split('.'), isSignal: false, ms: numberText(this.#ms, maker.node) });

    const uses = [...this.calls, ...usesOf(this.model, maker).filter(deadlineOf)];
    const risk =
      this.#switchedOff(slot, option) ??
      riskOf(this.model, uses, this.#seconds) ??
      this.#shortened(uses, onCall) ??
      this.#unseenUse(maker);
    return this.#finish(draft, `Give the client a ${this.#seconds} timeout`, risk);
  }

  onCall(): Fix {
    const { api, node } = this.#first;
    const { signal, methods } = this.#deadline;
    const option = this.#option();
    const formOf = (call: LibraryCall): string =>
      JSON.stringify([deadlineOf(call), (call.api.request ?? call.api.process)?.options]);
    if (new Set(this.calls.map(formOf)).size > 1) throw new Blocked('it may call one of several libraries');
    if (api.query) return this.#onQuery(api.query);
    if (api.vendor) throw new Blocked(`${api.vendor.name} takes a timeout in a different place for each call`);

    const draft = new Draft(this.model.project, this.scope);
    const ms = numberText(this.#ms, node);
    const setting = { path: (option ?? signal ?? '').split('.'), isSignal: option === undefined, ms };
    let set: Placed = {};
    if (ts.isTaggedTemplateExpression(node) && option) {
      draft.wrap(
        node.tag,
        '',
        `(${braced([propertyText(setting.path, ms, draft.styleAt(node))], draft.styleAt(node))})`,
      );
    } else if (option ?? signal) {
      set = this.#setOnCall(draft, setting);
    } else if (methods?.[0] && !writtenCall(this.calls).arguments?.some(ts.isFunctionLike)) {
      draft.wrap(node, '', `.${methods[0]}(${ms})`);
    } else throw new Blocked(methods ? 'it starts before a timeout can be set' : 'the library has no timeout');
    const risk = set.risk ?? riskOf(this.model, this.calls, this.#seconds) ?? this.#shortened(this.calls, set.kept);
    return this.#finish(draft, `Add a ${this.#seconds} timeout`, risk);
  }

  #onQuery({ sql, deadline: { options: [option] = [], methods: [method] = [], onInstance } }: QueryApi): Fix {
    const call = writtenCall(this.calls);
    const draft = new Draft(this.model.project, this.scope);
    const style = draft.styleAt(call);
    const ms = numberText(this.#ms, call);
    const [text] = call.arguments ?? [];
    const key = sql.find((place) => place.length > 1)?.[1];
    if (onInstance) throw new Blocked('its timeout belongs where the client is made');
    if (method) draft.wrap(call, '', `.${method}(${ms})`);
    else if (!option || !key || !text) throw new Blocked('the library has no timeout for one query');
    else if (this.calls.some(({ args }) => atomsOf(args[0] ?? [], 'object').length > 0)) {
      setOption(draft, slotOf(this.calls, [0]), { path: [option], isSignal: false, ms });
    } else
      draft.wrap(
        text,
        `{${style.padding}${text.getText() === key ? '' : `${key}: `}`,
        `, ${option}: ${ms}${style.padding}}`,
      );
    return this.#finish(draft, `Add a ${this.#seconds} timeout`, riskOf(this.model, this.calls, this.#seconds));
  }

  /** The option for milliseconds, unless a signal is the better form for this client. */
  #option(): string | undefined {
    const { prefersSignal, headersOnly, signal, options } = this.#deadline;
    return prefersSignal || (this.coversBody && headersOnly && signal) ? undefined : options?.[0];
  }

  #switchedOff({ value }: Slot, option: string): string | undefined {
    const [name = ''] = option.split('.');
    // A library with a default is reported only where something has switched that off.
    const isOff =
      this.#deadline.defaultMs !== undefined &&
      this.#first.api.request !== undefined &&
      missingDeadline(this.model, this.#first) !== undefined;
    return isOff || isSwitchedOff(peekPath(value, option)) || isSwitchedOff(peek(value, name))
      ? `The timeout was switched off, perhaps for work that needs more than ${this.#seconds}`
      : undefined;
  }

  #shortened(calls: readonly LibraryCall[], kept?: string): string | undefined {
    return calls.some((call) => allowsLonger(this.model, call, this.#ms, kept))
      ? `The code sets a limit that may be longer, and is now cut to ${this.#seconds}`
      : undefined;
  }

  #unseenUse(maker: LibraryCall): string | undefined {
    const user = unseenUseOf(this.model, maker, this.#first);
    return user && `The client is also used by ${user}, whose requests now fail after ${this.#seconds} too`;
  }

  #setOnCall(draft: Draft, setting: Setting): Placed {
    const { api, callee, node } = this.#first;
    const { options = [] } = api.request ?? api.process ?? {};
    if (
      this.#deadline.stops?.includes('destroy') &&
      !usesOf(this.model, this.#first).some((use) => onlyString(use.args[0]) === 'error')
    ) {
      throw new Blocked('the request has no error listener, so a timeout would end the process');
    }
    if (api.request?.positional && !this.calls.some(({ args }) => atomsOf(args[0] ?? [], 'object').length > 0)) {
      gatherArguments(draft, writtenCall(this.calls), api.request.positional, setting);
      return {};
    }
    // A command object takes its options when it is made.
    const isOnMaker = api.process !== undefined && options.length === 0 && callee.origin !== undefined;
    // After a method and an address, an object may be the body.
    const places = takesMethodFirst(this.#first) ? options.slice(-1) : options;
    const slot = isOnMaker ? slotOf(callsAt(this.model, callee.origin.node), [1]) : slotOf(this.calls, places);
    if (isOnMaker && !ts.findAncestor(slot.call, (it) => it === node))
      throw new Blocked('its command is made elsewhere');

    if (this.#deadline.signalOverrides && holds(slot.value, 'signal'))
      setting = { ...setting, path: ['signal'], isSignal: true };
    if (setting.isSignal && declarationAt(node, 'AbortSignal')) {
      throw new Blocked('the file has an AbortSignal of its own');
    }
    if (setting.isSignal && !holds(slot.value, 'signal') && api.returns === RESPONSE) {
      if (this.#keepsRequestSignal(draft, slot, setting)) return {};
      if (this.#revivesTimeout(draft, slot, setting)) return { kept: 'timeout' };
    }
    const name = setting.path.join('.');
    if (setting.isSignal && this.#keepsTimedSignals(draft, slot, setting)) return { kept: name };
    setOption(draft, slot, setting);
    const [option] = this.#deadline.options ?? [];
    return { risk: option && this.#switchedOff(slot, option), kept: setting.isSignal ? undefined : name };
  }

  /** Where each signal that a caller passes is a deadline already, only the other callers get ours. */
  #keepsTimedSignals(draft: Draft, slot: Slot, setting: Setting): boolean {
    const signals = this.calls.map((call) => optionOf(call, 'signal')).filter((signal) => signal.length > 0);
    const areTimed = signals.length > 0 && signals.every((signal) => isTimedSignal(this.model, signal));
    if (!areTimed || !holds(slot.value, 'signal') || !this.#shortened(this.calls)) return false;
    const asDefault = { ...setting, isSignal: false, ms: valueText(setting) };
    return !(attempt(() => setOption(draft, slot, asDefault)) instanceof Blocked);
  }

  /** A signal among the options replaces that of a `Request`. */
  #keepsRequestSignal(draft: Draft, slot: Slot, setting: Setting): boolean {
    const request = slot.call.arguments?.[0];
    if (
      !request ||
      !this.calls.flatMap(({ args }) => requestsIn(args[0])).some(({ args }) => holds(args[1] ?? [], 'signal'))
    )
      return false;
    const isAlwaysRequest = this.calls.every(({ args }) => args[0]?.every((atom) => atom.kind === 'library'));
    if (!isSimple(request) || !isAlwaysRequest) throw new Blocked('its Request has a signal of its own');
    const ms = `${draft.helper(request, withDeadline)}(${request.getText()}.signal, ${setting.ms})`;
    setOption(draft, slot, { ...setting, isSignal: false, ms });
    return true;
  }

  /** `timeout: 5000` does nothing in `fetch`, but says how long its author would wait. */
  #revivesTimeout(draft: Draft, { argument, value }: Slot, setting: Setting): boolean {
    const literal = literalIn(argument);
    const property = literal && propertyIn(literal, 'timeout');
    const [ms = 0] = onlyConstant(peek(value, 'timeout')) ? numbersOf(peek(value, 'timeout')) : [];
    if (!property || !ts.isPropertyAssignment(property) || !Number.isInteger(ms) || ms <= 0) return false;
    draft.replace(property.name, 'signal');
    const [before = '', after] = valueText({ ...setting, ms: '\0' }).split('\0');
    draft.wrap(property.initializer, before, after);
    return true;
  }

  #finish(draft: Draft, title: string, caveat: string | undefined): Fix {
    return { safety: caveat ? 'unsafe' : 'safe', title, ...(caveat && { caveat }), edits: draft.edits() };
  }
}

/** `request(a, b)` as `request({ document: a, variables: b, signal })`: only that form takes a signal. */
function gatherArguments(
  draft: Draft,
  call: TS.CallExpression | TS.NewExpression,
  names: readonly string[],
  setting: Setting,
): void {
  const style = draft.styleAt(call);
  const written: readonly TS.Expression[] = call.arguments ?? [];
  written.forEach((argument, index) => {
    const key = argument.getText() === names[index] ? '' : `${names[index]}: `;
    const rest = `, ${propertyText(setting.path, valueText(setting), style)}${style.padding}}`;
    draft.wrap(argument, index === 0 ? `{${style.padding}${key}` : key, index === written.length - 1 ? rest : '');
  });
}

/**
 * Gives the request, query or child process at a node a deadline, in the form that works for its library.
 * With `coversBody`, the form must also end a body that keeps trickling.
 */
export function fixTimeout(model: Model, node: TS.Node, scope: FixScope, coversBody: boolean): FixPlan {
  const calls = callsAt(model, node).filter(deadlineOf);
  const fix = new TimeoutFix(model, calls, scope, coversBody);
  const plan = planOf(
    () => fix.onInstance(),
    () => fix.onCall(),
  );
  // One call's deadline is an alternative only where it is safer than the client's.
  const [first, second] = 'fixes' in plan ? plan.fixes : [];
  return first && second && (first.safety === 'safe' || second.safety !== 'safe') ? { fixes: [first] } : plan;
}
