import type { JsModel } from '../../handlers/model.js';
import type { TS } from '../../project/typescript.js';
import { modulesOf } from '../../queries/dispatchers.js';
import { asNode } from '../../syntax/places.js';
import { perObject } from '../../util/memo.js';
import { fileIn } from '../kit/place.js';
import { Blocked } from '../kit/plan.js';

/** `Math.random =`, `(BigInt.prototype as any).toJSON =` and `defineProperty(Array.prototype, 'last'`. */
const PATCH =
  /\b(?:Math|JSON|(?:Number|String|BigInt|Array|Object|Map|Set|Date|RegExp)(?:\.prototype)?)(?:(?: as [^)\n]+\))?(?:\.|\[['"])(\w+)(?:['"]\])?\s*(?:\?\?|\|\|)?=[^=>]|, ['"](\w+)['"], \{)/g;

const patchedIn = perObject((module: TS.Node): string[] =>
  Array.from(module.getSourceFile().text.matchAll(PATCH), ([, assigned, defined]) => (assigned ?? defined)!),
);

/** A worker has the language's built-ins as they come, without what the server has added to them or replaced. */
export function refusePatched(model: JsModel, code: readonly TS.Node[]): void {
  const members = new Set(code.flatMap((it) => it.getText().match(/(?<=\.)\w+/g) ?? []));
  if (members.has('stringify')) members.add('toJSON');
  for (const module of modulesOf(model).keys()) {
    const name = patchedIn(asNode(module)).find((it) => members.has(it));
    if (name)
      throw new Blocked(
        `a worker would lack the \`${name}\` that ${fileIn(model.project, module.getSourceFile().fileName)} sets`,
      );
  }
}
