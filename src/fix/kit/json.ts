import { childOf } from '../../project/paths.js';
import type { Project } from '../../project/types.js';
import { parseJson } from '../../project/data.js';
import { fieldsOf } from '../../project/view.js';
import { memo, perObject } from '../../util/memo.js';

type Fields = Readonly<Record<string, unknown>>;

const parsedIn = perObject<Project, Map<string, Fields | undefined>>(() => new Map());

/** The fields of a JSON file: none where it does not parse, and undefined where it is missing. */
export function jsonIn(project: Project, folder: string, name: string): Fields | undefined {
  const file = childOf(folder, name);
  return memo(parsedIn(project), file, () => {
    const text = project.text(file);
    try {
      return text === undefined ? undefined : fieldsOf(parseJson(text));
    } catch {
      return {};
    }
  });
}
