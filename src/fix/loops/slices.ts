import type { JsModel } from '../../handlers/model.js';
import { ts, type TS } from '../../project/typescript.js';
import { enclosingFunction } from '../../syntax/nodes.js';
import { awaitingFix } from '../async/awaiting.js';
import { awaitKeywordAt } from '../async/chain/waiting.js';
import { Draft } from '../kit/draft.js';
import { Blocked } from '../kit/plan.js';
import { braced } from '../kit/style.js';
import { signalAt, signalProperty } from '../signal.js';
import type { Fix, FixScope } from '../types.js';
import { timeSlices } from './helpers.js';
import { beginIterationsWith } from './iterations.js';

const RISK = 'the loop now reads the clock and gives way between its iterations';

/** Lets the event loop turn after each slice of a loop's work. */
export function yieldBySlices(model: JsModel, loop: TS.Node, scope: FixScope): Fix {
  const fn = enclosingFunction(loop);
  if (!ts.isIterationStatement(loop, false) || !fn)
    throw new Blocked('only a loop statement can pause between iterations');
  const draft = new Draft(model.project, scope);
  const style = draft.styleAt(loop);
  const isOver = draft.freshName(fn, 'isSliceOver');
  const signal = signalAt(draft, model, loop);
  const options = signal && `undefined, ${braced([signalProperty(signal)], style)}`;
  const nextTurn = draft.import(loop, 'timers/promises', 'setImmediate', 'nextTurn');
  const pause = `if (${isOver}()) ${awaitKeywordAt(loop)} ${nextTurn}(${options ?? ''})${style.semicolon}`;

  // A timer that began anew with each iteration of an outer loop might never run out.
  let outermost: TS.Statement = loop;
  for (let outer = loop.parent; outer !== fn; outer = outer.parent) {
    if (ts.isIterationStatement(outer, false) || ts.isLabeledStatement(outer)) outermost = outer;
  }
  draft.before(outermost, `const ${isOver} = ${draft.helper(loop, timeSlices)}()${style.semicolon}`);

  beginIterationsWith(draft, loop, pause);
  return awaitingFix(draft, model, [loop], 'Yield to other requests every 10 ms', {
    risk: RISK,
    isCancelled: signal !== undefined,
  });
}
