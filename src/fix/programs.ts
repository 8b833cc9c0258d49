import type { JsModel } from '../handlers/model.js';
import { modulesOf } from '../queries/dispatchers.js';
import { perPair } from './kit/per-pair.js';
import { actionsIn } from './references/body.js';
import { dependentsOf, isTestFile } from './references/modules.js';

/** A command or a script that imports this file and has nothing to do with MCP, so that it was never analysed. */
export const unanalysedProgramOf = perPair((model: JsModel, file: string): string | undefined => {
  const { project } = model;
  return [...dependentsOf(project, file)].find((importer) => {
    const isCommand = project.packageOf(importer).commands.includes(importer);
    if (importer === file || (!isCommand && isTestFile(project, importer))) return false;
    const source = project.source(importer);
    if (!source) return true;
    if (modulesOf(model).has(source)) return false;
    return isCommand || actionsIn(source).calls.some(({ expression }) => expression.getText() !== 'require');
  });
});
