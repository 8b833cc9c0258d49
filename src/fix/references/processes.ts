// Which files may run in one process. Two servers of one repository never held each other up.
import type { Handler } from '../../analysis/model.js';
import type { JsModel } from '../../handlers/model.js';
import type { TS } from '../../project/typescript.js';
import { perObject } from '../../util/memo.js';
import { perPair } from '../kit/per-pair.js';
import { dependentsOf } from './modules.js';

const filesOf = ({ roots }: Handler): string[] => roots.map(({ node }) => node.getSourceFile().fileName);

/** The files of handlers that no server in sight takes, as those that a framework finds by their folder. */
const strayFilesIn = perObject((model: JsModel): string[] => {
  const hasServer = ({ registration }: Handler): boolean =>
    registration !== undefined && model.eventsAt(registration).some((it) => it.kind === 'library' && it.callee.origin);
  return model.handlers.filter((it) => !hasServer(it)).flatMap(filesOf);
});

/** A file, the programs that load it, and all that they load. */
export const processFilesOf = perPair((model: JsModel, { fileName }: TS.SourceFile): string[] => {
  const { project } = model;
  const loadersOf = (file: string): string[] =>
    [...dependentsOf(project, file)].filter((it) => !project.otherFiles.includes(it));
  const strays = strayFilesIn(model);
  const own = loadersOf(fileName);
  const homes = own.some((it) => strays.includes(it)) ? model.handlers.flatMap(filesOf) : strays;
  const files = new Set([fileName, ...own, ...[...new Set(homes)].flatMap(loadersOf)]);
  for (const file of files) for (const imported of project.importsOf(file)) files.add(imported);
  return [...files];
});
