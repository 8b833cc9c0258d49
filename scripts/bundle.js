// Loading some 300 modules one by one would take a tenth of a run, so the package ships them joined.
import { rmSync } from 'node:fs';
import { buildSync } from 'esbuild';

const outdir = 'dist/src/bundle';

rmSync(outdir, { recursive: true, force: true });
const common = { outdir, bundle: true, packages: 'external', platform: 'node', format: 'esm', target: 'node20.19' };
// The command loads only the parts that its options need. The plugin needs all, which is quicker in one piece.
buildSync({ ...common, entryPoints: { main: 'src/cli/main.ts' }, splitting: true });
buildSync({ ...common, entryPoints: { plugin: 'src/eslint/plugin.ts' } });
