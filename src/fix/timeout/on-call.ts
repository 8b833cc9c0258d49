// Gives one request or command a deadline, in the form that its library obeys.
import { onlyString } from '../../analysis/domain/text.js';
import { atomsOf } from '../../analysis/domain/values.js';
import { contains } from '../../analysis/places.js';
import type { LibraryCall } from '../../analysis/types.js';
import { RESPONSE } from '../../catalog/libraries/fetch.js';
import { TIMEOUT_FACTS, type TimeoutFacts } from '../../catalog/timeouts.js';
import type { Deadline, QueryApi } from '../../catalog/types.js';
import type { JsModel } from '../../handlers/model.js';
import { ts, type TS } from '../../project/typescript.js';
import { requestsIn } from '../../queries/calls.js';
import { deadlineOf, isTimedSignal, usesOf } from '../../queries/deadlines.js';
import { optionOf } from '../../queries/options.js';
import { takesMethodFirst } from '../../queries/work.js';
import { nodeOf } from '../../syntax/places.js';
import type { Draft } from '../kit/draft.js';
import { bindsLoosely, isSimple, literalIn, propertyIn, propertyText } from '../kit/options.js';
import { Blocked } from '../kit/plan.js';
import { braced } from '../kit/style.js';
import { signalAt } from '../signal.js';
import type { Coverage } from '../types.js';
import { isWaitedFor } from './failure.js';
import { deadline } from './helpers.js';
import type { Limit } from './limits.js';
import { commandLimit, statedTimeout } from './own-limits.js';
import { addressText, explainFailure, givesPromise, messageProperty } from './reporting.js';
import { holds, setOption, type Setting } from './set-option.js';
import { slotOf, writtenCall, type Slot } from './slot.js';

export const factsOf = ({ api }: LibraryCall): TimeoutFacts => TIMEOUT_FACTS[api.request?.client.name ?? ''] ?? {};

/** The option for milliseconds, unless a signal is the better form. */
export function optionFor(
  { prefersSignal, headersOnly, signal, options }: Deadline,
  { coversBody }: Coverage,
): string | undefined {
  return prefersSignal || (coversBody && headersOnly && signal) ? undefined : options?.[0];
}

export class CallDeadline {
  /** The request's cancel signal has been passed on. */
  isCancellable = false;
  readonly #first: LibraryCall;
  readonly #deadline: Deadline;

  constructor(
    private readonly draft: Draft,
    private readonly model: JsModel,
    private readonly calls: readonly LibraryCall[],
    private readonly limit: Limit,
    /** Where the call gets the request's cancel signal. */
    private readonly cancels: 'in scope' | 'never',
  ) {
    this.#first = calls[0] as LibraryCall;
    this.#deadline = deadlineOf(this.#first) ?? {};
  }

