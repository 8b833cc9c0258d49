import { posix } from 'node:path';
import { mayServeMcp } from '../handlers/sources.js';
import type { Analysis } from '../linter/analysis.js';
import type { Notice } from '../project/facts.js';
import { nameOf } from '../project/paths.js';
import type { Project } from '../project/types.js';
import { ts } from '../project/typescript.js';

/**
 * What was not analysed in a file, and each of its imports that leads to a file that was skipped whole. Such a file is
 * often generated, so that nobody opens it and ESLint ignores it: a notice there alone would never be seen.
 */
export function gapsIn(file: string, project: Project, notices: readonly Notice[]): Notice[] {
  const own = notices.filter((notice) => notice.file === file);
  const skipped = notices.filter(
    (notice) => notice.kind === 'skipped' && !notice.isConfiguration && !project.source(notice.file),
  );
  const importsSkipped = (): boolean =>
    project.importsOf(file).some((target) => skipped.some((it) => it.file === target));
  if (skipped.length === 0 || !importsSkipped() || !project.source(file)) return own;

  const { importedFiles } = ts.preProcessFile(project.text(file) ?? '', true, true);
  const imported = importedFiles.flatMap(({ fileName, pos }) => {
    const target = project.resolve(fileName, file);
    return skipped
      .filter((notice) => notice.file === target)
      .map((notice) => ({ ...notice, file, position: pos, message: `${nameOf(notice.file)}: ${notice.message}` }));
  });
  return [...own, ...imported];
}

/** ESLint lints no configuration, so a broken one is named in the files that have handlers, or that might have had. */
export function configGapsIn(file: string, { project, model, notices }: Analysis): Notice[] {
  const faults = notices.filter((notice) => notice.isConfiguration && notice.file !== file);
  if (faults.length === 0) return [];
  const homes = model?.handlers.map(({ node }) => node.getSourceFile().fileName) ?? [];
  if (!(homes.length > 0 ? homes : project.filesMatching(mayServeMcp)).includes(file)) return [];
  return faults.map((notice) => {
    const line = (project.text(notice.file) ?? '').slice(0, notice.position).split('\n').length;
    const message = `${posix.relative(project.root, notice.file)}:${line}: ${notice.message}`;
    return { ...notice, file, position: 0, message };
  });
}
