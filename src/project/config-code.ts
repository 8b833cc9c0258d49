// Reads what a configuration file such as vite.config.ts spells out. It is never run, so the rest is left out.
import { posix } from 'node:path';
import { folderOf, resolvePath } from './paths.js';
import { ts, type TS } from './typescript.js';
import { fieldsOf } from './view.js';

/** Ends the reading of names that are defined by each other, or that double at each step. */
const LIMITS = { steps: 20_000, depth: 100 };

/** A pattern that only anchors a prefix, as `/^@\/(.*)$/` does. */
const PREFIX_PATTERN = /^\/\^((?:[\w@#~-]|\\[^\w])+)(?:\(\.[*+]\))?\$?\/\w*$/;

/** The file's default export as plain data. A path that is computed from the file's own is absolute. */
export function configIn(tree: TS.SourceFile): unknown {
  const file = tree.fileName;
  const folder = folderOf(file);
  const known: Record<string, string> = {
    __dirname: folder,
    'import.meta.dirname': folder,
    'import.meta.dir': folder,
    'process.cwd()': folder,
    __filename: file,
    'import.meta.filename': file,
    'import.meta.url': file,
  };
  let [steps, depth] = [0, 0];

  function read(node: TS.Node | undefined): unknown {
    if (!node || steps++ > LIMITS.steps || depth > LIMITS.depth) return undefined;
    depth++;
    const value = valueOf(node);
    depth--;
    return value;
  }

  function valueOf(node: TS.Node): unknown {
    if (ts.isStringLiteralLike(node)) return node.text;
    if (ts.isRegularExpressionLiteral(node)) return PREFIX_PATTERN.exec(node.text)?.[1]?.replaceAll('\\', '');
    if (node.kind === ts.SyntaxKind.FalseKeyword) return false;
    if (ts.isObjectLiteralExpression(node)) return Object.fromEntries(node.properties.flatMap(entriesOf));
    if (ts.isArrayLiteralExpression(node)) return node.elements.flatMap(read);
    if (ts.isTemplateExpression(node))
      return joined([node.head.text, ...node.templateSpans.flatMap((it) => [read(it.expression), it.literal.text])]);
    if (ts.isConditionalExpression(node)) return read(node.whenTrue) ?? read(node.whenFalse);
    if (ts.isBinaryExpression(node)) {
      const [left, right] = [read(node.left), read(node.right)];
      return node.operatorToken.kind === ts.SyntaxKind.PlusToken ? joined([left, right]) : (left ?? right);
    }
    if (ts.isFunctionLike(node)) return read((node as TS.FunctionLikeDeclaration).body);
    if (ts.isBlock(node)) return read(node.statements.findLast(ts.isReturnStatement));
    if (Object.hasOwn(known, node.getText())) return known[node.getText()];
    if (ts.isIdentifier(node)) return read(definitionOf(node));
    if (ts.isCallOrNewExpression(node)) return resultOf(node);
    if (ts.isPropertyAccessExpression(node)) {
      const owner = read(node.expression);
      return typeof owner === 'string' ? owner : fieldsOf(owner)[node.name.text];
    }
    // Parentheses, casts, `await`, `return` and the like.
    return read((node as TS.ParenthesizedExpression).expression);
  }

  function entriesOf(member: TS.ObjectLiteralElementLike): [string, unknown][] {
    if (ts.isSpreadAssignment(member)) return Object.entries(fieldsOf(read(member.expression)));
    const key = ts.isComputedPropertyName(member.name) ? read(member.name) : member.name.text;
    const value = ts.isPropertyAssignment(member) ? member.initializer : member.name;
    return typeof key === 'string' ? [[key, read(value)]] : [];
  }

  /** A call that is given options stands for them, as `defineConfig` does. One that is given strings makes a path. */
  function resultOf(call: TS.CallExpression | TS.NewExpression): unknown {
    const args = call.arguments?.map(read) ?? [];
    const options = args.filter((it) => typeof it === 'object');
    if (args.length === 0) return read(call.expression);
    if (options.length > 0) return options.length === 1 ? options[0] : options;
    if (!args.every((it) => typeof it === 'string')) return undefined;
    const callee = call.expression.getText();
    if (callee.endsWith('URL')) return resolvePath(folder, args[0]!);
    if (callee.endsWith('dirname')) return folderOf(args[0]!);
    return callee.endsWith('join') ? posix.join(...args) : args.reduce(resolvePath, folder);
  }

  return read(tree.statements.map(exportedBy).findLast((it) => it !== undefined));
}

const joined = (parts: readonly unknown[]): string | undefined =>
  parts.every((part) => typeof part === 'string') ? parts.join('') : undefined;

function exportedBy(statement: TS.Statement): TS.Node | undefined {
  if (ts.isExportAssignment(statement)) return statement.expression;
  if (ts.isFunctionDeclaration(statement))
    return ts.getCombinedModifierFlags(statement) & ts.ModifierFlags.Default ? statement : undefined;
  if (!ts.isExpressionStatement(statement) || !ts.isBinaryExpression(statement.expression)) return undefined;
  return statement.expression.left.getText() === 'module.exports' ? statement.expression.right : undefined;
}

/** The function, or the variable's first value, that a name stands for. */
function definitionOf(name: TS.Identifier): TS.Node | undefined {
  for (let scope: TS.Node | undefined = name; scope; scope = scope.parent) {
    for (const statement of ts.isBlock(scope) || ts.isSourceFile(scope) ? scope.statements : []) {
      if (ts.isFunctionDeclaration(statement) && statement.name?.text === name.text) return statement;
      const variables = ts.isVariableStatement(statement) ? statement.declarationList.declarations : [];
      const variable = variables.find((it) => it.name.getText() === name.text);
      if (variable) return variable.initializer;
    }
  }
  return undefined;
}

/** Every value under a dotted key, at any depth, since a plugin or an environment may hold it. Tests' settings aside. */
export function settingsAt(config: unknown, key: string, depth = 0): unknown[] {
  if (depth > 8) return [];
  const own = key.split('.').reduce((value, name) => fieldsOf(value)[name], config);
  const inner = Object.entries(fieldsOf(config)).flatMap(([name, value]) =>
    /^\$?test$/.test(name) ? [] : settingsAt(value, key, depth + 1),
  );
  return own === undefined ? inner : [own, ...inner];
}
