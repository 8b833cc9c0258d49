import { perObject } from '../../project/memo.js';
import type { Project } from '../../project/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { declarationOf } from '../../syntax/declarations.js';
import { mentionsIn } from '../../syntax/mentions.js';
import { hasModifier, isAssignmentOperator, literalName, unwrap } from '../../syntax/nodes.js';
import { walkMatches } from '../kit/names.js';
import { perPair } from '../kit/per-pair.js';
import { allFilesOf, sourceOf } from './modules.js';

/** The global object where it is assigned to, cast, handed on or given another name. */
const MAY_SET_GLOBAL = /\bglobal(?:This)?(?:(?:\.[\w$]+|\[.*\])\s*(?:\?\?|\|\|)?=[^=]| as |[,;)]|$)/m;

function isGlobalObject(expression: TS.Expression, mayBeAlias = true): boolean {
  const node = unwrap(expression);
  if (!ts.isIdentifier(node)) return false;
  const declaration = declarationOf(node);
  if (!declaration) return /^global(?:This)?$/.test(node.text);
  const value = mayBeAlias && ts.isVariableDeclaration(declaration) ? declaration.initializer : undefined;
  return value !== undefined && isGlobalObject(value, false);
}

function globalsSetBy(node: TS.Node): (string | undefined)[] {
  if (ts.isBinaryExpression(node) && isAssignmentOperator(node.operatorToken.kind)) {
    const target = unwrap(node.left);
    if (ts.isPropertyAccessExpression(target)) return isGlobalObject(target.expression) ? [target.name.text] : [];
    const isGlobal = ts.isElementAccessExpression(target) && isGlobalObject(target.expression);
    return isGlobal ? [literalName(target.argumentExpression)] : [];
  }
  const [owner, ...rest] = ts.isCallExpression(node) ? node.arguments : [];
  if (!owner || !isGlobalObject(owner)) return [];
  return rest.flatMap((it) =>
    ts.isObjectLiteralExpression(it) ? it.properties.map(({ name }) => literalName(name)) : literalName(it),
  );
}

const globalsIn = perObject((source: TS.SourceFile) => {
  const names = new Set<string | undefined>();
  walkMatches(source, /=|\bglobal/g, (node) => globalsSetBy(node).forEach((name) => names.add(name)));
  return names;
});

const settersIn = perObject((project: Project) => project.filesMatching(MAY_SET_GLOBAL));

/** Whether the project itself puts something on the global object under this name. */
export const isOwnGlobal = perPair((project: Project, name: string): boolean =>
  settersIn(project).some((file) => {
    const source = project.text(file)?.includes(name) ? project.source(file) : undefined;
    return source !== undefined && globalsIn(source).has(name);
  }),
);

/** Whether it only tells the compiler of a global, as `declare var` does. */
export function isAmbient(declaration: TS.Declaration): boolean {
  const statement = ts.isVariableDeclaration(declaration) ? declaration.parent.parent : declaration;
  const holder = ts.isModuleBlock(statement.parent) ? statement.parent.parent : statement;
  return hasModifier(holder, ts.SyntaxKind.DeclareKeyword);
}

function isBare(mention: TS.Identifier): boolean {
  if ((mention.parent as TS.NamedDeclaration).name === mention && !ts.isShorthandPropertyAssignment(mention.parent))
    return false;
  const declaration = declarationOf(mention);
  return !declaration || isAmbient(declaration);
}

/** The uses of one of the project's own globals by its name alone. */
export const bareUsesOf = (project: Project, name: string): TS.Identifier[] =>
  (isOwnGlobal(project, name) ? allFilesOf(project) : [])
    .filter((file) => project.text(file)?.includes(name))
    .flatMap((file) => mentionsIn(sourceOf(project, file)).get(name)?.filter(isBare) ?? []);
