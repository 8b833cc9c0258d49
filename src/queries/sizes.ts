import { Evaluator, lastNameIn, type Assumption } from '../analysis/conditions/evaluator.js';
import { literal } from '../analysis/conditions/paths.js';
import { atomsOf, isFunction, merge, NOTHING, numbersOf } from '../analysis/domain/values.js';
import type { Model } from '../analysis/model.js';
import { limitOf } from '../analysis/taint/guards.js';
import { Sanitizer } from '../analysis/taint/sanitizers.js';
import { hasTag, inputsIn, isNumeric, sizeTaintsIn } from '../analysis/taint/taints.js';
import { widestUnitOf } from '../analysis/taint/wire.js';
import type { LibraryCall, SizeTaint, Value } from '../analysis/types.js';
import { SIZE } from '../catalog/heuristics.js';
import { memo, perObject } from '../util/memo.js';
import { lineageOf } from './calls.js';
import { isFirstRow, mayGiveManyRows } from './database-queries.js';
import { isOpenFile } from './file-sizes.js';
import { optionOf } from './options.js';
import { hasShortOutput } from './processes.js';
import { choosersOf } from './urls.js';

/** The request whose reply this is. */
export const requestOf = (taint: SizeTaint): LibraryCall | undefined =>
  lineageOf(taint.source).find(({ api }) => api.request);

const isWithin = (cap: Value, limit: number): boolean =>
  cap.length > 0 && limitOf(cap) <= limit && !cap.some((atom) => atom.kind === 'constant' && atom.value === -1);

const succeeds: Assumption = (term) => {
  const name = term.kind === 'symbol' && term.definition?.() ? '' : lastNameIn(term);
  return SIZE.success.test(name) ? literal(true) : SIZE.status.test(name) ? literal(200) : undefined;
};

/** Whether a body is read only where its request failed, as under `if (!response.ok)`. It is then an error message. */
export const isErrorBody: (read: LibraryCall) => boolean = perObject(
  ({ condition }) => !new Evaluator(succeeds, 'local').mayHold(condition),
);

function isOpenBody(taint: SizeTaint, limit: number): boolean {
  const { source } = taint;
  const request = requestOf(taint);
  const sizeOption = request?.api.request?.client.sizeOption;
  if (isErrorBody(source) || (request && sizeOption && isWithin(optionOf(request, sizeOption), limit))) return false;
  if (source.api.callbacks === 'never') {
    const scripts = source.args.flat().filter(isFunction);
    return (
      inputsIn(source.args[0] ?? NOTHING).length > 0 ||
      scripts.some((script) => script.kind === 'function' && SIZE.wholeDocument.test(script.node.getText()))
    );
  }
  const isParsed = taint.what === 'reply' || hasTag(taint, 'parsed');
  if (!request) return !isParsed && !source.api.readsElement;
  if (choosersOf(request).length > 0) return true;
  // A service that is sent an address answers with the page at that address.
  const isProxy = inputsIn(merge(request.args)).some(({ path }) =>
    SIZE.address.test(path.findLast((name) => name !== '*') ?? ''),
  );
  // Where the code also reads it as JSON, the text is the same API's reply in another form.
  const isFallback = request.uses.some((use) => use.api.yields === 'reply' && !isErrorBody(use));
  return isProxy || (!isParsed && !isFallback && inputsIn(merge(request.args)).length > 0);
}

/** A list of all processes can pass a host's limit, but not this one. */
const SHORT_OUTPUT_BYTES = 1024 * 1024;

function isOpenOutput(taint: SizeTaint, limit: number): boolean {
  const call = lineageOf(taint.source).find(({ api }) => api.process);
  const fallback = call?.api.process?.maxBuffer;
  if (call && limit >= SHORT_OUTPUT_BYTES && hasShortOutput(call)) return false;
  if (!call || (call.api.process?.streams ?? false)) return true;
  const cap = optionOf(call, 'maxBuffer');
  return cap.length > 0 ? !isWithin(cap, limit + 1) : fallback === undefined || fallback > limit;
}

function isWholePicture(call: LibraryCall): boolean {
  const { options = [], despite } = call.api.shrinks ?? {};
  const records = atomsOf(merge(call.args), 'object');
  const has = (name: string): boolean =>
    records.some(({ properties }) => properties.get(name)?.value.some((it) => it.kind !== 'constant' || it.value));
  return !options.some(has) || (despite !== undefined && has(despite));
}

function isOpen(model: Model, taint: SizeTaint, limit: number): boolean {
  switch (taint.what) {
    case 'file':
      return isOpenFile(model, taint.source, limit);
    case 'output':
      return isOpenOutput(taint, limit);
    case 'rows':
      return mayGiveManyRows(taint.source);
    case 'picture':
      return isWholePicture(taint.source);
    case 'built':
      return numbersOf(taint.source.args[0] ?? NOTHING).every((bytes) => bytes > limit);
    case 'pages':
      return true;
    default:
      return isOpenBody(taint, limit);
  }
}

const judged: (source: LibraryCall) => Map<string, boolean> = perObject(() => new Map());
const judgedIn: (model: Model) => Map<LibraryCall, Map<string, boolean>> = perObject(() => new Map());

/** One source has many views, and only being parsed changes the answer. */
function isOpenSource(model: Model, taint: SizeTaint, limit: number): boolean {
  const { source, what } = taint;
  const judge = (): boolean => isOpen(model, taint, limit);
  // These are judged by other code too, which an edit may change while the call stays.
  const isShared = what === 'file' || what === 'rows' || source.api.callbacks === 'never';
  const answers = isShared ? memo(judgedIn(model), source, () => new Map<string, boolean>()) : judged(source);
  return memo(answers, `${what} ${hasTag(taint, 'parsed')} ${limit}`, judge);
}

/** Whether it still has the size of its source, or was cut to no less than the limit. */
function exceeds(taint: SizeTaint, limit: number): boolean {
  if (isNumeric(taint) || hasTag(taint, 'encoded') || isFirstRow(taint)) return false;
  return !((taint.sanitized?.sanitizers ?? 0) & Sanitizer.short) || taint.sanitized!.limit > limit;
}

/** The data in a value that may take more than `limit` bytes. */
export const oversizedIn = (model: Model, value: Value, limit: number): SizeTaint[] =>
  sizeTaintsIn(value).filter((taint) => exceeds(taint, limit) && isOpenSource(model, taint, limit));

/** As `oversizedIn`, for a host's limit. A host counts characters, so a cut need not allow for their longest encoding. */
export const overHostLimitIn = (model: Model, value: Value, limit: number): SizeTaint[] =>
  sizeTaintsIn(value).filter(
    (taint) => exceeds(taint, limit * widestUnitOf(taint)) && isOpenSource(model, taint, limit),
  );

/** Whether it is the text that code falls back on where the reply of a fixed API, which it parses, is no JSON. */
export function isUnparsedReply(taint: SizeTaint, value: Value): boolean {
  const request = requestOf(taint);
  if (!request || taint.what === 'pages' || hasTag(taint, 'parsed') || choosersOf(request).length > 0) return false;
  return sizeTaintsIn(value).some((other) => other.subject === taint.subject && hasTag(other, 'parsed'));
}
