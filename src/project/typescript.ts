import { createRequire } from 'node:module';
import type TypeScript from 'typescript';

export type { default as TS } from 'typescript';

const require = createRequire(import.meta.url);

let compiler: typeof TypeScript | undefined;

const loadMember = new Proxy(
  {},
  {
    get(_target, name: keyof typeof TypeScript) {
      const value = (compiler ??= require('typescript') as typeof TypeScript)[name];
      Object.defineProperty(members, name, { value });
      return value;
    },
  },
);

/** Kept on a prototype, so that `ts` itself never changes shape, which would slow every use of it. */
const members = Object.create(loadMember) as object;

/** The compiler, loaded on first use so that a project with no MCP code never pays for it. Use it inside functions only. */
export const ts = Object.create(members) as typeof TypeScript;
