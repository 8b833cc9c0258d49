import { itemsOf, peek } from '../analysis/domain/objects.js';
import { atomsOf, definedPart, merge, NOTHING, stringsOf, unionOf } from '../analysis/domain/values.js';
import type { Model } from '../analysis/model.js';
import type { Activation, Call, Event, LibraryCall, Value } from '../analysis/types.js';
import { lastMemberOf } from '../catalog/paths.js';
import { perObject } from '../project/memo.js';
import { ts, type TS } from '../project/typescript.js';
import { contains, enclosingFunction, findInBody } from '../syntax/nodes.js';
import { alwaysEnds, isJump, outwardFrom } from './branches.js';
import { hrefsOf, methodOf } from './calls.js';
import { usesOf } from './deadlines.js';
import { configurationsOf, optionOf } from './options.js';
import { findAllInBody } from './syntax.js';
import { addressOf } from './urls.js';
import { fateOf } from './waiting.js';

/** A write that may be sent again though the first one arrived. */
export interface UnsafeRetry {
  /** `POST`, `PATCH` or `callTool`. */
  verb: string;
  /** The loop, the `catch` or the library call that repeats it. */
  retrier: TS.Node;
  /** It has a key, but a new one each time. */
  freshKey: boolean;
}

const READS_BY_POST =
  /search|query|graphql|token|oauth|login|embed|completion|rerank|lookup|scrape|extract|validate|translate|batchGet|\b(?:list|get|find|count|read|rpc)\b/i;
const KEY =
  /idempoten|dedup|client.?(?:request|message|msg|mutation).?(?:id|token)|client.?token|^if-(?:none-)?match$/i;

function verbOf(call: LibraryCall): string | undefined {
  const { request } = call.api;
  if (!request) return call.api.callsTool && methodOf(call);
  const methods = request.method === undefined ? stringsOf(optionOf(call, 'method')) : [request.method];
  const verb = methods.map((method) => method.toUpperCase()).find((method) => method === 'POST' || method === 'PATCH');
  const isRead = (address: string): boolean => READS_BY_POST.test(address.replace(/^\w+:\/\/[^/]*/, ''));
  return verb === 'POST' && hrefsOf(addressOf(call)).some(isRead) ? undefined : verb;
}

function keysIn(value: Value, depth = 0): Value[] {
  return atomsOf(value, 'object').flatMap(({ properties }) =>
    [...properties].flatMap(([name, cell]) =>
      KEY.test(name) ? [cell.value] : depth < 2 ? keysIn(cell.value, depth + 1) : [],
    ),
  );
}

