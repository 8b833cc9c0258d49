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
import { judgedFix, SAFE, unproven } from '../verdict.js';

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
  if (ts.isPropertyAccessExpression(node)) return ts.isMetaProperty(node.expression) ? undefined : pathWithin(node.expression);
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
  const node = comparisons.map(asNode).find((it) => operandsOf(it).length === 2);
  if (!node) throw new Blocked('it compares only a part of the path');

  const pathOf = ({ node: side, form, of }: ProgramName & { node: TS.Expression }): string => {
    const inner = form === 'url' ? pathWithin(side) : side;
    if (inner && start.nameOf(inner)?.form === 'path') return inner.getText();
    if (of === 'link') throw new Blocked('the URL of `argv[1]` is made elsewhere');
    return `${draft.import(node, 'url', 'fileURLToPath')}(${side.getText()})`;
  };
  const source = node.getSourceFile();
  const paths = operandsOf(node).map(pathOf);
  const isSameFile = draft.freshName(source, 'isSameFile');
  const realpathSync = draft.import(source, 'fs', 'realpathSync');
  draft.declare(node, render(HELPER, draft.styleAt(node), { isSameFile, realpathSync }));
  draft.replace(node, `${testsEquality(node as TS.BinaryExpression) ? '' : '!'}${isSameFile}(${paths.join(', ')})`);

  const isOwn = source === test.getSourceFile() && !enclosingFunction(node)?.parameters.length;
  const verdict = isOwn ? SAFE : unproven('the comparison may serve other files too');
  return judgedFix('Compare real paths', verdict, ['Each file that it guards then runs when it is started through a link'], draft.edits());
}
