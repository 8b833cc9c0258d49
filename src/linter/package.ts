import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';

const require = createRequire(import.meta.url);

// By the package's own name, since this module runs from the source and from the build, at different depths.
const MANIFEST = require.resolve('eslint-plugin-mcp-lint/package.json');

export const { name: packageName, version } = require(MANIFEST) as { name: string; version: string };

export const NAMESPACE = 'mcp-lint';

export const ruleId = (name: string): string => `${NAMESPACE}/${name}`;

/** A rule's page, as shipped in the package, so that it matches the installed version and opens offline. */
export const pageOf = (name: string): URL => new URL(`docs/rules/${name}.md`, pathToFileURL(MANIFEST));
