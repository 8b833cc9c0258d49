import { treeOf } from '../../project/parse.js';
import { ts, type TS } from '../../project/typescript.js';
import { isVariableName } from '../../syntax/mentions.js';
import { literalName } from '../../syntax/nodes.js';
import { perObject } from '../../util/memo.js';
import { walk } from './names.js';
import { linesOf, rangeOf, Splices } from './splices.js';
import { quoted, takesSemicolon, type Style } from './style.js';

export const parseTemplate = (text: string): TS.SourceFile =>
  treeOf({ file: 'template.ts', text }, { withParents: true });

const isTypeDeclaration = (node: TS.Node): boolean =>
  ts.isTypeAliasDeclaration(node) || ts.isInterfaceDeclaration(node);

/** Removes the TypeScript syntax under a node: annotations, type parameters and arguments, casts, type declarations. */
export function stripTypes(root: TS.Node, splices: Splices): void {
  const { text } = splices.source;
  const cut = (start: number, end: number): void => splices.replace({ start, end }, '');
  const visit = (node: TS.Node): void => {
    if (isTypeDeclaration(node)) return splices.replace(linesOf(node), '');
    if (ts.isAsExpression(node) || ts.isSatisfiesExpression(node) || ts.isNonNullExpression(node)) {
      cut(node.expression.end, node.end);
      return visit(node.expression);
    }
    if (ts.isTypeAssertionExpression(node)) {
      cut(node.getStart(), node.expression.getStart());
      return visit(node.expression);
    }
    const { type, typeParameters, typeArguments, exclamationToken } = node as TS.Node &
      Partial<Pick<TS.FunctionDeclaration, 'type' | 'typeParameters'>> &
      Partial<Pick<TS.CallExpression, 'typeArguments'>> &
      Pick<TS.VariableDeclaration, 'exclamationToken'>;
    const mark = ts.isParameter(node) ? node.questionToken : exclamationToken;
    const list = typeParameters ?? typeArguments;
    if (list) cut(list.pos - 1, text.indexOf('>', list.end) + 1);
    if (mark) cut(mark.pos, mark.end);
    if (type) cut(type.pos - 1, type.end);
    ts.forEachChild(node, (child) => {
      if (child !== type && !ts.isTypeNode(child) && !ts.isTypeParameterDeclaration(child)) visit(child);
    });
  };
  visit(root);
}

function listOf(node: TS.Node): TS.NodeArray<TS.Node> | undefined {
  if (ts.isObjectLiteralExpression(node)) return node.properties;
  if (ts.isArrayLiteralExpression(node) || ts.isObjectBindingPattern(node)) return node.elements;
  if (ts.isCallExpression(node) || ts.isNewExpression(node)) return node.arguments;
  return ts.isFunctionLike(node) ? node.parameters : undefined;
}

/**
 * Statements written in this repository's style, as a file of another style would have them. Each variable that
 * `values` names is replaced by that text as it is. No statement of the template may start with a bracket.
 */
export function render(code: string, style: Style, values: Readonly<Record<string, string>> = {}): string {
  const laidOut = code
    .trim()
    .replace(/\n((?: {2})*)(?=[^\n])/g, (_, blanks: string) => `\n${style.indent.repeat(blanks.length / 2)}`)
    .replaceAll('\n', style.newline);
  const source = parseTemplate(laidOut);
  const splices = new Splices(source);
  if (!style.typed) stripTypes(source, splices);
  const dropBefore = (end: number): void => splices.replace({ start: end - 1, end }, '');
  walk(source, (node) => {
    if (splices.isReplaced(node)) return;
    if (ts.isStringLiteral(node)) splices.replace(rangeOf(node), quoted(node.text, style));
    if (ts.isIdentifier(node) && Object.hasOwn(values, node.text) && isVariableName(node)) {
      const key = ts.isShorthandPropertyAssignment(node.parent) && values[node.text] !== node.text;
      splices.replace(rangeOf(node), `${key ? `${node.text}: ` : ''}${values[node.text]}`);
    }
    if (!style.semicolon && takesSemicolon(node) && laidOut[node.end - 1] === ';') dropBefore(node.end);
    const list = listOf(node);
    if (list?.hasTrailingComma && !style.trailingComma) dropBefore(list.end);
    const isBraced = ts.isObjectLiteralExpression(node) || ts.isObjectBindingPattern(node);
    if (list && isBraced && !style.padding && laidOut[list.pos] === ' ') {
      dropBefore(list.pos + 1);
      dropBefore(node.end - 1);
    }
  });
  return splices.textOf({ start: 0, end: laidOut.length }).trim();
}

function globalNamedBy(node: TS.Node): string | undefined {
  const [owner, name] = ts.isPropertyAccessExpression(node)
    ? [node.expression, node.name]
    : ts.isQualifiedName(node)
      ? [node.left, node.right]
      : [];
  return literalName(owner) === 'globalThis' ? name?.text : undefined;
}

/** What a statement does, without its layout, types, comments, `export` or choice of variable names. */
export const fingerprintOf: (statement: TS.Node) => string = perObject((statement) => {
  const variables: string[] = [];
  const variable = (name: string): string => {
    if (!variables.includes(name)) variables.push(name);
    return `$${variables.indexOf(name)}`;
  };
  const print = (node: TS.Node): string => {
    const global = globalNamedBy(node);
    if (global !== undefined) return variable(global);
    if (ts.isParenthesizedExpression(node) || ts.isAsExpression(node) || ts.isNonNullExpression(node)) {
      return print(node.expression);
    }
    if (ts.isShorthandPropertyAssignment(node)) return `.${node.name.text}${print(node.name)}`;
    if (ts.isPropertyAssignment(node)) return print(node.name) + print(node.initializer);
    if (ts.isIdentifier(node)) return isVariableName(node) ? variable(node.text) : `.${node.text}`;
    if (ts.isLiteralExpression(node)) return JSON.stringify(node.text);
    const isSkipped =
      (node as { parent: { type?: TS.Node } }).parent.type === node ||
      (node.parent as TS.CallExpression).typeArguments?.includes(node as TS.TypeNode) === true ||
      ts.isTypeParameterDeclaration(node) ||
      isTypeDeclaration(node) ||
      node.kind === ts.SyntaxKind.ExportKeyword ||
      (node.kind === ts.SyntaxKind.QuestionToken && ts.isParameter(node.parent));
    if (isSkipped) return '';
    let inner = '';
    ts.forEachChild(node, (child) => void (inner += print(child)));
    // Formatters add and remove the braces around a lone statement.
    return ts.isBlock(node) && node.statements.length === 1 ? inner : `${node.kind}(${inner})`;
  };
  return print(statement);
});
