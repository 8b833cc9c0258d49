import { byKind } from '../../flow/by-kind.js';
import { declarationOf } from '../../flow/declarations.js';
import {
  consumerOf,
  enclosingFunction,
  findInBody,
  hasModifier,
  isFunctionNode,
  literalName,
  perObject,
  unwrap,
} from '../../flow/syntax.js';
import type { Model } from '../../handlers/types.js';
import { append, memo } from '../../project/memo.js';
import { ts, type TS } from '../../project/typescript.js';
import { referencesTo, walk } from '../kit/names.js';
import { attempt } from '../kit/plan.js';
import { actionsIn } from './body.js';
import { isTestFile } from './callbacks.js';
import { changesIn, isEnvironment, isSelf, methodOf, valuesOfField } from './changes.js';
import { concurrentFunctionsIn, isLive } from './concurrent.js';
import { isCapturedForLater, isExported } from './lifetimes.js';
import { dottedName, importedAs, isAccess, isFromLibrary, memberName, Mentions, type Access } from './mentions.js';
import { isExportsObject, mayShareProcess } from './modules.js';
import { Origins } from './origins.js';

/** A piece of state that outlives a request, by its name. Anything after a blank only keeps namesakes apart. */
export type Key = string;

export const nameOfKey = (key: Key): string => key.split(' ')[0]!;

/** What commands, relative paths and new files depend on. */
const ENVIRONMENT: Key = 'process.env';
const DIRECTORY: Key = 'process.cwd()';
const MASK: Key = 'process.umask()';
const DATABASE: Key = 'database';

const SETTERS: ReadonlyMap<string, Key> = new Map([
  ['process.chdir', DIRECTORY],
  ['Deno.chdir', DIRECTORY],
  ['process.umask', MASK],
  ['Deno.umask', MASK],
  ['process.loadEnvFile', ENVIRONMENT],
  ['dotenv.config', ENVIRONMENT],
  ['Deno.env.set', ENVIRONMENT],
  ['Deno.env.delete', ENVIRONMENT],
]);

const GLOBALS: ReadonlyMap<string, Key> = new Map([
  ['global', 'globalThis'],
  ['globalThis', 'globalThis'],
  ['console', 'console'],
]);

const NONE: readonly Key[] = [];
const READS_ALL = /^(?:JSON\.stringify|Object\.\w+|Array\.from|structuredClone)$/;

const userKindOf = byKind({
  access: ['PropertyAccessExpression', 'ElementAccessExpression'],
  iteration: ['SpreadElement', 'SpreadAssignment', 'ForOfStatement'],
  variable: ['VariableDeclaration'],
  call: ['CallExpression'],
});

/** The key that a variable has. Given an `owner`, it has that only within the functions which the owner hands out. */
interface Variable {
  key: Key | undefined;
  owner?: TS.Node;
}

/** Finds the shared state that code reads and writes. Where two things may be one, it takes them to be. */
export class State {
  readonly #keys = new Map<TS.Node, readonly Key[]>();
  readonly #origins: Origins;
  readonly #private = new Map<TS.Node, boolean>();
  readonly #variables = new Map<TS.Declaration, Variable>();
  readonly #writes = new Map<TS.Node, Map<TS.Node, readonly Key[]>>();
  /** For each piece of state that may change while the server runs, the files that change it. */
  readonly #writers = new Map<Key, TS.SourceFile[]>();

