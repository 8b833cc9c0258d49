// The call chain of a new `await`: the functions that turn async, and all that follows them.
import { causedBy } from '../../../analysis/call-graph.js';
import { contains } from '../../../analysis/places.js';
import type { Event } from '../../../analysis/types.js';
import type { JsModel } from '../../../handlers/model.js';
import { ts, type TS } from '../../../project/typescript.js';
import { consumerOf, enclosingFunction, isAsync, isFunctionNode } from '../../../syntax/nodes.js';
import type { Draft } from '../../kit/draft.js';
import { perPair } from '../../kit/per-pair.js';
import { fileIn, placeIn } from '../../kit/place.js';
import { attempt, Blocked } from '../../kit/plan.js';
import { isTyped } from '../../kit/style.js';
import { actionsIn } from '../../references/body.js';
import { isAccess } from '../../references/mentions.js';
import { isTestFile } from '../../references/modules.js';
import { callbacksAwaitedBy, canRedirect, counterpartOf, redirect, type Counterpart } from '../calls/counterparts.js';
import { hasRun, type Fn } from './callbacks.js';
import { hoistAt, writeHoist, type Hoist } from './hoisting.js';
import { CONTINUATION, givesPromise } from './promises.js';
import { renamingOf, writeRenaming, type Renaming } from './rename.js';
import { makeAsync, retype } from './signatures.js';
import { hookFor, writeHook, type Hook } from './suites.js';
import { throwAssertionOn, writeAssertion, writeDouble, type ThrowAssertion } from './tests.js';
import { thenableOf } from './thenables.js';
import { canAwaitAtTop } from './top-level.js';
import { usesOf, type Uses } from './uses.js';
import { bodyOfLoop, checkVisit, writeVisit } from './visits.js';
import { canAwait, frameOf, isHandedOn, isWaitedFor, obstacleAt, wait } from './waiting.js';

const SERVES = /\.(?:connect|listen|start|serve|serveStdio)$/;

/** Where a frame's server starts to listen. From there on, a request may come during any wait of the set-up. */
const servingStartIn = perPair((model: JsModel, frame: TS.Node): number => {
  const serves = (event: Event): boolean => event.kind === 'library' && SERVES.test(event.callee.path);
  const starts = (call: TS.Node): boolean => {
    const events = model.eventsAt(call).filter(({ task }) => task !== undefined);
    const inner = causedBy(events.flatMap((it) => (it.kind === 'call' ? it.callee : [])));
    return events.some(serves) || [...inner].some((it) => it.events.some(serves));
  };
  return actionsIn(frame).calls.reduce((first, it) => (it.end < first && starts(it) ? it.end : first), Infinity);
});

function isContinued(call: TS.Node): boolean {
  const user = consumerOf(call);
  return ts.isPropertyAccessExpression(user) && CONTINUATION.test(user.name.text);
}

/** For one wait. Nobody could review more, and the cost of planning grows with the square of a chain's length. */
const MAX_FUNCTIONS = 2000;

/** All that must change for some nodes to be awaited. */
export class Chain {
  readonly functions = new Set<Fn>();
  /** The files that change, or use what does. */
  readonly files = new Set<string>();
  /** What may differ, beyond that other requests run during the wait. */
  caveat: string | undefined;
  /** The places in tests that cannot follow. */
  readonly unfixableInTests = new Set<TS.Node>();
  readonly #nodes = new Set<TS.Node>();
  readonly #calls = new Set<TS.CallExpression>();
  readonly #visits = new Set<TS.CallExpression>();
  readonly #assertions = new Map<TS.Node, ThrowAssertion>();
  readonly #hoists = new Map<TS.Node, Hoist>();
  readonly #hooks = new Map<TS.Node, Hook>();
  /** The calls that go to the project's own async counterpart of a function, with its name. */
  readonly #redirected = new Map<TS.CallExpression, Counterpart>();
  readonly #doubles = new Set<Fn | TS.CallExpression>();
  readonly #signatures = new Map<TS.SignatureDeclaration, boolean>();
  readonly #endings = new Set<TS.Node>();
  readonly #returnTypes = new Set<TS.Node>();
  readonly #renamings = new Map<string, Renaming>();

  private constructor(private readonly model: JsModel) {}

  /** `locked` are places that only need their function to be async. Throws `Blocked` where something cannot change. */
  static above(model: JsModel, nodes: readonly TS.Node[], locked: readonly TS.Node[] = []): Chain {
    const { project } = model;
    const chain = new Chain(model);
    const limit = MAX_FUNCTIONS * nodes.length;
    for (const node of locked) chain.#allow(node);
    chain.#nodes.clear();
    for (const node of nodes) chain.#allow(node);
    for (const fn of chain.functions) {
      if (chain.functions.size > limit) throw new Blocked(`more than ${limit} functions would have to turn async`);
      chain.#spareTest(fn, () => chain.#follow(fn));
    }
    for (const fn of chain.functions) {
      const renaming = renamingOf(project, fn, chain.functions);
      if (renaming) chain.#renamings.set(renaming.from, renaming);
      for (const { fileName } of renaming?.sources ?? []) chain.files.add(fileName);
    }
    const foreign = [...chain.files].find((file) => project.otherFiles.includes(file) && !isTestFile(project, file));
    if (foreign && project.settings.ignore.length > 0)
      throw new Blocked(`used by ${fileIn(project, foreign)}, which is not linted`);
    return chain;
  }

