import { declarationOf } from '../../flow/declarations.js';
import {
  consumerOf,
  enclosingFunction,
  findInBody,
  hasModifier,
  isAssignmentOperator,
  isFunctionNode,
  literalName,
  perObject,
  unwrap,
} from '../../flow/syntax.js';
import type { Model } from '../../handlers/types.js';
import { memo } from '../../project/memo.js';
import { ts, type TS } from '../../project/typescript.js';
import { referencesTo, walk } from '../kit/names.js';
import { nodesIn } from './body.js';
import { isTestFile } from './callbacks.js';
import { changedBy, isEnvironment, isSelf, methodOf, valuesOfField } from './changes.js';
import { bodyOf, concurrentIn, isLive } from './concurrent.js';
import { isCapturedForLater, isExported } from './lifetimes.js';
import { importOf, isAccess, isFromLibrary, memberName, Mentions } from './mentions.js';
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

const SETTERS: readonly (readonly [callee: RegExp, key: Key])[] = [
  [/^(?:process|Deno)\.chdir$/, DIRECTORY],
  [/^(?:process|Deno)\.umask$/, MASK],
  [/^(?:process\.loadEnvFile|dotenv\.config|Deno\.env\.(?:set|delete))$/, ENVIRONMENT],
];

const NONE: readonly Key[] = [];
const READS_ALL = /^(?:JSON\.stringify|Object\.\w+|Array\.from|structuredClone)$/;

/** Finds the shared state that code reads and writes. Where two things may be one, it takes them to be. */
export class State {
  readonly #keys = new Map<TS.Node, readonly Key[]>();
  readonly #origins: Origins;
  readonly #private = new Map<TS.Node, boolean>();
  #writers: Map<Key, Set<TS.SourceFile>> | undefined;

  constructor(private readonly model: Model) {
    this.#origins = new Origins(model);
  }

  /** The state that a node itself changes. */
  writtenAt(node: TS.Node): readonly Key[] {
    if (ts.isCallExpression(node)) return this.#writtenByCall(node);
    const { PlusPlusToken, MinusMinusToken } = ts.SyntaxKind;
    if (ts.isBinaryExpression(node) && isAssignmentOperator(node.operatorToken.kind)) return this.#target(node.left);
    if (ts.isDeleteExpression(node)) return this.#target(node.expression);
    const isStep = ts.isPrefixUnaryExpression(node) || ts.isPostfixUnaryExpression(node);
    return isStep && [PlusPlusToken, MinusMinusToken].includes(node.operator) ? this.#target(node.operand) : NONE;
  }

  /** The state that a node itself reads, of that which may change while the server runs. */
  readAt(node: TS.Node): readonly Key[] {
    const keys = this.#readAt(node);
    return keys.length === 0 ? NONE : keys.filter((key) => this.changes(key, node));
  }

