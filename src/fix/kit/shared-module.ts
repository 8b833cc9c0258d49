import path from 'node:path';
import { TOOLING_PATH } from '../../project/conventions.js';
import { ancestors, childOf, CODE_FILE, folderOf, isWithin, pathBelow, TYPESCRIPT_FILE } from '../../project/paths.js';
import type { Project } from '../../project/types.js';
import type { TS } from '../../project/typescript.js';
import { stringsOf } from '../../project/view.js';
import { outlineOf } from '../../syntax/outline.js';
import { perObject } from '../../util/memo.js';
import { bindingsOf } from './bindings.js';
import { jsonIn } from './json.js';
import { perPair } from './per-pair.js';
import { styleOf, type Style } from './style.js';
import { checksJavaScript } from './tsconfig.js';

const SHARED_MODULE = 'mcp-support';
/** Frameworks and loaders take every module in such a folder for a tool or a route. */
const SCANNED_FOLDER =
  /(?:^|\/)(?:tools|prompts|resources|handlers|commands|plugins|pages|api|routes|functions)(?:\/|$)/;

/** A file's style, with what its package and its tsconfig say of it. */
export function configuredStyleOf(project: Project, source: TS.SourceFile): Style {
  const own = styleOf(source);
  const style = !own.typed && checksJavaScript(project, source.fileName) ? { ...own, checked: true } : own;
  if (style.modules) return style;
  const isEsm =
    style.typed || jsonIn(project, project.packageOf(source.fileName).folder, 'package.json')?.type === 'module';
  return { ...style, modules: isEsm ? 'esm' : 'commonjs' };
}

/** The relative paths by which a file imports others of its language: for their code, and only for their types. */
const examplesIn = perPair((project: Project, file: string): { loaded: string[]; erased: string[] } => {
  const source = project.source(file);
  if (!source) return { loaded: [], erased: [] };
  const isAlike = (it: string): boolean =>
    (it.startsWith('.') || TYPESCRIPT_FILE.test(it)) &&
    extensionOf(project.resolve(it, file) ?? '') === extensionOf(file);
  const erased = bindingsOf(source).flatMap(({ typeOnly, specifier }) => (typeOnly ? specifier : []));
  const loaded = outlineOf(source).specifiers.filter((it) => !erased.includes(it));
  return { loaded: loaded.filter(isAlike), erased: erased.filter(isAlike) };
});

/** For each file, the files of its package that imports join it to, in either direction. They are built together. */
const groupsOf = perObject((project: Project) => {
  const groups = new Map(project.files.map((file) => [file, [file]]));
  for (const file of project.files) {
    for (const target of project.importsOf(file)) {
      const [own, other] = [groups.get(file), groups.get(target)];
      if (!own || !other || own === other || project.packageOf(file) !== project.packageOf(target)) continue;
      const [small, large] = own.length < other.length ? [own, other] : [other, own];
      for (const member of small) groups.set(member, large);
      large.push(...small);
    }
  }
  return groups;
});

/** `files` in package.json may name modules one by one, and then a new one would not be published. */
function listsSingleFiles(project: Project, folder: string): boolean {
  const listed = stringsOf(jsonIn(project, folder, 'package.json')?.files);
  return listed.some((entry) => /^[^!*]+\/[^*]+\.[cm]?[jt]s$/.test(entry.replace(/^\.?\//, '')));
}

/** Whether a new module beside package.json would be published, and copied into an image. */
function shipsWholeFolder(project: Project, folder: string): boolean {
  const copiesByName = /^\s*(?:COPY|ADD)\b.*\s[^\s*]+\.[cm]?[jt]s\s/im.test(
    project.text(childOf(folder, 'Dockerfile')) ?? '',
  );
  const { files } = jsonIn(project, folder, 'package.json') ?? {};
  return !copiesByName && (files === undefined || stringsOf(files).some((it) => /^\*(?:\.[cm]?js)?$/.test(it)));
}

const extensionOf = (file: string): string => path.extname(file).replace(/x$/, '');

/**
 * Where a file's shared support code belongs: in the highest folder that is surely compiled and shipped with it.
 * Undefined where no folder is, and the file must hold its own.
 */
export const sharedModuleFor = perPair((project: Project, source: TS.SourceFile): string | undefined => {
  const file = source.fileName;
  const { folder: top } = project.packageOf(file);
  const style = configuredStyleOf(project, source);
  const group = groupsOf(project).get(file) ?? [];
  if (group.length < 2 || (style.typed && style.modules !== 'esm') || listsSingleFiles(project, top)) return undefined;

  const rootDirs = ['tsconfig.json', 'tsconfig.build.json']
    .flatMap((name) => project.compilationOf(childOf(top, name)).options.rootDir ?? [])
    .filter((rootDir) => isWithin(rootDir, file));
  let best: string | undefined;
  // The package's own folder serves only where its code lies there: what is shipped from it is often listed by name.
  const isFlat = shipsWholeFolder(project, top) && group.some((it) => folderOf(it) === top && !TOOLING_PATH.test(it));
  for (const folder of ancestors(folderOf(file))) {
    if (
      (folder === top && (!isFlat || best)) ||
      !isWithin(top, folder) ||
      !rootDirs.every((rootDir) => isWithin(rootDir, folder))
    )
      break;
    const isBuilt = group.some((other) => folderOf(other) === folder && extensionOf(other) === extensionOf(file));
    if (isBuilt && !SCANNED_FOLDER.test(pathBelow(top, folder))) best = folder;
    if (jsonIn(project, folder, 'tsconfig.json') ?? jsonIn(project, folder, 'package.json')) break;
  }
  const module = best && childOf(best, SHARED_MODULE + extensionOf(file));
  if (!module || project.text(module) === undefined) return module;
  const existing = project.files.includes(module) ? project.source(module) : undefined;
  return existing && configuredStyleOf(project, existing).modules === style.modules ? module : undefined;
});

/**
 * How a file would import a module: with the kind of extension that it or its neighbours write. One that writes none
 * may be erased, and says nothing against one that does.
 */
export function specifierFor(project: Project, importer: TS.SourceFile, module: string): string {
  const { fileName } = importer;
  const relative = path.posix.relative(folderOf(fileName), module).replace(/^(?!\.\.\/)/, './');
  const { typed, modules } = configuredStyleOf(project, importer);
  if (!typed && modules === 'esm') return relative;
  const compiled = relative.replace(/ts$/, 'js');
  const hasExtension = (example: string): boolean => CODE_FILE.test(example);
  let [bare, erased]: (string | undefined)[] = [];
  const alike = [fileName, ...(groupsOf(project).get(fileName) ?? [])].filter(
    (file) => extensionOf(file) === extensionOf(fileName),
  );
  // A script outside the module's folder may be built in another way, or not at all.
  const isOutside = (file: string): boolean => !isWithin(folderOf(module), file);
  for (const file of [...alike.filter((it) => !isOutside(it)), ...alike.filter(isOutside)]) {
    if (bare !== undefined && isOutside(file)) break;
    const examples = examplesIn(project, file);
    const example = examples.loaded.find(hasExtension);
    if (example !== undefined) return TYPESCRIPT_FILE.test(example) ? relative : compiled;
    bare ??= examples.loaded[0];
    erased ??= examples.erased.find(hasExtension);
  }
  if (bare !== undefined) return compiled.replace(/\.js$/, '');
  return TYPESCRIPT_FILE.test(erased ?? '') || project.packageOf(fileName).isDeno ? relative : compiled;
}
