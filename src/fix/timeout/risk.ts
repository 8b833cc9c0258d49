import { PASSES_RESPONSE_ON, READS_BYTES, RESPONSE } from '../../catalog/libraries/fetch.js';
import { itemsOf, peek } from '../../flow/heap.js';
import { onlyString, spellings } from '../../flow/text.js';
import { causedBy } from '../../flow/trace.js';
import type { Activation, Call, Event, LibraryCall, Value } from '../../flow/types.js';
import { atomsOf, isNullish, merge, UNDEFINED } from '../../flow/values.js';
import { describePlace } from '../../handlers/describe.js';
import type { Model } from '../../handlers/types.js';
import { perObject } from '../../project/memo.js';
import { ts, type TS } from '../../project/typescript.js';
import { requestsIn } from '../../queries/calls.js';
import { usesOf } from '../../queries/deadlines.js';
import { consumerOf, enclosingFunction, literalName } from '../../syntax/nodes.js';
import { isWaitNode } from '../references/body.js';
import { walkMatches } from '../kit/names.js';
import { announcesLongReply } from './hints.js';
import { isReadLate } from './late.js';
import { writeAfterFailureOf } from './swallowed.js';
import { unseenCallerOf } from './unseen.js';

const READ = /^(?:GET|HEAD|OPTIONS)$/i;

export function isSlowCommand({ api, args }: LibraryCall): boolean {
  const words = merge([args[0] ?? UNDEFINED, ...atomsOf(args[1] ?? UNDEFINED, 'object').map(itemsOf)]);
  return api.process !== undefined && spellings(words).some((text) => /install/.test(text));
}

/** Every object whose options apply to a request: its own, its `Request`'s and its instance's. */
function optionsOf(call: LibraryCall): Value {
  const places = call.api.request?.options ?? [];
  const own = places.map((place) => {
    const value = call.args[place] ?? UNDEFINED;
    // The first argument is the address, unless it is plainly an object.
    return place === 0 ? atomsOf(value, 'object') : value.filter((atom) => atom.kind !== 'function');
  });
  const makers = requestsIn(call.args[0]).map(({ args }) => args[1] ?? UNDEFINED);
  for (let origin = call.callee.origin; origin; origin = origin.callee.origin) {
    if (origin.api.configures !== undefined) makers.push(origin.args.at(origin.api.configures) ?? UNDEFINED);
  }
  return merge([UNDEFINED, ...own, ...makers]);
}

/** As in `superagent('POST', url)`. */
export const takesMethodFirst = ({ api: { request }, args }: LibraryCall): boolean =>
  request?.method === undefined && args.length > 1 && request?.url.some(([place]) => place !== 0) === true;

function isRead(call: LibraryCall, options: Value): boolean {
  const { method } = call.api.request ?? {};
  if (method !== undefined) return READ.test(method);
  if (takesMethodFirst(call)) return READ.test(onlyString(call.args[0]) ?? '');
  const mayBeRequest = (call.args[0] ?? UNDEFINED).some(
    (atom) => atom.kind === 'typed' && /Request/.test(atom.type.getText()),
  );
  const isReadMethod = peek(options, 'method').every(
    (atom) => isNullish(atom) || (atom.kind === 'constant' && READ.test(String(atom.value))),
  );
  return isReadMethod && !mayBeRequest;
}

/** Whether the function around a node goes on to read a `body`, as a fetch response's stream would be read. */
const mentionsBody = perObject((node: TS.Node): boolean => {
  let found = false;
  walkMatches(enclosingFunction(node) ?? node.getSourceFile(), /\bbody\b/g, (inner) => {
    if (ts.isBindingElement(inner) && literalName(inner.propertyName ?? inner.name) === 'body') {
      found ||= ts.isVariableDeclaration(inner.parent.parent) && inner.parent.parent.end >= node.end;
    } else if (ts.isPropertyAccessExpression(inner) && inner.name.text === 'body') {
      found ||= inner.end > node.end && !/document$/i.test(inner.expression.getText());
    }
  });
  return found;
});

/** The requests whose reply a `for await` runs over, and those whose response or body is looped over or handed on. */
const repliesIn = perObject((model: Model) => {
  const [iterated, handedOn] = [new Set<TS.Node | undefined>(), new Set<TS.Node | undefined>()];
  for (const { node, over } of model.loops) {
    for (const atom of over) {
      if (atom.kind !== 'library') continue;
      if (ts.isForOfStatement(node) && node.awaitModifier) iterated.add(atom.origin?.node);
      if (atom.api.holds) handedOn.add(atom.origin?.node);
    }
  }
  for (const { callee, args } of model.libraryCalls) {
    for (const value of args) {
      for (const atom of value) {
        if (atom.kind !== 'library') continue;
        const isTaken = atom.path === RESPONSE && !PASSES_RESPONSE_ON.test(callee.path);
        if (isTaken || atom.api.holds) handedOn.add(atom.origin?.node);
      }
    }
  }
  return { iterated, handedOn };
});

