import { TYPESCRIPT_FILE } from '../../project/paths.js';
import { ts, type TS } from '../../project/typescript.js';
import { byKind } from '../../syntax/by-kind.js';
import { hasModifier } from '../../syntax/nodes.js';
import { perObject } from '../../util/memo.js';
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
  /** It is JavaScript that TypeScript checks. */
  checked: boolean;
  /** Undefined where it neither imports nor exports, and its package decides. */
  modules: 'esm' | 'commonjs' | undefined;
}

export const lineStart = (text: string, offset: number): number =>
  offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1;

const indentAt = (text: string, offset: number): string =>
  /^[ \t]*/.exec(text.slice(lineStart(text, offset), offset))![0];

/** The blanks that begin the line on which a node starts. */
export const indentOf = (node: TS.Node): string => indentAt(node.getSourceFile().text, node.getStart());

export function startsLine(node: TS.Node): boolean {
  const start = node.getStart();
  return lineStart(node.getSourceFile().text, start) + indentOf(node).length === start;
}

const showsStyleOf = byKind({
  quote: ['StringLiteral'],
  semicolon: [
    'VariableStatement',
    'ExpressionStatement',
    'ImportDeclaration',
    'TypeAliasDeclaration',
    'ReturnStatement',
    'ThrowStatement',
    'BreakStatement',
    'ContinueStatement',
  ],
  indent: ['Block'],
  list: ['ObjectLiteralExpression', 'NamedImports', 'ObjectBindingPattern'],
});

/** A kind of statement that a semicolon may end. */
export const takesSemicolon = (node: TS.Node): boolean => showsStyleOf(node) === 'semicolon';

class Votes<Choice> {
  readonly #counts = new Map<Choice, number>();

  add(choice: Choice): void {
    this.#counts.set(choice, (this.#counts.get(choice) ?? 0) + 1);
  }

  winner(fallback: Choice): Choice {
    return [...this.#counts].sort((a, b) => b[1] - a[1])[0]?.[0] ?? fallback;
  }
}

export const isTyped = (node: TS.Node): boolean => TYPESCRIPT_FILE.test(node.getSourceFile().fileName);

export function modulesOf(source: TS.SourceFile): Style['modules'] {
  if (/\.m[jt]s$/.test(source.fileName)) return 'esm';
  const isEsm = (statement: TS.Statement): boolean =>
    (ts.isImportDeclaration(statement) && statement.importClause?.phaseModifier !== ts.SyntaxKind.TypeKeyword) ||
    (ts.isExportDeclaration(statement) && !statement.isTypeOnly) ||
    (ts.isExportAssignment(statement) && !statement.isExportEquals) ||
    (hasModifier(statement, ts.SyntaxKind.ExportKeyword) &&
      !ts.isTypeAliasDeclaration(statement) &&
      !ts.isInterfaceDeclaration(statement));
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
  /** Tells whether the child begins a line. */
  const voteOnIndent = (parent: TS.Node, child: TS.Node): boolean => {
    const start = child.getStart(source);
    const blanks = indentAt(text, start);
    if (lineStart(text, start) + blanks.length !== start) return false;
    const step = blanks.slice(indentAt(text, parent.getStart(source)).length);
    if (step) indent.add(step);
    return true;
  };
  walk(source, (node) => {
    const shown = showsStyleOf(node);
    if (shown === 'quote') quote.add(text[node.end - 1] === '"' ? '"' : "'");
    else if (shown === 'semicolon') semicolon.add(text[node.end - 1] === ';' ? ';' : '');
    else if (shown !== undefined) {
      const { statements, properties, elements } = node as TS.Node &
        Partial<Record<'statements' | 'properties' | 'elements', TS.NodeArray<TS.Node>>>;
      const items = (statements ?? properties ?? elements)!;
      const isSpread = items[0] && voteOnIndent(node, items[0]);
      if (shown !== 'list' || !items[0]) return;
      if (isSpread) trailingComma.add(items.hasTrailingComma ? ',' : '');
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
    typed: isTyped(source),
    checked: !isTyped(source) && /^\s*\/\/+\s*@ts-check\b/m.test(text),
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
