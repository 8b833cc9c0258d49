// A temporary file that is named by the clock was one request's own only while requests ran one at a time.
import type { JsModel } from '../../handlers/model.js';
import type { TS } from '../../project/typescript.js';
import { enclosingFunction } from '../../syntax/nodes.js';
import { asNode } from '../../syntax/places.js';
import { perObject } from '../../util/memo.js';
import type { Draft } from '../kit/draft.js';
import { clocksInTemporaryName } from './files.js';

const namingIn = perObject((model: JsModel) =>
  model.libraryCalls
    .filter(({ api }) => api.file?.writes)
    .map((call) => ({ summary: call.summary, clocks: clocksInTemporaryName(call) }))
    .filter(({ clocks }) => clocks.length > 0),
);

/** The readings of the clock that name a temporary file of a request that reaches one of these nodes. */
export function clocksSharedWith(model: JsModel, nodes: readonly TS.Node[]): TS.Node[] {
  const naming = namingIn(model);
  const functions = new Set<TS.Node | undefined>(nodes.map(enclosingFunction));
  const handlers = naming.length > 0 ? model.handlers.map((it) => model.summariesOf(it)) : [];
  const reaching = handlers.filter((summaries) => [...summaries].some(({ node }) => functions.has(asNode(node))));
  const shared = naming.filter(({ summary }) => reaching.some((it) => it.has(summary)));
  return [...new Set(shared.flatMap(({ clocks }) => clocks))];
}

export function writeUniqueNames(draft: Draft, clocks: readonly TS.Node[]): void {
  for (const clock of clocks) draft.replace(clock, `${draft.import(clock, 'crypto', 'randomUUID')}()`);
}
