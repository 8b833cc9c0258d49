import { isBuiltin } from 'node:module';
import { atomsOf } from '../../../analysis/domain/values.js';
import type { Atom, LibraryCall, LibraryValue } from '../../../analysis/types.js';
import type { JsModel } from '../../../handlers/model.js';
import { ts, type TS } from '../../../project/typescript.js';
import { declarationOf } from '../../../syntax/declarations.js';
import { consumerOf, enclosingFunction, isAsync, isFunctionNode, unwrap } from '../../../syntax/nodes.js';
import { nodeOf } from '../../../syntax/places.js';
import { perPair } from '../../kit/per-pair.js';
import { actionsIn } from '../../references/body.js';
import { isAccess, isFromLibrary, memberName } from '../../references/mentions.js';
import type { Fn } from './callbacks.js';
import { isPromise } from './promises.js';

/** Where a value is made that `await` would run or wait for. Of an unknown library's value that is not sure. */
export interface Thenable {
  node: TS.Node;
  isSure: boolean;
}

/** Whether its value has been awaited by the time that other code holds it. */
function isSettled(call: LibraryCall): boolean {
  const node = nodeOf(call);
  if (ts.isAwaitExpression(consumerOf(node)) || ts.isYieldExpression(consumerOf(node))) return true;
  const fn = enclosingFunction(node);
  return fn !== undefined && isAsync(fn) && (ts.isReturnStatement(consumerOf(node)) || consumerOf(node) === fn);
}

const PROMISING = /\.promises\.|Promise|^bluebird|^p-|^events\.EventEmitter\.once$/;

/** Node's modules and the language's globals give a promise only where their names say so. */
function isOfPlatform(path: string): boolean {
  const [root = ''] = path.split(/[.(]/);
  return isBuiltin(root) || root in globalThis;
}

function ofLibrary({ origin, path }: LibraryValue): Thenable | undefined {
  if (!origin || isSettled(origin)) return undefined;
  const { api, callee } = origin;
  const node = nodeOf(origin);
  if (!path.endsWith(')')) return /promise$/i.test(path) ? { node, isSure: false } : undefined;
  if (api.blocks ?? api.schema ?? api.makesId ?? api.process?.streams ?? api.process?.callsBack) return undefined;
  if (api.query ?? api.buildsQuery ?? api.process ?? api.vendor ?? api.fansOut ?? api.timesOut ?? api.retries)
    return { node, isSure: true };
  if (PROMISING.test(callee.path) && !ts.isNewExpression(node)) return { node, isSure: false };
  if (api.limits) return ts.isNewExpression(node) ? undefined : { node, isSure: false };
  const isPlain = callee.known || !!api.passes || ts.isNewExpression(node) || isOfPlatform(callee.path);
  return isPlain ? undefined : { node, isSure: false };
}

function ofAtom(atom: Atom): Thenable | undefined {
  if (atom.kind === 'library') return ofLibrary(atom);
  if (atom.kind !== 'object') return undefined;
  const hasThen =
    atom.properties.has('then') || atomsOf(atom.inherits, 'object').some((it) => it.definition?.methods.has('then'));
  return hasThen ? { node: nodeOf(atom), isSure: true } : undefined;
}

/** The expressions that a returned one may get its value from, by way of variables and fields. */
function sourcesOf(fn: Fn): Set<TS.Expression> {
  const { returned, assignments } = actionsIn(fn);
  const sources = new Set(returned.map(unwrap));
  const add = (it: TS.Expression | undefined): unknown => it && sources.add(unwrap(it));
  for (const node of sources) {
    if (ts.isConditionalExpression(node)) [node.whenTrue, node.whenFalse].forEach(add);
    else if (ts.isBinaryExpression(node) && /^(?:(?:\?\?|\|\||&&)=?|=)$/.test(node.operatorToken.getText())) {
      [node.left, node.right].forEach(add);
    } else if (ts.isIdentifier(node) || isAccess(node)) {
      const declaration = ts.isIdentifier(node) ? declarationOf(node) : undefined;
      if (declaration && ts.isVariableDeclaration(declaration)) add(declaration.initializer);
      for (const { node: it, target } of assignments) {
        if (ts.isBinaryExpression(it) && target.getText() === node.getText()) add(it.right);
      }
    }
  }
  return sources;
}

/** The model takes an unknown library's `find` for an array's. One that is given no function is not that. */
function isUnseenQuery(model: JsModel, call: TS.CallExpression | TS.NewExpression): boolean {
  const isFind = isAccess(call.expression) && /^(?:find|filter)$/.test(memberName(call.expression) ?? '');
  const [first] = call.arguments ?? [];
  const isTest = first && (isFunctionNode(unwrap(first)) || first.getText() === 'Boolean');
  const isOwn = model.eventsAt(call).some(({ kind }) => kind === 'call');
  return isFind && !isTest && !isOwn && (!first || !ts.isIdentifier(first) || isFromLibrary(model.project, call));
}

/** Whether a type rules a `then` out. One that a library defines, or that says nothing, does not. */
function isPlainType(type: TS.TypeNode): boolean {
  if (ts.isUnionTypeNode(type)) return type.types.every(isPlainType);
  return (
    ts.isArrayTypeNode(type) ||
    ts.isTupleTypeNode(type) ||
    ts.isLiteralTypeNode(type) ||
    /^(?:string|number|boolean|bigint|undefined|Buffer|Date|(?:Record|Array|Map|Set)<[^]*>)$/.test(type.getText())
  );
}

/**
 * A promise, a query builder or a child that a synchronous function may return. An async function cannot hand one
 * over: its caller gets what the thing resolves to, once it has run.
 */
export const thenableOf = perPair((model: JsModel, fn: Fn): Thenable | undefined => {
  if (fn.type && isPlainType(fn.type)) return undefined;
  const calls = [...sourcesOf(fn)].filter(ts.isCallOrNewExpression);
  const promise = calls.find((it) => isPromise(model, it));
  if (promise) return { node: promise, isSure: true };
  const results = new Set(model.callsTo(fn).flatMap(({ callee }) => callee.result));
  const found = [...results].flatMap((atom) => ofAtom(atom) ?? []);
  const unseen = calls.filter((it) => isUnseenQuery(model, it)).map((node) => ({ node, isSure: false }));
  return found.find(({ isSure }) => isSure) ?? found[0] ?? unseen[0];
});
