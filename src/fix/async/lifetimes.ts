import { consumerOf, enclosingFunction, literalName, perObject } from '../../flow/syntax.js';
import { ts, type TS } from '../../project/typescript.js';
import { mentionsIn, referencesTo } from '../kit/names.js';
import { exportAt, outermost } from './mentions.js';
import { exportedName } from './modules.js';

export const isExported = perObject((declaration: TS.Declaration): boolean => {
  const name = literalName((declaration as TS.NamedDeclaration).name) ?? '';
  const mentions = mentionsIn(declaration.getSourceFile()).get(name) ?? [];
  return exportedName(declaration) !== undefined || mentions.some((it) => exportAt(it) !== undefined);
});

/** Whether a variable is used by a function that its owner hands out, as a factory's is. */
export function isCapturedForLater(identifier: TS.Node, owner: TS.Node): boolean {
  for (let fn = enclosingFunction(identifier); fn && fn !== owner; fn = enclosingFunction(fn)) {
    const name = ts.isFunctionDeclaration(fn) ? fn.name : (outermost(fn).parent as TS.VariableDeclaration).name;
    const isNamed = name && ts.isIdentifier(name) && !ts.isPropertyAssignment(name.parent);
    const places: TS.Node[] = isNamed ? referencesTo(name) : [fn];
    const isHandedOut = (place: TS.Node): boolean =>
      ts.isObjectLiteralElement(place) ||
      ts.isObjectLiteralElement(place.parent) ||
      ts.isReturnStatement(consumerOf(place));
    if (places.some(isHandedOut)) return true;
  }
  return false;
}
