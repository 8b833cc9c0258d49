import { ts, type TS } from '../../project/typescript.js';
import { hasModifier, literalName, unwrap } from '../../syntax/nodes.js';
import { perObject } from '../../util/memo.js';
import { endOf } from './statements.js';
import { lineStart } from './style.js';

/** A name that a top-level `import` or `require` declares. */
export interface Binding {
  specifier: string;
  /** The export's name; `*` for the module itself. */
  exported: string;
  local: TS.Identifier;
  statement: TS.Statement;
  typeOnly: boolean;
  /** The braces that it stands in. */
  list?: TS.NamedImports | TS.ObjectBindingPattern;
}

/** The module that `require('x')` names, also inside the wrappers that compilers put around it. */
function requiredBy(expression: TS.Expression | undefined): string | undefined {
  const call = expression && unwrap(expression);
  if (!call || !ts.isCallExpression(call) || !ts.isIdentifier(call.expression)) return undefined;
  const [argument] = call.arguments;
  if (/^__(?:importStar|importDefault|toESM)$/.test(call.expression.text)) return requiredBy(argument);
  return call.expression.text === 'require' && argument && ts.isStringLiteralLike(argument) ? argument.text : undefined;
}

function importedBy(statement: TS.ImportDeclaration): Binding[] {
  const clause = statement.importClause;
  if (!clause) return [];
  const typeOnly = clause.phaseModifier === ts.SyntaxKind.TypeKeyword;
  const common = { specifier: literalName(statement.moduleSpecifier) ?? '', statement, typeOnly };
  const found: Binding[] = clause.name ? [{ ...common, exported: 'default', local: clause.name }] : [];
  const list = clause.namedBindings;
  if (list && ts.isNamespaceImport(list)) return [...found, { ...common, exported: '*', local: list.name }];
  for (const { name, propertyName = name, isTypeOnly } of list?.elements ?? []) {
    found.push({ ...common, exported: propertyName.text, local: name, typeOnly: typeOnly || isTypeOnly, list });
  }
  return found;
}

function declaredBy(statement: TS.Statement): Binding[] {
  if (ts.isImportDeclaration(statement)) return importedBy(statement);
  if (hasModifier(statement, ts.SyntaxKind.ExportKeyword)) return [];
  if (ts.isImportEqualsDeclaration(statement) && ts.isExternalModuleReference(statement.moduleReference)) {
    const specifier = literalName(statement.moduleReference.expression) ?? '';
    return [{ specifier, exported: '*', local: statement.name, statement, typeOnly: statement.isTypeOnly }];
  }
  if (!ts.isVariableStatement(statement)) return [];
  return statement.declarationList.declarations.flatMap(({ name, initializer }): Binding[] => {
    const member = initializer && ts.isPropertyAccessExpression(initializer) ? initializer : undefined;
    const specifier = requiredBy(member?.expression ?? initializer);
    if (specifier === undefined) return [];
    const common = { specifier, statement, typeOnly: false };
    if (ts.isIdentifier(name)) {
      // What `__importDefault` gives is no module: it only holds one.
      const isHolder = initializer?.getText().startsWith('__importDefault');
      return [{ ...common, exported: isHolder ? '{default}' : (member?.name.text ?? '*'), local: name }];
    }
    if (!ts.isObjectBindingPattern(name) || name.elements.some((element) => element.dotDotDotToken)) return [];
    const prefix = member ? `${member.name.text}.` : '';
    return name.elements.flatMap(({ name: local, propertyName = local }) =>
      ts.isIdentifier(local) ? [{ ...common, exported: prefix + literalName(propertyName), local, list: name }] : [],
    );
  });
}

export const bindingsOf: (source: TS.SourceFile) => readonly Binding[] = perObject((source) =>
  source.statements.flatMap(declaredBy),
);

const COMPILER_PREAMBLE = /^(?:var __\w+ =|Object\.defineProperty\(exports,|(?:exports\.[\w$]+ = )+[\w$]+(?: 0)?;)/;
/** A comment that speaks of the whole file, even with no blank line below it. */
const FILE_COMMENT =
  /^\/\/\/|^\/\*!|@(?:ts-(?:no)?check|license|file|module|jsx)|copyright|SPDX|^\/\*\s*(?:eslint(?!-disable-next)|global)/i;

const isImport = (statement: TS.Statement): boolean =>
  ts.isImportDeclaration(statement) || declaredBy(statement).length > 0 || /^require\(/.test(statement.getText());

/** Where new imports and support code go: after the opening imports, or else after the file's opening comments. */
export const headerOf: (source: TS.SourceFile) => { end: number; hasImports: boolean } = perObject((source) => {
  const { text } = source;
  let last: TS.Statement | undefined;
  let hasImports = false;
  for (const statement of source.statements) {
    const isDirective = ts.isExpressionStatement(statement) && ts.isStringLiteral(statement.expression);
    if (isImport(statement)) [last, hasImports] = [statement, true];
    else if (!isDirective && !COMPILER_PREAMBLE.test(statement.getText())) break;
    else if (!hasImports) last = statement;
  }
  if (last) {
    const end = ts.getTrailingCommentRanges(text, endOf(last))?.at(-1)?.end ?? endOf(last);
    return { end: end + (/^[ \t]*\r?\n/.exec(text.slice(end))?.[0].length ?? 0), hasImports };
  }
  let end = source.statements[0]?.getStart() ?? text.length;
  for (const comment of (ts.getLeadingCommentRanges(text, 0) ?? []).toReversed()) {
    if (/\n\s*\n/.test(text.slice(comment.end, end)) || FILE_COMMENT.test(text.slice(comment.pos, comment.end))) break;
    end = comment.pos;
  }
  const start = lineStart(text, end);
  return { end: text.slice(start, end).trim() === '' ? start : end, hasImports };
});