  #place(node: TS.Node): string {
    return placeIn(this.model.project, node);
  }

  /** What cannot change in a test is named, and does not stop the fix. */
  #spareTest(node: TS.Node, work: () => void): void {
    if (!isTestFile(this.model.project, node.getSourceFile().fileName)) work();
    else if (!attempt(work).ok) this.unfixableInTests.add(node);
  }

  #allow(node: TS.Node): void {
    const [frame, obstacle] = [frameOf(node), obstacleAt(node)];
    if (obstacle) throw new Blocked(`called from ${obstacle} at ${this.#place(node)}`);
    if (ts.isSourceFile(frame) && !canAwaitAtTop(this.model.project, frame))
      throw new Blocked(`called at the top level of a module that cannot await, at ${this.#place(node)}`);
    this.#nodes.add(node);
    this.files.add(node.getSourceFile().fileName);
    if (servingStartIn(this.model, frame) <= node.pos)
      this.caveat ??= `requests may arrive while start-up waits at ${this.#place(node)}`;
    if (ts.isSourceFile(frame)) {
      if (!actionsIn(frame).waits.some(ts.isAwaitExpression))
        this.caveat ??= `the call at ${this.#place(node)} becomes a top-level await, which a bundler or an importer may not expect`;
      return;
    }
    const hook = canAwait(frame) ? undefined : hookFor(this.model.project, node);
    if (hook) return this.#addHook(hook);
    const assertion = canAwait(frame) ? undefined : throwAssertionOn(frame);
    if (assertion) this.#addAssertion(frame, assertion);
    else if (!canAwait(frame)) this.functions.add(frame);
  }

  #addAssertion(subject: TS.Node, assertion: ThrowAssertion): void {
    this.#allow(assertion.call);
    this.#assertions.set(subject, assertion);
  }

  /** One hook takes in the others that begin among its statements. */
  #addHook(hook: Hook): void {
    const first = hook.statements[0]!;
    if ([...this.#hooks.values()].some(({ statements }) => statements.includes(first))) return;
    for (const statement of hook.statements) this.#hooks.delete(statement);
    this.#hooks.set(first, hook);
  }

  #follow(fn: Fn): void {
    const uses = usesOf(this.model, fn);
    this.caveat ??= uses.caveat;
    for (const file of [fn.getSourceFile().fileName, ...uses.files]) this.files.add(file);
    for (const type of uses.returnTypes) this.#returnTypes.add(type);
    for (const double of uses.doubles) this.#doubles.add(double);
    for (const node of uses.unfixableInTests) this.unfixableInTests.add(node);
    for (const [name, assertion] of uses.assertions) this.#spareTest(name, () => this.#addAssertion(name, assertion));
    for (const [type, isShared] of uses.signatures)
      this.#signatures.set(type, isShared || !!this.#signatures.get(type));
    for (const relative of uses.relatives) {
      if (relative.asteriskToken || ts.isAccessor(relative))
        throw new Blocked(`overridden at ${this.#place(relative)}`);
      if (!isAsync(relative)) this.functions.add(relative);
    }
    for (const call of [...uses.calls, ...uses.visits])
      this.#spareTest(call, () => this.#addCall(call, fn, uses.visits.has(call) ? this.#visits : this.#calls));
    this.#checkDeclared(fn, uses);
    const counterpart = counterpartOf(fn);
    const isInServer = (call: TS.Node): boolean => !isTestFile(this.model.project, call.getSourceFile().fileName);
    // A function of one file would be left with no caller.
    for (const call of counterpart && uses.files.size > 1 ? [...uses.calls].filter(isInServer) : []) {
      if (!canRedirect(call, counterpart!)) continue;
      this.#redirected.set(call, counterpart!);
      this.caveat ??= `the call at ${this.#place(call)} now goes to \`${counterpart!.name}\`, of which only the name says that it does the same`;
      for (const callback of callbacksAwaitedBy(counterpart!, call)) this.functions.add(callback);
    }
  }

  #addCall(call: TS.CallExpression, fn: Fn, list: Set<TS.CallExpression>): void {
    const isVisit = list === this.#visits;
    if (isVisit) checkVisit(this.model, call, fn);
    else if (!isWaitedFor(call) && (givesPromise(this.model, fn) || isContinued(call))) return this.#keepPromise(call);
    if (isVisit || !isWaitedFor(call)) this.#checkResult(call, fn, list);
    if (!isVisit && this.#hoist(call)) return;
    this.#allow(call);
    list.add(call);
    if (fn.type?.kind === ts.SyntaxKind.NeverKeyword && ts.isExpressionStatement(call.parent)) this.#endings.add(call);
  }

  /** Tells whether the wait could move out of a function that cannot turn async. */
  #hoist(call: TS.CallExpression): boolean {
    const { model } = this;
    const hoist = canAwait(frameOf(call)) ? undefined : hoistAt(model, call);
    if (!hoist || attempt(() => Chain.above(model, [call])).ok) return false;
    this.#hoists.set(call, hoist);
    this.caveat = `the function at ${this.#place(hoist.fn)} cannot wait, so its callers, in other packages too, now pass it what \`${call.getText()}\` gives`;
    for (const site of hoist.sites) this.#spareTest(site.call, () => this.#allow(site.ahead ?? site.call));
    return true;
  }

  /** A new `await` would run a query that the caller has yet to narrow, or wait for a job that it only starts. */
  #checkResult(call: TS.CallExpression, fn: Fn, list: Set<TS.CallExpression>): void {
    const thenable = thenableOf(this.model, fn);
    if (!thenable) return;
    // The function that hands it on is judged in its turn, if the model knows what it returns.
    if (list === this.#calls && isHandedOn(call) && (canAwait(frameOf(call)) || hasRun(this.model, call))) return;
    const what = `the call at ${this.#place(call)} gets the value of ${this.#place(thenable.node)}`;
    if (thenable.isSure) throw new Blocked(`${what}, which \`await\` would run to its end`);
    this.caveat ??= `${what}, which \`await\` runs to its end if it is a promise or a query`;
  }

  /** TypeScript takes the types of a JavaScript module from the declaration file beside it, which stays as it is. */
  #checkDeclared(fn: Fn, { calls, visits }: Uses): void {
    const { project } = this.model;
    const user = isTyped(fn) ? undefined : [...visits, ...calls].find(isTyped);
    const declarations = fn.getSourceFile().fileName.replace(/\.([cm]?)jsx?$/, '.d.$1ts');
    if (user && project.text(declarations) !== undefined)
      this.caveat ??= `${fileIn(project, declarations)} declares it as synchronous for ${this.#place(user)}`;
  }

  /** The caller already gets a promise, and goes on using it as one. */
  #keepPromise(call: TS.CallExpression): void {
    if (isAccess(consumerOf(call)) && !isContinued(call))
      throw new Blocked(`the call at ${this.#place(call)} uses a member that the promise of an async function lacks`);
    if (!enclosingFunction(call) || !isHandedOn(call))
      this.caveat ??= `the call at ${this.#place(call)} is not awaited, and now gets a rejection in place of an exception`;
  }

  /** Whether it puts an `await` anywhere under a node. */
  waitsWithin(outer: TS.Node): boolean {
    return [...this.#nodes].some((it) => contains(outer, it));
  }

  /** Whether the node is a call that it awaits, and the only one there. */
  waitsOnlyFor(node: TS.Node): boolean {
    return this.#nodes.has(node) && ![...this.#nodes].some((it) => it !== node && contains(node, it));
  }

  /** Whether a function returns this call's promise, and so needs no `await` for it. */
  returns(call: TS.Node): boolean {
    const frame = frameOf(call);
    return (
      isHandedOn(call) &&
      (canAwait(frame) || this.functions.has(frame as Fn) || (this.#assertions.has(frame) && this.#isBare(frame)))
    );
  }

  #isBare(subject: TS.Node): boolean {
    const body = isFunctionNode(subject) ? subject.body : undefined;
    return body !== undefined && this.#calls.has(body as TS.CallExpression) && this.waitsOnlyFor(body);
  }

  /** Writes all but the waits at the nodes that it was made for. Call it after the draft's other edits. */
  write(draft: Draft): void {
    for (const [signature, isShared] of this.#signatures) retype(draft, signature, { isShared });
    for (const type of this.#returnTypes)
      if (!/^Awaited</.test(type.parent.getText())) draft.wrap(type, 'Awaited<', '>');
    const loops = new Set<TS.Node | undefined>([...this.#visits].map((visit) => bodyOfLoop(this.model, visit)));
    for (const fn of this.functions) if (!loops.has(fn)) makeAsync(draft, fn);
    for (const double of this.#doubles) {
      const fn = ts.isCallExpression(double) ? double.arguments[0] : double;
      if (!this.functions.has(fn as Fn)) writeDouble(draft, double);
    }
    for (const [call, counterpart] of this.#redirected) redirect(draft, call, counterpart);
    const visits = [...this.#visits].filter((visit) => !writeVisit(draft, this.model, visit).isLoop);
    for (const call of [...this.#calls, ...visits]) {
      if (!this.returns(call)) wait(draft, call);
      // The compiler knows that nothing follows a call that gives `never`, but not an awaited one.
      if (this.#endings.has(call)) draft.wrap(call, ts.isSourceFile(frameOf(call)) ? 'throw ' : 'return ');
    }
    for (const [fn, assertion] of this.#assertions) {
      writeAssertion(draft, fn, assertion, { isBare: this.#isBare(fn) });
      wait(draft, assertion.call);
    }
    for (const hoist of this.#hoists.values()) writeHoist(draft, hoist);
    for (const hook of this.#hooks.values()) writeHook(draft, hook);
    for (const renaming of this.#renamings.values()) writeRenaming(draft, renaming);
  }
}
