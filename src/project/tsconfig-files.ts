// Finds the files that make up a folder's tsconfigs, without loading the compiler.
import { exportsOf, matchPatterns, readPackageJson } from './package-json.js';
import { childOf, folderOf, resolvePath } from './paths.js';
import { RELATIVE, splitSpecifier } from './specifiers.js';
import { fieldsOf, stringsOf, type View } from './view.js';

/** The folder of a workspace's member. */
export type FindPackage = (name: string) => string | undefined;

const CONFIG_FILE = /^[jt]sconfig(?:\..+)?\.json$/;

/** The main one first. */
export function tsconfigsIn(view: View, folder: string): string[] {
  const names = view.isInProject(folder)
    ? [...view.list(folder).entries.keys()].filter((name) => CONFIG_FILE.test(name))
    : ['tsconfig.json', 'jsconfig.json'].filter((name) => view.has(folder, name));
  return names.sort((a, b) => a.length - b.length || (a < b ? 1 : -1)).map((name) => childOf(folder, name));
}

function baseNamed(view: View, specifier: string, folder: string, findPackage: FindPackage): string | undefined {
  const fileAt = (path: string): string | undefined =>
    [path, `${path}.json`, `${path}/tsconfig.json`].find((file) => view.isFile(file));
  if (RELATIVE.test(specifier)) return fileAt(resolvePath(folder, specifier));
  const { name, subpath } = splitSpecifier(specifier);
  const installed = [...view.upToRepository(folder)]
    .filter((above) => view.has(above, 'node_modules'))
    .map((above) => `${above}/node_modules/${name}`);
  const owner = findPackage(name) ?? installed.find((path) => view.entry(path));
  if (owner === undefined) return undefined;
  const json = readPackageJson(view, owner);
  const named = [...matchPatterns(exportsOf(json), subpath), ...stringsOf(subpath === '.' && json.tsconfig)];
  const paths = [...named.filter((path) => path.endsWith('.json')), subpath];
  return paths.map((path) => fileAt(resolvePath(owner, path))).find((file) => file !== undefined);
}

/** A tsconfig and its bases, the one that prevails first. */
export function withBases(view: View, file: string, findPackage: FindPackage, all = new Set<string>()): string[] {
  if (all.has(file)) return [];
  all.add(file);
  const bases = stringsOf(fieldsOf(view.data(file)).extends).toReversed();
  const found = bases.flatMap((base) => baseNamed(view, base, folderOf(file), findPackage) ?? []);
  return [file, ...found.flatMap((base) => withBases(view, base, findPackage, all))];
}

/** A folder's tsconfigs, and the files that they refer to. */
export function withReferences(view: View, folder: string): string[] {
  const own = tsconfigsIn(view, folder);
  const referenced = own
    .flatMap((file) => Object.values(fieldsOf(fieldsOf(view.data(file)).references)))
    .flatMap((reference) => stringsOf(fieldsOf(reference).path).map((path) => resolvePath(folder, path)));
  return [...new Set([...own, ...referenced.filter((file) => view.isFile(file))])];
}

/** Where a folder's tsconfigs put their output. */
export function outDirsOf(view: View, folder: string): string[] {
  return withReferences(view, folder).flatMap((file) =>
    withBases(view, file, () => undefined)
      .flatMap((source) => {
        // Matching the text finds it past a slip too.
        const text = view.data(source) === undefined ? (view.text(source) ?? '') : '';
        const written = fieldsOf(fieldsOf(view.data(source)).compilerOptions).outDir;
        return stringsOf(written ?? /^[^/\n]*"outDir"\s*:\s*"([^"]*)"/m.exec(text)?.[1]).map((path) =>
          resolvePath(
            folderOf(source),
            path.replace('${configDir}', () => folderOf(file)),
          ),
        );
      })
      .slice(0, 1),
  );
}
