import { describePlace } from '../../handlers/describe.js';
import { resolvePath } from '../../project/paths.js';
import type { Project } from '../../project/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { fieldsOf, stringsOf } from '../../project/view.js';
import { jsonIn } from '../kit/json.js';
import { Blocked } from '../kit/plan.js';
import { isTyped, modulesOf } from '../kit/style.js';
import { actionsIn } from './body.js';
import { dependentsOf, isPublicModule, loadsOf } from './modules.js';

/** They may turn a module into CommonJS, which has no top-level `await`. */
const BUNDLERS = ['esbuild', 'tsup', 'tsdown', 'webpack', 'rollup', 'rolldown', 'vite', 'pkg', '@vercel/ncc', 'jest'];

/** What may differ once a module awaits at its top level. Throws `Blocked` where it cannot. */
export function judgeTopLevel(project: Project, node: TS.Node): string | undefined {
  const source = node.getSourceFile();
  const file = source.fileName;
  if (actionsIn(source).waits.some(ts.isAwaitExpression)) return undefined;
  const { folder, dependencies } = project.packageOf(file);
  const isModule =
    /\.m[jt]s$/.test(file) || (jsonIn(project, folder, 'package.json')?.type === 'module' && !/\.c[jt]s$/.test(file));
  const { module = 'esnext', target = 'esnext' } = isTyped(source)
    ? fieldsOf(jsonIn(project, folder, 'tsconfig.json')?.compilerOptions)
    : {};
  const compiles =
    /^(?:es202[2-9]|esnext|node\w+|preserve)$/i.test(String(module)) && !/^es(?:[356]|201[56])$/i.test(String(target));
  const dependents = [...dependentsOf(project, file)];
  const loads = dependents.flatMap((it) => loadsOf(project, it));
  const isRequired = loads.some((it) => ts.isCallExpression(it) && it.expression.getText() === 'require');
  if (!isModule || modulesOf(source) !== 'esm' || !compiles || isRequired) {
    throw new Blocked(`called at the top level of a module that cannot await, at ${describePlace(node)}`);
  }
  // The modules that are imported after this one no longer wait for it, unless they import it themselves.
  const isSetUp =
    loads.some((it) => ts.isImportDeclaration(it) && !it.importClause) ||
    /\b(?:process\.env|global(?:This)?)\.\w+ *\??\??=[^=]/.test(source.text);
  const bin = jsonIn(project, folder, 'package.json')?.bin;
  const runsAsItIs = stringsOf(typeof bin === 'string' ? bin : Object.values(fieldsOf(bin))).some((it) =>
    dependents.includes(resolvePath(folder, it)),
  );
  const isShipped =
    (!runsAsItIs && BUNDLERS.some((name) => dependencies.has(name))) ||
    dependents.some((it) => isPublicModule(project, it));
  return isSetUp || isShipped
    ? `the call at ${describePlace(node)} becomes a top-level await, which a bundler or an importer may not expect`
    : undefined;
}
