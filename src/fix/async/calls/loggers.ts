// A logger is called from everywhere and gives nothing back. Awaiting it would turn the whole program async.
import { causedBy } from '../../../analysis/call-graph.js';
import type { JsModel } from '../../../handlers/model.js';
import type { TS } from '../../../project/typescript.js';
import { isAsync, isFunctionNode } from '../../../syntax/nodes.js';
import { asNode, nodeOf } from '../../../syntax/places.js';
import { perPair } from '../../kit/per-pair.js';
import { actionsIn } from '../../references/body.js';

const FEWEST_CALLS = 4;

/** Whether a function gives nothing, and all that it does outside the process is to add to a file and look after it. */
const onlyAppends = perPair((model: JsModel, fn: TS.Node): boolean => {
  if (!isFunctionNode(fn) || isAsync(fn)) return false;
  const calls = model.callsTo(fn);
  if (calls.some(({ callee }) => callee.result.some((it) => it.kind !== 'constant' && it.kind !== 'library')))
    return false;
  const events = [...causedBy(calls.map(({ callee }) => callee))].flatMap((it) => it.events);
  const apis = events.flatMap((it) =>
    it.kind === 'library' && (it.api.file ?? it.api.blocks ?? it.api.request) ? it.api : [],
  );
  return (
    apis.some(({ file }) => file?.puts === 'more') &&
    apis.every(({ file, blocks }) => file?.puts === 'more' || blocks === 'metadata')
  );
});

export const isLogger = perPair((model: JsModel, fn: TS.Node): boolean => {
  if (!isFunctionNode(fn) || actionsIn(fn).calls.length === 0 || !onlyAppends(model, fn)) return false;
  // `info` and `warn` hand their lines to one function, and their calls count as its own.
  const [levels, sites] = [new Set<TS.Node>([fn]), new Set<TS.Node>()];
  for (const level of levels) {
    for (const { node, summary } of model.callsTo(level)) {
      if (onlyAppends(model, nodeOf(summary))) levels.add(nodeOf(summary));
      else sites.add(asNode(node));
    }
  }
  return sites.size >= FEWEST_CALLS;
});
