import type { Call } from '../../flow/types.js';
import type { Model } from '../../handlers/types.js';
import { perObject } from '../../project/memo.js';
import { ts, type TS } from '../../project/typescript.js';
import { byKind, FUNCTION_KINDS } from '../../syntax/by-kind.js';
import { mentionsIn } from '../../syntax/mentions.js';
import { consumerOf, contains, enclosingFunction, literalName } from '../../syntax/nodes.js';
import { referencesTo } from '../kit/names.js';
import { perPair } from '../kit/per-pair.js';
import { isTick } from './concurrent.js';
import { exportAt, outermost, WHOLE } from './mentions.js';
import { exportedName } from './modules.js';

/** Whether a file may export a variable other than by a modifier on its declaration. */
const exportsByName = perObject(
  ({ statements, text }: TS.SourceFile) =>
    text.includes('exports') || statements.some((it) => ts.isExportDeclaration(it) || ts.isExportAssignment(it)),
);

/** The name by which other modules know a top-level variable, if they do. A default export keeps its own. */
export function publicNameOf(declaration: TS.Declaration): string | undefined {
  const source = declaration.getSourceFile();
  const name = literalName((declaration as TS.NamedDeclaration).name) ?? '';
  if (exportedName(declaration) !== undefined) return name;
  const names = exportsByName(source) ? (mentionsIn(source).get(name) ?? []).flatMap((it) => exportAt(it) ?? []) : [];
  return names.some((it) => it === name || it === 'default' || it === WHOLE) ? name : names[0];
}

const placesOf = perObject((fn: TS.FunctionLikeDeclaration): readonly TS.Node[] => {
  const name = ts.isFunctionDeclaration(fn) ? fn.name : (outermost(fn).parent as TS.VariableDeclaration).name;
  const isNamed = name && ts.isIdentifier(name) && !ts.isPropertyAssignment(name.parent);
  return isNamed ? referencesTo(name) : [fn];
});

const handsOut = (place: TS.Node): boolean =>
  ts.isObjectLiteralElement(place) ||
  ts.isObjectLiteralElement(place.parent) ||
  ts.isReturnStatement(consumerOf(place));

/** A handler and the ticks of an interval are called again, whether or not the last call has ended. */
const recurs = (call: Call): boolean => call.via === 'handler' || isTick(call);

/** Whether a function outlives the call that makes it, itself or as the helper of one that does. */
const isHandedOut = perPair((model: Model, start: TS.Node): boolean => {
  const functions = new Set([start]);
  const maker = enclosingFunction(start);
  for (const fn of functions) {
    const places = placesOf(fn as TS.FunctionLikeDeclaration);
    if (places.some(handsOut) || model.callsTo(fn).some(recurs)) return true;
    for (const place of places) {
      for (let user = enclosingFunction(place); user && user !== maker; user = enclosingFunction(user)) {
        if (!maker || contains(maker, user)) functions.add(user);
      }
    }
  }
  return false;
});

const functionKindOf = byKind({ function: FUNCTION_KINDS });

/** Whether a variable is used by a function that its owner hands out, as a factory's is. */
export function isCapturedForLater(model: Model, identifier: TS.Node, owner: TS.Node): boolean {
  for (let node: TS.Node | undefined = identifier.parent; node && node !== owner; node = node.parent) {
    if (functionKindOf(node) && isHandedOut(model, node)) return true;
  }
  return false;
}
