// The plugin's check that the fixes which ESLint would apply still compile.
import { describeFailure, fatalAmong, newErrors } from '../fix/compile/errors.js';
import type { Fix } from '../fix/types.js';
import { Batch } from '../linter/batch.js';
import type { Project } from '../project/types.js';

/** Why each of one file's fixes that does not compile fails. They are compiled together, and apart only to find the culprit. */
export function compileFailures(project: Project, fixes: readonly Fix[]): Map<Fix, string> {
  const batch = new Batch((file) => project.source(file));
  const admissions = fixes.map(({ edits }) => batch.add(edits));
  const added = fixes.filter((_, index) => admissions[index] === 'added');
  if (added.length === 0) return new Map();

  const later = compileFailures(
    project,
    fixes.filter((_, index) => admissions[index] === 'later'),
  );
  const [error] = fatalAmong(newErrors(project, batch.texts(), 'light'), added);
  if (!error) return later;

  // Findings that are fixed together bring the same edits, and stay together.
  const edits = [...new Set(added.map((fix) => fix.edits))];
  const front = new Set(edits.slice(0, edits.length >> 1));
  const halves = [added.filter((fix) => front.has(fix.edits)), added.filter((fix) => !front.has(fix.edits))] as const;
  const blamed = edits.length === 1 ? [] : halves.flatMap((half) => [...compileFailures(project, half)]);
  // Where each half compiles alone, the second gives way, unless the error is one that its fixes may bring.
  const giveWay = blamed.length > 0 ? [] : halves[1].filter((fix) => fatalAmong([error], [fix]).length > 0);
  return new Map([...later, ...blamed, ...giveWay.map((fix) => [fix, describeFailure(project, error)] as const)]);
}
