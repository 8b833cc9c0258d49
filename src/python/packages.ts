// What a Python project says of its dependencies and its commands.
import { parse } from 'smol-toml';
import type { Package } from '../project/facts.js';
import { childOf } from '../project/paths.js';
import { fieldsOf, stringsOf, type View } from '../project/view.js';

const LOCK_FILES = ['uv.lock', 'poetry.lock', 'pdm.lock'];
const REQUIREMENT = /^\s*([A-Za-z][\w.-]*)\s*(?:\[[^\]]*\])?\s*\(?([^;#)\\]*)/;

const normalName = (name: string): string => name.toLowerCase().replace(/[-.]/g, '_');

function tomlAt(view: View, file: string): Record<string, unknown> {
  try {
    return parse(view.text(file) ?? '');
  } catch {
    // The versions are then unknown, which the model says where it matters.
    return {};
  }
}

const at = (table: unknown, path: string): unknown =>
  path.split('.').reduce((inner, key) => fieldsOf(inner)[key], table);

/** A lock file may be megabytes, and only the frameworks' entries matter. */
function lockedIn(text: string): [string, string][] {
  const entries = text.matchAll(/^\[\[package\]\]\r?\nname = "((?:fast)?mcp)"\r?\nversion = "([^"]+)"/gm);
  return Array.from(entries, ([, name, version]) => [name!, `==${version}`]);
}

/** `dependencies` has the locked version where there is one. `commands` are written `module:function`. */
export function readPackage(view: View, folder: string): Package {
  const textOf = (name: string): string => view.text(childOf(folder, name)) ?? '';
  const project = tomlAt(view, childOf(folder, 'pyproject.toml'));
  const requirements = [
    ...(/install_requires\s*=\s*\[[^]*?["',\s]\]\s*[,)]/
      .exec(textOf('setup.py'))?.[0]
      .match(/(?<=["'])[A-Za-z][^"']*(?=["'])/g) ?? []),
    ...Object.values(fieldsOf(at(project, 'project.optional-dependencies'))).flatMap(stringsOf),
    ...stringsOf(at(project, 'project.dependencies')),
    ...textOf('requirements.txt').split('\n'),
  ];
  const poetry = Object.entries(fieldsOf(at(project, 'tool.poetry.dependencies'))).map(
    ([name, wanted]): [string, string] => [name, stringsOf(fieldsOf(wanted).version ?? wanted)[0] ?? ''],
  );
  const written = requirements.flatMap((line): [string, string][] => {
    const [, name, range = ''] = REQUIREMENT.exec(line) ?? [];
    return name ? [[name, range.trim()]] : [];
  });
  const lock = LOCK_FILES.map((name) => view.findUp(folder, name)).find(Boolean);
  const all = [...poetry, ...written, ...lockedIn((lock && view.text(lock)) ?? '')];
  return {
    folder,
    name: stringsOf(at(project, 'project.name'))[0],
    dependencies: new Map(all.map(([name, range]) => [normalName(name), range])),
    isDeno: false,
    entries: [],
    commands: ['project.scripts', 'tool.poetry.scripts'].flatMap((table) =>
      stringsOf(Object.values(fieldsOf(at(project, table)))),
    ),
  };
}

/** The lowest and the highest major version that a range such as `>=2.3,<3` allows. */
export function majorsIn(range = ''): { lowest: number; highest: number } {
  let [lowest, highest] = [0, Infinity];
  for (const [, operator = '==', digits, rest = ''] of range.matchAll(
    /(===?|~=|[<>]=?|!=|[~^])?\s*(\d+)((?:\.[\w*]+)*)/g,
  )) {
    const major = Number(digits);
    if (!/^[<!]/.test(operator)) lowest = Math.max(lowest, major);
    if (operator === '<') highest = Math.min(highest, /^(?:\.0)*$/.test(rest) ? major - 1 : major);
    else if (!/^[>!]/.test(operator)) highest = Math.min(highest, major);
  }
  return { lowest, highest };
}
