// The repository's lint configuration. ESLint 10 reads it through eslint.config.js.
const annotations = { '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }] };

module.exports = {
  root: true,
  ignorePatterns: ['dist/', 'fixtures/'],
  env: { node: true, es2023: true },
  parserOptions: { ecmaVersion: 'latest', sourceType: 'module' },
  extends: ['eslint:recommended'],
  rules: { eqeqeq: 'error' },
  overrides: [
    { files: ['**/*.ts'], extends: ['plugin:@typescript-eslint/recommended'] },
    {
      files: ['src/**/*.ts', 'rules/**/*.ts'],
      extends: ['plugin:@typescript-eslint/recommended-type-checked'],
      parserOptions: { project: './tsconfig.json', tsconfigRootDir: __dirname },
      rules: annotations,
    },
    {
      files: ['bench/**/*.ts'],
      // It is built on the tests' support code, which has no annotations.
      excludedFiles: ['bench/ping.ts'],
      extends: ['plugin:@typescript-eslint/recommended-type-checked'],
      parserOptions: { project: './bench/tsconfig.json', tsconfigRootDir: __dirname },
      rules: annotations,
    },
    // Tests need no annotations.
    { files: ['test/**/*.ts'], rules: { '@typescript-eslint/no-explicit-any': 'off' } },
  ],
};
