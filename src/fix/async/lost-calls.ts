import { CALLED_IMPLICITLY } from '../../catalog/names.js';
import type { Model } from '../../handlers/types.js';
import { perObject } from '../../project/memo.js';
import { ts, type TS } from '../../project/typescript.js';
import { declarationOf } from '../../syntax/declarations.js';
import { enclosingFunction, isOperation, literalName, unwrap } from '../../syntax/nodes.js';
import { referencesTo } from '../kit/names.js';
import { perPair } from '../kit/per-pair.js';
import type { Fn } from './callbacks.js';
import { COMPUTED_LOAD } from './computed-loads.js';
import { concurrentIn, isConcurrent } from './concurrent.js';
import { storedMethodsAt } from './lent.js';
import { isCommonName } from './members.js';
import { exportAt, isAccess, isFromLibrary, memberName, membersNamed, Mentions, outermost } from './mentions.js';
import { dependentsOf, loadsUnknownModule, mayShareProcess } from './modules.js';
import { isDescribedAccessor } from './traps.js';

const isFollowed = (model: Model, call: TS.Node): boolean =>
  model.eventsAt(call).some((it) => it.kind === 'call' && it.via === 'direct');

/** The calls of a running server whose targets are unknown, and that name no method: `hook()`, `table[name]()`. */
const namelessIn = perObject((model: Model): readonly TS.CallExpression[] => {
  const calls = new Set<TS.CallExpression>();
  for (const { events } of concurrentIn(model)) {
    for (const { kind, node } of events) {
      if (kind !== 'unfollowed' || !ts.isCallExpression(node)) continue;
      const callee = unwrap(node.expression);
      if (!isAccess(callee) || /^(?:call|apply)$/.test(memberName(callee) ?? 'call')) calls.add(node);
    }
  }
  return [...calls].filter((it) => !isFollowed(model, it));
});

/** The callee, or the first value of the variable that it is. */
function targetOf({ expression }: TS.CallExpression): TS.Expression {
  const callee = unwrap(expression);
  const target = ts.isPropertyAccessExpression(callee) ? unwrap(callee.expression) : callee;
  const variable = ts.isIdentifier(target) ? (declarationOf(target) as TS.VariableDeclaration | undefined) : undefined;
  return unwrap(variable?.initializer ?? target);
}

const looksUp = (call: TS.CallExpression): boolean => ts.isElementAccessExpression(targetOf(call));

/** The calls of what a path from elsewhere, such as a file of settings, has loaded. It may be any module. */
export const loadedCallsIn = perObject((model: Model) =>
  namelessIn(model).filter((call) => COMPUTED_LOAD.test(targetOf(call).getText())),
);

/** The modules that the model loaded, and the packages in which one of those loads a module that cannot be told. */
const loadedIn = perObject(({ project, startup }: Model) => {
  const files = new Set(startup.map(({ node }) => node.getSourceFile().fileName));
  const loaders = [...files].filter((file) => loadsUnknownModule(project, file));
  return { files, openPackages: new Set(loaders.map((file) => project.packageOf(file))) };
});

function isImported(model: Model, file: string): boolean {
  const { files } = loadedIn(model);
  return files.has(file) || [...dependentsOf(model.project, file)].some((it) => files.has(it));
}

const isInOpenPackage = (model: Model, file: string): boolean =>
  loadedIn(model).openPackages.has(model.project.packageOf(file));

/** Whether a server may load a file. Nothing is parsed to tell. */
export const mayBeLoaded = (model: Model, file: string): boolean =>
  isImported(model, file) || (isInOpenPackage(model, file) && namelessIn(model).length > 0);

/** Looks for the ways into one function that the model has not taken. */
class Entrances {
  /** A call that may run it while the server runs; the function itself where the language may. */
  lost: TS.Node | undefined;
  /** The functions that name it, and that no request was seen to run. */
  readonly users = new Set<Fn>();
  readonly #names = new Set<string>();

  constructor(
    private readonly model: Model,
    private readonly fn: Fn,
  ) {
    const own = ts.isConstructorDeclaration(fn) ? fn.parent : fn;
    if (ts.isAccessor(fn)) this.lost = fn;
    else if (ts.isMethodDeclaration(fn)) this.#member(literalName(fn.name), fn);
    else if (ts.isExpression(own)) this.#value(own);
    else if (own.name && ts.isIdentifier(own.name)) this.#variable(own.name);
    else this.#export();
  }

