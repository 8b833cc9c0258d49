import { INHERITS } from '../../javascript/interpreter/type-names.js';
import type { Project } from '../../project/types.js';
import type { Survey } from '../find.js';
import { premisesOf } from './dependencies.js';
import { revise } from './revise.js';

/** Revisions leave a little behind, which an analysis from the start clears away. */
const MAX_REVISIONS = 200;

/** More changed nodes than this make a new file rather than an edit. */
const MAX_CHANGES = 1000;

interface Latest {
  readonly survey: Survey;
  readonly texts: ReadonlyMap<string, string | undefined>;
  readonly premises: readonly unknown[];
  readonly revisions: number;
}

/** The latest survey of each project that is being edited, by its list of reparses. */
const latest = new WeakMap<object, Latest>();

function revised({ survey, texts, premises, revisions }: Latest, project: Project): Survey | undefined {
  const { files, reparses = [] } = project;
  const { outlines, glimpses, consulted, sought } = survey.machine.memory;
  const read = new Set(Array.from(outlines.keys(), ({ fileName }) => fileName));
  const isCovered = (file: string): boolean => {
    const [before, after] = [texts.get(file), project.text(file)];
    if (!texts.has(file) || before === after) return texts.has(file);
    // Asking for the tree is what reparses it.
    const tree = read.has(file) && project.source(file);
    if (tree !== false) return reparses.some(({ source }) => source === tree);
    // No server imports it, but a computed import or a type may yet lead there.
    const mayInherit = consulted.size > 0 && [before, after].some((text) => INHERITS.test(text ?? ''));
    return !mayInherit && !sought.has(file) && !glimpses.some((glimpse) => glimpse.files.includes(file));
  };
  if (revisions >= MAX_REVISIONS || files.length !== texts.size || !files.every(isCovered)) return undefined;
  // A snapshot has notices only of the files that it is asked for.
  for (const file of sought) project.source(file);
  const changed = reparses.flatMap((reparse) => reparse.changed);
  survey.machine.project = project;
  return changed.length <= MAX_CHANGES ? revise(survey, premises, changed) : undefined;
}

/** The project's last survey brought up to date or, where that cannot be done, a new one. */
export function surveyOf(project: Project, anew: () => Survey): Survey {
  const { reparses } = project;
  if (!reparses) return anew();
  const last = latest.get(reparses);
  latest.delete(reparses);
  const revisions = (last?.revisions ?? 0) + 1;
  const kept = last && revised(last, project);
  const survey = kept ?? anew();
  reparses.length = 0;
  const texts = new Map(project.files.map((file) => [file, project.text(file)]));
  const premises = kept ? last.premises : premisesOf(survey.machine, survey.start, survey.found);
  latest.set(reparses, { survey, texts, premises, revisions: kept ? revisions : 0 });
  return survey;
}
