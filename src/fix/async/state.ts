import { CHANGES_ARGUMENT, CHANGES_RECEIVER, ONLY_QUERIES, READS_ALL, USES_DIRECTORY } from '../../catalog/names.js';
import type { Event } from '../../flow/types.js';
import type { Model } from '../../handlers/types.js';
import { append, memo, perObject } from '../../project/memo.js';
import { ts, type TS } from '../../project/typescript.js';
import { byKind } from '../../syntax/by-kind.js';
import { declarationOf } from '../../syntax/declarations.js';
import { consumerOf, enclosingFunction, isOperation, unwrap } from '../../syntax/nodes.js';
import { actionsIn, isWaitNode } from './body.js';
import { changesIn, isSelf, methodOf } from './changes.js';
import { arrivalsIn, concurrentFunctionsIn, isArrival } from './concurrent.js';
import { DIRECTORY, ENVIRONMENT, Keys, type Key } from './keys.js';
import { dottedName, isAccess, memberName, rootOf, type Access } from './mentions.js';
import { mayShareProcess } from './modules.js';

const MASK: Key = 'process.umask()';
const DATABASE: Key = 'database';

const SETTINGS = { directory: DIRECTORY, mask: MASK, environment: ENVIRONMENT } as const;

const NONE: readonly Key[] = [];

const userKindOf = byKind({
  access: ['PropertyAccessExpression', 'ElementAccessExpression'],
  iteration: ['SpreadElement', 'SpreadAssignment', 'ForOfStatement'],
  variable: ['VariableDeclaration'],
  call: ['CallExpression'],
});

/** As a setter does. Other code that tools share with a route fills a cache, or counts. */
function storesParameter(node: TS.Node): boolean {
  const value = isOperation(node, ts.SyntaxKind.EqualsToken) ? unwrap(node.right) : undefined;
  return !!value && ts.isIdentifier(value) && declarationOf(value)?.kind === ts.SyntaxKind.Parameter;
}

/** Whether a library gives it to a callback, as a tracer gives a span, and so makes one for each call. */
function isLent(model: Model, value: TS.Expression): boolean {
  const root = rootOf(value);
  const parameter = ts.isIdentifier(root) ? declarationOf(root) : undefined;
  return !!parameter && ts.isParameter(parameter) && model.callsTo(parameter.parent).some(({ library }) => library);
}

/** Finds the shared state that code reads and writes. */
export class State {
  readonly #keys: Keys;
  readonly #writes = new Map<TS.Node, Map<TS.Node, readonly Key[]>>();
  /** For each piece of state that may change while the server runs, the files that change it. */
  readonly #writers = new Map<Key, TS.SourceFile[]>();
  /** The state that is set as a request arrives. Its handler counts on finding it so, as with a current user. */
  readonly setOnArrival = new Set<Key>();

