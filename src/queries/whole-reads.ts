// Bodies and output that are held whole in memory, where the caller has a say in how large they are.
import { onlyString } from '../analysis/domain/text.js';
import { atomsOf, definedPart, NOTHING, numbersOf, stringsOf } from '../analysis/domain/values.js';
import type { Handler, Model } from '../analysis/model.js';
import { contains } from '../analysis/places.js';
import { limitOf } from '../analysis/taint/guards.js';
import { EXACT, Sanitizer } from '../analysis/taint/sanitizers.js';
import { inputsIn, isNumeric, passed, sanitizationOf, sizeTaintsIn } from '../analysis/taint/taints.js';
import type { InputTaint, LibraryCall, SizeTaint, Summary, Write } from '../analysis/types.js';
import { RESPONSE } from '../catalog/libraries/fetch.js';
import { perObject } from '../util/memo.js';
import { lineageOf } from './calls.js';
import { usesOf } from './deadlines.js';
import { optionOf } from './options.js';
import { hasShortOutput, isAwaitedProcess } from './processes.js';
import { payloadsOf } from './results.js';
import { isAnyCommand, shellFaultsOf } from './shells.js';
import { isErrorBody, oversizedIn } from './sizes.js';
import { choosersOf } from './urls.js';

export interface WholeRead {
  /** The request or the command. */
  source: LibraryCall;
  /** The call that reads it, where that is another. */
  reader: LibraryCall;
  /** The argument that chooses the host or the command. */
  input: InputTaint | undefined;
  /** It arrives in chunks, which the code gathers. */
  isGathered: boolean;
}

const sourceOf = ({ source }: SizeTaint): LibraryCall | undefined =>
  lineageOf(source).find(({ api }) => api.request ?? api.process);

/** Whether a write adds each chunk to those before it, and nothing in its function takes any away. */
function gathers(write: Write): boolean {
  const { summary, node, value, target } = write;
  const isRepeated =
    summary.callers.some(({ via, args }) => via === 'callback' && atomsOf(args[0] ?? NOTHING, 'size').length > 0) ||
    summary.events.some((it) => it.kind === 'loop' && contains(it.node, node) && summary.language.inputs.takesAll(it));
  const isOnly = summary.writes.every((other) => other.node === node || other.target.key !== target.key);
  return isRepeated && isOnly && value.some(({ kind }) => kind === 'text' || kind === 'object');
}

/** The requests and commands whose chunks some function gathers with no limit. */
const gatheredIn = perObject((model: Model): ReadonlySet<LibraryCall | undefined> => {
  const takesChunks = ({ args, events }: Summary): boolean =>
    atomsOf(args[0] ?? NOTHING, 'size').length > 0 || events.some(({ kind }) => kind === 'loop');
  const writes = model.summaries.filter((it) => it.writes.length > 0 && takesChunks(it)).flatMap((it) => it.writes);
  const isChunk = (taint: SizeTaint): boolean =>
    !taint.source.api.yields && !taint.sanitized && !isNumeric(taint) && !taint.tags.includes('lines');
  return new Set(
    writes.flatMap((write) => {
      const chunks = sizeTaintsIn(write.value).filter(isChunk);
      return chunks.length > 0 && gathers(write) ? chunks.map(sourceOf) : [];
    }),
  );
});

/** A short cut is a snippet for a message, and says nothing of how much is expected. */
const SNIPPET_BYTES = 20_000;

const isCut = (taint: SizeTaint): boolean =>
  !isNumeric(taint) && taint.sanitized !== undefined && (taint.sanitized.limit || Infinity) >= SNIPPET_BYTES;

/** Whether a handler that runs a command sends a part of its output. */
const isSentCut = (model: Model, { node, summary }: LibraryCall): boolean =>
  model.reachOf([summary], (handler) =>
    payloadsOf(handler).some(({ value }) => sizeTaintsIn(value).some((it) => isCut(it) && sourceOf(it)?.node === node)),
  ) !== undefined;