const DECIDES_BY_METHOD =
  /idempoten|\bmethod\b[^;\n]*[=!]==?\s*['"]|\.(?:has|includes|test)\([^)\n]*\bmethod\b|readOnly/i;
const LOST_REPLY =
  /timeout|timedout|abort|ECONN(?:RESET|ABORTED)|socket|network|TypeError|fetch failed|!\w+\??\.response|\b50[024]\b|[>=] 500/i;
const REFUSAL = /\b(?:429|401|403|409|503)\b|rate.?limit|retry.?after|ECONNREFUSED|ENOTFOUND|unauthori[sz]ed|expired/i;

/** The text of a piece of code, and of the functions that it asks. */
function withCallees(model: Model, node: TS.Node): string {
  const callees = findAllInBody(node, ts.isCallExpression).flatMap((call) => {
    const [event] = ts.isAwaitExpression(call.parent) ? [] : model.eventsAt(call);
    return event?.kind === 'call' && event.via === 'direct' && fateOf(call) !== 'returned' ? event.callee.node : [];
  });
  return [node, ...callees].map((one) => one.getText()).join('');
}

/** Whether a policy retries only what the server is known to have refused, or minds the method. */
const isCareful = (policy: string): boolean =>
  DECIDES_BY_METHOD.test(policy) || (REFUSAL.test(policy) && !LOST_REPLY.test(policy));

/** The conditions in a `catch`, which decide what is tried again. */
function policyOf(model: Model, handler: TS.Node): string {
  const tests = findAllInBody(handler, ts.isIfStatement).map(({ expression }) => expression);
  const values = findAllInBody(handler, ts.isVariableDeclaration).flatMap(({ initializer }) => initializer ?? []);
  return [...tests, ...values].map((test) => withCallees(model, test)).join('\n');
}

const isExit = (node: TS.Node): boolean => ts.isReturnStatement(node) || ts.isBreakStatement(node);

/** The loop or the `catch` in an event's own function that runs it again when it fails. */
function ownRetrier(model: Model, { node, activation }: Event): TS.Node | undefined {
  if (fateOf(node) === 'dropped') return undefined;
  const around = [...outwardFrom(node)];
  for (const [index, block] of around.entries()) {
    const { parent: statement } = block;
    if (!ts.isTryStatement(statement) || block !== statement.tryBlock || !statement.catchClause) continue;
    const { catchClause } = statement;
    const again = activation.events.find(
      (event) => event.kind === 'call' && event.callee.node === activation.node && contains(catchClause, event.node),
    );
    const loop = around.slice(index).find((outer) => ts.isIterationStatement(outer, false));
    const isCounted =
      loop && (!ts.isForOfStatement(loop) || /delay|backoff|attempt|retr|wait/i.test(loop.expression.getText()));
    const goesOn =
      !alwaysEnds(catchClause.block, (one) => isJump(one) || isExit(one)) ||
      findInBody(catchClause, ts.isContinueStatement);
    const stopsOnSuccess = findInBody(block, isExit) ?? (loop && /attempt|retr|tries/i.test(loop.getText()));
    const retrier = again ? catchClause : isCounted && goesOn && stopsOnSuccess ? loop : undefined;
    if (!retrier) continue;
    const minds = DECIDES_BY_METHOD.test(
      (enclosingFunction(node) ?? retrier).getText().replace(/['"][^'"\n]*key['"]|\w*key\b/gi, ''),
    );
    return minds || isCareful(policyOf(model, catchClause)) ? undefined : retrier;
  }
  return undefined;
}

const textOfFunctions = (model: Model, value: Value): string =>
  atomsOf(value, 'function')
    .map(({ node }) => withCallees(model, node))
    .join('\n');

function libraryRetrier(model: Model, { library }: Call): TS.Node | undefined {
  if (!library?.api.retries) return undefined;
  const { conditionOption } = library.api.retries;
  const condition = conditionOption ? peek(atomsOf(merge(library.args), 'object'), conditionOption) : NOTHING;
  return isCareful(textOfFunctions(model, condition)) ? undefined : library.node;
}

/** The call of a plugin that makes this request's client send again. */
function pluginRetrier(model: Model, call: LibraryCall): TS.Node | undefined {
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
    const policy = textOfFunctions(model, condition).replaceAll(plugin.defaultCondition, 'network');
    return isThis && !named && !isCareful(policy);
  })?.node;
}

/** The client's own setting that repeats this request. */
function clientRetrier(model: Model, call: LibraryCall, verb: string): TS.Node | undefined {
  const { methodsOption, countOption, method } = call.api.request?.client.retry ?? {};
  const lists = methodsOption ? atomsOf(optionOf(call, methodsOption), 'object') : [];
  if (stringsOf(unionOf(lists, itemsOf)).some((listed) => listed.toUpperCase() === verb)) return lists[0]!.node;
  if (countOption && atomsOf(optionOf(call, countOption), 'constant').some(({ value }) => value)) return call.node;
  return method ? usesOf(model, call).find((use) => methodOf(use) === method)?.node : pluginRetrier(model, call);
}

/** For each activation, what repeats it and the activations in between. */
const retriersIn: (model: Model) => (start: Activation) => { retrier: TS.Node; within: Set<Activation> } | undefined =
  perObject((model) =>
    perObject((start) => {
      const within = new Set([start]);
      for (const { callers } of within) {
        for (const call of callers) {
          if (
            call.via === 'import' ||
            call.via === 'handler' ||
            (call.via === 'direct' && fateOf(call.node) === 'dropped')
          )
            continue;
          const retrier = libraryRetrier(model, call) ?? ownRetrier(model, call);
          if (retrier) return { retrier, within };
          within.add(call.activation);
        }
      }
      return undefined;
    }),
  );

export function unsafeRetryOf(model: Model, call: LibraryCall): UnsafeRetry | undefined {
  const verb = verbOf(call);
  if (!verb) return undefined;
  const own = clientRetrier(model, call, verb) ?? ownRetrier(model, call);
  const outer = own ? undefined : retriersIn(model)(call.activation);
  const retrier = own ?? outer?.retrier;
  if (!retrier) return undefined;
  const keys = keysIn(merge(call.args));
  // A key in a body that is already text, or set on a `Headers`, shows only in the code.
  const mentionsKey = [call.activation, ...(outer?.within ?? [])].some(({ node }) => /idempoten/i.test(node.getText()));
  const isFresh = ({ origin }: { origin: LibraryCall | undefined }): boolean =>
    origin?.api.makesId === true &&
    (outer?.within.has(origin.activation) ??
      (ts.isIterationStatement(retrier, false) && contains(retrier, origin.node)));
  const freshKey =
    keys.length > 0 && keys.every((key) => key.every((atom) => atom.kind === 'library' && isFresh(atom)));
  return freshKey || (keys.length === 0 && !mentionsKey) ? { verb, retrier, freshKey } : undefined;
}
