import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/install/*.test.ts'],
    globalSetup: 'test/install/package.ts',
    hookTimeout: 600_000,
    testTimeout: 600_000,
  },
});
