import type { JsModel } from '../../../handlers/model.js';
import type { Project } from '../../../project/types.js';
import { ts, type TS } from '../../../project/typescript.js';
import { consumerOf, hasModifier, isAsync, isFunctionNode, isOperation, unwrap } from '../../../syntax/nodes.js';
import { spellingOf } from '../../../util/words.js';
import { walkMatches } from '../../kit/names.js';
import { isTyped } from '../../kit/style.js';
import {
  isAccess,
  isFromLibrary,
  isUnpacking,
  memberName,
  membersNamed,
  nameNodeOf,
  outermost,
  type Members,
} from '../../references/mentions.js';
import { allFilesOf, dependentsOf, sourceOf } from '../../references/modules.js';
import { hasRun } from './callbacks.js';
import { checkerFor, declarationsOf } from './checker.js';

type Read = Members['reads'][number];

/** What else in the project is the same member as one that holds a function. */
export interface RelatedMembers {
  reads: Read[];
  /** A call that may be of it, and is left alone. */
  doubtful: TS.Node | undefined;
  /** Its overloads, and the members that it overrides or that override it. */
  relatives: TS.NamedDeclaration[];
  /** The functions that are assigned in its place, as by a test. */
  replacements: TS.FunctionLikeDeclaration[];
  /** The members of interfaces and types that describe it. */
  signatures: TS.NamedDeclaration[];
  /** Whether a synchronous function elsewhere may have to fit those. */
  hasNamesakes: boolean;
}

const BUILT_INS = [Array, Map, Set, String, Promise, RegExp, Date, Function, Buffer, URLSearchParams];
const isCommonName = (name: string): boolean => BUILT_INS.some(({ prototype }) => name in prototype);

export function functionIn(member: TS.Node): TS.FunctionLikeDeclaration | undefined {
  if (isFunctionNode(member)) return member;
  const value = (member as TS.PropertyDeclaration).initializer;
  return value && isFunctionNode(unwrap(value)) ? (unwrap(value) as TS.FunctionExpression) : undefined;
}

function callAt(read: Read): TS.CallExpression | undefined {
  const callee = outermost(read);
  return ts.isCallExpression(callee.parent) && callee.parent.expression === callee ? callee.parent : undefined;
}

/** The classes and interfaces that one extends or implements, at any distance, and itself. */
function ancestryOf(checker: TS.TypeChecker, owner: TS.Node): Set<TS.Node> {
  const all = new Set([owner]);
  for (const next of all) {
    for (const { expression } of (next as TS.ClassLikeDeclaration).heritageClauses?.flatMap((it) => it.types) ?? []) {
      const declarations = [
        ...declarationsOf(checker, expression),
        ...(checker.getTypeAtLocation(expression).symbol?.declarations ?? []),
      ];
      for (const found of declarations) all.add(ts.isTypeAliasDeclaration(found) ? found.type : found);
    }
  }
  return all;
}

/** The reads and declarations of a name, in the files that can get at an object of the member's file. */
function membersNear(project: Project, name: string, member: TS.Node): Members {
  const home = member.getSourceFile().fileName;
  const dependents = dependentsOf(project, home);
  const spelling = spellingOf(name);
  const found = (name.startsWith('#') ? [home] : allFilesOf(project)).flatMap((file) => {
    const text = project.text(file) ?? '';
    if (!text.includes(name) || text.search(spelling) < 0) return [];
    // An object reaches another package only through an import, one way or the other.
    const mayKnow =
      dependents.has(file) ||
      (project.packageOf(file) === project.packageOf(home) && project.files.includes(file) && project.source(file));
    return mayKnow ? membersNamed(sourceOf(project, file), name) : [];
  });
  return { reads: found.flatMap(({ reads }) => reads), declared: found.flatMap(({ declared }) => declared) };
}

class Search {
  readonly family: Set<TS.Node>;

  constructor(
    private readonly model: JsModel,
    private readonly name: string,
    private readonly member: TS.Node,
    private readonly fn: TS.Node,
    readonly reads: readonly Read[],
    readonly declared: readonly TS.NamedDeclaration[],
  ) {
    this.family = new Set([member]);
  }

