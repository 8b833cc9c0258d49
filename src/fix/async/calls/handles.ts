// A descriptor that stays in its function becomes a `FileHandle`, with all its calls at once.
import { asyncFormOf } from '../../../catalog/async-forms.js';
import type { JsModel } from '../../../handlers/model.js';
import { ts, type TS } from '../../../project/typescript.js';
import { declarationOf } from '../../../syntax/declarations.js';
import { consumerOf, enclosingFunction, isOperation } from '../../../syntax/nodes.js';
import { referencesTo, walk } from '../../kit/names.js';
import { isOnlyTested } from '../chain/consumers.js';
import { takeField } from '../chain/waiting.js';
import { nameOfForm } from './origins.js';
import { blockingCallsAt, type Rewrite, type Site } from './sites.js';

const OPEN = 'fs.openSync';

const pathAt = (model: JsModel, node: TS.Node | undefined): string =>
  (node && blockingCallsAt(model, node)[0]?.callee.path) ?? '';

/** The variable that a call fills with a descriptor, or takes one from. */
function variableOf({ node, path }: Site): TS.VariableDeclaration | undefined {
  const user = node.parent;
  const holder = isOperation(user, ts.SyntaxKind.EqualsToken) ? user.left : (user as TS.VariableDeclaration).name;
  const name = path === OPEN ? holder : node.arguments[0];
  const declaration = name && ts.isIdentifier(name) ? declarationOf(name) : undefined;
  return declaration && ts.isVariableDeclaration(declaration) && enclosingFunction(declaration)
    ? declaration
    : undefined;
}

/** The calls that open or use a variable's descriptor; undefined where anything else needs it as a number. */
function callsOn(model: JsModel, { name, initializer }: TS.VariableDeclaration): TS.Node[] | undefined {
  const isEmpty = (value: TS.Node | undefined): boolean => !value || /^(?:null|undefined)$/.test(value.getText());
  const values = [initializer];
  const calls: TS.Node[] = [];
  for (const use of referencesTo(name as TS.Identifier)) {
    const user = use.parent;
    const other = ts.isBinaryExpression(user) ? (user.left === use ? user.right : user.left) : undefined;
    if (isOperation(user, ts.SyntaxKind.EqualsToken) && user.left === use) values.push(user.right);
    else if (ts.isCallExpression(user) && user.arguments[0] === use && asyncFormOf(pathAt(model, user))?.ofHandle)
      calls.push(user);
    else if (!isOnlyTested(use) || !isEmpty(other) || ts.isTypeOfExpression(user)) return undefined;
  }
  const openers = values.filter((it): it is TS.Expression => !isEmpty(it));
  return openers.length > 0 && openers.every((it) => pathAt(model, it) === OPEN) ? [...openers, ...calls] : undefined;
}

export function rewriteOnHandle(model: JsModel, site: Site): Rewrite | undefined {
  const { node, path, module } = site;
  const { ofHandle, field } = asyncFormOf(path)!;
  const variable = path === OPEN || ofHandle ? variableOf(site) : undefined;
  const companions = variable && callsOn(model, variable);
  if (!companions) return undefined;
  const write: Rewrite['write'] = (draft) => {
    if (!ofHandle) {
      const name = nameOfForm(draft, node, { name: 'open', module: 'fs/promises', member: 'promises.open' }, module);
      draft.replace(node.expression, name);
      walk(variable.type ?? variable.name, (type) => {
        if (type.kind === ts.SyntaxKind.NumberKeyword)
          draft.replace(type, draft.importType(node, 'fs/promises', 'FileHandle'));
      });
      return { name };
    }
    const [descriptor, next] = node.arguments;
    const name = `${descriptor!.getText()}.${ofHandle}`;
    draft.replace(node.expression, name);
    draft.replaceRange(node, { start: descriptor!.getStart(), end: next?.getStart() ?? node.arguments.end }, '');
    const isAwaited = field !== undefined && !ts.isExpressionStatement(consumerOf(node));
    if (isAwaited) takeField(draft, node, field);
    return { name, isAwaited };
  };
  return { site, companions, write };
}
