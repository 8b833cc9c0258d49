// Which calls go through one client or one wrapper, so that they lack a deadline for one reason.
import type { Model } from '../analysis/model.js';
import type { LibraryCall, Place } from '../analysis/types.js';
import { perObject } from '../util/memo.js';
import { deadlineOf } from './deadlines.js';
import { ancestorsOf } from './options.js';

/** Whether all that could give the call a deadline was seen. A client that is known only by its type may have one. */
export function isClientSeen(call: LibraryCall): boolean {
  const { api, callee } = ancestorsOf(call).at(-1) ?? call;
  return deadlineOf(call)?.perCall ?? (!api.clientAt && !callee.path.includes('()'));
}

const handlerFunctions = perObject(
  (model: Model) => new Set(model.handlers.flatMap(({ roots }) => roots.map(({ node }) => node))),
);

/** The helper that a request lies in, and its address as written. A wrapper that tries again sends to one address twice. */
export function wrapperOf(model: Model, { node, summary }: LibraryCall): [helper: Place, address: string] | undefined {
  const address = summary.language.argumentsOf(node)[0]?.getText();
  const isGiven = address !== undefined && !/^['"]/.test(address);
  return !isGiven || handlerFunctions(model).has(summary.node) ? undefined : [summary.node, address];
}
