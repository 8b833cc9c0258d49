import { causedBy } from '../../flow/trace.js';
import type { Event } from '../../flow/types.js';
import { describePlace } from '../../handlers/describe.js';
import type { Model } from '../../handlers/types.js';
import { nameOf } from '../../project/paths.js';
import { ts, type TS } from '../../project/typescript.js';
import { consumerOf, enclosingFunction, isAssignmentOperator, isAsync, isFunctionNode } from '../../syntax/nodes.js';
import type { Draft } from '../kit/draft.js';
import { Blocked } from '../kit/plan.js';
import { isTyped } from '../kit/style.js';
import { actionsIn } from './body.js';
import { hasRun, isTestFile, type Fn } from './callbacks.js';
import { checkCommentTypes } from './comment-types.js';
import { calleesAt, isArrival, isConcurrent } from './concurrent.js';
import { checkExitListeners } from './listeners.js';
import { isAccess } from './mentions.js';
import { checkNarrowing } from './narrowing.js';
import { makeAsync, retype } from './signatures.js';
import { thenableOf } from './thenables.js';
import { judgeTopLevel } from './top-level.js';
import { usesOf, type Uses } from './uses.js';
import { checkVisit, writeVisit } from './visits.js';
import { CONTINUATION, givesPromise, isCompiledBody } from './waits.js';

/** The function, or the file, in which an `await` at this node would be. Throws `Blocked` where none can be. */
export function frameOf(node: TS.Node): Fn | TS.SourceFile {
  const refuse = (place: string): never => {
    throw new Blocked(`called from ${place} at ${describePlace(node)}`);
  };
  for (let outer = node.parent; ; outer = outer.parent) {
    if (ts.isSourceFile(outer)) return outer;
    if (ts.isParameter(outer)) refuse("a parameter's default");
    if (ts.isConstructorDeclaration(outer)) refuse('a constructor');
    if (ts.isAccessor(outer)) refuse(ts.isGetAccessor(outer) ? 'a getter' : 'a setter');
    if (ts.isPropertyDeclaration(outer)) refuse('a class field');
    if (ts.isClassStaticBlockDeclaration(outer)) refuse('a static block');
    if (ts.isModuleBlock(outer) || ts.isEnumMember(outer) || ts.isDecorator(outer)) refuse('a declaration');
    if (!isFunctionNode(outer)) continue;
    if (outer.asteriskToken && !canAwait(outer)) refuse('a generator');
    if (outer.type && ts.isTypePredicateNode(outer.type)) refuse('a type guard');
    return outer;
  }
}

export const canAwait = (frame: TS.Node): boolean => isAsync(frame) || ts.isSourceFile(frame) || isCompiledBody(frame);

function isWaitedFor(node: TS.Node): boolean {
  const user = consumerOf(node);
  return ts.isAwaitExpression(user) || (ts.isYieldExpression(user) && isCompiledBody(frameOf(user)));
}

/** Whether a function gives the node's value as its own result, with no `catch` or `finally` in between. */
function isHandedOn(node: TS.Node, frame: TS.Node | undefined): boolean {
  const user = consumerOf(node);
  if (user !== node.parent || !(user === frame || ts.isReturnStatement(user))) return false;
  return !ts.findAncestor(node, (outer) => (outer === frame ? 'quit' : ts.isTryStatement(outer)));
}

/** `!await x` and `await x + 1` parse as meant, but make a reader stop. */
function isOperand(node: TS.Node): boolean {
  const { parent } = node;
  if (ts.isConditionalExpression(parent)) return parent.condition === node;
  if (ts.isBinaryExpression(parent)) return !isAssignmentOperator(parent.operatorToken.kind);
  return [
    ts.isPrefixUnaryExpression,
    ts.isTypeOfExpression,
    ts.isSpreadElement,
    ts.isSpreadAssignment,
    ts.isAsExpression,
  ].some((test) => test(parent));
}

/** Awaits a node, in the way of its function. */
export function wait(draft: Draft, node: TS.Node): void {
  if (isWaitedFor(node)) return;
  const frame = frameOf(node);
  if (!isCompiledBody(frame) && isOperand(node)) draft.wrap(node, '(await ', ')');
  else if (!isCompiledBody(frame)) draft.await(node);
  else if (ts.isExpressionStatement(node.parent) || ts.isVariableDeclaration(node.parent)) draft.wrap(node, 'yield ');
  else draft.wrap(node, '(yield ', ')');
}

