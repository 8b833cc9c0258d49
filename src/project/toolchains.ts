// What frameworks and bundlers add to a project's imports. In a path, `{name}` is one of the toolchain's folders.

export interface Toolchain {
  /** Its configuration files, without their extensions. */
  configs: readonly string[];
  /** Those of other toolchains that may hold its settings. */
  alsoReads?: readonly string[];
  /** The packages that show its use where it has no configuration file. */
  packages?: readonly string[];
  /** Each with the setting that moves it, and its defaults, of which the first that exists counts. */
  folders?: Readonly<Record<string, { setting: string; defaults: readonly string[] }>>;
  /** Besides those under an `alias` in its configuration. */
  aliases?: Readonly<Record<string, string>>;
  autoImports?: {
    /** The modules whose exports need no import. A folder stands for the files directly in it. */
    globs: readonly string[];
    /** The setting that lists more. */
    setting: string;
    /** The setting that turns them off with `false`. */
    switch?: string;
  };
  /** The folder of the projects that are merged into this one, and the setting that names more. */
  layers?: { folder: string; setting: string };
}

/** The module that has all the names which need no import. */
export const AUTO_IMPORTS_MODULE = '#imports';

const UNJS_ALIASES = { '~': '{src}', '@': '{src}', '~~': '.', '@@': '.' };

export const TOOLCHAINS: readonly Toolchain[] = [
  {
    configs: ['svelte.config'],
    alsoReads: ['vite.config'],
    packages: ['@sveltejs/kit'],
    folders: {
      src: { setting: 'files.src', defaults: ['src'] },
      lib: { setting: 'files.lib', defaults: ['{src}/lib'] },
    },
    aliases: { $lib: '{lib}' },
  },
  {
    configs: ['nuxt.config'],
    packages: ['nuxt'],
    folders: {
      src: { setting: 'srcDir', defaults: ['app', '.'] },
      // Before Nuxt 4 it lay in `srcDir`.
      server: { setting: 'serverDir', defaults: ['server', '{src}/server'] },
      shared: { setting: 'dir.shared', defaults: ['shared'] },
    },
    aliases: { ...UNJS_ALIASES, '#shared': '{shared}', '#server': '{server}' },
    autoImports: {
      globs: ['{server}/utils/**', '{shared}/utils', '{shared}/types'],
      setting: 'nitro.imports.dirs',
      switch: 'nitro.imports',
    },
    layers: { folder: 'layers', setting: 'extends' },
  },
  {
    configs: ['nitro.config'],
    packages: ['nitropack', 'nitro'],
    folders: {
      src: { setting: 'srcDir', defaults: ['.'] },
      server: { setting: 'serverDir', defaults: ['{src}'] },
    },
    aliases: UNJS_ALIASES,
    autoImports: { globs: ['{server}/utils/**'], setting: 'imports.dirs', switch: 'imports' },
  },
  // `dirs` is unplugin-auto-import's.
  { configs: ['vite.config'], autoImports: { globs: [], setting: 'dirs' } },
  { configs: ['astro', 'webpack', 'rspack', 'rsbuild', 'rolldown', 'tsdown'].map((name) => `${name}.config`) },
];
