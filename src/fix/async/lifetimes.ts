import { perObject } from '../../project/memo.js';
import { ts, type TS } from '../../project/typescript.js';
import { byKind, FUNCTION_KINDS } from '../../syntax/by-kind.js';
import { consumerOf, literalName } from '../../syntax/nodes.js';
import { mentionsIn, referencesTo } from '../kit/names.js';
import { exportAt, outermost } from './mentions.js';
import { exportedName } from './modules.js';

/** Whether a file may export a variable other than by a modifier on its declaration. */
const exportsByName = perObject(
  ({ statements, text }: TS.SourceFile) =>
    text.includes('exports') || statements.some((it) => ts.isExportDeclaration(it) || ts.isExportAssignment(it)),
);

export function isExported(declaration: TS.Declaration): boolean {
  if (exportedName(declaration) !== undefined) return true;
  const source = declaration.getSourceFile();
  const name = literalName((declaration as TS.NamedDeclaration).name) ?? '';
  return exportsByName(source) && (mentionsIn(source).get(name) ?? []).some((it) => exportAt(it) !== undefined);
}

const isHandedOut = perObject((fn: TS.FunctionLikeDeclaration): boolean => {
  const name = ts.isFunctionDeclaration(fn) ? fn.name : (outermost(fn).parent as TS.VariableDeclaration).name;
  const isNamed = name && ts.isIdentifier(name) && !ts.isPropertyAssignment(name.parent);
  const places: readonly TS.Node[] = isNamed ? referencesTo(name) : [fn];
  return places.some(
    (place) =>
      ts.isObjectLiteralElement(place) ||
      ts.isObjectLiteralElement(place.parent) ||
      ts.isReturnStatement(consumerOf(place)),
  );
});

const functionKindOf = byKind({ function: FUNCTION_KINDS });

/** Whether a variable is used by a function that its owner hands out, as a factory's is. */
export function isCapturedForLater(identifier: TS.Node, owner: TS.Node): boolean {
  for (let node: TS.Node | undefined = identifier.parent; node && node !== owner; node = node.parent) {
    if (functionKindOf(node) && isHandedOut(node as TS.FunctionLikeDeclaration)) return true;
  }
  return false;
}
