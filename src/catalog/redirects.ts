/** How a client that follows redirects by default is told not to, or to ask first. */
export interface Redirects {
  option: string;
  /** The value of that option that still follows them; without one, any that is truthy. */
  follows?: string;
  /** The dotted option whose function sees each hop. */
  hook?: string;
  /** The option as it is written to switch them off. */
  off: string;
}

const FETCH: Redirects = { option: 'redirect', follows: 'follow', off: "redirect: 'manual'" };

/** By the start of a call's path. */
export const REDIRECTS: ReadonlyMap<string, Redirects> = new Map(
  Object.entries<Redirects>({
    fetch: FETCH,
    'node-fetch': FETCH,
    'cross-fetch': FETCH,
    'make-fetch-happen': FETCH,
    'undici.fetch': FETCH,
    ky: FETCH,
    ofetch: FETCH,
    axios: { option: 'maxRedirects', hook: 'beforeRedirect', off: 'maxRedirects: 0' },
    got: { option: 'followRedirect', hook: 'hooks.beforeRedirect', off: 'followRedirect: false' },
  }),
);
