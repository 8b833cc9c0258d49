import type { Model } from '../../handlers/types.js';
import { perObject } from '../../project/memo.js';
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

const MODULE = /\.(?:json|[cm]?[jt]s)$/;

const nameIn = (path: string): string => path.split(/[\\/]/).at(-1)!;

/** A `require` or `import()` that may read a file while the server runs. It cannot wait for its turn. */
export function reloadOf(model: Model, write: TS.Node, { paths }: File): TS.Node | undefined {
  const names = paths.map(({ spelling }) => nameIn(spelling)).filter((name) => MODULE.test(name));
  if (names.length === 0) return undefined;
  // A path that is worked out counts where the code gets around the cache of modules, as with `?v=${version}`.
  const loads = ({ arguments: [path] }: TS.CallExpression): boolean =>
    path !== undefined &&
    (ts.isStringLiteralLike(path)
      ? names.some((name) => [name, name.replace(MODULE, '')].includes(nameIn(path.text).replace(/\?.*/, '')))
      : path.getSourceFile().text.includes('require.cache') || /\?\w*=?(?:\$\{|['"]\s*\+)/.test(path.getText()));
  return requiresIn(model).find((it) => loads(it) && mayShareProcess(model.project, it, write));
}