function isStreamed(model: Model, call: LibraryCall, options: Value): boolean {
  const { api, callee, node } = call;
  if (/\.stream\b/.test(callee.path) || api.callbackReceives) return true;
  if (announcesLongReply(call, options)) return true;
  if (usesOf(model, call).some((use) => READS_BYTES.test(use.callee.path))) return true;
  const { iterated, handedOn } = repliesIn(model);
  return iterated.has(node) || (api.returns === RESPONSE && (handedOn.has(node) || mentionsBody(node)));
}

/** Library calls that ignore the promise which their callback gives. */
const DROPS_PROMISE = /(?:^|\.)(?:set(?:Timeout|Interval|Immediate)|queueMicrotask|nextTick|on|once)$/;

function isInTry(node: TS.Node): boolean {
  const isTried = (it: TS.Node): boolean =>
    ts.isTryStatement(it.parent) && it.parent.tryBlock === it && it.parent.catchClause !== undefined;
  return !!ts.findAncestor(node, (it) => (ts.isFunctionLike(it) || ts.isSourceFile(it) ? 'quit' : isTried(it)));
}

/** What becomes of a failure of the promise at a node: its function catches it, passes it up, or nothing hears of it. */
function fateOfFailure(node: TS.Node): 'caught' | 'passed' | 'lost' {
  const consumer = consumerOf(node);
  if (ts.isPropertyAccessExpression(consumer) && ts.isCallExpression(consumer.parent)) {
    const { text } = consumer.name;
    const isCaught = text === 'catch' || text === 'end' || (text === 'then' && consumer.parent.arguments.length > 1);
    return isCaught ? 'caught' : fateOfFailure(consumer.parent);
  }
  if (ts.isExpressionStatement(consumer) || ts.isVoidExpression(consumer)) return 'lost';
  const isPassedUp = isWaitNode(consumer)
    ? !isInTry(node)
    : ts.isReturnStatement(consumer) || ts.isArrowFunction(consumer);
  return isPassedUp ? 'passed' : 'caught';
}

/** Nothing would catch the request's failure, here or in some caller, so that a timeout would end the process. */
function isUnattended(request: LibraryCall): boolean {
  const calls = new Set<LibraryCall | Call>([request]);
  const left = new Set<Activation>();
  for (const { node, activation } of calls) {
    const fate = fateOfFailure(node);
    if (fate === 'lost') return true;
    if (fate === 'caught' || left.has(activation)) continue;
    left.add(activation);
    for (const call of activation.callers) {
      if (call.via === 'callback' && DROPS_PROMISE.test(call.library?.callee.path ?? '')) return true;
      if (call.via === 'direct' || call.via === 'continuation') calls.add(call);
    }
  }
  return false;
}

/** Whether it may change something outside the process. A line added to a file is taken for a log. */
export function mayWrite(call: LibraryCall): boolean {
  const { api, callee } = call;
  if (api.request) return !isRead(call, optionsOf(call));
  if (api.file) return api.file.writes && !api.makesFolder && !callee.path.includes('.append');
  return (api.process ?? api.query ?? api.vendor) !== undefined;
}

const writeUnder = perObject((activation: Activation): Event | undefined => {
  for (const { events } of causedBy([activation])) {
    const write = events.find((event) => event.kind === 'library' && mayWrite(event));
    if (write) return write;
  }
  return undefined;
});

function writeAt(event: Event): Event | undefined {
  if (event.kind === 'call') return event.via === 'import' ? undefined : writeUnder(event.callee);
  return event.kind === 'library' && mayWrite(event) ? event : undefined;
}

/** What a deadline could break in these calls. Undefined for reads, which can be given up and tried again. */
export function riskOf(model: Model, calls: readonly LibraryCall[], seconds: string): string | undefined {
  for (const call of calls) {
    if (call.api.process) return `A command that needs more than ${seconds} is now killed halfway`;
    if (!call.api.request) return `A call that needs more than ${seconds} now fails, and a write may still take effect`;
    const options = optionsOf(call);
    if (!isRead(call, options)) return `A write that needs more than ${seconds} now fails, and may still take effect`;
    if (isStreamed(model, call, options)) return `A stream or download that lasts more than ${seconds} is now cut off`;
    if (call.api.returns === RESPONSE && isReadLate(model, call))
      return `The body is read only after another wait, which now counts towards the ${seconds}`;
    if (isUnattended(call)) return `Nothing catches this request's failure, so a timeout ends the process`;
  }
  for (const call of calls) {
    const write = writeAfterFailureOf(call, writeAt);
    if (write) return `A timeout would be caught, and the write at ${describePlace(write.node)} made without the reply`;
    const program = unseenCallerOf(model, call);
    if (program) return `A write that ${program} may send through it now fails after ${seconds}`;
  }
  return undefined;
}