  #nameless(test: (call: TS.CallExpression) => boolean = () => true): void {
    const { model, fn } = this;
    this.lost ??= namelessIn(model).find((it) => test(it) && mayShareProcess(model.project, it, fn));
  }

  #variable(name: TS.Identifier): void {
    const { nodes, isExported } = new Mentions(this.model.project).addVariable(name);
    if (isExported) this.#export();
    for (const node of nodes) this.#use(node, name.text);
  }

  /** A module that nothing is seen to import may be the one behind a computed path. */
  #export(): void {
    const { fileName } = this.fn.getSourceFile();
    if (isInOpenPackage(this.model, fileName) && !isImported(this.model, fileName)) this.#nameless();
    else this.#nameless((call) => loadedCallsIn(this.model).includes(call));
  }

  #member(name: string | undefined, member: TS.Node): void {
    const { model } = this;
    if (name === undefined || CALLED_IMPLICITLY.test(name) || isDescribedAccessor(member))
      return void (this.lost ??= this.fn);
    if (this.#names.has(name)) return;
    this.#names.add(name);
    this.#nameless(looksUp);
    for (const file of model.project.files) {
      const mayUse = model.project.text(file)?.includes(name) && mayBeLoaded(model, file);
      const source = mayUse ? model.project.source(file) : undefined;
      if (!source || !mayShareProcess(model.project, source, member)) continue;
      for (const read of membersNamed(source, name).reads) {
        if (!isAccess(read)) {
          if (ts.isIdentifier(read.name)) for (const it of referencesTo(read.name)) this.#use(it, name);
        } else if (!ts.isIdentifier(unwrap(read.expression)) || !isFromLibrary(model.project, read))
          this.#use(read, name);
      }
    }
  }

  /** An expression that may be the function. */
  #use(node: TS.Node, name: string): void {
    const { model } = this;
    const value = outermost(node);
    const user = value.parent;
    const isBorrowed = isAccess(user) && /^(?:call|apply)$/.test(memberName(user) ?? '');
    const call = isBorrowed ? user.parent : user;
    const frame = enclosingFunction(node);
    if (frame && !isConcurrent(model, frame)) this.users.add(frame);
    if (!ts.isCallOrNewExpression(call) || call.expression !== (isBorrowed ? user : value)) {
      if (!isAccess(node)) this.#held(value);
    } else if (frame && isConcurrent(model, frame) && isLost(model, call, name)) this.lost ??= call;
  }

  /** The function's own expression. */
  #value(node: TS.Node): void {
    const value = outermost(node);
    const { parent } = value;
    const exported = exportAt(value);
    if (exported !== undefined) {
      this.#export();
      const { nodes } = new Mentions(this.model.project).addExport(value.getSourceFile(), exported);
      for (const it of nodes) this.#use(it, exported);
    } else if (ts.isVariableDeclaration(parent) && ts.isIdentifier(parent.name)) this.#variable(parent.name);
    else this.#use(value, '');
  }

  #held(value: TS.Node): void {
    const { parent } = value;
    const target = isOperation(parent, ts.SyntaxKind.EqualsToken) && parent.right === value && unwrap(parent.left);
    if (ts.isObjectLiteralElement(parent) || ts.isPropertyDeclaration(parent))
      this.#member(literalName(parent.name), parent);
    else if (target && isAccess(target) && memberName(target) !== undefined) this.#member(memberName(target), parent);
    else if (!ts.isPartOfTypeNode(parent) && !isAccess(parent)) this.#nameless();
  }
}

/** Whether a call by this name may be of a function of the project, though the model saw it enter none. */
function isLost(model: Model, call: TS.Node, name: string): boolean {
  const events = model.eventsAt(call);
  if (events.some(({ kind }) => kind === 'unfollowed')) return true;
  if (isFollowed(model, call)) return false;
  const library = events.find((it) => it.kind === 'library');
  return library
    ? storedMethodsAt(library).length > 0
    : !isCommonName(name) && isAccess(unwrap((call as TS.CallExpression).expression));
}

const entrancesOf = perPair((model: Model, fn: Fn) => new Entrances(model, fn));

/**
 * A call that the model could not follow and that may lead to a function while the server runs, or a function on the
 * way to it that the language calls unseen: an accessor, an iterator, `toJSON`.
 */
export const lostCallTo = perPair((model: Model, start: Fn): TS.Node | undefined => {
  const functions = new Set([start]);
  for (const fn of functions) {
    if (!model.project.files.includes(fn.getSourceFile().fileName)) continue;
    const { lost, users } = entrancesOf(model, fn);
    if (lost) return lost;
    for (const user of users) functions.add(user);
  }
  return undefined;
});
