import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    // These install packages or need Python, and run by `npm run test:install` and `npm run test:python`.
    exclude: ['test/install/**', 'test/python-sdk/**'],
    // Files share a worker's modules, so that TypeScript and the engine are loaded and warmed up once.
    isolate: false,
    restoreMocks: true,
    // The default leaves a core idle, which on two cores means one file at a time.
    maxWorkers: '100%',
    testTimeout: 120_000,
    hookTimeout: 600_000,
  },
});