const SERVES = /\.(?:connect|listen|start|serve|serveStdio)$/;

/** Once a server listens, a request may come during any wait of the code that is still setting it up. */
function servesBefore(model: Model, node: TS.Node, frame: TS.Node): boolean {
  const serves = (event: Event): boolean => event.kind === 'library' && SERVES.test(event.callee.path);
  const earlier = actionsIn(frame).calls.filter((it) => it.end <= node.pos);
  const events = earlier.flatMap((it) => model.eventsAt(it));
  const inner = causedBy(events.flatMap((it) => (it.kind === 'call' ? it.callee : [])));
  return events.some(serves) || [...inner].some((it) => it.events.some(serves));
}

/** For one wait. Nobody could review more, and the cost of planning grows with the square of a chain's length. */
const MAX_FUNCTIONS = 1000;

/** All that must change for some nodes to be awaited. Throws `Blocked` where something cannot. */
export class Chain {
  readonly functions = new Set<Fn>();
  readonly calls = new Set<TS.CallExpression>();
  readonly visits = new Set<TS.CallExpression>();
  /** The files that change, or use what does. */
  readonly files = new Set<string>();
  caveat: string | undefined;
  readonly #signatures = new Map<TS.SignatureDeclaration, boolean>();
  readonly #endings = new Set<TS.Node>();
  readonly #returnTypes = new Set<TS.Node>();

  constructor(
    private readonly model: Model,
    nodes: readonly TS.Node[],
  ) {
    const limit = MAX_FUNCTIONS * nodes.length;
    for (const node of nodes) this.#allow(node);
    for (const fn of this.functions) {
      if (this.functions.size > limit) throw new Blocked(`more than ${limit} functions would have to turn async`);
      this.#follow(fn);
    }
    const { otherFiles, settings } = model.project;
    const foreign = [...this.files].find((file) => otherFiles.includes(file) && !isTestFile(file));
    if (foreign && settings.ignore.length > 0) throw new Blocked(`used by ${nameOf(foreign)}, which is not linted`);
  }

