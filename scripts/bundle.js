// Loading some 300 modules one by one would take a tenth of a run, so the package ships them joined.
import { rmSync } from 'node:fs';
import { buildSync } from 'esbuild';

// As deep as the sources that find the package's own files by a relative path.
const outdir = 'dist/src/bundle';

rmSync(outdir, { recursive: true, force: true });
buildSync({
  entryPoints: { main: 'src/cli/main.ts', plugin: 'src/eslint/plugin.ts' },
  outdir,
  bundle: true,
  splitting: true,
  packages: 'external',
  platform: 'node',
  format: 'esm',
  target: 'node20.19',
});
