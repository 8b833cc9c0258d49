import { ancestors, childOf, folderOf, isWithin, nameOf, resolvePath } from '../../project/paths.js';
import type { Project } from '../../project/types.js';
import { fieldsOf, stringsOf } from '../../project/view.js';
import { jsonIn } from './json.js';

/** One configuration's `compilerOptions`, with those of its bases. */
export interface Compilation {
  options: Record<string, unknown>;
  /** Every base was found, so that an option which is missing has its default. */
  isWhole: boolean;
}

function findConfig(project: Project, specifier: string, folder: string): string | undefined {
  const places = /^(?:[./]|\w:)/.test(specifier)
    ? [resolvePath(folder, specifier)]
    : [...ancestors(folder)].map((ancestor) => resolvePath(ancestor, `node_modules/${specifier}`));
  return places
    .flatMap((place) => [place, `${place}.json`, `${place}/tsconfig.json`])
    .find((file) => file.endsWith('.json') && project.text(file) !== undefined);
}

function read(project: Project, file: string | undefined, heirs: readonly string[] = []): Compilation {
  const json = file && !heirs.includes(file) ? jsonIn(project, folderOf(file), nameOf(file)) : undefined;
  if (!file || !json) return { options: {}, isWhole: false };
  const bases = stringsOf(json.extends).map((it) =>
    read(project, findConfig(project, it, folderOf(file)), [...heirs, file]),
  );
  const layers = [...bases.map(({ options }) => options), fieldsOf(json.compilerOptions)];
  return {
    options: Object.fromEntries(layers.flatMap(Object.entries)),
    isWhole: bases.every(({ isWhole }) => isWhole),
  };
}

/** The configurations that may compile a file: the nearest, the one for builds beside it, and those that it refers to. */
export function compilationsOf(project: Project, file: string): Compilation[] {
  for (const folder of ancestors(folderOf(file))) {
    const names = ['tsconfig.json', 'tsconfig.build.json'].filter((name) => jsonIn(project, folder, name));
    const referenced = Object.values(fieldsOf(jsonIn(project, folder, 'tsconfig.json')?.references))
      .flatMap((reference) => stringsOf(fieldsOf(reference).path))
      .flatMap((path) => findConfig(project, resolvePath(folder, path), folder) ?? [])
      .filter((config) => isWithin(folderOf(config), file));
    if (names.length > 0)
      return [...names.map((name) => childOf(folder, name)), ...referenced].map((it) => read(project, it));
    if (folder === project.root) break;
  }
  return [];
}
