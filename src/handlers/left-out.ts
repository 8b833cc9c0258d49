// In a large program, start-up leaves out the work of listeners and routes. Only a write to stdout could be missed there.

import { fileOf } from '../analysis/places.js';
import type { Machine } from '../javascript/machine.js';
import type { Notice } from '../project/facts.js';
import { ts, type TS } from '../project/typescript.js';
import { referenceOf } from '../syntax/expressions.js';
import { leadingTo } from './entry-points.js';

function mayPrint({ expression, arguments: args }: TS.CallExpression | TS.NewExpression): boolean {
  const inherits = (argument: TS.Node): boolean =>
    ts.isObjectLiteralExpression(argument) && /\binherit\b/.test(argument.getText());
  return (
    /^console\.(?!error|warn)|\bstdout\.write$/.test(referenceOf(expression) ?? '') || args?.some(inherits) === true
  );
}

/** A notice for each write to stdout that was not seen to run, and to which a function that was left out may lead. */
export function noticesOfLeftOut({ memory }: Machine): Notice[] {
  const { leftOut, events, outlines } = memory;
  if (leftOut.size === 0 || !events.some((event) => event.kind === 'library' && event.api.servesStdio)) return [];
  const seen = new Set(events.map((event) => (event.kind === 'call' ? event.callee.node : event.node)));
  const trees = [...outlines.keys()];
  const prints = [...outlines.values()]
    .flatMap(({ calls }) => [...calls.values()].flat())
    .filter((call) => !seen.has(call) && mayPrint(call));
  // What a function that did run leads to has been seen.
  const isMissed = (call: TS.Node): boolean =>
    [...leadingTo([call], trees, (it) => seen.has(it)).keys()].some((it) => leftOut.has(it) && !seen.has(it));
  const message =
    'This write to stdout was not checked: only a listener or a route that was not followed may lead to it.';
  return prints
    .filter(isMissed)
    .map((call) => ({ file: fileOf(call), position: call.getStart(), kind: 'skipped', message }));
}
