import { atomsOf, merge, NOTHING } from '../../../analysis/domain/values.js';
import type { LibraryCall, Value } from '../../../analysis/types.js';
import type { JsModel } from '../../../handlers/model.js';
import type { TS } from '../../../project/typescript.js';
import type { Draft } from '../../kit/draft.js';

/** A blocking call whose callee can be replaced. */
export interface Site {
  node: TS.CallExpression;
  /** Each time that it was seen to run. */
  calls: readonly LibraryCall[];
  path: string;
  /** The specifier that its function is imported from; empty for a global or a method. */
  module: string;
}

/** What a call's surroundings ask of its new form. */
export interface RewriteContext {
  /** The server also reads the file that it writes. */
  isReadBack: boolean;
  isLocked: boolean;
}

export interface Written {
  /** The new callee. */
  name: string;
  /** The new code has its own `await`, since it takes a part of the result. */
  isAwaited?: boolean;
  /** It got the request's cancel signal. */
  isCancelled?: boolean;
}

/** How one blocking call is rewritten. */
export interface Rewrite {
  site: Site;
  /** How the asynchronous form itself differs. */
  caveat?: string | undefined;
  /** The calls that can only change with it. */
  companions?: readonly TS.Node[];
  write(draft: Draft, context: RewriteContext): Written;
}

export const blockingCallsAt = (model: JsModel, node: TS.Node): LibraryCall[] =>
  model.eventsAt(node).filter((it): it is LibraryCall => it.kind === 'library' && it.api.blocks !== undefined);

export const isPlainObject = (calls: readonly LibraryCall[], position: number): boolean =>
  merge(calls.map(({ args }) => args[position] ?? NOTHING)).some(
    (atom) => atom.kind === 'object' && atom.shape === 'plain',
  );

/** The call that opened a descriptor. */
export const openerOf = (value: Value | undefined): LibraryCall | undefined =>
  atomsOf(value ?? NOTHING, 'library').find(({ origin }) => origin && /\.open(?:Sync)?$/.test(origin.callee.path))
    ?.origin;
