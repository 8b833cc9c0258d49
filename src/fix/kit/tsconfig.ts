import { ancestors, childOf, folderOf, isWithin, resolvePath } from '../../project/paths.js';
import type { Compilation, Project } from '../../project/types.js';
import { fieldsOf, stringsOf } from '../../project/view.js';
import { jsonIn } from './json.js';

/** The configurations that may compile a file: the nearest, the one for builds beside it, and those that it refers to. */
export function compilationsOf(project: Project, file: string): Compilation[] {
  for (const folder of ancestors(folderOf(file))) {
    const names = ['tsconfig.json', 'tsconfig.build.json', 'jsconfig.json'].filter((name) =>
      jsonIn(project, folder, name),
    );
    const referenced = Object.values(fieldsOf(jsonIn(project, folder, 'tsconfig.json')?.references))
      .flatMap((reference) => stringsOf(fieldsOf(reference).path))
      .map((path) => resolvePath(folder, path.endsWith('.json') ? path : `${path}/tsconfig.json`))
      .filter((config) => project.text(config) !== undefined && isWithin(folderOf(config), file));
    if (names.length > 0)
      return [...names.map((name) => childOf(folder, name)), ...referenced].map((it) => project.compilationOf(it));
    if (folder === project.root) break;
  }
  return [];
}

export const checksJavaScript = (project: Project, file: string): boolean =>
  compilationsOf(project, file).some(({ options }) => options.checkJs === true);
