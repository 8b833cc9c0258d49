import type { Model } from '../../handlers/types.js';
import type { TS } from '../../project/typescript.js';
import { allowAwait } from '../async/await.js';
import { frameOf } from '../async/chain.js';
import { isCompiledBody } from '../async/waits.js';
import type { Draft } from '../kit/draft.js';
import type { Fix } from '../types.js';

/** How the function around a node waits. Compiled for an old target, an async function is a generator. */
export const awaitKeywordAt = (node: TS.Node): string => (isCompiledBody(frameOf(node)) ? 'yield' : 'await');

/** Ends a draft that has put an `await` at some nodes, by making their functions and callers wait too. */
export function awaitingFix(draft: Draft, model: Model, nodes: readonly TS.Node[], title: string, risk?: string): Fix {
  const caveat = allowAwait(draft, model, nodes) ?? risk;
  return { safety: caveat ? 'unsafe' : 'safe', title, ...(caveat && { caveat }), edits: draft.edits() };
}
