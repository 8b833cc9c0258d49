import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/install/*.test.ts'],
    globalSetup: 'test/install/package.ts',
    // An install mostly waits, so the two kinds run side by side even on two cores.
    maxWorkers: 2,
    hookTimeout: 600_000,
    testTimeout: 600_000,
  },
});
