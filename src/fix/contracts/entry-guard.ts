// Makes an entry guard compare real paths.
import type { EntryGuard } from '../../analysis/syntax/contracts.js';
import type { JsModel } from '../../handlers/model.js';
import { LinkedStart, type ProgramName } from '../../javascript/language/entry-guards.js';
import { ts, type TS } from '../../project/typescript.js';
import { calleeAt } from '../../queries/entry-guards.js';
import { lastNameOf, testsEquality } from '../../syntax/expressions.js';
import { enclosingFunction, unwrap } from '../../syntax/nodes.js';
import { asNode } from '../../syntax/places.js';
import type { Draft } from '../kit/draft.js';
import { Blocked } from '../kit/plan.js';
import { render } from '../kit/template.js';
import type { Fix } from '../types.js';
import { allOf, judgedFix, SAFE, unproven } from '../verdict.js';

const HELPER = `
/** Whether two paths lead to one file. npm starts a command through a link. */
function isSameFile(first: string | null | undefined, second: string | null | undefined): boolean {
  if (!first || !second) return false;
  try {
    return first === second || realpathSync(first) === realpathSync(second);
  } catch {
    return false;
  }
}`;

/** The path inside `file://${path}` or `pathToFileURL(path).href`. */
function pathWithin(expression: TS.Expression): TS.Expression | undefined {
  const node = unwrap(expression);
  if (ts.isTemplateExpression(node)) return node.templateSpans[0]?.expression;
  if (ts.isBinaryExpression(node)) return node.operatorToken.kind === ts.SyntaxKind.PlusToken ? node.right : undefined;
  if (ts.isPropertyAccessExpression(node))
    return ts.isMetaProperty(node.expression) ? undefined : pathWithin(node.expression);
  if (!ts.isCallOrNewExpression(node)) return undefined;
  const [first] = node.arguments ?? [];
  const name = lastNameOf(node.expression);
  if (name === 'toString') return pathWithin(node.expression);
  return first && (name === 'pathToFileURL' ? first : (pathWithin(first) ?? (name === 'URL' ? first : undefined)));
}

export function compareRealPaths(model: JsModel, draft: Draft, { test, comparisons }: EntryGuard): Fix {
  const start = new LinkedStart((call) => calleeAt(model, call) as TS.Node | undefined);
  // This gives the parameters of a helper their values.
  start.valueOf(asNode(test) as TS.Expression);
  const operandsOf = (node: TS.Node): (ProgramName & { node: TS.Expression })[] =>
    (ts.isBinaryExpression(node) ? [node.left, node.right] : []).flatMap((side) => {
      const name = start.nameOf(side);
      return name && name.form !== 'name' ? { ...name, node: side } : [];
    });
  const exact = comparisons.map(asNode).find((it) => operandsOf(it).length === 2);
  const node = exact ?? asNode(comparisons[0]!);
  const source = node.getSourceFile();
  const isOwn = source === test.getSourceFile() && !enclosingFunction(node)?.parameters.length;
  const toPath = (url: string): string => `${draft.import(node, 'url', 'fileURLToPath')}(${url})`;

  const pathOf = ({ node: side, form, of }: ProgramName & { node: TS.Expression }): string => {
    const inner = form === 'url' ? pathWithin(side) : side;
    if (inner && start.nameOf(inner)?.form === 'path') return inner.getText();
    if (of === 'link') throw new Blocked('the URL of `argv[1]` is made elsewhere');
    return toPath(side.getText());
  };
  const ownPath = (): string => {
    const { modules, typed } = draft.styleAt(node);
    // TypeScript's imports may be compiled to CommonJS.
    const isModule = modules === 'esm' && (!typed || source.text.includes('import.meta'));
    if (!isOwn || (!isModule && modules !== 'commonjs'))
      throw new Blocked("it compares a part of the path, and the file's own is not at hand");
    return isModule ? toPath('import.meta.url') : '__filename';
  };
  const paths = exact ? operandsOf(exact).map(pathOf) : ['process.argv[1]', ownPath()];
  const isSameFile = draft.freshName(source, 'isSameFile');
  const realpathSync = draft.import(source, 'fs', 'realpathSync');
  draft.declare(node, render(HELPER, draft.styleAt(node), { isSameFile, realpathSync }));
  const isNegated = ts.isBinaryExpression(node) && !testsEquality(node);
  draft.replace(node, `${isNegated ? '!' : ''}${isSameFile}(${paths.join(', ')})`);

  const verdict = allOf(
    () => (isOwn ? SAFE : unproven('the comparison may serve other files too')),
    () => (exact ? SAFE : unproven('a part of the path also matches other files, which then no longer start it')),
  );
  const difference = 'What it guards runs where this file is started, directly or through a link';
  return { ...judgedFix('Compare real paths', verdict, [difference], draft.edits()), retypes: true };
}
