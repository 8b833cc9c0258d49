// Loading some 300 modules one by one would take a tenth of a run, so the package ships them joined.
import { readFileSync, rmSync } from 'node:fs';
import { buildSync } from 'esbuild';

// As deep as the sources that find the package's own files by a relative path.
const outdir = 'dist/src/bundle';

rmSync(outdir, { recursive: true, force: true });
const common = { outdir, bundle: true, packages: 'external', platform: 'node', format: 'esm', target: 'node20.19' };
// The command loads only the parts that its options need. The plugin needs all, which is quicker in one piece.
buildSync({ ...common, entryPoints: { main: 'src/cli/main.ts' }, splitting: true });
buildSync({ ...common, entryPoints: { plugin: 'src/eslint/plugin.ts' } });

// The Node in an editor may be unable to `require` an ES module, so the plugin's body has its own copy of this one.
const copied = 'node_modules/strip-json-comments';
const licence = `/*! Includes strip-json-comments.\n\n${readFileSync(`${copied}/license`, 'utf8')}*/`;
buildSync({
  ...common,
  entryPoints: { 'plugin-body': 'src/eslint/presets.ts' },
  outExtension: { '.js': '.cjs' },
  alias: { 'strip-json-comments': `./${copied}/index.js` },
  format: 'iife',
  globalName: 'body',
  define: { 'import.meta.url': 'moduleUrl' },
  banner: { js: `${licence}\nmodule.exports = (moduleUrl) => {` },
  footer: { js: 'return body.plugin;\n};' },
});
