// What the project's other files may do with some code, whether or not the model ran them.

import { folderOf, isWithin } from '../../project/paths.js';
import { append, perObject } from '../../util/memo.js';
import type { PythonModel } from '../handlers/model.js';
import type { PythonProject } from '../project.js';

const importersIn = perObject((project: PythonProject) => {
  const importers = new Map<string, string[]>();
  for (const file of project.files)
    for (const name of project.importsOf(file)) {
      const target = project.resolve(name, file);
      if (target) append(importers, target, file);
    }
  return importers;
});

/** A file, and all whose imports lead to it. */
export function dependentsOf(project: PythonProject, file: string): string[] {
  const files = new Set([file]);
  for (const used of files) for (const importer of importersIn(project).get(used) ?? []) files.add(importer);
  return [...files];
}

/** The other files that may get at a file's names. Tests do so in many ways, and a package may load its modules by name. */
export function usersOf(project: PythonProject, file: string): string[] {
  const packages = project.files.filter((it) => it.endsWith('/__init__.py') && isWithin(folderOf(it), file));
  const dependents = [file, ...packages].flatMap((it) => dependentsOf(project, it));
  return [...new Set([...dependents, ...project.snapshot.pythonTests])].filter((it) => it !== file);
}

const spelledIn = perObject(({ project, memory }: PythonModel) =>
  perObject((pattern: RegExp) => [...memory.modules.keys()].some((file) => pattern.test(project.text(file)))),
);

/** Whether any module of the server has some text, in code that the model ran or not. */
export const isSpelledIn = (model: PythonModel, pattern: RegExp): boolean => spelledIn(model)(pattern);
