import { perObject } from '../../flow/syntax.js';
import type { Model } from '../../handlers/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { nodesIn } from './body.js';
import { bodyOf, concurrentIn } from './concurrent.js';
import { mayShareProcess } from './modules.js';
import type { File } from './resources.js';

const requiresIn = perObject((model: Model) =>
  [...new Set([...concurrentIn(model)].map(bodyOf))]
    .flatMap(nodesIn)
    .filter(ts.isCallExpression)
    .filter(
      ({ expression }) =>
        expression.kind === ts.SyntaxKind.ImportKeyword ||
        (ts.isIdentifier(expression) && expression.text === 'require'),
    ),
);

const nameIn = (path: string): string => path.split(/[\\/]/).at(-1)!;

/** A `require` or `import()` that may read a JSON file while the server runs. It cannot wait for its turn. */
export function reloadOf(model: Model, write: TS.Node, { paths }: File): { node: TS.Node } | undefined {
  const names = paths.map(({ spelling }) => nameIn(spelling)).filter((name) => name.endsWith('.json'));
  const loads = ({ arguments: [path] }: TS.CallExpression): boolean =>
    path !== undefined &&
    (ts.isStringLiteralLike(path)
      ? names.includes(nameIn(path.text))
      : names.length > 0 && path.getSourceFile().text.includes('require.cache'));
  const node = requiresIn(model).find((it) => loads(it) && mayShareProcess(model.project, it, write));
  return node && { node };
}
