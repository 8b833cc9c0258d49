import { onlyString } from '../../flow/text.js';
import type { Activation } from '../../flow/types.js';
import { calleeText, describePlace } from '../../handlers/describe.js';
import type { Model } from '../../handlers/types.js';
import { perObject } from '../../project/memo.js';
import { ts, type TS } from '../../project/typescript.js';
import { enclosingFunction, isOperation, literalName, unwrap } from '../../syntax/nodes.js';
import { spellingOf } from '../../syntax/words.js';
import { perPair } from '../kit/per-pair.js';
import { attempt, Blocked } from '../kit/plan.js';
import { hasRun, isTestFile, judgeCallback, LAST_EVENT, type Fn } from './callbacks.js';
import { callersOf, isImmediate } from './concurrent.js';
import { isCommonName } from './members.js';
import { exportAt, isAccess, memberName, membersNamed, Mentions, outermost } from './mentions.js';
import { dependentsOf, exportedName, sourceOf } from './modules.js';
import { changesOutside, isLast, runsAtOnce } from './unwaited.js';
import { fateOf, isWrapperCall } from './waits.js';

/** For each function that runs as the process ends, the call that adds its listener. */
const lastToRunIn = perObject((model: Model) => {
  const listeners = new Map<TS.Node, TS.Node>();
  for (const name of ['on', 'once', 'addListener', 'prependListener', 'prependOnceListener']) {
    for (const use of model.usesOf(`process.${name}`)) {
      if (use.kind !== 'library' || !LAST_EVENT.test(onlyString(use.args[0]) ?? '')) continue;
      const run = new Set<Activation>(model.eventsAt(use.node).flatMap((it) => (it.kind === 'call' ? it.callee : [])));
      for (const { node, events } of run) {
        listeners.set(node, use.node);
        for (const it of events)
          if (it.kind === 'call' && isImmediate(it) && runsAtOnce(model, it.node)) run.add(it.callee);
      }
    }
  }
  return listeners;
});

/** Throws `Blocked` where an `exit` listener runs a node of an async function. Nothing after a wait would run. */
export function checkExitListeners(model: Model, node: TS.Node, frame: TS.Node): void {
  const listener = lastToRunIn(model).get(frame);
  if (listener && runsAtOnce(model, node)) {
    throw new Blocked(`called back by \`${calleeText(listener)}\` at ${describePlace(listener)}`);
  }
}

/** Every expression that stands for a function, in scripts and tests too. A method is known by its name alone. */
function mentionsOf(model: Model, fn: Fn): TS.Node[] {
  const { project } = model;
  const holder = ts.isExpression(fn) ? outermost(fn).parent : fn;
  const { name } = holder as TS.NamedDeclaration;
  const mentions = new Mentions(project);
  const exported = ts.isFunctionDeclaration(fn) ? exportedName(fn) : exportAt(fn);
  if (exported !== undefined) mentions.addExport(fn.getSourceFile(), exported);
  const isVariable = ts.isFunctionDeclaration(holder) || ts.isVariableDeclaration(holder);
  if (isVariable && name && ts.isIdentifier(name)) mentions.addVariable(name);
  const member = ts.isClassElement(holder) || ts.isObjectLiteralElement(holder) ? literalName(name) : undefined;
  const reads =
    member === undefined || isCommonName(member) || callersOf(model, fn).some(({ via }) => via === 'handler')
      ? []
      : [...dependentsOf(project, fn.getSourceFile().fileName)]
          .filter((file) => !isTestFile(file) && spellingOf(member).test(project.text(file) ?? ''))
          .flatMap((file) => membersNamed(sourceOf(project, file), member).reads.filter(isAccess));
  return [...(ts.isExpression(fn) ? [fn] : []), ...mentions.nodes, ...reads];
}

/** They call a function for its effect, in an order that other code may count on. */
const NOTIFIES =
  /^(?:on|once|(?:add|prepend)\w*Listener|subscribe|watch|watchFile|setImmediate|nextTick|queueMicrotask)$/;
const HOOK = /^on[a-zA-Z]/;

/** Why a call that is given a function may count on what the function does before its first wait. */
function judgeTaker(model: Model, call: TS.CallExpression, fn: Fn): string | undefined {
  const callee = unwrap(call.expression);
  const name = (isAccess(callee) ? memberName(callee) : literalName(callee)) ?? '';
  const isOwn = model.eventsAt(call).some((it) => it.kind === 'call' && it.via === 'direct');
  if (isOwn || !NOTIFIES.test(name) || literalName(call.arguments[0]) === 'request') return undefined;
  const caveat = attempt(() => judgeCallback(model, call, fn));
  return (
    caveat &&
    `\`${calleeText(call)}\` at ${describePlace(call)} does not wait for its callback, whose work now comes later`
  );
}

/** Who takes a function without waiting for it, and the calls that wait for it where the model has not been. */
const takersOf = perPair((model: Model, fn: Fn) => {
  const given = callersOf(model, fn).flatMap(({ via, node }) => (via === 'callback' ? node : []));
  const caveats = given.filter(ts.isCallExpression).map((call) => judgeTaker(model, call, fn));
  const calls: TS.Node[] = [];
  const mentions = attempt(() => mentionsOf(model, fn));
  if (mentions instanceof Blocked) return { calls, caveat: mentions.message };
  for (const mention of mentions) {
    const value = outermost(mention);
    const user = value.parent;
    const target = isOperation(user, ts.SyntaxKind.EqualsToken) && user.right === value ? user.left : undefined;
    const isCallee = ts.isCallExpression(user) && user.expression === value;
    if (target && isAccess(target) && HOOK.test(memberName(target) ?? '')) {
      caveats.push(`nothing waits for \`${memberName(target)}\` at ${describePlace(user)}, whose work now comes later`);
    } else if (!ts.isCallExpression(user)) continue;
    else if (!isCallee) caveats.push(judgeTaker(model, user, fn));
    else if (hasRun(model, user)) continue;
    else if (fateOf(user) !== 'dropped' || isLast(model, user)) calls.push(user);
    else caveats.push(`the call at ${describePlace(user)} is not awaited, and now does its work later`);
  }
  return { calls, caveat: caveats.find((it) => it !== undefined) };
});

/**
 * An async function runs up to its first wait before it returns. A listener, a hook or a script may count on that,
 * and ignore its promise. `waits` are the new ones, and `turning` the functions whose uses have been judged already.
 */
export function unheededAt(
  model: Model,
  waits: Iterable<TS.Node>,
  turning: ReadonlySet<TS.Node>,
  hasEffects: boolean,
): string | undefined {
  const nodes = new Set(waits);
  const seen = new Set<TS.Node>();
  for (const node of nodes) {
    const fn = enclosingFunction(node);
    if (!fn || seen.has(fn) || isTestFile(fn.getSourceFile().fileName) || !runsAtOnce(model, node)) continue;
    seen.add(fn);
    const calls = callersOf(model, fn);
    for (const it of calls) if (isImmediate(it) && !isWrapperCall(model, it.node)) nodes.add(it.node);
    if (turning.has(fn) || (calls.length > 0 && calls.every(({ via }) => via === 'handler') && !fn.name)) continue;
    if (!hasEffects && hasRun(model, node) && !changesOutside(fn)) continue;
    const takers = takersOf(model, fn);
    if (takers.caveat !== undefined) return takers.caveat;
    for (const call of takers.calls) nodes.add(call);
  }
  return undefined;
}