  get #checker(): TS.TypeChecker {
    return checkerFor(this.model.project, [this.member, ...this.reads, ...this.declared]);
  }

  /** Others of the name that are, or describe, functions. */
  get namesakes(): TS.NamedDeclaration[] {
    return this.declared.filter((it) => !this.family.has(it) && (functionIn(it) ?? ts.isTypeElement(it)));
  }

  /** Adds the members that types or inheritance tie to it. */
  widen(): void {
    const { family, member } = this;
    if (family.size === 1 && this.namesakes.length === 0) return;
    const checker = this.#checker;
    if (ts.isObjectLiteralExpression(member.parent)) {
      const expected = checker.getContextualType(member.parent)?.getNonNullableType().getProperty(this.name);
      for (const it of expected?.declarations ?? []) if (ts.isTypeElement(it)) family.add(it);
    }
    const owned = this.declared.filter((it) => !ts.isObjectLiteralElement(it) || ts.isClassLike(it.parent));
    const isStatic = (node: TS.Node): boolean => hasModifier(node, ts.SyntaxKind.StaticKeyword);
    const ancestries = new Map(owned.map((it) => [it as TS.Node, ancestryOf(checker, it.parent)]));
    for (const own of family) {
      for (const other of owned.filter((it) => isStatic(it) === isStatic(own))) {
        // The other implementations of an interface stay as they are.
        const isBelow = !ts.isTypeElement(own) && ancestries.get(other)?.has(own.parent);
        if (isBelow || ancestries.get(own)?.has(other.parent)) family.add(other);
      }
    }
    for (const read of this.reads) {
      if (!isTyped(read) || !(this.#isSeenToCall(read) || this.#isLostCall(read))) continue;
      for (const it of this.#declarationsAt(read)) if (ts.isTypeElement(it)) family.add(it);
    }
  }

  /** A call that ran on an unknown object, where the project has no other function of the name. */
  #isLostCall(read: Read): boolean {
    const call = callAt(read);
    const isSole = !isCommonName(this.name) && this.declared.every((it) => this.family.has(it) || ts.isTypeElement(it));
    if (!call || !isSole || !hasRun(this.model, call) || isFromLibrary(this.model.project, call)) return false;
    return !this.model.eventsAt(call).some(({ kind }) => kind === 'call');
  }

  #isSeenToCall(read: Read): boolean {
    const call = callAt(read);
    const events = call ? this.model.eventsAt(call) : [];
    return events.some((event) => event.kind === 'call' && event.via === 'direct' && event.callee.node === this.fn);
  }

  #declarationsAt(read: Read): readonly TS.Node[] {
    const checker = this.#checker;
    if (isAccess(read)) return declarationsOf(checker, nameNodeOf(read));
    return checker.getTypeAtLocation(read.parent).getProperty(this.name)?.declarations ?? [];
  }

  replacementAt(read: Read): TS.FunctionLikeDeclaration | undefined {
    const user = consumerOf(read);
    const value = isOperation(user, ts.SyntaxKind.EqualsToken) && user.left === read ? unwrap(user.right) : undefined;
    if (!value || !isFunctionNode(value) || value === this.fn) return undefined;
    return this.#declarationsAt(read).some((it) => this.family.has(it)) ? value : undefined;
  }

  /** A function in a literal that is given the type of the member's owner, as a test's fake is. */
  fakeAt(other: TS.NamedDeclaration): TS.FunctionLikeDeclaration | undefined {
    const fn = functionIn(other);
    if (!fn || this.family.has(other) || !ts.isObjectLiteralExpression(other.parent) || !isTyped(other))
      return undefined;
    const expected = this.#checker.getContextualType(other.parent)?.getNonNullableType().getProperty(this.name);
    return expected?.declarations?.some((it) => it === this.member) ? fn : undefined;
  }

  judge(read: Read): 'ours' | 'other' | 'doubtful' {
    const { model, family } = this;
    const user = consumerOf(read);
    if (this.#isSeenToCall(read)) return 'ours';
    if (isOperation(user, ts.SyntaxKind.EqualsToken) && user.left === read) return 'other';
    if (isAccess(read) && ts.isIdentifier(unwrap(read.expression)) && isFromLibrary(model.project, read))
      return 'other';
    const call = callAt(read);
    const events = call ? model.eventsAt(call) : [];
    const isFollowed = events.length > 0 && events.every((event) => event.kind !== 'unfollowed');
    if (isFollowed && family.size === 1 && events.every((event) => event.kind === 'call')) return 'other';

    const declarations = this.#declarationsAt(read);
    const isOurs = (it: TS.Node): boolean => family.has(it) || family.has(it.parent) || it === this.fn;
    if (declarations.some(isOurs)) return 'ours';
    if (declarations.length > 0 || isFollowed || (isAccess(read) && isFromLibrary(model.project, read))) return 'other';
    const isUnique = !isCommonName(this.name) && this.declared.every((it) => family.has(it));
    const isBound = isAccess(user) && /^(?:bind|call|apply)$/.test(memberName(user) ?? '');
    if (!call && !isBound)
      return isUnique && (ts.isBindingElement(read) || ts.isCallExpression(user)) ? 'ours' : 'other';
    return isUnique || events.length > 0 ? 'ours' : 'doubtful';
  }
}

/** A call such as `this[name]()` in a class, where the model does not know which methods it reaches. */
function unresolvedLookUpIn(model: JsModel, owner: TS.Node): Read | undefined {
  if (!ts.isClassLike(owner)) return undefined;
  let found: Read | undefined;
  walkMatches(owner, /\bthis(?: as [^)]+\)|\?\.)?\[/g, (node) => {
    if (!ts.isElementAccessExpression(node) || memberName(node) !== undefined) return;
    const call = unwrap(node.expression).kind === ts.SyntaxKind.ThisKeyword && callAt(node);
    if (call && !model.eventsAt(call).some(({ kind }) => kind === 'call')) found ??= node;
  });
  return found;
}

/** `member` is the declaration, or the assignment, that puts `fn` under a name. */
export function relatedMembersOf(model: JsModel, name: string, member: TS.Node, fn: TS.Node): RelatedMembers {
  const { reads, declared } = membersNear(model.project, name, member);
  const search = new Search(model, name, member, fn, reads, declared);
  search.widen();
  const verdicts = search.reads.map((read) => ({ read, verdict: search.judge(read) }));
  const others = search.declared.filter((it) => it !== member && search.family.has(it));
  return {
    reads: verdicts.filter(({ verdict }) => verdict === 'ours').map(({ read }) => read),
    doubtful:
      verdicts.find(({ verdict }) => verdict === 'doubtful')?.read ??
      search.declared.find((it) => isUnpacking(it) && !hasRun(model, it)) ??
      unresolvedLookUpIn(model, member.parent),
    relatives: others.filter((it) => !ts.isTypeElement(it)),
    replacements: [
      ...search.reads.map((it) => search.replacementAt(it)),
      ...search.declared.map((it) => search.fakeAt(it)),
    ].filter((it) => it !== undefined),
    signatures: others.filter(ts.isTypeElement),
    hasNamesakes: search.declared.some(
      (it) => !search.family.has(it) && !ts.isTypeElement(it) && !isAsync(functionIn(it) ?? it),
    ),
  };
}
