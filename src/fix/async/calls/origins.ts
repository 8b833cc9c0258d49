// Where a blocking call's function comes from, and how its asynchronous form is named there.
import type { AsyncForm } from '../../../catalog/async-forms.js';
import { ts, type TS } from '../../../project/typescript.js';
import { declarationAt, declarationOf, wholeOf } from '../../../syntax/declarations.js';
import { unwrap } from '../../../syntax/nodes.js';
import { memo, perObject } from '../../../util/memo.js';
import type { Draft } from '../../kit/draft.js';
import { globalAt } from '../../kit/names.js';
import { quoted } from '../../kit/style.js';
import { importOf, isAccess, loadedBy, rootOf } from '../../references/mentions.js';

export const MAKES_REQUIRE = /^(?:node:)?module$/;

/** The module that a chain of members asks of `getBuiltinModule`, or of what `createRequire` gave. */
function requestedIn(expression: TS.Expression): string | undefined {
  const node = unwrap(expression);
  if (isAccess(node)) return requestedIn(node.expression);
  if (!ts.isCallExpression(node) || !node.arguments[0] || !ts.isStringLiteralLike(node.arguments[0])) return undefined;
  const isLoader =
    node.expression.getText().endsWith('getBuiltinModule') || MAKES_REQUIRE.test(moduleOf(node.expression) ?? '');
  return isLoader ? node.arguments[0].text : undefined;
}

/** The module from which a callee comes, straight or through constants; empty for a global. */
export function moduleOf(callee: TS.Expression): string | undefined {
  const requested = requestedIn(callee);
  if (requested !== undefined) return requested;
  const root = rootOf(callee);
  if (!ts.isIdentifier(root) || root.text === 'require') return loadedBy(callee);
  const declaration = declarationOf(root);
  if (!declaration) return '';
  const variable = wholeOf(declaration);
  const isConstant = ts.isVariableDeclaration(variable) && ts.getCombinedNodeFlags(variable) & ts.NodeFlags.Const;
  return importOf(root)?.specifier ?? (isConstant && variable.initializer ? moduleOf(variable.initializer) : undefined);
}

const declaredIn = perObject<Draft, Map<string, string>>(() => new Map());

/** `const gzipAsync = promisify(gzip)`, once a file. */
export function promisified(
  draft: Draft,
  call: TS.CallExpression,
  module: string,
  form: AsyncForm,
  wish = `${form.name}Async`,
): string {
  const callee = unwrap(call.expression);
  const owner = isAccess(callee) ? callee.expression : undefined;
  const source = call.getSourceFile();
  const root = owner && rootOf(owner);
  const isInHeader =
    root && ts.isIdentifier(root) && ['*', 'default'].some((it) => draft.imported(source, module, it) === root.text);
  const target = isInHeader
    ? `${owner.getText()}.${form.name}`
    : draft.import(source, module, form.name, form.name, `${form.name}WithCallback`);
  const value = `${draft.import(source, 'util', 'promisify')}(${target})`;
  const known = source.statements
    .flatMap((it) => (ts.isVariableStatement(it) && it.end <= call.pos ? it.declarationList.declarations : []))
    .filter((it) => it.initializer && unwrap(it.initializer).getText() === value)
    .find((it) => declarationAt(call, it.name.getText()) === it);
  if (known) return known.name.getText();
  const name = memo(declaredIn(draft), source.fileName + value, () => draft.freshName(source, wish));
  const style = draft.styleAt(source);
  const parameters = `${globalAt(source, 'Parameters')}<typeof import(${quoted(module, style)}).${form.name}Sync>`;
  const cast =
    style.typed && form.resolves
      ? ` as (...args: ${parameters}) => ${globalAt(source, 'Promise')}<${form.resolves}>`
      : '';
  draft.declare(source, `const ${name} = ${value}${cast}${style.semicolon}`);
  return name;
}

export function nameOfForm(draft: Draft, call: TS.CallExpression, form: AsyncForm, module: string): string {
  const callee = unwrap(call.expression);
  if (form.method) return `${(callee as TS.PropertyAccessExpression).expression.getText()}.${form.name}`;
  if (form.promisify) return promisified(draft, call, module, form);
  const owner = isAccess(callee) && !callee.getText().endsWith('.native') ? callee.expression : undefined;
  const home = form.module ?? module;
  const known =
    form.module &&
    (draft.imported(call, home, form.name) ??
      withMember(draft.imported(call, home, 'default') ?? draft.imported(call, home, '*'), form.name));
  if (known) return known;
  const member = form.member ?? form.name;
  if (owner) return member ? `${owner.getText()}.${member}` : owner.getText();
  if (form.onDefault) return `${draft.import(call, home, 'default', 'fs', 'fsExtra')}.${form.name}`;
  const wish =
    form.name === 'default' ? home.replace(/-(\w)/g, (_, letter: string) => letter.toUpperCase()) : form.name;
  return draft.import(call, home, form.name, wish, `${wish}Async`);
}

const withMember = (owner: string | undefined, name: string): string | undefined => owner && `${owner}.${name}`;
