import type { Handler, Model } from '../handlers/types.js';
import { perObject } from '../project/memo.js';
import { ts, type TS } from '../project/typescript.js';
import { enclosingFunction, isOperation, unwrap } from '../syntax/nodes.js';
import { guardsOf } from './branches.js';
import { isNegation, lastNameOf } from './syntax.js';
import { findDeep } from './waiting.js';

const SILENCE = /silen|quiet|mute/i;

/** The flags and calls that are false where a condition comes out this way. */
function deniedBy(condition: TS.Expression, outcome: boolean): TS.Expression[] {
  const node = unwrap(condition);
  if (isNegation(node)) return deniedBy(node.operand, !outcome);
  const operator = outcome ? ts.SyntaxKind.AmpersandAmpersandToken : ts.SyntaxKind.BarBarToken;
  if (isOperation(node, operator)) return [node.left, node.right].flatMap((side) => deniedBy(side, outcome));
  return outcome ? [] : [node];
}

/** The variables that a test reads, itself or through a function such as `isSilent()`. */
function flagsOf(model: Model, test: TS.Expression): TS.Identifier[] {
  const read = ts.isCallExpression(test)
    ? model
        .eventsAt(test)
        .flatMap((event) => (event.kind === 'call' ? event.callee.returns.map(({ node }) => node) : []))
    : [test];
  return read.filter(ts.isIdentifier).filter(({ text }) => SILENCE.test(text));
}

/** The functions of its file that set a flag. */
const settersOf: (flag: TS.Identifier) => TS.Node[] = perObject((flag) => {
  const setters: TS.Node[] = [];
  findDeep(flag.getSourceFile(), (node) => {
    const isSet = isOperation(node, ts.SyntaxKind.EqualsToken) && node.right.kind === ts.SyntaxKind.TrueKeyword;
    if (isSet && lastNameOf(node.left) === flag.text) setters.push(enclosingFunction(node) ?? node.getSourceFile());
    return false;
  });
  return setters;
});

/** Whether a handler sets a flag such as `silent` that switches off the code at a node, which it shares with a command. */
export function silencersOf(model: Model, node: TS.Node): (handler: Handler) => boolean {
  const flags = guardsOf(node)
    .flatMap(([test, outcome]) => (typeof outcome === 'boolean' ? deniedBy(test, outcome) : []))
    .flatMap((test) => flagsOf(model, test));
  const calls = [...new Set(flags)].flatMap(settersOf).flatMap((setter) => model.callsTo(setter));
  return (handler) => calls.some(({ callee }) => model.activationsOf(handler).has(callee));
}
