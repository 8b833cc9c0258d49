import { itemsOf, peek } from '../analysis/domain/objects.js';
import { atomsOf, definedPart, merge, NOTHING, stringsOf, unionOf } from '../analysis/domain/values.js';
import type { Language } from '../analysis/language.js';
import type { Model } from '../analysis/model.js';
import { contains, isModule } from '../analysis/places.js';
import type { Call, Event, LibraryCall, Place, Summary, Value } from '../analysis/types.js';
import { RETRY } from '../catalog/heuristics.js';
import { lastMemberOf } from '../catalog/paths.js';
import { perObject } from '../util/memo.js';
import { hrefsOf, methodOf } from './calls.js';
import { usesOf } from './deadlines.js';
import { configurationsOf, optionOf } from './options.js';
import { addressOf } from './urls.js';

/** A write that may be sent again though the first one arrived. */
export interface UnsafeRetry {
  /** `POST`, `PATCH` or `callTool`. */
  verb: string;
  /** The loop, the `catch` or the library call that repeats it. */
  retrier: Place;
  /** It has a key, but a new one each time. */
  freshKey: boolean;
}

function verbOf(call: LibraryCall): string | undefined {
  const { request } = call.api;
  if (!request) return call.api.callsTool && methodOf(call);
  const methods = request.method === undefined ? stringsOf(optionOf(call, 'method')) : [request.method];
  const verb = methods.map((method) => method.toUpperCase()).find((method) => method === 'POST' || method === 'PATCH');
  const isRead = (address: string): boolean => RETRY.readingPost.test(address.replace(/^\w+:\/\/[^/]*/, ''));
  return verb === 'POST' && hrefsOf(addressOf(call)).some(isRead) ? undefined : verb;
}

function keysIn(value: Value, depth = 0): Value[] {
  return atomsOf(value, 'object').flatMap(({ properties }) =>
    [...properties].flatMap(([name, cell]) =>
      RETRY.key.test(name) ? [cell.value] : depth < 2 ? keysIn(cell.value, depth + 1) : [],
    ),
  );
}

/** The text of a piece of code, and of the functions that it asks. */
function withCallees(model: Model, language: Language, code: Place): string {
  const callees = language.callsIn(code).flatMap((call) => {
    const [event] = language.useOf(call).kind === 'awaited' ? [] : model.eventsAt(call);
    return event?.kind === 'call' && event.via === 'direct' && event.fate !== 'returned' ? event.callee.node : [];
  });
  return [code, ...callees].map((one) => one.getText()).join('');
}

/** Whether a policy retries only what the server is known to have refused, or minds the method. */
const isCareful = (policy: string): boolean =>
  RETRY.decidesByMethod.test(policy) || (RETRY.refusal.test(policy) && !RETRY.lostReply.test(policy));

/** The loop or the `catch` in an event's own function that runs it again, whatever the failure. */
function ownRetrier(model: Model, event: Event): Place | undefined {
  const { language, node: fn } = event.summary;
  const retry = event.fate === 'dropped' ? undefined : language.retryOf(event);
  if (!retry) return undefined;
  const code = (isModule(fn) ? retry.node : fn).getText();
  const minds = RETRY.decidesByMethod.test(code.replace(/['"][^'"\n]*key['"]|\w*key\b/gi, ''));
  const policy = retry.tests.map((test) => withCallees(model, language, test)).join('\n');
  return minds || isCareful(policy) ? undefined : retry.node;
}

const textOfFunctions = (model: Model, { summary }: Event, value: Value): string =>
  atomsOf(value, 'function')
    .map(({ node }) => withCallees(model, summary.language, node))
    .join('\n');

function libraryRetrier(model: Model, { library }: Call): Place | undefined {
  if (!library?.api.retries) return undefined;
  const { conditionOption } = library.api.retries;
  const condition = conditionOption ? peek(atomsOf(merge(library.args), 'object'), conditionOption) : NOTHING;
  return isCareful(textOfFunctions(model, library, condition)) ? undefined : library.node;
}

/** The call of a plugin that makes this request's client send again. */
function pluginRetrier(model: Model, call: LibraryCall): Place | undefined {
  const plugin = call.api.request?.client.retry?.plugin;
  if (!plugin) return undefined;
  const clients = configurationsOf(call).map((one) => one.call.node);
  return model.usesOf(plugin.path).find((use) => {
    if (use.kind !== 'library') return false;
    const isThis = atomsOf(use.args[0] ?? NOTHING, 'library').some(({ origin }) =>
      origin ? clients.includes(origin.node) : clients.length === 0,
    );
    const condition = definedPart(peek(use.args[1] ?? NOTHING, plugin.option));
    const named = atomsOf(condition, 'library').some(({ path }) =>
      plugin.carefulConditions.includes(lastMemberOf(path)),
    );
    const policy = textOfFunctions(model, use, condition).replaceAll(plugin.defaultCondition, 'network');
    return isThis && !named && !isCareful(policy);
  })?.node;
}

/** The client's own setting that repeats this request. */
function clientRetrier(model: Model, call: LibraryCall, verb: string): Place | undefined {
  const { methodsOption, countOption, method } = call.api.request?.client.retry ?? {};
  const lists = methodsOption ? atomsOf(optionOf(call, methodsOption), 'object') : [];
  if (stringsOf(unionOf(lists, itemsOf)).some((listed) => listed.toUpperCase() === verb)) return lists[0]!.node;
  if (countOption && atomsOf(optionOf(call, countOption), 'constant').some(({ value }) => value)) return call.node;
  return method ? usesOf(model, call).find((use) => methodOf(use) === method)?.node : pluginRetrier(model, call);
}

/** For each summary, what repeats it and the summaries in between. */
const retriersIn: (model: Model) => (start: Summary) => { retrier: Place; within: Set<Summary> } | undefined =
  perObject((model) =>
    perObject((start) => {
      const within = new Set([start]);
      for (const { callers } of within) {
        for (const call of callers) {
          if (call.via === 'import' || call.via === 'handler' || (call.via === 'direct' && call.fate === 'dropped'))
            continue;
          const retrier = libraryRetrier(model, call) ?? ownRetrier(model, call);
          if (retrier) return { retrier, within };
          within.add(call.summary);
        }
      }
      return undefined;
    }),
  );

export function unsafeRetryOf(model: Model, call: LibraryCall): UnsafeRetry | undefined {
  const verb = verbOf(call);
  if (!verb) return undefined;
  const own = clientRetrier(model, call, verb) ?? ownRetrier(model, call);
  const outer = own ? undefined : retriersIn(model)(call.summary);
  const retrier = own ?? outer?.retrier;
  if (!retrier) return undefined;
  const keys = keysIn(merge(call.args));
  // A key in a body that is already text, or set on a `Headers`, shows only in the code.
  const mentionsKey = [call.summary, ...(outer?.within ?? [])].some(({ node }) =>
    RETRY.mentionsKey.test(node.getText()),
  );
  const isFresh = ({ origin }: { origin: LibraryCall | undefined }): boolean =>
    origin?.api.makesId === true && (outer?.within.has(origin.summary) ?? contains(retrier, origin.node));
  const freshKey =
    keys.length > 0 && keys.every((key) => key.every((atom) => atom.kind === 'library' && isFresh(atom)));
  return freshKey || (keys.length === 0 && !mentionsKey) ? { verb, retrier, freshKey } : undefined;
}
