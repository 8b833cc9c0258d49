import { itemsOf, peek } from '../../flow/heap.js';
import { consumerOf, enclosingFunction, literalName } from '../../flow/syntax.js';
import { onlyString, spellings } from '../../flow/text.js';
import type { LibraryCall } from '../../flow/trace.js';
import { atomsOf, definedPart, isNullish, merge, stringsOf, UNDEFINED, type Value } from '../../flow/values.js';
import type { Model } from '../../handlers/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { usesOf } from '../../queries/deadlines.js';
import { walk } from '../kit/names.js';

const READ = /^(?:GET|HEAD|OPTIONS)$/i;
const BYTES = /\.(?:body\.\w+|arrayBuffer|blob|bytes|buffer|pipe|stream)$/;
const STREAMED = /^(?:stream|arraybuffer|blob|buffer)$|event-stream|octet-stream|ndjson/i;
/** An address that names a download, a stream or a long poll. */
const SLOW_ADDRESS =
  /\b(?:download|export|archive|stream|sse|watch|wait|follow|poll|longpoll|timeout|getUpdates)s?\b|\.(?:zip|tar|t?gz|mp[34]|pdf|iso)\b/i;

const SLOW_COMMAND = /(?:^|[\s/])(?:install|ci|build|compile|test|clone|pull|push|upgrade|deploy|download)(?:\s|$)/;

export function isSlowCommand({ api, args }: LibraryCall): boolean {
  const words = merge([args[0] ?? UNDEFINED, ...atomsOf(args[1] ?? UNDEFINED, 'object').map(itemsOf)]);
  return api.process !== undefined && spellings(words).some((text) => SLOW_COMMAND.test(text));
}

/** The `Request` objects that a call is given, as the calls that made them. */
export const requestsOf = (call: LibraryCall): LibraryCall[] =>
  atomsOf(call.args[0] ?? UNDEFINED, 'library').flatMap((atom) => (atom.path === 'Request()' && atom.origin) || []);

/** Every object whose options apply to a request: its own, its `Request`'s and its instance's. */
function optionsOf(call: LibraryCall): Value {
  const places = call.api.request?.options ?? [];
  const own = places.map((place) => {
    const value = call.args[place] ?? UNDEFINED;
    // The first argument is the address, unless it is plainly an object.
    return place === 0 ? atomsOf(value, 'object') : value.filter((atom) => atom.kind !== 'function');
  });
  const makers = requestsOf(call).map(({ args }) => args[1] ?? UNDEFINED);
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
function mentionsBody(node: TS.Node): boolean {
  let found = false;
  walk(enclosingFunction(node) ?? node.getSourceFile(), (inner) => {
    if (ts.isBindingElement(inner) && literalName(inner.propertyName ?? inner.name) === 'body') {
      found ||= ts.isVariableDeclaration(inner.parent.parent) && inner.parent.parent.end >= node.end;
    } else if (ts.isPropertyAccessExpression(inner) && inner.name.text === 'body') {
      found ||= inner.end > node.end && !/document$/i.test(inner.expression.getText());
    }
  });
  return found;
}

function isStreamed(model: Model, call: LibraryCall, options: Value): boolean {
  const { api, callee } = call;
  if (/\.stream\b/.test(callee.path) || api.callbackReceives) return true;
  const headers = peek(options, 'headers');
  const hints = [peek(options, 'responseType'), peek(headers, 'Accept'), peek(headers, 'accept')];
  if (stringsOf(merge(hints)).some((hint) => STREAMED.test(hint))) return true;
  if (definedPart(peek(options, 'isStream')).some((atom) => atom.kind === 'constant' && atom.value)) return true;
  const address = merge([call.args[0] ?? UNDEFINED, peek(options, 'url')]).flatMap((it) =>
    it.kind === 'url' ? it.href : it,
  );
  if (spellings(address).some((text) => SLOW_ADDRESS.test(text))) return true;
  if (usesOf(model, call).some((use) => BYTES.test(use.callee.path))) return true;
  if (api.returns !== 'Response()') return false;

  const isBody = (value: Value): boolean =>
    atomsOf(value, 'library').some((it) => it.origin?.node === call.node && it.api.holds);
  return (
    mentionsBody(call.node) ||
    model.loops.some(({ over }) => isBody(over)) ||
    model.libraryCalls.some(({ args }) => args.some(isBody))
  );
}

/** Nothing would catch the request's failure, so that a timeout would end the process. */
function isUnattended(node: TS.Node): boolean {
  const consumer = consumerOf(node);
  if (ts.isPropertyAccessExpression(consumer) && ts.isCallExpression(consumer.parent)) {
    const isCaught =
      consumer.name.text === 'catch' || (consumer.name.text === 'then' && consumer.parent.arguments.length > 1);
    return !isCaught && consumer.name.text !== 'end' && isUnattended(consumer.parent);
  }
  return ts.isExpressionStatement(consumer) || ts.isVoidExpression(consumer);
}

/** What a deadline could break in these calls. Undefined for reads, which can be given up and tried again. */
export function riskOf(model: Model, calls: readonly LibraryCall[], seconds: string): string | undefined {
  for (const call of calls) {
    if (call.api.process) return `A command that needs more than ${seconds} is now killed halfway`;
    if (!call.api.request) return `A call that needs more than ${seconds} now fails, and a write may still take effect`;
    const options = optionsOf(call);
    if (!isRead(call, options)) return `A write that needs more than ${seconds} now fails, and may still take effect`;
    if (isStreamed(model, call, options)) return `A stream or download that lasts more than ${seconds} is now cut off`;
    if (isUnattended(call.node)) return `Nothing catches this request's failure, so a timeout ends the process`;
  }
  return undefined;
}