  constructor(private readonly model: Model) {
    this.#origins = new Origins(model);
    for (const fn of concurrentFunctionsIn(model)) {
      for (const key of [...this.writesIn(fn).values()].flat()) {
        if (!this.#writers.get(key)?.includes(fn.getSourceFile())) append(this.#writers, key, fn.getSourceFile());
      }
    }
  }

  /** The nodes of a function that themselves change state, and what each changes. */
  writesIn(fn: TS.Node): ReadonlyMap<TS.Node, readonly Key[]> {
    return memo(this.#writes, fn, () => {
      const writes = new Map<TS.Node, readonly Key[]>();
      const { assignments, calls } = actionsIn(fn);
      for (const { node, target } of assignments) writes.set(node, this.#target(target));
      const changes = changesIn(fn);
      for (const call of calls) {
        const keys = this.#writtenByCall(call, changes.get(call));
        if (keys.length > 0) writes.set(call, keys);
      }
      return writes;
    });
  }

  /** Whether the server that a node belongs to changes this state while it runs. */
  changes(key: Key, at: TS.Node): boolean {
    return this.#writers.get(key)?.some((source) => mayShareProcess(this.model.project, source, at)) ?? false;
  }

  /** The state that a call itself reads. Here and below, only state that `changes` counts. */
  readByCall(call: TS.CallExpression): readonly Key[] {
    return this.#changing(this.#isQuery(call) ? [DATABASE] : this.impliedAt(call), call);
  }

  readByAccess(access: Access): readonly Key[] {
    const name = memberName(access) ?? '';
    const mayChange = this.#writers.has(name) || name === 'env' || name === 'cwd';
    const aliases = this.#aliasesAt(access);
    return this.#changing(mayChange ? [...this.#fieldAt(access), ...aliases] : aliases, access);
  }

  readByName(identifier: TS.Identifier): readonly Key[] {
    const declaration = declarationOf(identifier);
    const own = this.#sharedAs(identifier, declaration);
    if (own !== undefined) return this.changes(own, identifier) ? [own] : NONE;
    // A local may be another name for shared state, which is read when something looks into it.
    return declaration && this.#isLookedInto(identifier)
      ? this.#changing(this.#partOfLocal(declaration), identifier)
      : NONE;
  }

  /** The state of the process that a command or a file call uses without naming it. */
  impliedAt(call: TS.Node): readonly Key[] {
    const api = this.model.eventsAt(call).find((it) => it.kind === 'library')?.api;
    return api?.process ? [DIRECTORY, ENVIRONMENT, MASK] : api?.file ? [DIRECTORY, MASK] : NONE;
  }

  #changing(keys: readonly Key[], at: TS.Node): readonly Key[] {
    return keys.length === 0 ? NONE : keys.filter((key) => this.changes(key, at));
  }