  /** Whether the server that a node belongs to changes this state while it runs. */
  changes(key: Key, at: TS.Node): boolean {
    if (!this.#writers) {
      const writers = (this.#writers = new Map<Key, Set<TS.SourceFile>>());
      for (const node of [...new Set([...concurrentIn(this.model)].map(bodyOf))].flatMap(nodesIn)) {
        for (const it of this.writtenAt(node)) memo(writers, it, () => new Set()).add(node.getSourceFile());
      }
    }
    return [...(this.#writers.get(key) ?? [])].some((source) => mayShareProcess(this.model.project, source, at));
  }

  /** The state of the process that a command or a file call uses without naming it. */
  impliedAt(call: TS.Node): readonly Key[] {
    const api = this.model.eventsAt(call).find((it) => it.kind === 'library')?.api;
    return api?.process ? [DIRECTORY, ENVIRONMENT, MASK] : api?.file ? [DIRECTORY, MASK] : NONE;
  }

  #readAt(node: TS.Node): readonly Key[] {
    if (ts.isCallExpression(node)) return this.#isQuery(node) ? [DATABASE] : this.impliedAt(node);
    if (isAccess(node)) return [...this.#fieldAt(node), ...this.#aliasesAt(node)];
    if (!ts.isIdentifier(node)) return NONE;
    const own = this.#sharedAs(node);
    if (own !== undefined) return [own];
    // A local may be another name for shared state, which is read when something looks into it.
    const user = consumerOf(node);
    const looksIn =
      (isAccess(user) && unwrap(user.expression) === node && !this.#isFollowed(user)) ||
      ts.isSpreadElement(user) ||
      ts.isSpreadAssignment(user) ||
      ts.isForOfStatement(user) ||
      (ts.isVariableDeclaration(user) && !ts.isIdentifier(user.name)) ||
      (ts.isCallExpression(user) && READS_ALL.test(user.expression.getText()));
    return looksIn ? this.#partOf(node) : NONE;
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

  #writtenByCall(call: TS.CallExpression): readonly Key[] {
    const method = methodOf(call);
    const events = this.model.eventsAt(call);
    const setter = SETTERS.find(([name]) => events.some((it) => it.kind === 'library' && name.test(it.callee.path)));
    if (setter) return [setter[1]];
    if (method && this.#isQuery(call)) return /^(?:get|all|iterate|prepare)$/.test(method.name) ? NONE : [DATABASE];
    const isOwn = events.some((it) =>
      it.kind === 'call' ? it.via === 'direct' : it.kind === 'library' && it.api.request,
    );
    return isOwn ? NONE : changedBy(call).flatMap((it) => this.#partOf(it));
  }

  #target(expression: TS.Expression): readonly Key[] {
    const target = unwrap(expression);
    if (ts.isIdentifier(target)) return [this.#sharedAs(target) ?? []].flat();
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
  #sharedAs(identifier: TS.Identifier): Key | undefined {
    const { model } = this;
    const name = identifier.text;
    const declaration = declarationOf(identifier);
    if (!declaration) return /^global(?:This)?$/.test(name) ? 'globalThis' : name === 'console' ? name : undefined;
    const imported = importOf(identifier);
    if (isEnvironment(identifier)) return ENVIRONMENT;
    if (imported) {
      const isOwn = imported.specifier.endsWith('.json') || !isFromLibrary(model.project, identifier);
      return isOwn ? (imported.name === '*' ? name : imported.name) : undefined;
    }
    const owner = enclosingFunction(declaration);
    const source = identifier.getSourceFile();
    if (!owner && isExported(declaration)) return name;
    const outlives = !owner || !isLive(model, owner) || isCapturedForLater(identifier, owner);
    return outlives ? `${name} ${source.fileName}:${declaration.pos}` : undefined;
  }

  /** A field is known by its name alone, so that `this.items` and `store.items` are one. */
  #fieldAt(access: TS.PropertyAccessExpression | TS.ElementAccessExpression): readonly Key[] {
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
    return memo(this.#private, cls, () => {
      const mentions = cls.name ? [...new Mentions(this.model.project).addVariable(cls.name).nodes] : [];
      const uses = mentions.filter(
        (it) => !ts.isTypeReferenceNode(it.parent) && !isTestFile(it.getSourceFile().fileName),
      );
      let leaks = false;
      walk(cls, (it) => (leaks ||= it.kind === ts.SyntaxKind.ThisKeyword && !isAccess(consumerOf(it))));
      return uses.length > 0 && !leaks && uses.every((it) => this.#makesOwn(consumerOf(it)));
    });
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
    const own = ts.isIdentifier(node) ? this.#sharedAs(node) : undefined;
    if (own !== undefined) return [own];
    const subject = ts.isIdentifier(node) ? declarationOf(node) : node;
    if (!subject) return NONE;
    let keys = this.#keys.get(subject);
    if (!keys) {
      this.#keys.set(subject, NONE);
      const field = isAccess(node) ? [...this.#fieldAt(node), ...this.#aliasesAt(node)] : this.#takenOut(subject);
      const sources =
        subject === node ? this.#origins.sourcesOf(node) : this.#origins.sourcesOfLocal(subject as TS.NamedDeclaration);
      this.#keys.set(subject, (keys = [...new Set([...field, ...sources.flatMap((it) => this.#partOf(it))])]));
    }
    return keys;
  }

  /** The shared state that a member holds, though its owner may be a request's own. */
  #aliasesAt(access: TS.PropertyAccessExpression | TS.ElementAccessExpression): readonly Key[] {
    if (access.expression.kind !== ts.SyntaxKind.ThisKeyword)
      return this.#heldBy([access.expression], memberName(access));
    return valuesOfField(access).flatMap((it) => this.#partOf(it));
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
    return this.#origins.membersOf(owners, name).flatMap((it) => this.#partOf(it));
  }
}

export const stateOf: (model: Model) => State = perObject((model) => new State(model));
