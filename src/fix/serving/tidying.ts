// Proves that a timer only changes memory, so that nothing is lost if the process ends before its next turn.

import { causedBy } from '../../analysis/call-graph.js';
import { describePlace } from '../../analysis/describe.js';
import type { LibraryCall, Summary } from '../../analysis/types.js';
import type { JsModel } from '../../handlers/model.js';
import { ts, type TS } from '../../project/typescript.js';
import { callbacksOf } from '../../queries/serving/triggers.js';
import { declarationAt } from '../../syntax/declarations.js';
import { callsMethod, findAllInBody, referenceOf } from '../../syntax/expressions.js';
import { isFunctionNode, unwrap } from '../../syntax/nodes.js';
import { nodeOf } from '../../syntax/places.js';
import { actionsIn } from '../references/body.js';
import { declarationBehind, functionOf } from '../references/definitions.js';
import { SAFE, unproven, type Verdict } from '../verdict.js';
import { isPlainTarget } from './plain-targets.js';

const PLAIN_GLOBALS =
  /^(?:Date(?:\.now)?|Math\.\w+|Object\.(?:keys|values|entries)|Array\.from|console\.(?:error|warn))$/;
/** What a map, a list or a date has. With no arguments, or with a function that is written out and so checked too. */
const READERS = ['keys', 'values', 'entries', 'getTime'];
const VISITORS = ['forEach', 'filter'];

function isPlainCall(model: JsModel, call: TS.CallExpression | TS.NewExpression, summary: Summary): boolean {
  const events = summary.events.filter((event) => event.node === call);
  const name = referenceOf(call.expression) ?? '';
  const maps = name === 'Array.from' && call.arguments?.length !== 1;
  if (PLAIN_GLOBALS.test(name) && !maps && !declarationAt(call, name.split('.')[0]!)) return true;
  if (events.some(({ kind }) => kind !== 'call' && kind !== 'loop')) return false;
  const followed = events.filter((event) => event.kind === 'call');
  if (followed.some(({ via }) => via === 'direct')) {
    // A variable or a member may also hold a function that was not seen.
    const declaration = declarationBehind(model, call.expression);
    const isOwnMethod =
      /^this\.[#\w$]+$/.test(name) && followed.every(({ callee }) => ts.isMethodDeclaration(nodeOf(callee)));
    return isOwnMethod || (declaration !== undefined && functionOf(model.project, declaration) !== undefined);
  }
  if (summary.entries?.some(({ node }) => node === call)) return true;
  const [first] = call.arguments ?? [];
  if (callsMethod(call, ...READERS)) return !first;
  return callsMethod(call, ...VISITORS) && followed.length > 0 && !!first && isFunctionNode(unwrap(first));
}

export function onlyTidiesMemory(model: JsModel, timers: readonly LibraryCall[]): Verdict {
  if (timers.some((timer) => callbacksOf(timer).length === 0)) return unproven('its callback was not followed');
  const code = [...causedBy(timers.flatMap(callbacksOf).map(({ callee }) => callee))];
  for (const summary of code) {
    const fn = nodeOf(summary);
    const isOpen = (node: TS.Node): boolean =>
      ts.isTaggedTemplateExpression(node) ||
      ts.isThrowStatement(node) ||
      (ts.isCallOrNewExpression(node) && !isPlainCall(model, node, summary));
    const [open] = [
      ...findAllInBody(fn, isOpen),
      ...actionsIn(fn).assignments.flatMap(({ node, target }) => (isPlainTarget(model, target) ? [] : node)),
      ...(summary.entries ?? []).flatMap(({ node, holder }) => (holder.traps ? node : [])),
      ...summary.events.flatMap((it) => (it.kind === 'write' ? it.node : [])),
    ];
    if (open) return unproven(`it may do more than tidy memory, at ${describePlace(open)}`);
  }
  const changes = (summary: Summary): boolean => !!summary.entries || actionsIn(nodeOf(summary)).assignments.length > 0;
  return code.some(changes) ? SAFE : unproven('it changes nothing, and so may be there to keep the process alive');
}
