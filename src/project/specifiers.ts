// Reads the ways in which an import may spell a package: bare, with a registry's prefix, or as a CDN's address.

export const RELATIVE = /^(?:\.\.?(?:[/\\]|$)|\/|[a-z]:[/\\])/i;

/** Those that serve a registry's packages under their own names, each with what comes before the name. */
const CDNS = [
  'esm\\.sh/(?:v\\d+/|stable/)?(?:jsr/|\\*)?',
  'esm\\.run/',
  'unpkg\\.com/',
  'cdn\\.skypack\\.dev/',
  'cdn\\.jsdelivr\\.net/npm/',
  '(?:jspm\\.dev|(?:ga|dev)\\.jspm\\.io)/(?:npm:)?',
  'deno\\.land/(?:x/|(?=std[@/]))',
];

/** The source of a pattern for what may stand before a package's name. */
export const REGISTRY_PREFIX = `(?:(?:npm|jsr):/?|https?://(?:${CDNS.join('|')}))`;

const FROM_REGISTRY = new RegExp(`^${REGISTRY_PREFIX}((?:@[^/@]+/)?[^/@?&]+)(?:@([^/?&]*))?([^?]*)`);

export interface RegistryImport {
  name: string;
  /** `*` where none is written. */
  range: string;
  /** As a Node project would import it. */
  specifier: string;
}

/** A file of a package as the module that Node would import it by. */
export const moduleOfFile = (file: string): string =>
  file.replace(/\/dist(?:\/(?:esm|cjs))?(?=\/)/, '').replace(/(?:\/(?:mod|index)\.[cm]?[jt]s)?(?:\/\+esm|\/)?$/, '');

/** What `npm:zod@3/v4`, `jsr:@std/path@1` or `https://esm.sh/zod@3` imports. Undefined for any other specifier. */
export function registryImportOf(specifier: string): RegistryImport | undefined {
  const [, written, version = '*', path = ''] = FROM_REGISTRY.exec(specifier) ?? [];
  if (written === undefined) return undefined;
  const isAddress = specifier.startsWith('http');
  const subpath = isAddress ? moduleOfFile(path) : path.replace(/\/$/, '');
  const range = version.replace(/^%5E/i, '^').replace(/^v(?=\d)/, '');
  if (isAddress && written === 'std') {
    const name = `@std/${withoutTypeScript(subpath.split('/')[1] ?? '')}`;
    return { name, range, specifier: `@std${withoutTypeScript(subpath)}` };
  }
  // npm serves JSR's `@a/b` as `@jsr/a__b`. JSR requires a scope, so npm's `zod` is `@zod/zod` there.
  const scoped = written.replace(/^@jsr\/(.+?)__/, '@$1/');
  const isJsr = scoped !== written || /^jsr:|\/jsr\//.test(specifier);
  const name = isJsr ? scoped.replace(/^@(.+)\/\1$/, '$1') : scoped;
  return { name, range, specifier: name + subpath };
}

const withoutTypeScript = (path: string): string => path.replace(/\.ts$/, '');

/** `@scope/name/a/b` as the package's name and `./a/b`. */
export function splitSpecifier(specifier: string): { name: string; subpath: string } {
  const name = specifier.split('/', specifier.startsWith('@') ? 2 : 1).join('/');
  return { name, subpath: `.${specifier.slice(name.length)}` };
}
