// The rows of a service's client, from a short description of it.

import type { Library } from '../types.js';
import { KEYWORDS, REPLY, type PythonApi, type PythonLibrary, type PythonRows } from './types.js';

interface Client {
  name: string;
  docs: string;
  /** The paths that make a client. */
  makers: string;
  modules?: Library['modules'];
  /** Methods that give a client again. */
  narrows?: string;
  /** Further methods that send nothing. */
  local?: string;
  /** The only methods that send, where the others build a request. */
  sends?: string;
  /** The methods that send as well, on what it gives back. */
  replies?: RegExp;
  /** The methods that give a listing which is fetched as it is read, beyond those that any client names so. */
  lazy?: RegExp;
  /** The paths that make its asynchronous twin. */
  twins?: string;
  oneAtATime?: PythonApi['oneAtATime'];
  /** Further rows. */
  api?: PythonRows;
}

export const sendsTo = (name: string): PythonApi => ({
  blocks: 'network',
  vendor: { name, deadline: {} },
  returns: REPLY,
});

/** Every method of the client, at any depth, sends a request. */
export function client({
  name,
  docs,
  makers,
  modules,
  narrows,
  local,
  sends,
  replies,
  lazy,
  twins,
  oneAtATime,
  api: more,
}: Client): PythonLibrary {
  const root = `${name.replace(/\W+/g, '-')}-client`;
  const [made, method, reply] = [`${root}()`, `${root}.method`, replies ? `${root}.Reply()` : REPLY];
  const call: PythonApi = { ...sendsTo(name), returns: reply, lazyNamed: lazy };
  const api: Record<string, PythonApi> = {
    [makers]: { configures: KEYWORDS, returns: made, oneAtATime },
    [made]: { otherMembers: method },
    [method]: { otherMembers: method, ...(sends ? { returns: made } : call) },
    [`{${made},${method}}.{close,exceptions,${local ?? 'close'}}`]: {},
  };
  if (narrows) api[`{${made},${method}}.{${narrows}}`] = { returns: made };
  if (sends) api[`{${made},${method}}.{${sends}}`] = call;
  if (twins) api[twins] = { returns: 'async-client()' };
  if (replies) {
    api[reply] = { otherMembers: `${root}.member`, itemsAre: reply };
    api[`${root}.member`] = { ...call, otherMembers: `${root}.member`, onlyNamed: replies, isLazy: true };
  }
  return { name, docs, modules, api: { ...api, ...more } };
}
