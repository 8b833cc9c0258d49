import type { Model } from '../../handlers/types.js';
import { memo } from '../../project/memo.js';
import { ts, type TS } from '../../project/typescript.js';
import { declarationOf } from '../../syntax/declarations.js';
import {
  consumerOf,
  enclosingFunction,
  findInBody,
  hasModifier,
  isFunctionNode,
  literalName,
  unwrap,
} from '../../syntax/nodes.js';
import { referencesTo, walk } from '../kit/names.js';
import { attempt } from '../kit/plan.js';
import { defaultNameOf, mayBeAlias } from './aliases.js';
import { isTestFile } from './callbacks.js';
import { isEnvironment, isSelf, valuesOfField } from './changes.js';
import { isLive } from './concurrent.js';
import { isAmbient, isOwnGlobal } from './globals.js';
import { isCapturedForLater, publicNameOf } from './lifetimes.js';
import { importedAs, isAccess, isFromLibrary, memberName, Mentions, type Access } from './mentions.js';
import { isExportsObject } from './modules.js';
import { Origins } from './origins.js';

/** A piece of state that outlives a request, by its name. Anything after a blank only keeps namesakes apart. */
export type Key = string;

export const nameOfKey = (key: Key): string => key.split(' ')[0]!;

/** What commands, relative paths and new files depend on. */
export const ENVIRONMENT: Key = 'process.env';
export const DIRECTORY: Key = 'process.cwd()';

const GLOBALS: ReadonlyMap<string, Key> = new Map([
  ['global', 'globalThis'],
  ['globalThis', 'globalThis'],
  ['console', 'console'],
]);

/** Marks any other global. Sloppy code makes one by assigning to it, but what it holds may be the runtime's. */
const UNDECLARED = ' undeclared';

const NONE: readonly Key[] = [];

/** The key that a variable has. Given an `owner`, it has that only within the functions which the owner hands out. */
interface Variable {
  key: Key | undefined;
  owner?: TS.Node;
}

/** Tells which shared state an expression stands for. Where two things may be one, it takes them to be. */
export class Keys {
  readonly #origins: Origins;
  readonly #parts = new Map<TS.Node, readonly Key[]>();
  readonly #originals = new Map<TS.Node, readonly Key[]>();
  readonly #private = new Map<TS.Node, boolean>();
  readonly #variables = new Map<TS.Declaration, Variable>();

  constructor(private readonly model: Model) {
    this.#origins = new Origins(model);
  }

  /** The key of a variable that outlives a request. */
  sharedAs(identifier: TS.Identifier, declaration: TS.Declaration | undefined): Key | undefined {
    if (!declaration) return GLOBALS.get(identifier.text) ?? this.#globalNamed(identifier.text);
    let variable = this.#variables.get(declaration);
    if (!variable) this.#variables.set(declaration, (variable = this.#variableOf(identifier, declaration)));
    return !variable.owner || isCapturedForLater(this.model, identifier, variable.owner) ? variable.key : undefined;
  }

  /** One of the project's own globals is a field of the global object, with or without `globalThis.` before it. */
  #globalNamed(name: string): Key {
    return isOwnGlobal(this.model.project, name) ? name : name + UNDECLARED;
  }

  #variableOf(identifier: TS.Identifier, declaration: TS.Declaration): Variable {
    const { model } = this;
    const name = identifier.text;
    if (isAmbient(declaration)) return { key: name };
    if (isEnvironment(declaration)) return { key: ENVIRONMENT };
    const imported = importedAs(declaration);
    if (imported) {
      const isOwn = imported.specifier.endsWith('.json') || !isFromLibrary(model.project, identifier);
      if (!isOwn || !/^(?:\*|default)$/.test(imported.name)) return { key: isOwn ? imported.name : undefined };
      if (ts.isNamespaceImport(declaration)) return { key: name };
      return { key: defaultNameOf(model.project, imported.specifier, declaration) ?? name };
    }
    const owner = enclosingFunction(declaration);
    const exported = owner ? undefined : publicNameOf(declaration);
    if (exported !== undefined) return { key: exported };
    const key = `${name} ${declaration.getSourceFile().fileName}:${declaration.pos}`;
    return owner && isLive(model, owner) ? { key, owner } : { key };
  }

  /** The state that a variable with a key of its own is another name for, or a part of. */
  originalsOf(declaration: TS.Declaration): readonly Key[] {
    return memo(this.#originals, declaration, () => {
      const keys = mayBeAlias(declaration) && !importedAs(declaration) ? this.partOfLocal(declaration) : NONE;
      // A setting is a copy, which stays as it is when the environment changes.
      return keys.includes(ENVIRONMENT) ? NONE : keys;
    });
  }

  /** A field is known by its name alone, so that `this.items` and `store.items` are one. */
  fieldAt(access: Access): readonly Key[] {
    const owner = unwrap(access.expression);
    const name = memberName(access);
    if (name === undefined) return NONE;
    if (literalName(owner) === 'process') return name === 'env' ? [ENVIRONMENT] : name === 'cwd' ? [DIRECTORY] : NONE;
    if (isSelf(owner)) return this.#isPrivate(owner) ? NONE : [name];
    if (isExportsObject(owner)) return [name];
    const value = ts.isIdentifier(owner) ? (declarationOf(owner) as TS.VariableDeclaration)?.initializer : undefined;
    const isLiteral = value && (ts.isObjectLiteralExpression(unwrap(value)) || ts.isArrayLiteralExpression(value));
    const hasMethods = isLiteral && findInBody(value, (it) => it !== value && isFunctionNode(it));
    return (!isLiteral || hasMethods) && this.partOf(owner).length > 0 ? [name] : NONE;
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
  partOf(expression: TS.Expression): readonly Key[] {
    const node = unwrap(expression);
    if (ts.isIdentifier(node)) {
      const declaration = declarationOf(node);
      const own = this.sharedAs(node, declaration);
      if (!declaration) return own!.endsWith(UNDECLARED) ? NONE : [own!];
      return own === undefined ? this.partOfLocal(declaration) : [own, ...this.originalsOf(declaration)];
    }
    return this.#remembered(node, () => [
      ...(isAccess(node) ? [...this.fieldAt(node), ...this.aliasesAt(node)] : NONE),
      ...this.partOfAny(this.#origins.sourcesOf(node)),
    ]);
  }

  partOfLocal(local: TS.Declaration): readonly Key[] {
    return this.#remembered(local, () => [
      ...this.#takenOut(local),
      ...this.partOfAny(this.#origins.sourcesOfLocal(local)),
    ]);
  }

  partOfAny(expressions: readonly TS.Expression[]): readonly Key[] {
    if (expressions.length < 2) return expressions.length === 0 ? NONE : this.partOf(expressions[0]!);
    return expressions.flatMap((it) => this.partOf(it));
  }

  /** A value that leads back to itself gains nothing by that. */
  #remembered(subject: TS.Node, find: () => Key[]): readonly Key[] {
    const known = this.#parts.get(subject);
    if (known) return known;
    this.#parts.set(subject, NONE);
    const found = find();
    const keys = found.length > 1 ? [...new Set(found)] : found;
    this.#parts.set(subject, keys);
    return keys;
  }

  /** The shared state that a member holds, though its owner may be a request's own. */
  aliasesAt(access: Access): readonly Key[] {
    if (access.expression.kind !== ts.SyntaxKind.ThisKeyword)
      return this.#heldBy([access.expression], memberName(access));
    return this.partOfAny(valuesOfField(access));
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
    return this.partOfAny(this.#origins.membersOf(owners, name));
  }
}
