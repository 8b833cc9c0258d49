import { assemble } from '../analysis/assemble.js';
import type { Model } from '../analysis/model.js';
import { Catalog, libraryOfSettings } from '../catalog/catalog.js';
import { Interpreter } from '../javascript/interpreter/interpreter.js';
import { packageHidingIn } from '../javascript/libraries/packages.js';
import type { Machine } from '../javascript/machine.js';
import type { Settings } from '../project/facts.js';
import type { Project } from '../project/types.js';
import { findHandlers, settle } from './find.js';
import { noticesOfLeftOut } from './left-out.js';
import { analysisOf } from './revision/index.js';
import { mayServeMcp } from './sources.js';

/** The model with the syntax trees behind it, which the fixes edit. */
export interface JsModel extends Model {
  readonly project: Project;
}

let builtIn: Catalog | undefined;

export function catalogFor(settings: Settings): Catalog {
  const isPlain = [settings.blocking, settings.requests, settings.plain].every((list) => list.length === 0);
  return isPlain ? (builtIn ??= new Catalog()) : new Catalog([libraryOfSettings(settings)]);
}

/** Whether a file that does not parse may be part of a server, and was not only read in a search. */
const concernsServer = ({ project, memory }: Machine, file: string): boolean =>
  memory.imported.has(file) ||
  mayServeMcp.test(project.text(file) ?? '') ||
  project.importsOf(file).some((it) => memory.modules.has(it));

/** A model of a project that is being edited is good only until the next one is built. */
export function buildModel(project: Project): JsModel {
  const analysis = analysisOf(project, () => findHandlers(new Interpreter(project, catalogFor(project.settings))));
  const { machine, entryPoints } = analysis;
  const unfollowed = settle(analysis);
  return assemble(machine, {
    project,
    handlers: analysis.runs,
    startup: [...Array.from(machine.memory.modules.values(), ({ summary }) => summary), ...entryPoints.discovered],
    packageHiding: packageHidingIn(machine),
    notices: [
      ...project.notices().filter((notice) => notice.kind !== 'syntax' || concernsServer(machine, notice.file)),
      ...machine.memory.notices,
      ...unfollowed,
      ...noticesOfLeftOut(machine),
    ],
  });
}