/** Whether a handler's result is too large on account of this request or command, which is another rule's finding. */
export const overflowsResult = (model: Model, handler: Handler, { node }: LibraryCall): boolean =>
  payloadsOf(handler).some(({ value }) => {
    const [named] = oversizedIn(model, value, model.project.settings.limits.resultBytes);
    return named !== undefined && sourceOf(named)?.node === node;
  });

const resolvesNames = perObject((model: Model) => model.libraryCalls.some(({ api }) => api.passes === 'address'));

/** The argument that may name any host on the internet. A check for private addresses still lets those by. */
function freeHostOf(model: Model, request: LibraryCall): InputTaint | undefined {
  return choosersOf(request).find((input) => {
    const sanitizers = sanitizationOf(input, request.guards)?.sanitizers ?? 0;
    return !(sanitizers & Sanitizer.host) || ((sanitizers & EXACT) !== EXACT && resolvesNames(model));
  });
}

function isCapped(model: Model, request: LibraryCall): boolean {
  const { sizeOption } = request.api.request!.client;
  const cap = sizeOption === undefined ? NOTHING : optionOf(request, sizeOption);
  if (cap.length > 0 && limitOf(cap) < Infinity && !numbersOf(cap).some((bytes) => bytes <= 0)) return true;
  return usesOf(model, request).some(({ args, node, summary }) => {
    const name = onlyString(args[0]) ?? '';
    return (
      name === 'downloadProgress' || (/^content-length$/i.test(name) && !summary.language.inputs.isOnlyShown(node))
    );
  });
}

/** The call that takes a whole body: the request itself, where its client buffers. */
function readerOf(model: Model, request: LibraryCall): LibraryCall | undefined {
  const { api } = request;
  if (/^HEAD$/i.test(api.request?.method ?? onlyString(optionOf(request, 'method')) ?? '')) return undefined;
  const buffers = model.catalog.api(api.returns ?? '').isBuffered ?? api.isBuffered;
  if (!buffers) {
    const uses = request.uses.filter(({ callee }) => callee.path.startsWith(RESPONSE));
    // Beside a stream, a whole read is for a response that has no body.
    if (uses.some(({ callee }) => callee.path.startsWith(`${RESPONSE}.body.`))) return undefined;
    const reads = uses.filter((use) => use.api.yields && !isErrorBody(use));
    return reads.find(({ summary }) => summary === request.summary) ?? reads.at(-1);
  }
  const isStreamed =
    optionOf(request, 'isStream').length > 0 || onlyString(optionOf(request, 'responseType')) === 'stream';
  return isStreamed ? undefined : request;
}

function bodyReadOf(model: Model, source: LibraryCall): WholeRead | undefined {
  const input = source.api.request?.navigates ? undefined : freeHostOf(model, source);
  if (!input || isCapped(model, source)) return undefined;
  const reader = readerOf(model, source);
  if (!reader && !gatheredIn(model).has(source)) return undefined;
  return { source, reader: reader ?? source, input, isGathered: !reader };
}

function commandChooserOf(call: LibraryCall): InputTaint | undefined {
  const whole = shellFaultsOf(call).injections.find((it) => isAnyCommand(call, it));
  const program = definedPart(call.args[0] ?? NOTHING);
  const free = atomsOf(program, 'input').filter((input) => !passed(input, call.guards, Sanitizer.word));
  return whole?.input ?? (stringsOf(program).length === 0 ? free[0] : undefined);
}

function outputReadOf(model: Model, source: LibraryCall): WholeRead | undefined {
  const isGathered = source.api.process?.streams === true;
  if (isGathered ? !gatheredIn(model).has(source) : limitOf(optionOf(source, 'maxBuffer')) < Infinity) return undefined;
  const input = source.args.some((it) => inputsIn(it).length > 0) ? commandChooserOf(source) : undefined;
  return input || (!hasShortOutput(source) && isAwaitedProcess(model, source) && isSentCut(model, source))
    ? { source, reader: source, input, isGathered }
    : undefined;
}

export function wholeReadOf(model: Model, call: LibraryCall): WholeRead | undefined {
  return call.api.request ? bodyReadOf(model, call) : call.api.process && outputReadOf(model, call);
}