  #isLookedInto(identifier: TS.Identifier): boolean {
    const user = consumerOf(identifier);
    switch (userKindOf(user)) {
      case undefined:
        return false;
      case 'access':
        return unwrap((user as Access).expression) === identifier && !this.#isFollowed(user);
      case 'iteration':
        return true;
      case 'variable':
        return !ts.isIdentifier((user as TS.VariableDeclaration).name);
      case 'call':
        return READS_ALL.test(dottedName((user as TS.CallExpression).expression));
    }
  }

  /** A method of the project's has its own steps, and one of a library's is beyond our sight. */
  #isFollowed(access: TS.Node): boolean {
    const isCallee = ts.isCallExpression(access.parent) && access.parent.expression === access;
    return (
      isCallee &&
      this.model
        .eventsAt(access.parent)
        .some((it) => it.kind === 'library' || (it.kind === 'call' && it.via === 'direct'))
    );
  }

  #isQuery(call: TS.Node): boolean {
    return this.model.eventsAt(call).some((event) => event.kind === 'library' && event.api.blocks === 'database');
  }

  #writtenByCall(call: TS.CallExpression, changed: readonly TS.Expression[] | undefined): readonly Key[] {
    const events = this.model.eventsAt(call);
    for (const event of events) {
      const key = event.kind === 'library' ? SETTERS.get(event.callee.path) : undefined;
      if (key !== undefined) return [key];
    }
    const query = this.#isQuery(call) ? methodOf(call) : undefined;
    if (query) return /^(?:get|all|iterate|prepare)$/.test(query.name) ? NONE : [DATABASE];
    if (!changed) return NONE;
    const isOwn = events.some((it) =>
      it.kind === 'call' ? it.via === 'direct' : it.kind === 'library' && it.api.request,
    );
    return isOwn ? NONE : this.#partOfAny(changed);
  }

  #target(expression: TS.Expression): readonly Key[] {
    const target = unwrap(expression);
    if (ts.isIdentifier(target)) return [this.#sharedAs(target, declarationOf(target)) ?? []].flat();
    if (ts.isArrayLiteralExpression(target)) return target.elements.flatMap((it) => this.#target(it));
    if (ts.isObjectLiteralExpression(target)) {
      return target.properties.flatMap((it) =>
        this.#target(ts.isPropertyAssignment(it) ? it.initializer : ((it.name ?? it) as TS.Expression)),
      );
    }
    if (!isAccess(target)) return this.#partOf(target);
    const isNew =
      target.expression.kind === ts.SyntaxKind.ThisKeyword &&
      enclosingFunction(target)?.kind === ts.SyntaxKind.Constructor;
    return isNew ? NONE : [...new Set([...this.#fieldAt(target), ...this.#partOf(target.expression)])];
  }

  /** The key of a variable that outlives a request. */
  #sharedAs(identifier: TS.Identifier, declaration: TS.Declaration | undefined): Key | undefined {
    if (!declaration) return GLOBALS.get(identifier.text);
    let variable = this.#variables.get(declaration);
    if (!variable) this.#variables.set(declaration, (variable = this.#variableOf(identifier, declaration)));
    return !variable.owner || isCapturedForLater(identifier, variable.owner) ? variable.key : undefined;
  }

  #variableOf(identifier: TS.Identifier, declaration: TS.Declaration): Variable {
    const { model } = this;
    const name = identifier.text;
    if (isEnvironment(declaration)) return { key: ENVIRONMENT };
    const imported = importedAs(declaration);
    if (imported) {
      const isOwn = imported.specifier.endsWith('.json') || !isFromLibrary(model.project, identifier);
      return { key: isOwn ? (imported.name === '*' ? name : imported.name) : undefined };
    }
    const owner = enclosingFunction(declaration);
    if (!owner && isExported(declaration)) return { key: name };
    const key = `${name} ${declaration.getSourceFile().fileName}:${declaration.pos}`;
    return owner && isLive(model, owner) ? { key, owner } : { key };
  }

  /** A field is known by its name alone, so that `this.items` and `store.items` are one. */
  #fieldAt(access: Access): readonly Key[] {
    const owner = unwrap(access.expression);
    const name = memberName(access);
    if (name === undefined) return NONE;
    if (literalName(owner) === 'process') return name === 'env' ? [ENVIRONMENT] : name === 'cwd' ? [DIRECTORY] : NONE;
    if (isSelf(owner)) return this.#isPrivate(owner) ? NONE : [name];
    if (isExportsObject(owner)) return [name];
    const value = ts.isIdentifier(owner) ? (declarationOf(owner) as TS.VariableDeclaration)?.initializer : undefined;
    const isLiteral = value && (ts.isObjectLiteralExpression(unwrap(value)) || ts.isArrayLiteralExpression(value));
    const hasMethods = isLiteral && findInBody(value, (it) => it !== value && isFunctionNode(it));
    return (!isLiteral || hasMethods) && this.#partOf(owner).length > 0 ? [name] : NONE;
  }

  /** Whether every instance of the class around `this` is made by a request and stays in one of its variables. */
  #isPrivate(self: TS.Node): boolean {
    const cls = ts.findAncestor(self, ts.isClassLike);
    const member = ts.findAncestor(self, (it) => it.parent === cls);
    if (!cls || hasModifier(member!, ts.SyntaxKind.StaticKeyword)) return false;
    return memo(this.#private, cls, () => attempt(() => this.#staysWithRequests(cls)) === true);
  }

  #staysWithRequests(cls: TS.ClassLikeDeclaration): boolean {
    // The model tells at once of most classes, which start-up code makes.
    if (
      !cls.name ||
      !this.model.callsTo(cls).every(({ node }) => this.#makesOwn(node) || isTestFile(node.getSourceFile().fileName))
    )
      return false;
    const uses = [...new Mentions(this.model.project).addVariable(cls.name).nodes].filter(
      (it) => !ts.isTypeReferenceNode(it.parent) && !isTestFile(it.getSourceFile().fileName),
    );
    if (uses.length === 0 || !uses.every((it) => this.#makesOwn(consumerOf(it)))) return false;
    let leaks = false;
    walk(cls, (it) => (leaks ||= it.kind === ts.SyntaxKind.ThisKeyword && !isAccess(consumerOf(it))));
    return !leaks;
  }

  #makesOwn(node: TS.Node): boolean {
    if (!ts.isNewExpression(node) || !isLive(this.model, enclosingFunction(node) ?? node)) return false;
    const user = consumerOf(node);
    const isLocal = ts.isVariableDeclaration(user) && ts.isIdentifier(user.name);
    return isAccess(user) || (isLocal && referencesTo(user.name).every((it) => isAccess(consumerOf(it))));
  }

  /** The shared state of which an expression's value may be a part. */
  #partOf(expression: TS.Expression): readonly Key[] {
    const node = unwrap(expression);
    if (ts.isIdentifier(node)) {
      const declaration = declarationOf(node);
      const own = this.#sharedAs(node, declaration);
      return own !== undefined ? [own] : declaration ? this.#partOfLocal(declaration) : NONE;
    }
    return this.#remembered(node, () => [
      ...(isAccess(node) ? [...this.#fieldAt(node), ...this.#aliasesAt(node)] : NONE),
      ...this.#partOfAny(this.#origins.sourcesOf(node)),
    ]);
  }

  #partOfLocal(local: TS.Declaration): readonly Key[] {
    return this.#remembered(local, () => [
      ...this.#takenOut(local),
      ...this.#partOfAny(this.#origins.sourcesOfLocal(local)),
    ]);
  }

  #partOfAny(expressions: readonly TS.Expression[]): readonly Key[] {
    return expressions.length === 0 ? NONE : expressions.flatMap((it) => this.#partOf(it));
  }

  /** A value that leads back to itself gains nothing by that. */
  #remembered(subject: TS.Node, find: () => Key[]): readonly Key[] {
    const known = this.#keys.get(subject);
    if (known) return known;
    this.#keys.set(subject, NONE);
    const found = find();
    const keys = found.length > 1 ? [...new Set(found)] : found;
    this.#keys.set(subject, keys);
    return keys;
  }

  /** The shared state that a member holds, though its owner may be a request's own. */
  #aliasesAt(access: Access): readonly Key[] {
    if (access.expression.kind !== ts.SyntaxKind.ThisKeyword)
      return this.#heldBy([access.expression], memberName(access));
    return this.#partOfAny(valuesOfField(access));
  }

  /** The same for a local that is a member or an item of something. */
  #takenOut(local: TS.Node): readonly Key[] {
    if (!ts.isBindingElement(local) && !(ts.isVariableDeclaration(local) && ts.isForOfStatement(local.parent.parent)))
      return NONE;
    const isNamed = ts.isBindingElement(local) && ts.isObjectBindingPattern(local.parent);
    return this.#heldBy(
      this.#origins.sourcesOfLocal(local),
      isNamed ? literalName(local.propertyName ?? local.name) : undefined,
    );
  }

  #heldBy(owners: readonly TS.Expression[], name: string | undefined): readonly Key[] {
    return this.#partOfAny(this.#origins.membersOf(owners, name));
  }
}

export const stateOf: (model: Model) => State = perObject((model) => new State(model));
