// What the core and the queries may ask about JavaScript and TypeScript code.

import type { Language } from '../../analysis/language.js';
import type { Call, ObjectValue } from '../../analysis/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { namesIn } from '../../syntax/declarations.js';
import { findAllInBody, findDeep } from '../../syntax/expressions.js';
import { functionName, isAsync, isFunctionNode, literalName, unwrap } from '../../syntax/nodes.js';
import { nodeOf } from '../../syntax/places.js';
import { perObject } from '../../util/memo.js';
import type { JsMemory } from '../machine.js';
import { contracts } from './contracts.js';
import { inputs } from './inputs.js';
import { serving } from './serving.js';
import { advances, isLimited } from './endings.js';
import { LOCKS } from './locks.js';
import { countdownOf, feeds, isArrayMaker, isCounted, shapeOf, spinOf } from './loops.js';
import { MESSAGE_LOOPS } from './messages.js';
import { calleeText } from './names.js';
import { originsOf } from './origins.js';
import { retryOf } from './retries.js';
import { Terms } from './terms.js';
import { discardOf, fateOf, isCaught, isOnlyTested, isSwallowed, useOf, waitFor, waitsIn } from './waits.js';

function formOf(object: ObjectValue): ReturnType<Language['formOf']> {
  const node = nodeOf(object);
  if (ts.isArrayLiteralExpression(node)) return node.elements.length === 0 ? 'empty' : undefined;
  if (ts.isObjectLiteralExpression(node)) return node.properties.some(ts.isSpreadAssignment) ? 'copy' : undefined;
  return isArrayMaker(node) ? 'sized' : undefined;
}

function propertyOf(record: ObjectValue, name: string): TS.Node | undefined {
  const node = nodeOf(record);
  return ts.isObjectLiteralExpression(node)
    ? node.properties.findLast((it) => literalName(it.name) === name)
    : undefined;
}

function callsWrapped(call: Call): boolean {
  const [node, { parent }] = [nodeOf(call), nodeOf(call.callee)];
  if (!ts.isCallExpression(node)) return false;
  if (ts.isCallExpression(parent)) return ts.isIdentifier(unwrap(node.expression));
  return ts.isPropertyAssignment(parent) && parent.parent.properties.some(({ name }) => literalName(name) === 'name');
}

const namesAndStringsIn: (code: TS.Node) => readonly string[] = perObject((code) => {
  const words = new Set<string>();
  findDeep(code, (node) => !words.add(literalName(node) ?? ''));
  return [...words];
});

export const javascriptOf = (memory: JsMemory): Language => ({
  calleeName: calleeText,
  functionName,
  argumentsOf: (call: TS.Node) => (ts.isCallExpression(call) ? call.arguments : []),
  callsIn: (code: TS.Node) => findAllInBody(code, ts.isCallExpression),
  freeNamesIn: namesIn,
  mentions: (code: TS.Node, pattern) => namesAndStringsIn(code).some((word) => pattern.test(word)),
  parameterCount: (fn: TS.Node) =>
    isFunctionNode(fn) && !fn.parameters.at(-1)?.dotDotDotToken ? fn.parameters.length : undefined,
  isAsync,
  testOf: (decision, reach) => new Terms(memory, decision.summary, reach).ofTest(nodeOf(decision)),
  calleeOf: (call) => {
    const node = nodeOf(call);
    return ts.isCallExpression(node) ? new Terms(memory, call.summary, 'project').ofTest(node.expression) : undefined;
  },
  isCatch: (decision) => ts.isCatchClause(nodeOf(decision)),
  fateOf,
  waitFor,
  useOf,
  isOnlyTested,
  discardOf,
  originsOf,
  isSwallowed,
  waitsIn,
  catches: isCaught,
  shapeOf,
  spinOf,
  isCounted,
  isLimited,
  advances,
  countdownOf,
  feeds,
  retryOf,
  propertyOf,
  formOf,
  callsWrapped,
  locks: LOCKS,
  messages: MESSAGE_LOOPS,
  serving,
  contracts,
  inputs,
});
