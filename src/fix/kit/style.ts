import { hasModifier, perObject } from '../../flow/syntax.js';
import { TYPESCRIPT_FILE } from '../../project/paths.js';
import { ts, type TS } from '../../project/typescript.js';
import { walk } from './names.js';

/** How a file is written, by the majority of its own code. */
export interface Style {
  quote: "'" | '"';
  /** What ends a statement. */
  semicolon: ';' | '';
  /** One level. */
  indent: string;
  newline: '\n' | '\r\n';
  /** What stands inside the braces of a one-line object or import list. */
  padding: ' ' | '';
  /** What follows the last item of a list that spans lines. */
  trailingComma: ',' | '';
  typed: boolean;
  /** Undefined where it neither imports nor exports, and its package decides. */
  modules: 'esm' | 'commonjs' | undefined;
}

export const lineStart = (text: string, offset: number): number =>
  offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1;

/** The blanks that begin the line on which a node starts. */
export function indentOf(node: TS.Node): string {
  const { text } = node.getSourceFile();
  const start = node.getStart();
  return /^[ \t]*/.exec(text.slice(lineStart(text, start), start))?.[0] ?? '';
}

export function startsLine(node: TS.Node): boolean {
  const start = node.getStart();
  return lineStart(node.getSourceFile().text, start) + indentOf(node).length === start;
}

/** A kind of statement that a semicolon may end. */
export function takesSemicolon(node: TS.Node): boolean {
  return (
    ts.isVariableStatement(node) ||
    ts.isExpressionStatement(node) ||
    ts.isReturnStatement(node) ||
    ts.isThrowStatement(node) ||
    ts.isBreakOrContinueStatement(node) ||
    ts.isImportDeclaration(node) ||
    ts.isTypeAliasDeclaration(node)
  );
}

class Votes<Choice> {
  readonly #counts = new Map<Choice, number>();

  add(choice: Choice): void {
    this.#counts.set(choice, (this.#counts.get(choice) ?? 0) + 1);
  }

  winner(fallback: Choice): Choice {
    return [...this.#counts].sort((a, b) => b[1] - a[1])[0]?.[0] ?? fallback;
  }
}

function modulesOf(source: TS.SourceFile): Style['modules'] {
  if (/\.m[jt]s$/.test(source.fileName)) return 'esm';
  const isEsm = (statement: TS.Statement): boolean =>
    (ts.isImportDeclaration(statement) && statement.importClause?.phaseModifier !== ts.SyntaxKind.TypeKeyword) ||
    ts.isExportDeclaration(statement) ||
    (ts.isExportAssignment(statement) && !statement.isExportEquals) ||
    hasModifier(statement, ts.SyntaxKind.ExportKeyword);
  if (source.statements.some(isEsm)) return 'esm';
  const isCommonJs = /\.c[jt]s$/.test(source.fileName) || /\brequire\(|\bmodule\.exports\b/.test(source.text);
  return isCommonJs ? 'commonjs' : undefined;
}

export const styleOf: (source: TS.SourceFile) => Style = perObject((source) => {
  const { text } = source;
  const quote = new Votes<Style['quote']>();
  const semicolon = new Votes<Style['semicolon']>();
  const indent = new Votes<string>();
  const padding = new Votes<Style['padding']>();
  const trailingComma = new Votes<Style['trailingComma']>();
  const voteOnIndent = (parent: TS.Node, child: TS.Node | undefined): void => {
    const step = child && startsLine(child) ? indentOf(child).slice(indentOf(parent).length) : '';
    if (step) indent.add(step);
  };
  walk(source, (node) => {
    if (ts.isStringLiteral(node)) quote.add(text[node.getStart(source)] === '"' ? '"' : "'");
    else if (takesSemicolon(node)) semicolon.add(text[node.end - 1] === ';' ? ';' : '');
    else if (ts.isBlock(node)) voteOnIndent(node, node.statements[0]);
    else if (ts.isObjectLiteralExpression(node) || ts.isNamedImports(node) || ts.isObjectBindingPattern(node)) {
      const items: TS.NodeArray<TS.Node> = ts.isObjectLiteralExpression(node) ? node.properties : node.elements;
      if (!items[0]) return;
      voteOnIndent(node, items[0]);
      if (startsLine(items[0])) trailingComma.add(items.hasTrailingComma ? ',' : '');
      else padding.add(text[items.pos] === ' ' ? ' ' : '');
    }
  });
  return {
    quote: quote.winner("'"),
    semicolon: semicolon.winner(';'),
    indent: indent.winner('  '),
    newline: 2 * text.split('\r\n').length > text.split('\n').length + 1 ? '\r\n' : '\n',
    padding: padding.winner(' '),
    trailingComma: trailingComma.winner(','),
    typed: TYPESCRIPT_FILE.test(source.fileName),
    modules: modulesOf(source),
  };
});

/** A string literal with this value. */
export function quoted(value: string, { quote }: Style): string {
  const escaped = JSON.stringify(value).slice(1, -1);
  return quote + (quote === '"' ? escaped : escaped.replaceAll('\\"', '"').replaceAll("'", "\\'")) + quote;
}

/** `{ a, b }` on one line. */
export const braced = (items: readonly string[], { padding }: Style): string =>
  `{${padding}${items.join(', ')}${padding}}`;
