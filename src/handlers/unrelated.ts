import { INHERITS } from '../javascript/interpreter/type-names.js';
import type { Project } from '../project/types.js';
import { catalogFor } from './model.js';
import { COMPUTED_IMPORT, importersIn, suspectFilesOf } from './sources.js';

const LOADER = new RegExp(`${COMPUTED_IMPORT.source}|\\bcreateRequire\\b`);

/** Whether the project may have a server, and the text alone shows that it leads to none of these files. */
export function areUnrelated(project: Project, files: readonly string[]): boolean {
  const catalog = catalogFor(project.settings);
  const related = new Set(suspectFilesOf(project, catalog));
  const hasConvention = (file: string): boolean =>
    catalog.folders.some(({ dependency }) => project.packageOf(file).dependencies.has(dependency));
  if (related.size === 0 || files.some((file) => related.has(file) || hasConvention(file))) return false;

  const importers = importersIn(project);
  for (const file of related) for (const importer of importers.get(file) ?? []) related.add(importer);
  // A subclass may be reached through its base's type, with no import of its own.
  const heirs = new Set(project.filesMatching(INHERITS).filter((file) => /\bclass\b/.test(project.text(file) ?? '')));
  for (const file of related) {
    for (const other of [...project.importsOf(file), ...(importers.get(file) ?? []).filter((it) => heirs.has(it))])
      related.add(other);
  }
  const loaders = project.filesMatching(LOADER).filter((file) => related.has(file));
  const mayBeLoaded = (file: string): boolean =>
    loaders.some((loader) => project.packageOf(loader) === project.packageOf(file));
  return !files.some(
    (file) =>
      related.has(file) || mayBeLoaded(file) || (heirs.has(file) && /\bDurableObject\b/.test(project.text(file) ?? '')),
  );
}
