/** Folders that hold other people's code or a tool's private state. */
export const FOREIGN_FOLDER =
  /^(?:node_modules|bower_components|jspm_packages|site-packages|\.(?:git|hg|svn|yarn|pnpm-store|venv|cache|history|worktrees|vscode-test))$/;

/** Output, where it lies directly in a package. Deeper down, `build` is an ordinary name. */
export const BUILD_FOLDER = /^(?:dist(?:[-_.].+)?|.+[-_]dist|out|out-tsc|\.?build|\.output|storybook-static)$/;

/** Those of them that may as well be source, as a package named `geo-dist` is. */
export const QUALIFIED_DIST = /^dist[-_.]|[-_]dist$/;

/** Output wherever it lies. */
export const TOOL_OUTPUT_FOLDER =
  /^lcov-report$|^\.(?:next|nuxt|svelte-kit|astro|turbo|wrangler|vercel|netlify|serverless|smithery|xmcp|mastra|docusaurus|nx|angular)$/;

export const BUILD_FILE = /(?:[.-]min|\.bundle)\.[cm]?js$|^\.pnp\./;

export const LOCK_FILE = /-(?:lock|shrinkwrap)\.\w+$/;

export const SOURCE_FOLDERS = ['src', 'source', 'lib'];

/** Test code wherever it lies. */
export const TEST_FOLDER = /^__(?:tests?|mocks?|fixtures?|snapshots|evals?)__$/;

/** Test code near the top of a package. Deeper down, as in `src/tools/test`, it may be a server's subject. */
export const LIKELY_TEST_FOLDER =
  /^(?:tests?|specs?|e2e|mocks?|evals?|fixtures?|testdata|cypress|.+[-_]tests|(?:e2e|unit|integration|smoke)[-_]test|test[-_]?(?:utils?|helpers?|support|fixtures))$/i;

/** A tool may be called `run_test` too, so such a file is a test only if it has a suite. */
export const LIKELY_TEST_FILE = /_(?:test|spec)\.[cm]?[jt]sx?$/;
export const SUITE = /^(?:describe|it|test|Deno\.test)\(/m;

export const TEST_FILE = /\.(?:test|spec|e2e|e2e-spec|test-d|evals?|mocks?|fixtures?|bench|stories|cy)\.[cm]?[jt]sx?$/;

/** Code that supports development. It is analysed, but what it imports does not thereby become part of a server. */
export const TOOLING_PATH = /(?:^|\/)(?:scripts?|bench(?:marks?)?)\/|\.(?:config|setup|workspace)\.[^/]+$/;

/** A specifier that lacks all of these leads to no test. */
export const TEST_WORD = /test|spec|e2e|mock|eval|fixture|bench|stories/i;

/** A file that has one of these may be where a server starts. */
export const MCP_WORD = /mcp|modelcontextprotocol|tools\/call|(?:register|set)(?:Tool|RequestHandler)/i;

/** What marks the top of a Python package. */
export const PYTHON_MANIFESTS = ['pyproject.toml', 'setup.py', 'requirements.txt'];

export const PYTHON_TEST_FILE = /^(?:test_.*|.*_test|tests|conftest)\.py$/;

/** Copies of a project's Python code that its tools leave behind. */
export const PYTHON_OUTPUT_PATH = /(?:^|\/)(?:build\/(?:lib|bdist)[^/]*|dist|\.\w+|__pypackages__)\//;
