import { createRequire } from 'node:module';
import type TypeScript from 'typescript';

export type { default as TS } from 'typescript';

const require = createRequire(import.meta.url);

const loadMember = new Proxy(
  {},
  {
    get(_target, name: keyof typeof TypeScript, owner: object) {
      const value = (require('typescript') as typeof TypeScript)[name];
      Object.defineProperty(owner, name, { value });
      return value;
    },
  },
);

/** The compiler, loaded on first use so that a project with no MCP code never pays for it. Use it inside functions only. */
export const ts = Object.create(loadMember) as typeof TypeScript;
