import { atomsOf, merge } from '../analysis/domain/values.js';
import type { Model } from '../analysis/model.js';
import { Sanitizer } from '../analysis/taint/sanitizers.js';
import { hasTag, isNumeric, sizeTaintsIn } from '../analysis/taint/taints.js';
import type { LibraryCall, SizeTaint, Value } from '../analysis/types.js';
import { SIZE } from '../catalog/heuristics.js';
import { perObject } from '../util/memo.js';
import { hrefsOf, methodOf } from './calls.js';
import { isErrorBody, oversizedIn, requestOf } from './sizes.js';
import { addressOf } from './urls.js';

function hasSelector(value: Value, depth = 0): boolean {
  return atomsOf(value, 'object').some(({ properties }) =>
    [...properties].some(
      ([name, cell]) => SIZE.fieldsOption.test(name) || (depth < 1 && hasSelector(cell.value, depth + 1)),
    ),
  );
}

/** Whether the request itself names the fields that it wants, as GraphQL and `?fields=` do. */
function selectsFields(call: LibraryCall): boolean {
  if (call.api.request?.client.selectsFields ?? methodOf(call) === 'graphql') return true;
  const isSpelled = hrefsOf(addressOf(call)).some((text) => SIZE.fieldsInAddress.test(text));
  return isSpelled || hasSelector(merge(call.args));
}

const isRaw: (taint: SizeTaint) => boolean = perObject((taint) => {
  const isJson = taint.what === 'reply' || (taint.what === 'page' && hasTag(taint, 'parsed'));
  const isCut = ((taint.sanitized?.sanitizers ?? 0) & Sanitizer.short) !== 0;
  if (!isJson || isCut || isNumeric(taint) || hasTag(taint, 'picked') || isErrorBody(taint.source)) return false;
  return !selectsFields(requestOf(taint) ?? taint.source);
});

/** The upstream JSON in a value that still has all its fields. What is also too large is another rule's finding. */
export const rawRepliesIn = (model: Model, value: Value, limit: number): SizeTaint[] =>
  sizeTaintsIn(value).filter((taint) => isRaw(taint) && oversizedIn(model, [taint], limit).length === 0);