  constructor(private readonly model: Model) {
    this.#keys = new Keys(model);
    for (const fn of concurrentFunctionsIn(model)) {
      for (const key of [...this.writesIn(fn).values()].flat()) {
        if (!this.#writers.get(key)?.includes(fn.getSourceFile())) append(this.#writers, key, fn.getSourceFile());
      }
    }
    for (const [fn, isOnlyThen] of arrivalsIn(model)) {
      for (const [node, keys] of this.writesIn(fn))
        if (isOnlyThen || storesParameter(node)) for (const key of keys) this.setOnArrival.add(key);
    }
  }

  /** The nodes of a function that themselves change state, and what each changes. */
  writesIn(fn: TS.Node): ReadonlyMap<TS.Node, readonly Key[]> {
    return memo(this.#writes, fn, () => {
      const writes = new Map<TS.Node, readonly Key[]>();
      const { assignments, calls } = actionsIn(fn);
      for (const { node, target } of assignments) {
        if (!this.#isBeingMade(fn, target)) writes.set(node, this.#target(target));
      }
      const changes = changesIn(fn);
      for (const call of calls) {
        const keys = this.#writtenByCall(call, changes.get(call));
        if (keys.length > 0 && !this.#isBeingMade(fn, changes.get(call)?.[0] ?? call)) writes.set(call, keys);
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
    const aliases = this.#keys.aliasesAt(access);
    return this.#changing(mayChange ? [...this.#keys.fieldAt(access), ...aliases] : aliases, access);
  }

  readByName(identifier: TS.Identifier): readonly Key[] {
    const declaration = declarationOf(identifier);
    const own = this.#keys.sharedAs(identifier, declaration);
    const originals = own && declaration && this.#isLookedInto(identifier) ? this.#keys.originalsOf(declaration) : NONE;
    if (originals.length > 0) return this.#changing([own!, ...originals], identifier);
    if (own !== undefined) return this.changes(own, identifier) ? [own] : NONE;
    // A local may be another name for shared state, which is read when something looks into it.
    return declaration && this.#isLookedInto(identifier)
      ? this.#changing(this.#keys.partOfLocal(declaration), identifier)
      : NONE;
  }

  /** The state of the process that a command, a file call or a path uses without naming it. */
  impliedAt(call: TS.Node): readonly Key[] {
    const event = this.model.eventsAt(call).find((it) => it.kind === 'library');
    if (!event) return NONE;
    const { api, callee } = event;
    if (api.process) return [DIRECTORY, ENVIRONMENT, MASK];
    return api.file ? [DIRECTORY, MASK] : USES_DIRECTORY.test(callee.path) ? [DIRECTORY] : NONE;
  }

  /** Whether it is part of what an arriving request makes for itself, which no other request has yet. */
  #isBeingMade(fn: TS.Node, target: TS.Expression): boolean {
    const { model } = this;
    if (!isArrival(model, fn)) return false;
    const root = rootOf(target);
    const makers = isSelf(root)
      ? model.callsTo(ts.findAncestor(fn, ts.isClassLike) ?? root).map(({ node }) => node)
      : [(ts.isIdentifier(root) && declarationOf(root)) || []].flat();
    return makers.length > 0 && makers.every((it) => isArrival(model, enclosingFunction(it) ?? it));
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
      if (event.kind !== 'library') continue;
      if (event.api.sets) return [SETTINGS[event.api.sets]];
      if (CHANGES_ARGUMENT.test(event.callee.path)) return this.#keys.partOfAny(call.arguments.slice(0, 1));
    }
    const query = this.#isQuery(call) ? methodOf(call) : undefined;
    if (query) return ONLY_QUERIES.test(query.name) ? NONE : [DATABASE];
    if (!changed) return events.length > 0 ? this.#writtenByLibrary(call, events[0]!) : NONE;
    const isOwn = events.some((it) =>
      it.kind === 'call' ? it.via === 'direct' : it.kind === 'library' && it.api.request,
    );
    return isOwn ? NONE : this.#keys.partOfAny(changed);
  }

  /** Code that waits for such a call has never had the object to itself. */
  #writtenByLibrary(call: TS.CallExpression, event: Event): readonly Key[] {
    const method = event.kind === 'library' && !event.callee.known && event.callee.origin && methodOf(call);
    if (!method || !CHANGES_RECEIVER.test(method.name) || isWaitNode(consumerOf(call))) return NONE;
    return isLent(this.model, method.receiver) ? NONE : this.#keys.partOf(method.receiver);
  }

  #target(expression: TS.Expression): readonly Key[] {
    const target = unwrap(expression);
    if (ts.isIdentifier(target)) return [this.#keys.sharedAs(target, declarationOf(target)) ?? []].flat();
    if (ts.isArrayLiteralExpression(target)) return target.elements.flatMap((it) => this.#target(it));
    if (ts.isObjectLiteralExpression(target)) {
      return target.properties.flatMap((it) =>
        this.#target(ts.isPropertyAssignment(it) ? it.initializer : ((it.name ?? it) as TS.Expression)),
      );
    }
    if (!isAccess(target)) return this.#keys.partOf(target);
    const isNew =
      target.expression.kind === ts.SyntaxKind.ThisKeyword &&
      enclosingFunction(target)?.kind === ts.SyntaxKind.Constructor;
    return isNew ? NONE : [...new Set([...this.#keys.fieldAt(target), ...this.#keys.partOf(target.expression)])];
  }
}

export const stateOf: (model: Model) => State = perObject((model) => new State(model));
