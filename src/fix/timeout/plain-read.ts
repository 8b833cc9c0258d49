// Whether a request is spelled out as a plain GET or HEAD, whose body is read at once or not at all.
import { causedBy } from '../../analysis/call-graph.js';
import { isStringOrUrl, isUnknownPrimitive, NOTHING } from '../../analysis/domain/values.js';
import { contains } from '../../analysis/places.js';
import type { Event, LibraryCall } from '../../analysis/types.js';
import { RESPONSE } from '../../catalog/libraries/fetch.js';
import { BODY_READERS, READ_METHOD, RESPONSE_HEAD, TIMEOUT_FACTS } from '../../catalog/timeouts.js';
import type { JsModel } from '../../handlers/model.js';
import { ts, type TS } from '../../project/typescript.js';
import { missingDeadline } from '../../queries/deadlines.js';
import { configurationsOf } from '../../queries/options.js';
import {
  consumerOf,
  enclosingFunction,
  findInBody,
  isFunctionNode,
  isOperation,
  literalName,
  unwrap,
} from '../../syntax/nodes.js';
import { asNode, nodeOf } from '../../syntax/places.js';
import { referencesTo } from '../kit/names.js';
import { literalIn } from '../kit/options.js';
import { placeIn } from '../kit/place.js';
import { allOf, SAFE, unproven, type Verdict } from '../verdict.js';
import { failureVerdict, methodCallOn } from './failure.js';

function optionsVerdict(model: JsModel, options: TS.Expression | undefined, plain: readonly string[]): Verdict {
  if (!options) return SAFE;
  const at = placeIn(model.project, options);
  const literal = literalIn(options);
  if (!literal) return unproven(`its options are not spelled out at ${at}`);
  for (const property of literal.properties) {
    const key = literalName(property.name);
    if (key === undefined) return unproven(`its options are not all spelled out at ${at}`);
    if (!plain.includes(key)) return unproven(`it has the option \`${key}\` at ${at}`);
    if (key !== 'method' && key !== 'responseType') continue;
    const value = ts.isPropertyAssignment(property) ? unwrap(property.initializer) : property;
    const isSpelled = ts.isStringLiteralLike(value) && (key !== 'method' || READ_METHOD.test(value.text));
    if (!isSpelled) return unproven(`its \`${key}\` is not spelled out at ${at}`);
  }
  return SAFE;
}

/** Whether the first argument is surely an address, and no `Request` or record of options. */
export function takesAddress(call: LibraryCall): boolean {
  const {
    args: [address = NOTHING],
  } = call;
  const node = nodeOf(call);
  const [first] = ts.isCallExpression(node) ? node.arguments.map(unwrap) : [];
  if (first && (ts.isTemplateExpression(first) || isOperation(first, ts.SyntaxKind.PlusToken))) return true;
  return address.every((it) => isStringOrUrl(it) || it.kind === 'input' || isUnknownPrimitive(it));
}

function requestVerdict(model: JsModel, call: LibraryCall): Verdict {
  const { api } = call;
  const node = nodeOf(call);
  const name = api.request?.client.name ?? '';
  const { plainOptions, extensions = [], messageOption } = TIMEOUT_FACTS[name] ?? {};
  if (!plainOptions || !ts.isCallExpression(node) || !(messageOption ?? api.returns === RESPONSE)) {
    return unproven(`this call of ${name} is not known to be sent once and read whole`);
  }
  const [extension] = extensions.flatMap((path) => model.usesOf(path));
  if (extension)
    return unproven(`code at ${placeIn(model.project, nodeOf(extension))} may retry it or catch its failure`);
  if (!missingDeadline(model, call)) return unproven('the code already sets a limit for it, which may be longer');
  const [first, ...rest] = node.arguments;
  const configurations = configurationsOf(call).flatMap((it) => (it.call.node as TS.CallExpression).arguments);
  const options = [takesAddress(call) ? undefined : first, ...rest, ...configurations];
  return allOf(...options.map((it) => () => optionsVerdict(model, it, plainOptions)));
}

/** What stands for the response: the awaited call, or the mentions of the variable that takes it. */
function mentionsOf(request: TS.Node): readonly TS.Node[] {
  const then = methodCallOn(request);
  const callback = then?.name === 'then' ? then.call.arguments[0] : undefined;
  const awaited = consumerOf(request);
  const holder = callback && isFunctionNode(callback) ? callback.parameters[0] : consumerOf(awaited);
  if (!holder || (!callback && !ts.isAwaitExpression(awaited))) return [request];
  if (ts.isExpressionStatement(holder)) return [];
  if (!ts.isVariableDeclaration(holder) && !ts.isParameter(holder)) return [awaited];
  if (ts.isIdentifier(holder.name)) return referencesTo(holder.name);
  const isHead = (it: TS.Node): boolean =>
    ts.isBindingElement(it) &&
    !it.dotDotDotToken &&
    RESPONSE_HEAD.includes(literalName(it.propertyName ?? it.name) ?? '');
  return holder.name.elements.filter((it) => !isHead(it));
}

const blocks = (event: Event): boolean => event.kind === 'library' && event.api.blocks !== undefined;

/** Whether time may pass at a node, which the deadline would count. */
function takesTime(model: JsModel, node: TS.Node): boolean {
  if (ts.isAwaitExpression(node) || ts.isIterationStatement(node, false)) return true;
  const events = ts.isCallOrNewExpression(node) ? model.eventsAt(node) : [];
  const callees = causedBy(events.flatMap((it) => (it.kind === 'call' ? it.callee : [])));
  return events.some(blocks) || [...callees].some((it) => it.events.some(blocks));
}

function bodyVerdict(model: JsModel, request: TS.Node): Verdict {
  const at = (node: TS.Node): string => placeIn(model.project, node);
  const reads: TS.Node[] = [];
  for (const mention of mentionsOf(request)) {
    const [access, method] = [consumerOf(mention), methodCallOn(mention)];
    if (method && BODY_READERS.includes(method.name)) reads.push(method.call);
    else if (!ts.isPropertyAccessExpression(access) || !RESPONSE_HEAD.includes(access.name.text)) {
      return unproven(`its response is handed on at ${at(mention)}, and may be read slowly`);
    }
  }
  const callback = methodCallOn(request)?.call.arguments[0];
  const readVerdict = (read: TS.Node): Verdict => {
    const fn = enclosingFunction(read);
    if (!fn || fn !== (callback ?? enclosingFunction(request)))
      return unproven(`its body is read later, at ${at(read)}`);
    const isBetween = (it: TS.Node): boolean => it.pos >= request.end && it.pos < read.pos;
    const isRead = (it: TS.Node): boolean => ts.isAwaitExpression(it) && reads.some((one) => contains(it, one));
    const delay = findInBody(fn, (it) => isBetween(it) && !isRead(it) && takesTime(model, it));
    if (delay) return unproven(`its body is read only after the wait at ${at(delay)}`);
    if (!callback) return failureVerdict(model, read);
    return fn.body === read ? SAFE : unproven(`its body is read in a callback, at ${at(read)}`);
  };
  return allOf(...reads.map((read) => () => readVerdict(read)));
}

/** Whether a deadline on a read can only turn a long wait into an error that the client gets. */
export function readVerdict(model: JsModel, calls: readonly LibraryCall[]): Verdict {
  const { node, api } = calls[0] as LibraryCall;
  return allOf(
    ...calls.map((call) => () => requestVerdict(model, call)),
    () => failureVerdict(model, asNode(node)),
    () => (api.returns === RESPONSE ? bodyVerdict(model, asNode(node)) : SAFE),
  );
}