  write(coverage: Coverage): void {
    const { draft, calls } = this;
    const [node, { api }] = [nodeOf(this.#first), this.#first];
    const { signal, methods, stops, signalOverrides } = this.#deadline;
    const formOf = (call: LibraryCall): string =>
      JSON.stringify([deadlineOf(call), (call.api.request ?? call.api.process)?.options]);
    if (new Set(calls.map(formOf)).size > 1) throw new Blocked('it may call one of several libraries');
    if (api.query) return this.#onQuery(api.query);
    if (api.vendor) throw new Blocked(`${api.vendor.name} takes a timeout in a different place for each call`);
    if (
      stops?.includes('destroy') &&
      !usesOf(this.model, this.#first).some((use) => onlyString(use.args[0]) === 'error')
    ) {
      throw new Blocked('the request has no error listener, so a timeout would end the process');
    }
    const option = optionFor(this.#deadline, coverage);
    if (ts.isTaggedTemplateExpression(node) && option) {
      const style = draft.styleAt(node);
      draft.wrap(node.tag, '', `(${braced([propertyText(option.split('.'), this.#ms(), style)], style)})`);
    } else if (option && !(signalOverrides && calls.some((call) => optionOf(call, 'signal').length > 0))) {
      return this.#asOption(option);
    } else if (signal) return this.#asSignal(signal);
    else if (methods?.[0] && !writtenCall(calls).arguments?.some(ts.isFunctionLike)) {
      draft.wrap(node, '', `.${methods[0]}(${this.#ms()})`);
    } else throw new Blocked(methods ? 'it starts before a timeout can be set' : 'the library has no timeout');
    explainFailure(draft, calls, this.#ms());
  }

  #ms(): string {
    return this.draft.helper(nodeOf(this.#first), this.limit.constant);
  }

  #isGiven(option: string): boolean {
    return this.calls.some((call) => optionOf(call, option).length > 0);
  }

  /** The request's cancel signal, for work that it waits for and that has no signal yet. */
  #cancelSignal(option: string, slot?: Slot): string | undefined {
    const literal = literalIn(slot?.argument);
    const isSpelled = !slot?.argument || (literal && !literal.properties.some(ts.isSpreadAssignment));
    if (!isSpelled || (slot && holds(slot.value, option)) || this.#isGiven(option)) return undefined;
    if (
      this.cancels === 'never' ||
      this.#deadline.signalMayBeMissing ||
      !this.calls.every(givesPromise) ||
      !isWaitedFor(this.calls)
    )
      return undefined;
    const signal = signalAt(this.draft, this.model, nodeOf(this.#first));
    this.isCancellable = signal !== undefined;
    return signal;
  }

  #slot(): Slot {
    const { api, callee, node } = this.#first;
    const { options = [] } = api.request ?? api.process ?? {};
    // A command object takes its options when it is made.
    const maker = api.process && options.length === 0 ? callee.origin : undefined;
    if (maker && !contains(node, maker.node)) throw new Blocked('its command is made elsewhere');
    // After a method and an address, an object may be the body.
    return maker
      ? slotOf([maker], [1])
      : slotOf(this.calls, takesMethodFirst(this.#first) ? options.slice(-1) : options);
  }

  #asOption(option: string): void {
    const { draft, calls } = this;
    const { signal: key, signalOverrides } = this.#deadline;
    const [slot, ms, path] = [this.#slot(), this.#ms(), option.split('.')];
    const { messageOption } = factsOf(this.#first);
    // A fixed message would give the wrong time for a caller's own timeout.
    const isWorded = messageOption && !holds(slot.value, option) && !this.#isGiven(messageOption);
    const signal = key && !key.includes('.') && path.length === 1 && !signalOverrides && this.#cancelSignal(key, slot);
    const beside = [
      ...(isWorded ? [messageProperty(draft, slot.call, messageOption, addressText(draft, calls), ms)] : []),
      ...(signal ? [signal === key ? key : `${key}: ${signal}`] : []),
    ];
    const text = this.#first.api.process ? commandLimit(draft, calls, this.limit.ms, ms) : ms;
    setOption(draft, slot, { path, text, beside });
    if (!isWorded) explainFailure(draft, calls, ms);
  }

  #asSignal(option: string): void {
    const { draft, calls } = this;
    const [node, { api }] = [nodeOf(this.#first), this.#first];
    const isPositional =
      api.request?.positional && !calls.some(({ args }) => atomsOf(args[0] ?? [], 'object').length > 0);
    const slot = isPositional ? undefined : this.#slot();
    const stated = statedTimeout(calls);
    const own = stated && (bindsLoosely(stated.value) ? `(${stated.value.getText()})` : stated.value.getText());
    const ms = !stated ? this.#ms() : stated.ms === undefined ? `${own} ?? ${this.#ms()}` : stated.value.getText();
    const start = `${draft.helper(node, deadline)}(${addressText(draft, calls)}, ${ms}`;
    const linked = this.#signalOfRequest(slot) ?? this.#cancelSignal(option, slot);
    // Where each signal that a caller passes is a deadline already, only the other callers get ours.
    const signals = calls.map((call) => optionOf(call, option)).filter((signal) => signal.length > 0);
    const areTimed = signals.length > 0 && signals.every((signal) => isTimedSignal(this.model, signal));
    const setting: Setting = {
      path: option.split('.'),
      text: linked ? `${start}, ${linked})` : `${start})`,
      ...(!areTimed && { around: [`${start}, `, ')'] }),
    };
    if (!slot) gatherArguments(draft, writtenCall(calls), api.request?.positional ?? [], setting);
    else if (stated?.isIgnored && !holds(slot.value, option) && !propertyIn(stated.property.parent, option)) {
      draft.replace(stated.property, `${option}: ${setting.text}`);
    } else setOption(draft, slot, setting);
    if (!factsOf(this.#first).rejectsWithReason) explainFailure(draft, calls, ms);
  }

  /** A signal among the options replaces that of a `Request`. */
  #signalOfRequest(slot: Slot | undefined): string | undefined {
    const request = slot?.call.arguments?.[0];
    const hasSignal = this.calls
      .flatMap(({ args }) => requestsIn(args[0]))
      .some(({ args }) => holds(args[1] ?? [], 'signal'));
    if (!request || !hasSignal || this.#first.api.returns !== RESPONSE || holds(slot.value, 'signal')) return undefined;
    const isAlwaysRequest = this.calls.every(({ args }) => args[0]?.every((atom) => atom.kind === 'library'));
    if (!isSimple(request) || !isAlwaysRequest) throw new Blocked('its Request has a signal of its own');
    return `${request.getText()}.signal`;
  }

  #onQuery({ sql, deadline: { options: [option] = [], methods: [method] = [], onInstance } }: QueryApi): void {
    const { draft, calls } = this;
    const call = writtenCall(calls);
    const { padding } = draft.styleAt(call);
    const [text] = call.arguments ?? [];
    const key = sql.find((place) => place.length > 1)?.[1];
    if (onInstance) throw new Blocked('its timeout belongs where the client is made');
    if (method) draft.wrap(call, '', `.${method}(${this.#ms()})`);
    else if (!option || !key || !text) throw new Blocked('the library has no timeout for one query');
    else if (calls.some(({ args }) => atomsOf(args[0] ?? [], 'object').length > 0)) {
      setOption(draft, slotOf(calls, [0]), { path: [option], text: this.#ms() });
    } else
      draft.wrap(
        text,
        `{${padding}${text.getText() === key ? '' : `${key}: `}`,
        `, ${option}: ${this.#ms()}${padding}}`,
      );
  }
}

/** `request(a, b)` as `request({ document: a, variables: b, signal })`: only that form takes a signal. */
function gatherArguments(
  draft: Draft,
  call: TS.CallExpression | TS.NewExpression,
  names: readonly string[],
  { path, text }: Setting,
): void {
  const style = draft.styleAt(call);
  const written: readonly TS.Expression[] = call.arguments ?? [];
  written.forEach((argument, index) => {
    const key = argument.getText() === names[index] ? '' : `${names[index]}: `;
    const rest = `, ${propertyText(path, text, style)}${style.padding}}`;
    draft.wrap(argument, index === 0 ? `{${style.padding}${key}` : key, index === written.length - 1 ? rest : '');
  });
}
