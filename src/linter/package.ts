import { createRequire } from 'node:module';

// This file runs from a folder in dist/src.
const PACKAGE_ROOT = new URL('../../../', import.meta.url);

export const { name: packageName, version } = createRequire(PACKAGE_ROOT)('./package.json') as {
  name: string;
  version: string;
};

export const NAMESPACE = 'mcp-lint';

export const ruleId = (name: string): string => `${NAMESPACE}/${name}`;

/** A rule's page, as shipped in the package, so that it matches the installed version and opens offline. */
export const pageOf = (name: string): URL => new URL(`docs/rules/${name}.md`, PACKAGE_ROOT);
