import { INHERITS } from '../../javascript/interpreter/type-names.js';
import type { Project } from '../../project/types.js';
import type { AnalysisResult } from '../find.js';
import { dependenciesOf } from './dependencies.js';
import { revise } from './revise.js';

/** Revisions leave a little behind, which an analysis from the start clears away. */
const MAX_REVISIONS = 200;

/** More changed nodes than this make a new file rather than an edit. */
const MAX_CHANGES = 1000;

interface Latest {
  readonly analysis: AnalysisResult;
  readonly texts: ReadonlyMap<string, string | undefined>;
  readonly dependencies: readonly unknown[];
  readonly revisions: number;
}

/** The latest analysis of each project that is being edited, by its list of reparses. */
const latest = new WeakMap<object, Latest>();

function revised({ analysis, texts, dependencies, revisions }: Latest, project: Project): AnalysisResult | undefined {
  const { files, reparses = [] } = project;
  const { outlines, exportReads, consulted, sought } = analysis.machine.memory;
  const read = new Set(Array.from(outlines.keys(), ({ fileName }) => fileName));
  const isCovered = (file: string): boolean => {
    const [before, after] = [texts.get(file), project.text(file)];
    if (!texts.has(file) || before === after) return texts.has(file);
    // Asking for the tree is what reparses it.
    const tree = read.has(file) && project.source(file);
    if (tree !== false) return reparses.some(({ source }) => source === tree);
    // No server imports it, but a computed import or a type may yet lead there.
    const mayInherit = consulted.size > 0 && [before, after].some((text) => INHERITS.test(text ?? ''));
    return !mayInherit && !sought.has(file) && !exportReads.some((readExport) => readExport.files.includes(file));
  };
  if (revisions >= MAX_REVISIONS || files.length !== texts.size || !files.every(isCovered)) return undefined;
  // A snapshot has notices only of the files that it is asked for.
  for (const file of sought) project.source(file);
  const changed = reparses.flatMap((reparse) => reparse.changed);
  analysis.machine.project = project;
  return changed.length <= MAX_CHANGES ? revise(analysis, dependencies, changed) : undefined;
}

/** The project's last analysis brought up to date or, where that cannot be done, a new one. */
export function analysisOf(project: Project, anew: () => AnalysisResult): AnalysisResult {
  const { reparses } = project;
  if (!reparses) return anew();
  const last = latest.get(reparses);
  latest.delete(reparses);
  const revisions = (last?.revisions ?? 0) + 1;
  const kept = last && revised(last, project);
  const analysis = kept ?? anew();
  reparses.length = 0;
  const texts = new Map(project.files.map((file) => [file, project.text(file)]));
  const dependencies = kept ? last.dependencies : dependenciesOf(analysis.machine, analysis.start, analysis.found);
  latest.set(reparses, { analysis, texts, dependencies, revisions: kept ? revisions : 0 });
  return analysis;
}
