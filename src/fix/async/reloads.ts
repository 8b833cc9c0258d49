import { perObject } from '../../flow/syntax.js';
import type { Model } from '../../handlers/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { actionsIn } from './body.js';
import { concurrentFunctionsIn } from './concurrent.js';
import { mayShareProcess } from './modules.js';
import type { File } from './resources.js';

const requiresIn = perObject((model: Model) =>
  [...concurrentFunctionsIn(model)]
    .flatMap((fn) => actionsIn(fn).calls)
    .filter(
      ({ expression }) =>
        expression.kind === ts.SyntaxKind.ImportKeyword ||
        (ts.isIdentifier(expression) && expression.text === 'require'),
    ),
);

const nameIn = (path: string): string => path.split(/[\\/]/).at(-1)!;

/** A `require` or `import()` that may read a JSON file while the server runs. It cannot wait for its turn. */
export function reloadOf(model: Model, write: TS.Node, { paths }: File): TS.Node | undefined {
  const names = paths.map(({ spelling }) => nameIn(spelling)).filter((name) => name.endsWith('.json'));
  if (names.length === 0) return undefined;
  const loads = ({ arguments: [path] }: TS.CallExpression): boolean =>
    path !== undefined &&
    (ts.isStringLiteralLike(path)
      ? names.includes(nameIn(path.text))
      : path.getSourceFile().text.includes('require.cache'));
  return requiresIn(model).find((it) => loads(it) && mayShareProcess(model.project, it, write));
}
