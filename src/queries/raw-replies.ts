import { atomsOf, merge } from '../analysis/domain/values.js';
import type { Model } from '../analysis/model.js';
import { Sanitizer } from '../analysis/taint/sanitizers.js';
import { bulksIn, hasTag, isNumeric } from '../analysis/taint/taints.js';
import type { Bulk, LibraryCall, Value } from '../analysis/types.js';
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

const isRaw: (bulk: Bulk) => boolean = perObject((bulk) => {
  const isJson = bulk.what === 'reply' || (bulk.what === 'page' && hasTag(bulk, 'parsed'));
  const isCut = ((bulk.cleared?.sanitizers ?? 0) & Sanitizer.short) !== 0;
  if (!isJson || isCut || isNumeric(bulk) || hasTag(bulk, 'picked') || isErrorBody(bulk.source)) return false;
  return !selectsFields(requestOf(bulk) ?? bulk.source);
});

/** The upstream JSON in a value that still has all its fields. What is also too large is another rule's finding. */
export const rawRepliesIn = (model: Model, value: Value, limit: number): Bulk[] =>
  bulksIn(value).filter((bulk) => isRaw(bulk) && oversizedIn(model, [bulk], limit).length === 0);
