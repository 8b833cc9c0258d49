import { perObject } from '../../project/memo.js';
import { nameOf, withoutExtension } from '../../project/paths.js';
import type { Project } from '../../project/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { byKind, FUNCTION_KINDS } from '../../syntax/by-kind.js';
import { isOperation, unwrap } from '../../syntax/nodes.js';
import { isExportsObject } from './modules.js';

const makingOf = byKind({
  new: [
    'ObjectLiteralExpression',
    'ArrayLiteralExpression',
    'NewExpression',
    'StringLiteral',
    'NumericLiteral',
    ...FUNCTION_KINDS,
  ],
});

const defaultNameIn = perObject((source: TS.SourceFile): string => {
  for (const statement of source.statements) {
    const step = ts.isExpressionStatement(statement) ? statement.expression : statement;
    const isWhole = isOperation(step, ts.SyntaxKind.EqualsToken) && isExportsObject(step.left);
    const value = isWhole ? step.right : ts.isExportAssignment(step) ? step.expression : undefined;
    if (value && ts.isIdentifier(unwrap(value))) return unwrap(value).getText();
  }
  return withoutExtension(nameOf(source.fileName));
});

/** One name for a module's default export, which each importer may call what it likes. */
export function defaultNameOf(project: Project, specifier: string, importer: TS.Node): string | undefined {
  const file = project.resolve(specifier, importer.getSourceFile().fileName);
  const source = file !== undefined && project.files.includes(file) ? project.source(file) : undefined;
  return source && defaultNameIn(source);
}

/** Whether a variable may be given an object that has a name already, as a factory's parameter is. */
export function mayBeAlias(declaration: TS.Declaration): boolean {
  if (ts.isParameter(declaration) || ts.isBindingElement(declaration)) return true;
  if (!ts.isVariableDeclaration(declaration)) return false;
  const value = declaration.initializer && unwrap(declaration.initializer);
  const isConstant = (ts.getCombinedNodeFlags(declaration) & ts.NodeFlags.Const) !== 0;
  return !value || !isConstant || makingOf(value) === undefined;
}
