import { ts, type TS } from '../../../project/typescript.js';
import { declarationOf } from '../../../syntax/declarations.js';
import { bindingsOf } from '../../kit/bindings.js';
import type { Draft } from '../../kit/draft.js';
import { referencesTo } from '../../kit/names.js';
import { linesOf } from '../../kit/splices.js';
import { rootOf } from '../../references/mentions.js';
import { exportedName } from '../../references/modules.js';

type Local = (TS.VariableDeclaration | TS.BindingElement) & { name: TS.Identifier };

/** The variable through which a call reaches its library, where that is no top-level import, which the draft tidies. */
function localBehind(call: TS.Node): Local | undefined {
  const root = ts.isCallExpression(call) ? rootOf(call.expression) : undefined;
  const local = root && ts.isIdentifier(root) ? declarationOf(root) : undefined;
  if (!local || !(ts.isVariableDeclaration(local) || ts.isBindingElement(local))) return undefined;
  const isImport = bindingsOf(call.getSourceFile()).some((binding) => binding.local === local.name);
  return isImport || exportedName(local) !== undefined ? undefined : (local as Local);
}

/** Removes the variables, such as `const { execSync } = await import(…)`, that only these callees used. */
export function removeLeftovers(draft: Draft, calls: readonly TS.CallExpression[]): void {
  const gone = new Set<TS.Node>(calls.map((call) => rootOf(call.expression)));
  const locals = new Set(calls.flatMap((call) => localBehind(call) ?? []));
  const unused = new Set<TS.Node>([...locals].filter(({ name }) => referencesTo(name).every((it) => gone.has(it))));
  for (const local of unused) {
    const siblings: readonly TS.Node[] = ts.isBindingElement(local) ? local.parent.elements : [local];
    const list = (ts.isBindingElement(local) ? local.parent.parent : local).parent;
    const index = siblings.indexOf(local);
    const lastKept = siblings.findLastIndex((it) => !unused.has(it));
    if (lastKept > index)
      draft.replaceRange(local, { start: local.getStart(), end: siblings[index + 1]!.getStart() }, '');
    else if (lastKept >= 0) draft.replaceRange(local, { start: siblings[index - 1]!.end, end: local.end }, '');
    else if (ts.isVariableDeclarationList(list) && list.declarations.length === 1) {
      draft.replaceRange(local, linesOf(list.parent), '');
    }
  }
}
