// What the plugin reports in one file. ESLint applies the comments afterwards, and sees no other file.
import type { Place } from '../analysis/types.js';
import { memo } from '../util/memo.js';
import { Causes } from './causes.js';
import { withoutSuppressedFixes } from './covers.js';
import { verdictsOn } from './directives.js';
import type { Problem } from './problem.js';

/** `byRule` has each rule's problems by file, and `files` are those that the project reports on. */
export function reportsIn(
  file: string,
  byRule: readonly ReadonlyMap<string, readonly Problem[]>[],
  files: readonly string[],
): Problem[] {
  const problemsIn = (path: string): Problem[] => byRule.flatMap((byFile) => byFile.get(path) ?? []);
  const problemsAt = (node: Place): Problem[] =>
    problemsIn(node.getSourceFile().fileName).filter(({ finding }) => finding.node === node);
  const causes = new Causes(
    byRule.flatMap((byFile) => [...byFile.values()].flat()),
    files,
  );
  const verdicts = new Map<string, ReadonlyMap<Problem, unknown>>();
  const isDisabledInPlace = (problem: Problem): boolean =>
    memo(verdicts, problem.file, () => verdictsOn(problem.source, problemsIn(problem.file))).has(problem);
  const isDisabled = (problem: Problem): boolean => isDisabledInPlace(problem) || !!causes.suppressionOf(problem);

  const [own, wholes] = [problemsIn(file), causes.lyingIn(file)];
  const shared = new Set([...own, ...wholes].flatMap(({ finding }) => finding.cause ?? []));
  const open = [...shared].flatMap((cause) => causes.partsOf(cause)).filter((part) => !isDisabled(part));
  // ESLint drops a disabled report's own fix, but not the fix of another report that changes the same code.
  const fixable = [...own.filter(({ finding }) => !finding.cause), ...open].map((problem) =>
    withoutSuppressedFixes(problem, problemsAt, isDisabled),
  );
  // ESLint calls a comment unused unless it is given the report that the comment disables.
  const disabled = [
    ...own.filter((problem) => problem.finding.cause && isDisabledInPlace(problem)),
    ...wholes.filter((whole) => causes.suppressionOf(whole)),
  ].map((problem): Problem => ({ ...problem, plan: () => undefined }));
  return [...causes.join(fixable).filter((problem) => problem.file === file), ...disabled];
}
