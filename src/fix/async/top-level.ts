import { describePlace } from '../../handlers/describe.js';
import { resolvePath } from '../../project/paths.js';
import type { Compilation, Project } from '../../project/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { fieldsOf, stringsOf } from '../../project/view.js';
import { jsonIn } from '../kit/json.js';
import { Blocked } from '../kit/plan.js';
import { isTyped, modulesOf } from '../kit/style.js';
import { compilationsOf } from '../kit/tsconfig.js';
import { actionsIn } from './body.js';
import { dependentsOf, isPublicModule, loadsOf } from './modules.js';
import { delaysSetUp } from './set-up.js';

/** They may turn a module into CommonJS, which has no top-level `await`. */
const BUNDLERS = ['esbuild', 'tsup', 'tsdown', 'webpack', 'rollup', 'rolldown', 'vite', 'pkg', '@vercel/ncc', 'jest'];

/** Where one of the two options is left out, its default before TypeScript 6 is too old, unless Node's modules imply it. */
function allowsAwait({ options: { module, target }, isWhole }: Compilation): boolean {
  if (!isWhole && (module === undefined || target === undefined)) return false;
  if (module === undefined && target === undefined) return true;
  const [kind, level] = [module, target].map((it) => (typeof it === 'string' ? it : ''));
  if (!/^(?:es202[2-9]|esnext|node\w+|preserve)$/i.test(kind!)) return false;
  return level ? !/^es(?:[356]|201[56])$/i.test(level) : /^node/i.test(kind!);
}

/** What may differ once a module awaits at its top level. Throws `Blocked` where it cannot. */
export function judgeTopLevel(project: Project, node: TS.Node): string | undefined {
  const source = node.getSourceFile();
  const file = source.fileName;
  const caveat = `the call at ${describePlace(node)} becomes a top-level await, which a bundler or an importer may not expect`;
  const firstWait = actionsIn(source).waits.find(ts.isAwaitExpression);
  if (firstWait) return node.end <= firstWait.pos && delaysSetUp(project, file) ? caveat : undefined;
  const { folder, dependencies } = project.packageOf(file);
  const isModule =
    /\.m[jt]s$/.test(file) || (jsonIn(project, folder, 'package.json')?.type === 'module' && !/\.c[jt]s$/.test(file));
  const compiles = !isTyped(source) || compilationsOf(project, file).every(allowsAwait);
  const dependents = [...dependentsOf(project, file)];
  const loads = dependents.flatMap((it) => loadsOf(project, it));
  const isRequired = loads.some((it) => ts.isCallExpression(it) && it.expression.getText() === 'require');
  if (!isModule || modulesOf(source) !== 'esm' || !compiles || isRequired) {
    throw new Blocked(`called at the top level of a module that cannot await, at ${describePlace(node)}`);
  }
  const bin = jsonIn(project, folder, 'package.json')?.bin;
  const runsAsItIs = stringsOf(typeof bin === 'string' ? bin : Object.values(fieldsOf(bin))).some((it) =>
    dependents.includes(resolvePath(folder, it)),
  );
  const isShipped =
    (!runsAsItIs && BUNDLERS.some((name) => dependencies.has(name))) ||
    dependents.some((it) => isPublicModule(project, it));
  return isShipped || delaysSetUp(project, file) ? caveat : undefined;
}
