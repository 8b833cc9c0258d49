// Transports and read loops that are written by hand.

import type { Bottleneck, MessageLoops } from '../../analysis/language.js';
import { contains } from '../../analysis/places.js';
import { MESSAGE_LOOP } from '../../catalog/heuristics.js';
import { ts, type TS } from '../../project/typescript.js';
import {
  callsGlobal,
  callsMethod,
  directionOf,
  findDeep,
  isOrdering,
  lastNameOf,
  outwardFrom,
  referenceOf,
  resolverOf,
  targetOf,
} from '../../syntax/expressions.js';
import {
  consumerOf,
  enclosingFunction,
  findInBody,
  functionName,
  isFunctionNode,
  isOperation,
  literalName,
} from '../../syntax/nodes.js';
import { outlineOf } from '../../syntax/outline.js';
import { hasBusyFlag, joinsChain } from './locks.js';
import { fateOf, waitFor } from './waits.js';

/** The `await` of a call, or the call where nothing awaits it. */
function waitAt(node: TS.Node): TS.Node {
  const wait = waitFor(node);
  return wait && contains(wait, node) ? wait : node;
}

/** A loop over the messages of one JSON-RPC batch, whose answers go back together anyway. */
function isBatch(loop: TS.IterationStatement): boolean {
  if (ts.isForOfStatement(loop) ? loop.awaitModifier : !ts.isForStatement(loop) || !loop.condition) return false;
  const head = loop.getSourceFile().text.slice(loop.getStart(), loop.statement.pos);
  if (MESSAGE_LOOP.stream.test(head)) return false;
  return (
    MESSAGE_LOOP.batch.test(head) ||
    findDeep(enclosingFunction(loop) ?? loop, (node) => callsGlobal(node, 'Array.isArray')) !== undefined
  );
}

export const readLoopAround = (node: TS.Node): TS.IterationStatement | undefined =>
  [...outwardFrom(node)].find(
    (outer): outer is TS.IterationStatement => ts.isIterationStatement(outer, false) && !isBatch(outer),
  );

/** Whether the function counts something up, and later down again. */
function countsItsRuns(fn: TS.Node): boolean {
  const raised = new Set<string>();
  const lowersAgain = (node: TS.Node): boolean => {
    const direction = directionOf(node);
    const counter = direction === 0 ? undefined : referenceOf(targetOf(node)!);
    if (counter !== undefined && direction > 0) raised.add(counter);
    return counter !== undefined && direction < 0 && raised.has(counter);
  };
  return findDeep(fn, lowersAgain) !== undefined;
}

/** Whether the function takes no other message until this `await` is over, though it has no loop. */
function stopsReading(wait: TS.Node): boolean {
  const fn = enclosingFunction(wait);
  if (!fn) return false;
  const pauses = (node: TS.Node): boolean =>
    callsMethod(node, 'pause') &&
    node.end <= wait.pos &&
    ts.isExpressionStatement(node.parent) &&
    node.parent.parent === fn.body;
  const drains = (node: TS.Node): boolean => callsMethod(node, 'shift');
  return findInBody(fn, pauses) !== undefined || (hasBusyFlag(fn) && findDeep(fn, drains) !== undefined);
}

/** A promise that only other code settles, as a transport's `send` does when the answer goes out. */
function waitsForAnswer(node: TS.Node): boolean {
  const stores = (inner: TS.Node): boolean =>
    isOperation(inner, ts.SyntaxKind.EqualsToken) || callsMethod(inner, 'set', 'push', 'once');
  const endsByItself = (inner: TS.Node): boolean =>
    ['setTimeout', 'setImmediate', 'drain'].includes(literalName(inner) ?? '');
  return resolverOf(node) !== undefined && findDeep(node, stores) !== undefined && !findDeep(node, endsByItself);
}

