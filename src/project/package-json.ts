import { childOf } from './paths.js';
import { fieldsOf, stringsOf, type View } from './view.js';

export type PackageJson = Record<string, unknown>;

const OTHER_RUNTIMES = new Set(['browser', 'react-native']);

export function readPackageJson(view: View, folder: string): PackageJson {
  return fieldsOf(view.data(childOf(folder, 'package.json')));
}

export function denoConfigIn(view: View, folder: string): string | undefined {
  const name = ['deno.json', 'deno.jsonc'].find((it) => view.has(folder, it));
  return name && childOf(folder, name);
}

/** A folder's package.json, with the name and exports of its deno.json where it has none. */
export function readManifest(view: View, folder: string): PackageJson {
  const [json, deno] = [readPackageJson(view, folder), denoConfigIn(view, folder)];
  const { name, exports } = fieldsOf(deno && view.data(deno));
  return deno ? { name, exports, ...json } : json;
}

/** The package's public modules by subpath, with `main` and `module` under `.`. */
export function exportsOf(json: PackageJson): Record<string, unknown> {
  const exported = fieldsOf(json.exports);
  const bySubpath = Object.keys(exported).some((key) => key.startsWith('.')) ? exported : { '.': json.exports };
  return { ...bySubpath, '.': [bySubpath['.'], json.source, json.module, json.main] };
}

export function commandsOf(json: PackageJson): string[] {
  return targetsOf(json.bin);
}

/** Every path in a tree of conditions. All of them are built from the same source, so any will do. */
export function targetsOf(value: unknown): string[] {
  if (typeof value === 'string') return stringsOf(value);
  return Object.entries(fieldsOf(value)).flatMap(([key, inner]) => (OTHER_RUNTIMES.has(key) ? [] : targetsOf(inner)));
}

/** The targets of the best pattern for `name`, as `exports`, `imports` and tsconfig's `paths` all choose it. */
export function matchPatterns(patterns: Record<string, unknown>, name: string): string[] {
  if (Object.hasOwn(patterns, name)) return targetsOf(patterns[name]);
  let best: { prefix: string; star: string; targets: unknown } | undefined;
  for (const [pattern, targets] of Object.entries(patterns)) {
    const [prefix = '', suffix] = pattern.split('*');
    if (suffix === undefined || !name.startsWith(prefix) || !name.endsWith(suffix)) continue;
    const star = name.slice(prefix.length, name.length - suffix.length);
    if (!best || prefix.length > best.prefix.length || (prefix === best.prefix && star.length < best.star.length)) {
      best = { prefix, star, targets };
    }
  }
  return targetsOf(best?.targets).map((target) => target.replaceAll('*', () => best?.star ?? ''));
}
