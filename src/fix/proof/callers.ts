// The first condition of a safe fix: closed callers.
import { COMPUTED_LOAD } from '../references/computed-loads.js';
import type { Model } from '../../handlers/types.js';
import { append } from '../../project/memo.js';
import { ts, type TS } from '../../project/typescript.js';
import { consumerOf, enclosingFunction, functionName, isAsync } from '../../syntax/nodes.js';
import { isRegistered } from '../async/chain/consumers.js';
import { perPair } from '../kit/per-pair.js';
import { placeIn } from '../kit/place.js';
import { mentionsOf, pathOf } from '../references/definitions.js';
import { outermost } from '../references/mentions.js';
import { SAFE, unproven, type Verdict } from '../verdict.js';

type Fn = TS.FunctionLikeDeclaration;

/** Every use of a function, where each is a direct call or its registration. */
export type Callers = { calls: TS.CallExpression[]; isHandler: boolean } | { reason: string };

/** The value, or the call of one of our helpers that gives it back. */
function unwrapped(model: Model, node: TS.Node): TS.Node {
  const value = outermost(node);
  const isArgument = ts.isCallExpression(value.parent) && value.parent.arguments[0] === value;
  const path = isArgument ? pathOf(model, value.parent.expression) : undefined;
  return path !== undefined && model.catalog.api(path).returnsArgument === 0 ? value.parent : value;
}

export const callersOf = perPair((model: Model, fn: Fn): Callers => {
  const { project } = model;
  const label = functionName(fn) === undefined ? 'the function' : `\`${functionName(fn)}\``;
  const failure = (what: string, at: TS.Node): Callers => ({ reason: `${label} ${what} at ${placeIn(project, at)}` });
  if (!fn.name && isRegistered(model, unwrapped(model, fn), fn)) return { calls: [], isHandler: true };
  const holder = ts.isFunctionDeclaration(fn) ? fn : consumerOf(fn);
  const isNamed = holder === fn || (ts.isVariableDeclaration(holder) && !fn.name);
  const name = isNamed ? (holder as TS.NamedDeclaration).name : undefined;
  if (!name || !ts.isIdentifier(name) || fn.asteriskToken)
    return failure('may have callers that the code does not show, as a method, a callback or a generator,', fn);

  const { nodes, isPublic, isExported, looseNames } = mentionsOf(project, name);
  if (isPublic) return failure('is exported by the package', fn);
  if (looseNames.size > 0 || (isExported && project.filesMatching(COMPUTED_LOAD).length > 0))
    return failure(
      'may be called through a module that is handed on or loaded by a computed name, and is declared',
      fn,
    );
  if (nodes.size === 0) return failure('has no caller in sight', fn);
  const callers = { calls: [] as TS.CallExpression[], isHandler: false };
  for (const value of [...nodes].map(outermost)) {
    if (ts.isCallExpression(value.parent) && value.parent.expression === value) callers.calls.push(value.parent);
    else if (isRegistered(model, unwrapped(model, value), fn)) callers.isHandler = true;
    else return failure('is used as a value', value);
  }
  return callers;
});

/** Whether the function around a call waits for its promise at once, or hands it to its own caller. */
export function isAwaitedAtOnce(call: TS.Node): boolean {
  const user = consumerOf(call);
  if (ts.isAwaitExpression(user)) return true;
  const fn = enclosingFunction(call);
  const isTried = ts.findAncestor(call, (it) => (it === fn ? 'quit' : ts.isTryStatement(it))) !== undefined;
  return fn !== undefined && isAsync(fn) && (user === fn || (ts.isReturnStatement(user) && !isTried));
}

/** For each handler above some nodes, the places in its own body that lead to them. */
export type Entries = Map<Fn, TS.Node[]>;

/** Whether each way to these nodes leads up to a handler, through direct calls that wait. It fills `entries`. */
export function haveClosedCallers(model: Model, nodes: readonly TS.Node[], entries: Entries): Verdict {
  const sites = new Set(nodes);
  for (const site of sites) {
    const fn = enclosingFunction(site);
    if (!fn) return unproven(`it also runs at the top level of a module, at ${placeIn(model.project, site)}`);
    const callers = callersOf(model, fn);
    if ('reason' in callers) return unproven(callers.reason);
    if (callers.isHandler) append(entries, fn, site);
    for (const call of callers.calls) {
      // The fix awaits the calls of a function that it turns async.
      if (isAsync(fn) && !isAwaitedAtOnce(call))
        return unproven(`the call at ${placeIn(model.project, call)} is not awaited at once`);
      sites.add(call);
    }
  }
  return entries.size > 0 ? SAFE : unproven('no handler is shown to call it');
}
