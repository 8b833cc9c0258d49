import type { Compilation, Project } from '../../../project/types.js';
import { ts, type TS } from '../../../project/typescript.js';
import { jsonIn } from '../../kit/json.js';
import { isTyped, modulesOf } from '../../kit/style.js';
import { compilationsOf } from '../../kit/tsconfig.js';
import { actionsIn } from '../../references/body.js';
import { dependentsOf, loadsOf } from '../../references/modules.js';

/** Where one of the two options is left out, its default before TypeScript 6 is too old, unless Node's modules imply it. */
function allowsAwait({ options: { module, target }, isWhole }: Compilation): boolean {
  if (!isWhole && (module === undefined || target === undefined)) return false;
  if (module === undefined && target === undefined) return true;
  if (module === undefined || module < ts.ModuleKind.ES2022) return false;
  const isNode = module >= ts.ModuleKind.Node16 && module <= ts.ModuleKind.NodeNext;
  return target === undefined ? isNode : target >= ts.ScriptTarget.ES2017;
}

/** Whether a module can await at its top level. */
export function canAwaitAtTop(project: Project, source: TS.SourceFile): boolean {
  if (actionsIn(source).waits.some(ts.isAwaitExpression)) return true;
  const file = source.fileName;
  const { type } = jsonIn(project, project.packageOf(file).folder, 'package.json') ?? {};
  const isModule = /\.m[jt]s$/.test(file) || (type === 'module' && !/\.c[jt]s$/.test(file));
  const compiles = !isTyped(source) || compilationsOf(project, file).every(allowsAwait);
  const loads = [...dependentsOf(project, file)].flatMap((it) => loadsOf(project, it));
  const isRequired = loads.some((it) => ts.isCallExpression(it) && it.expression.getText() === 'require');
  return isModule && modulesOf(source) === 'esm' && compiles && !isRequired;
}
