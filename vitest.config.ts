import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    // These install packages, and run by `npm run test:install`.
    exclude: ['test/install/**'],
    // Tests load the built package as users do, not through Vite.
    server: { deps: { external: [/\/dist\//] } },
    // The default leaves a core idle, which on two cores means one file at a time.
    maxWorkers: '100%',
    testTimeout: 120_000,
    hookTimeout: 600_000,
  },
});
