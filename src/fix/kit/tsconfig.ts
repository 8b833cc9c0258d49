import { ancestors, childOf, folderOf, isWithin } from '../../project/paths.js';
import type { Compilation, Project } from '../../project/types.js';

/** The configurations that may compile a file: the nearest, the one for builds beside it, and those that it refers to. */
export function compilationsOf(project: Project, file: string): Compilation[] {
  const exists = (config: string): boolean => project.text(config) !== undefined;
  for (const folder of ancestors(folderOf(file))) {
    const own = ['tsconfig.json', 'tsconfig.build.json', 'jsconfig.json']
      .map((name) => childOf(folder, name))
      .filter(exists);
    const referenced = own
      .filter((config) => config.endsWith('/tsconfig.json'))
      .flatMap((config) => project.compilationOf(config).references)
      .map((path) => (path.endsWith('.json') ? path : childOf(path, 'tsconfig.json')))
      .filter((config) => exists(config) && isWithin(folderOf(config), file));
    if (own.length > 0) return [...own, ...referenced].map((config) => project.compilationOf(config));
    if (folder === project.root) break;
  }
  return [];
}

export const checksJavaScript = (project: Project, file: string): boolean =>
  compilationsOf(project, file).some(({ options }) => options.checkJs === true);
