// Finds the configuration files that do not parse, among those that decide where some files' imports lead.
import { parseAside, toolchainConfigsIn } from './apps.js';
import { CATALOG_FILES } from './dependencies.js';
import type { Notice } from './facts.js';
import { importMapFilesIn } from './import-maps.js';
import { ancestors, childOf, CODE_FILE, folderOf, nameOf } from './paths.js';
import type { Resolver } from './resolve.js';
import { withBases, withReferences } from './tsconfig-files.js';
import type { View } from './view.js';

const MANIFESTS = ['package.json', 'deno.json', 'deno.jsonc'];
const PACKAGE_FILES = [...new Set([...MANIFESTS, ...CATALOG_FILES, 'lerna.json'])];

function faultOf(view: View, file: string): { cause: string; position: number } | undefined {
  const content = view.read(file);
  if (content && 'problem' in content) return { cause: content.problem, position: 0 };
  if (!CODE_FILE.test(file)) return view.parsed(file).fault;
  const notice = parseAside(view, file)?.notice;
  return notice && { cause: notice.message.replace(/^[\w ]+: |\.$/g, ''), position: notice.position };
}

function noticeOn(view: View, file: string): Notice[] {
  const fault = faultOf(view, file);
  if (!fault) return [];
  const message = `This ${nameOf(file)} does not parse (${fault.cause}), so code that is imported through it may be unchecked.`;
  return [{ file, position: fault.position, kind: 'skipped', message, isConfiguration: true }];
}

export function configNotices(view: View, resolver: Resolver, files: Iterable<string>): Notice[] {
  const named = (folder: string, names: readonly string[]): string[] =>
    names.map((name) => childOf(folder, name)).filter((file) => view.isFile(file));
  const folders = new Set<string>();
  for (const file of files) {
    for (const folder of ancestors(folderOf(file))) {
      if (folders.has(folder) || !folders.add(folder) || view.has(folder, '.git')) break;
    }
  }
  const configs = [...folders].flatMap((folder) => [
    ...named(folder, PACKAGE_FILES),
    ...importMapFilesIn(view, folder),
    ...toolchainConfigsIn(view, folder),
    ...withReferences(view, folder).flatMap((file) => withBases(view, file, (name) => resolver.member(name))),
  ]);
  // A member whose manifest is broken has no name, so no import leads to it.
  const members = folders.size > 0 ? resolver.memberFolders().flatMap((folder) => named(folder, MANIFESTS)) : [];
  return [...new Set([...configs, ...members])].sort().flatMap((file) => noticeOn(view, file));
}