  #allow(node: TS.Node): void {
    const frame = frameOf(node);
    this.files.add(node.getSourceFile().fileName);
    if (
      (!isConcurrent(this.model, frame) || isArrival(this.model, frame)) &&
      !isTestFile(node.getSourceFile().fileName) &&
      servesBefore(this.model, node, frame)
    ) {
      this.caveat ??= `requests may arrive while start-up waits at ${describePlace(node)}`;
    }
    if (ts.isSourceFile(frame)) {
      const caveat = judgeTopLevel(this.model.project, node);
      this.caveat ??= caveat;
    } else if (!canAwait(frame)) this.functions.add(frame);
    else checkExitListeners(this.model, node, frame);
  }

  #follow(fn: Fn): void {
    checkNarrowing(this.model.project, fn);
    const uses = usesOf(this.model, fn);
    this.caveat ??= uses.caveat;
    for (const file of [fn.getSourceFile().fileName, ...uses.files]) this.files.add(file);
    for (const type of uses.returnTypes) this.#returnTypes.add(type);
    for (const [type, isShared] of uses.signatures)
      this.#signatures.set(type, isShared || !!this.#signatures.get(type));
    for (const relative of uses.relatives) {
      if (relative.asteriskToken || ts.isAccessor(relative))
        throw new Blocked(`overridden at ${describePlace(relative)}`);
      if (!isAsync(relative)) this.functions.add(relative);
    }
    for (const visit of uses.visits) checkVisit(this.model, visit, fn);
    for (const call of [...uses.calls, ...uses.visits]) {
      if (fn.type?.kind === ts.SyntaxKind.NeverKeyword && ts.isExpressionStatement(call.parent))
        this.#endings.add(call);
      (uses.visits.has(call) ? this.visits : this.calls).add(call);
      if (uses.visits.has(call) || isWaitedFor(call) || !(givesPromise(this.model, fn) || isContinued(call))) {
        this.#checkResult(call, fn, uses.visits.has(call));
        this.#checkCatch(call);
        this.#allow(call);
      } else this.#keepPromise(call);
    }
    this.#checkDeclared(fn, uses);
    checkCommentTypes(this.model.project, fn, uses.calls);
  }

  /** A new `await` would run a query that the caller has yet to narrow, or wait for a job that it only starts. */
  #checkResult(call: TS.CallExpression, fn: Fn, isVisit: boolean): void {
    const thenable = !isVisit && isWaitedFor(call) ? undefined : thenableOf(this.model, fn);
    if (!thenable) return;
    const frame = frameOf(call);
    // The function that hands it on is judged in its turn, if the model knows what it returns.
    if (!isVisit && isHandedOn(call, frame) && (canAwait(frame) || hasRun(this.model, call))) return;
    const what = `the call at ${describePlace(call)} gets the value of ${describePlace(thenable.node)}`;
    if (thenable.isSure) throw new Blocked(`${what}, which \`await\` would run to its end`);
    this.caveat ??= `${what}, which \`await\` runs to its end if it is a promise or a query`;
  }

  /** A wrapper's `try` did not see the failures of the handlers under it that are async already. */
  #checkCatch(call: TS.CallExpression): void {
    const frame = enclosingFunction(call);
    const isTried = (node: TS.Node): boolean | 'quit' =>
      node === frame ? 'quit' : (node.parent as Partial<TS.TryStatement> | undefined)?.tryBlock === node;
    if (isWaitedFor(call) || this.visits.has(call) || !ts.findAncestor(call, isTried)) return;
    const other = calleesAt(this.model, call).find((it) => givesPromise(this.model, it));
    if (other)
      this.caveat ??= `the \`try\` at ${describePlace(call)} now also waits for the function at ${describePlace(other)}`;
  }

  /** TypeScript takes the types of a JavaScript module from the declaration file beside it, which stays as it is. */
  #checkDeclared(fn: Fn, { calls, visits }: Uses): void {
    const { fileName } = fn.getSourceFile();
    const user = isTyped(fn) ? undefined : [...visits, ...calls].find(isTyped);
    const declarations = fileName.replace(/\.([cm]?)jsx?$/, '.d.$1ts');
    if (!user || this.model.project.text(declarations) === undefined) return;
    const stale = `${nameOf(declarations)} declares it as synchronous for ${describePlace(user)}`;
    if (visits.has(user)) throw new Blocked(stale);
    this.caveat ??= stale;
  }

  /** The caller already gets a promise, and goes on using it as one. */
  #keepPromise(call: TS.CallExpression): void {
    this.calls.delete(call);
    if (isAccess(consumerOf(call)) && !isContinued(call)) {
      throw new Blocked(`the call at ${describePlace(call)} uses a member that the promise of an async function lacks`);
    }
    if (!isHandedOn(call, enclosingFunction(call))) {
      this.caveat ??= `the call at ${describePlace(call)} is not awaited, and now gets a rejection in place of an exception`;
    }
  }

  /** A file other than this one that must change too, so that the plugin could not make the fix whole. */
  fileBesides(file: string): string | undefined {
    return [...this.files].find((it) => it !== file);
  }

  write(draft: Draft): void {
    for (const [signature, isShared] of this.#signatures) retype(draft, signature, isShared);
    for (const type of this.#returnTypes)
      if (!/^Awaited</.test(type.parent.getText())) draft.wrap(type, 'Awaited<', '>');
    for (const fn of this.functions) makeAsync(draft, fn);
    for (const visit of this.visits) writeVisit(draft, this.model, visit);
    for (const call of [...this.calls, ...this.visits]) {
      if (!isHandedOn(call, frameOf(call)) || !canAwait(frameOf(call))) wait(draft, call);
      // The compiler knows that nothing follows a call that gives `never`, but not an awaited one.
      if (this.#endings.has(call)) draft.wrap(call, ts.isSourceFile(frameOf(call)) ? 'throw ' : 'return ');
    }
  }
}

function isContinued(call: TS.Node): boolean {
  const user = consumerOf(call);
  return ts.isPropertyAccessExpression(user) && CONTINUATION.test(user.name.text);
}
