// The asynchronous form of one blocking call.
import { definedPart, merge, NOTHING, numbersOf } from '../../../analysis/domain/values.js';
import type { LibraryCall } from '../../../analysis/types.js';
import { asyncFormOf, OLD_SPELLING, type AsyncForm } from '../../../catalog/async-forms.js';
import { lastMemberOf, rootOf as rootOfPath } from '../../../catalog/paths.js';
import type { JsModel } from '../../../handlers/model.js';
import { calleeText } from '../../../javascript/language/names.js';
import { ts, type TS } from '../../../project/typescript.js';
import { optionOf } from '../../../queries/options.js';
import { consumerOf, unwrap } from '../../../syntax/nodes.js';
import type { Draft } from '../../kit/draft.js';
import { addArgument, addProperty, literalIn, propertyIn } from '../../kit/options.js';
import { Blocked } from '../../kit/plan.js';
import { braced, quoted } from '../../kit/style.js';
import { importOf, isAccess, memberName } from '../../references/mentions.js';
import { takeField } from '../chain/waiting.js';
import { rewriteOfCommand } from './commands.js';
import { existenceTestAt } from './counterparts.js';
import { rewriteOnHandle } from './handles.js';
import { IGNORE_MISSING, REPLACE_FILE } from './helpers.js';
import { MAKES_REQUIRE, moduleOf, nameOfForm } from './origins.js';
import { blockingCallsAt, isPlainObject, openerOf, type Rewrite, type Site } from './sites.js';

/** The argument that is nothing but `{ option: false }`. */
function soleOption(call: TS.CallExpression, option: string): TS.Expression {
  const literal = literalIn(call.arguments[1]);
  const property = literal?.properties.length === 1 ? propertyIn(literal, option) : undefined;
  if (!property || !/false$/.test(property.getText())) throw new Blocked(`the asynchronous form ignores \`${option}\``);
  return call.arguments[1]!;
}

function closeStdin(
  draft: Draft,
  call: TS.CallExpression,
  calls: readonly LibraryCall[],
  options: readonly string[],
): void {
  if (options.some((name) => optionOf(calls[0]!, name).length > 0)) return;
  const style = draft.styleAt(call);
  const property = `${options[0]}: ${quoted('', style)}`;
  const literal = literalIn(call.arguments.at(-1));
  if (literal) addProperty(draft, literal, property);
  else addArgument(draft, call, call.arguments.length, braced([property], style));
}

const hasOption = (call: LibraryCall, name: string): boolean =>
  optionOf(call, name).some((atom) =>
    atom.kind === 'constant' ? Boolean(atom.value) : atom.kind !== 'unknown' || atom.sort !== 'any',
  );

/** `paths.filter(existsSync)` has its finding at the method. */
const IS_INDIRECT = /(?:^|\.)(?:call|apply|map|flatMap|filter|find|findIndex|some|every|forEach|then)$/;

/** Throws `Blocked` unless the node plainly calls the library, so that its callee can be replaced. */
function siteAt(model: JsModel, node: TS.Node): Site {
  const calls = blockingCallsAt(model, node);
  const { path } = calls[0]!.callee;
  if (!ts.isCallExpression(node) || !(asyncFormOf(path) ?? path.startsWith('child_process.')))
    throw new Blocked(`\`${calleeText(node)}\` has no asynchronous form that gives the same`);
  const callee = unwrap(node.expression);
  const module = asyncFormOf(path)?.method ? '' : moduleOf(callee);
  const isAlone = model.eventsAt(node).every((it) => it.kind === 'library' && it.callee.path === path);
  const isOwn =
    module !== undefined &&
    !MAKES_REQUIRE.test(module) &&
    (module !== '' || isAccess(callee)) &&
    model.project.resolve(module, node.getSourceFile().fileName) === undefined;
  const isSpelled =
    !node.arguments.some(ts.isSpreadElement) && !ts.isOptionalChain(node) && !IS_INDIRECT.test(calleeText(node));
  if (!isAlone || !isOwn || !isSpelled)
    throw new Blocked(`\`${calleeText(node)}\` is called indirectly, and may be replaced`);

  const spelled = isAccess(callee) ? memberName(callee) : ts.isIdentifier(callee) ? importOf(callee)?.name : undefined;
  const isOld = OLD_SPELLING.test(spelled ?? '') && spelled !== lastMemberOf(path);
  if (isOld) throw new Blocked(`the asynchronous form of \`${calleeText(node)}\` depends on its version`);
  return { node, calls, path, module };
}

/** Whether a write gives nothing that a new file could not take too, such as a flag. */
const isReplaceable = ({ node, calls, path }: Site): boolean =>
  /^fs(?:-extra)?\.writeFileSync$/.test(path) &&
  calls.every((call) => optionOf(call, 'flag').length === 0 || !isPlainObject(calls, 2)) &&
  node.arguments.length <= 3;

function rewriteByForm(model: JsModel, site: Site, usual: AsyncForm): Rewrite {
  const { node, calls, path, module } = site;
  const first = definedPart(merge(calls.map(({ args }) => args[0] ?? NOTHING)));
  const isStream = numbersOf(first).length > 0 || /\.fd$/.test(node.arguments[0]?.getText() ?? '');
  if (rootOfPath(path).startsWith('fs') && isStream) throw new Blocked('it uses a descriptor that other code shares');
  const form = (openerOf(first) ? usual.forDescriptor : undefined) ?? usual;
  const difference = usual.differs?.find(
    ({ option, fatal }) =>
      option === undefined || calls.some((it) => (fatal ? optionOf(it, option).length > 0 : hasOption(it, option))),
  );
  if (difference?.fatal) throw new Blocked(difference.how);
  const { missingOption, field } = form;
  const dropped =
    missingOption && calls.some((it) => optionOf(it, missingOption).length > 0)
      ? soleOption(node, missingOption)
      : undefined;
  const last = node.arguments.length - 1;
  if (node.arguments.length < (form.fewestArguments ?? (form.arity ?? 0) - 1))
    throw new Blocked('the asynchronous form takes other arguments');
  if (form.closeStdin && last > 0 && !literalIn(node.arguments[last]) && (last > 1 || isPlainObject(calls, last)))
    throw new Blocked("its options are made elsewhere, and the child's stdin must be closed");

  const isAwaited = field !== undefined && !ts.isExpressionStatement(consumerOf(node));
  const write: Rewrite['write'] = (draft, { isReadBack }) => {
    const name = form.isMissing
      ? existenceTestAt(draft, node)
      : isReadBack && form === usual && isReplaceable(site)
        ? draft.helper(node, REPLACE_FILE)
        : nameOfForm(draft, node, form, module);
    draft.replace(node.expression, name);
    if (node.arguments.length < (form.arity ?? 0)) addArgument(draft, node, last + 1, 'null');
    if (form.closeStdin) closeStdin(draft, node, calls, form.closeStdin);
    if (dropped) {
      draft.replaceRange(node, { start: node.arguments[0]!.end, end: dropped.end }, '');
      draft.wrap(node, '', `.catch(${draft.helper(node, IGNORE_MISSING)})`);
    }
    if (isAwaited) takeField(draft, node, field);
    return { name, isAwaited };
  };
  return { site, caveat: difference?.how, write };
}

/** Throws `Blocked` where the call has no asynchronous form that keeps its contract. */
export function rewriteOf(model: JsModel, node: TS.Node): Rewrite {
  const site = siteAt(model, node);
  const form = asyncFormOf(site.path);
  return form ? (rewriteOnHandle(model, site) ?? rewriteByForm(model, site, form)) : rewriteOfCommand(model, site);
}
