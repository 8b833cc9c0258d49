import { readPackageJson } from './package-json.js';
import { isMinified } from './parse.js';
import {
  CODE_FILE,
  DECLARATION_FILE,
  TYPESCRIPT_FILE,
  childOf,
  folderOf,
  nameOf,
  pathBelow,
  withoutExtension,
} from './paths.js';
import { fieldsOf, type View } from './view.js';

const MAX_FOLDERS = 12;
const MAX_FILES_READ = 12;
/** What compilers and bundlers write, and people do not. */
const GENERATED =
  /^\/\/# sourceMappingURL=|\b__(?:esModule|toESM|toCommonJS|commonJS|webpack_require__|vite__\w+)\b|^.{2000}/m;

/** The code near the top of a folder. */
function codeIn(view: View, top: string): string[] {
  const [folders, files] = [[top], [] as string[]];
  for (const folder of folders) {
    for (const [name, { isFolder, target }] of view.list(folder).entries) {
      if (!isFolder && CODE_FILE.test(name)) files.push(childOf(folder, name));
      if (isFolder && !target && name !== 'node_modules' && folders.length < MAX_FOLDERS)
        folders.push(childOf(folder, name));
    }
  }
  return files;
}

const isWritten = (file: string): boolean => TYPESCRIPT_FILE.test(file) && !DECLARATION_FILE.test(file);

/** Whether one of the package's scripts removes the folder or names it as its output. */
function isScriptOutput(view: View, folder: string): boolean {
  const scripts = Object.values(fieldsOf(readPackageJson(view, folderOf(folder)).scripts)).map(String);
  return scripts.some((script) =>
    [...script.matchAll(/(?:\s-[do]|--out[\w-]*|\brimraf|\brm -rf?)[\s=]+(?:\.\/)?([^\s/]+)/g)].some(
      ([, name]) => name === nameOf(folder),
    ),
  );
}

/** Whether a folder that is named like output, as `ui-dist` is, shows that a tool made it. */
export function isGenerated(view: View, folder: string): boolean {
  if (isScriptOutput(view, folder)) return true;
  const files = codeIn(view, folder);
  if (files.some(isWritten)) return false;
  const hasSource = (file: string): boolean =>
    ['.ts', '.tsx', '.js'].some((extension) =>
      view.isFile(`${folderOf(folder)}/src/${withoutExtension(pathBelow(folder, file))}${extension}`),
    );
  const isMade = (file: string): boolean => {
    const text = view.text(file);
    return text === undefined || isMinified(file, text) || GENERATED.test(text);
  };
  // A folder whose name starts with `dist` needs no more, and one with no code has nothing to hide.
  if (nameOf(folder).startsWith('dist') || files.length === 0) return true;
  return files.every(hasSource) || files.slice(0, MAX_FILES_READ).some(isMade);
}
