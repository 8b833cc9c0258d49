import { folderOf, nameOf, resolvePath, withoutExtension } from './paths.js';
import { fieldsOf, stringsOf, type View } from './view.js';

const TOOLING_DATA = /^(?:package(?:-lock)?|npm-shrinkwrap|pnpm-.+|[jt]sconfig.*|mcp-lint|\..+)\.\w+$/;
const PATH_KEY = /module|file|path|handler|entry|script|source|src|impl|import|main/i;

/** The name that an entry of a data file gives to a module, where one of the entry's strings is the module's path. */
export function manifestName(view: View, dataFiles: readonly string[], module: string): string | undefined {
  const stem = withoutExtension(module).replace(/\/index$/, '');
  for (const file of dataFiles) {
    if (TOOLING_DATA.test(nameOf(file)) || !view.text(file)?.includes(nameOf(stem))) continue;
    const namesModule = (key: string, text: string): boolean => {
      // A bare word counts only under a key that promises a path.
      if (!text.includes(nameOf(stem)) || !(/[/\\]|\.[cm]?[jt]s$/.test(text) || PATH_KEY.test(key))) return false;
      const written = withoutExtension(text.replaceAll('\\', '/')).replace(/\/index$/, '');
      // The loader decides what the path is relative to, and may point it at build output.
      const tail = written.replace(/^(?:\.{0,2}\/)*(?:(?:dist|build|out|lib)\/)?/, '');
      return resolvePath(folderOf(file), written) === stem || stem.endsWith(`/${tail}`);
    };
    const name = findEntry(view.data(file), undefined, namesModule, 0);
    if (name !== undefined) return name;
  }
  return undefined;
}

/** Also ends the cycles that YAML aliases can form. */
const MAX_ENTRY_DEPTH = 8;

function findEntry(
  value: unknown,
  ownKey: string | undefined,
  namesModule: (key: string, text: string) => boolean,
  depth: number,
): string | undefined {
  if (depth > MAX_ENTRY_DEPTH) return undefined;
  const fields = fieldsOf(value);
  const isList = Array.isArray(value);
  for (const [key, inner] of Object.entries(fields)) {
    const name =
      typeof inner !== 'string'
        ? findEntry(inner, isList ? undefined : key, namesModule, depth + 1)
        : !isList && namesModule(key, inner)
          ? stringsOf([
              fieldsOf(fields.names).mcp,
              fields.mcpName,
              fields.toolName,
              fields.name,
              fields.id,
              PATH_KEY.test(key) ? ownKey : key,
            ])[0]
          : undefined;
    if (name !== undefined) return name;
  }
  return undefined;
}