/** `onmessage`, and each name under which a wrapper keeps the original. */
function deliveryNamesIn(source: TS.SourceFile): Set<string> {
  const names = new Set(['onmessage']);
  const note = (node: TS.Node): boolean => {
    if (!ts.isPropertyAccessExpression(node) || node.name.text !== 'onmessage') return false;
    // `const original = transport.onmessage?.bind(transport)` keeps it too.
    let holder = consumerOf(node);
    while (ts.isPropertyAccessExpression(holder) || ts.isCallExpression(holder)) holder = consumerOf(holder);
    const target = ts.isVariableDeclaration(holder) ? holder.name : targetOf(holder);
    if (target) names.add(lastNameOf(target));
    return false;
  };
  if (source.text.includes('onmessage')) findDeep(source, note);
  return names;
}

/** Frameworks call a transport's methods themselves, so these are read as they are written. */
function transportWaitsIn(module: TS.SourceFile): Bottleneck[] {
  const { calls } = outlineOf(module);
  const deliveries = [...deliveryNamesIn(module)].flatMap((name) => calls.get(name) ?? []);
  return deliveries.flatMap((delivery): Bottleneck[] => {
    const isMethod = (node: TS.Node): boolean => isFunctionNode(node) && functionName(node) !== undefined;
    const scope =
      readLoopAround(delivery) ??
      ts.findAncestor(delivery, (node) => ts.isIterationStatement(node, false) || isMethod(node));
    const promise = scope && findDeep(scope, waitsForAnswer);
    const fate = promise ? fateOf(promise) : 'dropped';
    const isCapped = (node: TS.Node): boolean =>
      [...outwardFrom(node)].some(
        (outer) => (ts.isIfStatement(outer) || ts.isWhileStatement(outer)) && findInBody(outer.expression, isOrdering),
      );
    if (!scope || fate === 'dropped' || isCapped(promise!)) return [];
    const name = functionName(scope)?.split('.').at(-1);
    const waits = name === undefined ? [promise!] : [promise!, ...(calls.get(name) ?? [])];
    return waits.flatMap((node): Bottleneck[] => {
      const [wait, chain] = [waitFor(node), enclosingFunction(node)?.parent];
      if (fateOf(node) !== 'dropped' && chain && joinsChain(chain)) return [{ node: waitAt(chain), kind: 'lock' }];
      return wait && (readLoopAround(wait) ?? stopsReading(wait)) ? [{ node: wait, kind: 'loop' }] : [];
    });
  });
}

const STDIN = /^(?:(?:process|Bun|Deno)\.)?stdin\b(?!\.isTTY)/;

function stdinReadsIn(source: TS.SourceFile): TS.Node[] {
  const reads: TS.Node[] = [];
  const visit = (node: TS.Node): void => {
    if (ts.isImportDeclaration(node)) return;
    if (!ts.isIdentifier(node) && !ts.isPropertyAccessExpression(node)) return ts.forEachChild(node, visit);
    if (STDIN.test(referenceOf(node) ?? '')) reads.push(node);
    else ts.forEachChild(node, (child) => void (child !== (node as TS.NamedDeclaration).name && visit(child)));
  };
  if (source.text.includes('stdin')) visit(source);
  return reads;
}

function readersOf(fn: TS.Node): ReturnType<MessageLoops['readersOf']> {
  if (ts.isSourceFile(fn) || hasBusyFlag(fn)) return 'one';
  if (countsItsRuns(fn)) return 'counted';
  return findDeep(fn, (inner) => ts.isForOfStatement(inner) && !!inner.awaitModifier) && 'stream';
}

function stdinTransportsIn(source: TS.SourceFile): TS.Node[] {
  return (source.text.includes('onmessage') ? stdinReadsIn(source) : [])
    .flatMap((read) => ts.findAncestor(read, ts.isClassLike) ?? [])
    .filter((cls) => findDeep(cls, (node) => literalName(node) === 'onmessage'))
    .flatMap((cls) => [cls, ...cls.members.filter(ts.isConstructorDeclaration)]);
}

export const MESSAGE_LOOPS: MessageLoops = {
  loopAround: readLoopAround,
  stopsReading,
  readersOf,
  transportWaitsIn,
  stdinReadsIn: (source: TS.SourceFile) =>
    stdinReadsIn(source).map((node) => ({ node, owner: enclosingFunction(node) ?? source })),
  stdinTransportsIn,
};
