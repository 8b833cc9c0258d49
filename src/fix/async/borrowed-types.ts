import { describePlace } from '../../handlers/describe.js';
import { append } from '../../project/memo.js';
import { TYPESCRIPT_FILE } from '../../project/paths.js';
import type { Project } from '../../project/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { isFunctionNode, literalName } from '../../syntax/nodes.js';
import { spellingOf } from '../../syntax/words.js';
import { walk, walkMatches } from '../kit/names.js';
import { perPair } from '../kit/per-pair.js';
import { Blocked } from '../kit/plan.js';
import { checkerFor, declarationsOf } from './checker.js';
import { dependentsOf, sourceOf } from './modules.js';

/** `typeof owner.name`, `Owner['name']` and `ReturnType<Name>`; without a name, `ReturnType<Owner[Key]>`. */
const BORROWING =
  /typeof (?:import\(.*?\)|[\w$.]+)\.([\w$]+)(?![\w$.(]| [=!]=)|\[['"]([\w$]+)['"]\]|ReturnType<(?:([\w$]+)[<>]|(?=[^>]*\[\w))/g;

const borrowedIn = perPair((project: Project, file: string): ReadonlySet<string | undefined> => {
  const text = TYPESCRIPT_FILE.test(file) ? (project.text(file) ?? '') : '';
  return new Set(Array.from(text.matchAll(BORROWING), (match) => match[1] ?? match[2] ?? match[3]));
});

/** By name, the files that may borrow the type of something in a module. */
const borrowersOf = perPair((project: Project, home: string) => {
  const borrowers = new Map<string | undefined, string[]>();
  for (const file of dependentsOf(project, home))
    for (const name of borrowedIn(project, file)) append(borrowers, name, file);
  return borrowers;
});

function nameBorrowedBy(node: TS.Node): string | undefined {
  if (ts.isIndexedAccessTypeNode(node))
    return ts.isLiteralTypeNode(node.indexType) ? literalName(node.indexType.literal) : undefined;
  if (ts.isTypeReferenceNode(node)) return isArgumentOf(node, 'ReturnType') ? node.typeName.getText() : undefined;
  const path = ts.isTypeQueryNode(node) ? node.exprName : ts.isImportTypeNode(node) ? node.qualifier : undefined;
  return path && (ts.isQualifiedName(path) ? path.right : path).text;
}

const isArgumentOf = ({ parent }: TS.Node, name: string): boolean =>
  ts.isTypeReferenceNode(parent) && parent.typeName.getText() === name;

/** The types that may be that of a member, an export or a named signature, by their spelling. */
export function typesNaming(project: Project, declaration: TS.Node, name: string): TS.Node[] {
  const types: TS.Node[] = [];
  for (const file of borrowersOf(project, declaration.getSourceFile().fileName).get(name) ?? []) {
    walkMatches(sourceOf(project, file), spellingOf(name), (it) => nameBorrowedBy(it) === name && types.push(it));
  }
  return types;
}

/** The `ReturnType<Owner[Key]>` that may be that of a member, among others. */
function keyedReturnTypeOf(project: Project, member: TS.Node, name: string): TS.Node | undefined {
  const types: TS.IndexedAccessTypeNode[] = [];
  for (const file of borrowersOf(project, member.getSourceFile().fileName).get(undefined) ?? []) {
    walkMatches(sourceOf(project, file), /\[\w/g, (it) => {
      const isKeyed = ts.isIndexedAccessTypeNode(it) && !ts.isLiteralTypeNode(it.indexType);
      if (isKeyed && isArgumentOf(it, 'ReturnType') && !isArgumentOf(it.parent, 'Awaited')) types.push(it);
    });
  }
  return types.find(({ objectType }) => {
    const checker = checkerFor(project, [member, ...types]);
    const property = checker.getApparentType(checker.getTypeFromTypeNode(objectType)).getProperty(name);
    const type = property && checker.getTypeOfSymbol(property);
    const declarations = [...(property?.declarations ?? []), ...(type?.symbol?.declarations ?? [])];
    return declarations.some((it) => it === member);
  });
}

const computed = (type: TS.Node): Blocked =>
  new Blocked(`the type at ${describePlace(type)} is worked out from its result`);

/** Throws `Blocked` for one. `Awaited` there would change the type of members that are async already. */
export function checkKeyedTypes(project: Project, member: TS.Node, name: string): void {
  const type = keyedReturnTypeOf(project, member, name);
  if (type) throw computed(type);
}

/** Whether a conditional type, or a generic type of the project's own, takes the result out of a function's type. */
function isTakenApart(checker: TS.TypeChecker, { parent }: TS.Node): boolean {
  const isOwn = ts.isTypeReferenceNode(parent) && !/^(?:ReturnType|Parameters)$/.test(parent.typeName.getText());
  const takers = isOwn ? declarationsOf(checker, parent.typeName) : ts.isConditionalTypeNode(parent) ? [parent] : [];
  return takers.some((it) => /=> infer |\bReturnType</.test(it.getText()) && !/\bAwaited</.test(it.getText()));
}

/** Throws `Blocked` where a wrapper takes the function as an `F`, and builds `ReturnType<F>` into another type. */
export function checkGeneric({ type }: TS.ParameterDeclaration): void {
  if (!type || !ts.isTypeReferenceNode(type)) return;
  const name = type.typeName.getText();
  const owner = ts.findAncestor(type, (it) =>
    Boolean((it as TS.SignatureDeclaration).typeParameters?.some((parameter) => parameter.name.text === name)),
  );
  if (!owner) return;
  walkMatches(owner, /\bReturnType</g, (it) => {
    if (!ts.isTypeReferenceNode(it) || it.getText() !== `ReturnType<${name}>`) return;
    const isResult = ts.isFunctionLike(it.parent) || isArgumentOf(it, 'Promise') || isArgumentOf(it, 'Awaited');
    if (!isResult && !ts.isAsExpression(it.parent)) throw computed(it);
  });
}

/** Whether it has the type of its first value, and can be given another. */
export const takesTypeOfValue = (holder: TS.Node): boolean =>
  (ts.isParameter(holder) ||
    ts.isBindingElement(holder) ||
    (ts.isVariableDeclaration(holder) && !(ts.getCombinedNodeFlags(holder) & ts.NodeFlags.Const))) &&
  !(holder as TS.ParameterDeclaration).type;

/** Whether it is given to a parameter, a variable or a member, or returned. */
function isHandedOver(node: TS.Node): node is TS.Expression {
  const { parent } = node;
  if (!ts.isExpression(node) || ts.isLiteralExpression(node)) return false;
  if (ts.isCallOrNewExpression(parent)) return parent.expression !== node;
  if (ts.isBinaryExpression(parent)) return parent.right === node;
  if (ts.isArrowFunction(parent)) return parent.body === node;
  const isHeld = [ts.isReturnStatement, ts.isArrayLiteralExpression, ts.isShorthandPropertyAssignment].some((test) =>
    test(parent),
  );
  return isHeld || (parent as TS.VariableDeclaration).initializer === node;
}

export interface Borrowers {
  /** Each `ReturnType` of it. */
  returnTypes: TS.Node[];
  /** The calls of anything that has its type. */
  calls: TS.CallExpression[];
}

/**
 * What changes with a function's type. `places` may borrow that type: by spelling it, or as a variable that starts as
 * the function. `signatures` are the function and what describes it, with `true` where synchronous ones go on fitting.
 * Throws `Blocked` where another function would no longer fit.
 */
export function followBorrowed(
  project: Project,
  places: readonly TS.Node[],
  signatures: ReadonlyMap<TS.Node, boolean>,
): Borrowers {
  const found: Borrowers = { returnTypes: [], calls: [] };
  const relevant = places.filter((it) => !isArgumentOf(it, 'Parameters'));
  if (relevant.length === 0) return found;
  const ownIn = (type: TS.Type | undefined): TS.Node | undefined =>
    type
      ?.getNonNullableType()
      .getCallSignatures()
      .find(({ declaration }) => declaration && signatures.has(declaration))?.declaration;
  const borrowers = relevant.filter((it) => ownIn(checkerFor(project, relevant).getTypeAtLocation(it)));
  const takenApart = borrowers.find((it) => isTakenApart(checkerFor(project, relevant), it));
  if (takenApart) throw computed(takenApart);
  found.returnTypes = borrowers.filter((it) => isArgumentOf(it, 'ReturnType')).map(({ parent }) => parent);

  const files = borrowers
    .filter((it) => !isArgumentOf(it, 'ReturnType'))
    .flatMap((it) => [...dependentsOf(project, it.getSourceFile().fileName)]);
  const sources = [...new Set(files)].filter((it) => TYPESCRIPT_FILE.test(it)).map((it) => sourceOf(project, it));
  const checker = checkerFor(project, sources);
  const isSynchronous = (type: TS.Type): boolean =>
    type.getCallSignatures().some((it) => !/^(?:Promise|any$|never$)/.test(checker.typeToString(it.getReturnType())));
  const visit = (node: TS.Node): void => {
    if (ts.isTypeNode(node) && isArgumentOf(node, 'ReturnType') && ownIn(checker.getTypeAtLocation(node)))
      found.returnTypes.push(node.parent);
    if (ts.isCallExpression(node) && ownIn(checker.getTypeAtLocation(node.expression))) found.calls.push(node);
    const expected = node.parent && isHandedOver(node) ? ownIn(checker.getContextualType(node)) : undefined;
    if (!expected || signatures.get(expected) || (isFunctionNode(node) && signatures.has(node))) return;
    const type = checker.getTypeAtLocation(node);
    if (!ownIn(type) && isSynchronous(type))
      throw new Blocked(`a synchronous function at ${describePlace(node)} must have the same type`);
  };
  for (const source of sources) walk(source, visit);
  return found;
}
