import { CODE_FILE, withoutExtension } from '../../project/paths.js';
import type { Project } from '../../project/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { declarationOf } from '../../syntax/declarations.js';
import { append, perObject } from '../../util/memo.js';
import { walk } from '../kit/names.js';

/** A load whose argument is more than a plain string. */
export const COMPUTED_LOAD = /\b(?:import|require|importActual|requireActual)\((?!\s*(?:'[^'?]*'|"[^"?]*")\s*[,)])/;

/** The texts in an expression and in the variables that it names, in order. */
function textsIn(root: TS.Node, seen = new Set<TS.Node>()): string[] {
  const texts: string[] = [];
  walk(root, (node) => {
    if (ts.isStringLiteral(node) || ts.isTemplateLiteralToken(node)) texts.push(node.text);
    const variable = ts.isIdentifier(node) && !ts.isSourceFile(root) ? declarationOf(node) : undefined;
    if (!variable || !ts.isVariableDeclaration(variable) || !variable.initializer || seen.has(variable)) return;
    texts.push(...textsIn(variable.initializer, seen.add(variable)));
  });
  return texts;
}

const stepsOf = (path: string): string[] =>
  (CODE_FILE.test(path) ? withoutExtension(path) : path).split('/').filter((step) => !/^\.*$/.test(step));

/** By the last step of a path that may name them: their own name, and for an index its folder's. */
const modulesIn = perObject((project: Project) => {
  const modules = new Map<string | undefined, { file: string; steps: string[] }[]>();
  for (const file of project.files) {
    const steps = stepsOf(file);
    append(modules, steps.at(-1), { file, steps });
    if (steps.at(-1) === 'index') append(modules, steps.at(-2), { file, steps: steps.slice(0, -1) });
  }
  return modules;
});

/** The modules whose paths end most like this one. Its start is unknown, and may lead through build output. */
function modulesLike(project: Project, path: string, importer: string): string[] {
  const wanted = stepsOf(path).reverse();
  const rated = (modulesIn(project).get(wanted[0]) ?? []).map(({ file, steps }) => {
    const shared = steps.toReversed().findIndex((step, index) => step !== wanted[index]);
    const isNear = project.packageOf(file) === project.packageOf(importer);
    return { file, likeness: 2 * (shared < 0 ? steps.length : shared) + Number(isNear) };
  });
  const best = Math.max(...rated.map(({ likeness }) => likeness));
  return rated.filter(({ likeness }) => likeness === best).map(({ file }) => file);
}

/** The modules that a path may name which is put together, as by `join(root, 'src', 'store.js')` or with a query. */
export function modulesAt(project: Project, specifier: TS.Node): string[] {
  const source = specifier.getSourceFile();
  const like = (path: string): string[] => modulesLike(project, path, source.fileName);
  const spelled = like(textsIn(specifier).join('/').replace(/\?.*/s, ''));
  if (spelled.length > 0 || !project.otherFiles.includes(source.fileName)) return spelled;
  // A test's own loader gets the name from its callers.
  const isOpen = !textsIn(specifier).some((text) => /\.\w+$/.test(text));
  const names = isOpen ? textsIn(source).filter((text) => CODE_FILE.test(text)) : [];
  return names.flatMap(like);
}
