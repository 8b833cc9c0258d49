import type { ArgumentPath } from './registration.js';
import type { Api, QueryApi, RequestApi } from './types.js';

export type Rows = Record<string, Api>;

export const VERBS = ['get', 'head', 'options', 'delete', 'post', 'put', 'patch'] as const;

/** A row for each of a client's `get`, `post` and so on. `request` and `facts` are what those rows share. */
export function verbRows(owner: string, request: RequestApi, facts: Api, verbs: readonly string[] = VERBS): Rows {
  return Object.fromEntries(
    verbs.map((verb) => [`${owner}.${verb}`, { ...facts, request: { ...request, method: verb.toUpperCase() } }]),
  );
}

/** An argument that is the URL, or an object that has it under one of these names. */
export const urlOrOption = (argument: number, ...names: string[]): ArgumentPath[] => [
  [argument],
  ...names.map((name): ArgumentPath => [argument, name]),
];

/** A query whose value is its rows. */
export const givesRows = (query: QueryApi): Api => ({ query, yields: 'rows' });
