import { folderOf, nameOf, resolvePath, withoutExtension } from './paths.js';
import { fieldsOf, stringsOf, type View } from './view.js';

const TOOLING_DATA = /^(?:package|pnpm-workspace|[jt]sconfig.*|mcp-lint)\.\w+$/;
const MODULE_KEY =
  /^(?:module|file|path|handler|entry|script|source|src|impl|implementation|import|main)(?:_?(?:path|file|point))?$/i;
const LOOKS_LIKE_PATH = /[/\\]|\.[cm]?[jt]s$/;

/** The name that an entry of a data file gives to a module, where one of the entry's strings is the module's path. */
export function manifestName(view: View, dataFiles: readonly string[], module: string): string | undefined {
  const stem = withoutExtension(module).replace(/\/index$/, '');
  for (const file of dataFiles) {
    if (TOOLING_DATA.test(nameOf(file)) || !view.text(file)?.includes(nameOf(stem))) continue;
    const isModule = (text: string): boolean => {
      const written = withoutExtension(text.replaceAll('\\', '/')).replace(/\/index$/, '');
      // The loader decides what the path is relative to, and may point it at build output.
      const tail = written.replace(/^(?:\.{0,2}\/)*(?:(?:dist|build|out|lib)\/)?/, '');
      return resolvePath(folderOf(file), written) === stem || stem.endsWith(`/${tail}`);
    };
    const name = findEntry(view.data(file), undefined, isModule, 0);
    if (name !== undefined) return name;
  }
  return undefined;
}

/** Also ends the cycles that YAML aliases can form. */
const MAX_ENTRY_DEPTH = 8;

function findEntry(
  value: unknown,
  ownKey: string | undefined,
  isModule: (path: string) => boolean,
  depth: number,
): string | undefined {
  if (depth > MAX_ENTRY_DEPTH) return undefined;
  const fields = fieldsOf(value);
  const isList = Array.isArray(value);
  for (const [key, inner] of Object.entries(fields)) {
    if (typeof inner !== 'string') {
      const name = findEntry(inner, isList ? undefined : key, isModule, depth + 1);
      if (name !== undefined) return name;
    } else if (!isList && (LOOKS_LIKE_PATH.test(inner) || MODULE_KEY.test(key)) && isModule(inner)) {
      // Without a name of its own, an entry is named by its key: `greet: { file: path }` or `greet: path`.
      const keyName = MODULE_KEY.test(key) ? ownKey : key;
      const [name] = stringsOf([
        fieldsOf(fields.names).mcp,
        fields.mcpName,
        fields.toolName,
        fields.name,
        fields.id,
        keyName,
      ]);
      if (name !== undefined) return name;
    }
  }
  return undefined;
}
