// The rows of a vendor's client, from a short description of it.
import type { Rows } from '../rows.js';
import type { Api, Deadline, Library } from '../types.js';

/** The root of what a call gives back, whose methods send nothing. */
export const REPLY = 'vendor-reply';

/** Lists of members are written `a,b.c,*Word`, as in `Library.everything`. */
export interface Vendor {
  name: string;
  docs: string;
  modules?: Library['modules'];
  /** The paths that make a client. */
  makers?: string;
  /** Their argument that holds its options, if not the first. */
  optionsAt?: number;
  deadline: Deadline;
  /** The member of a call's value that is the parsed body, where that value is not the body itself. */
  body?: string;
  /** The only methods that send a request. Without it, all do but those below. */
  sends?: string;
  /** Methods that give a client again. */
  narrows?: string;
  /** Methods that send nothing. */
  local?: string;
  /** Further rows. */
  api?: Rows;
  everything?: Rows;
}

/** What any object, function, emitter or string member of a client may be asked. */
const LOCAL = 'bind,toString,toJSON,hasOwnProperty,on,once,off,startsWith,endsWith,includes,slice,trim';

export const rootFor = (name: string): string => `${name.replace(/\W+/g, '-')}-client`;
export const clientOf = (name: string): string => `${rootFor(name)}()`;

/** A call whose value is the parsed body of the reply, or has it as the member `body`. */
export const vendorCall = (name: string, deadline: Deadline, body?: string): Api => ({
  vendor: { name, deadline },
  ...(body === undefined ? { returns: REPLY, yields: 'reply' } : { returns: `${REPLY}-${body}` }),
});

export function vendor(it: Vendor): Library {
  const { name, docs, modules, makers, optionsAt = 0, deadline, body, sends, narrows, local } = it;
  const [root, client] = [rootFor(name), clientOf(name)];
  const call = vendorCall(name, deadline, body);
  return {
    name,
    docs,
    modules,
    everything: {
      ...(sends ? { [root]: {}, [`${root}.{${sends}}`]: call } : { [root]: call, [`${root}.{${LOCAL}}`]: {} }),
      ...(local && { [`${root}.{${local}}`]: { returns: REPLY } }),
      ...(narrows && { [`${root}.{${narrows}}`]: { returns: client } }),
      ...it.everything,
    },
    api: {
      ...(makers && { [makers]: { configures: optionsAt, returns: client } }),
      ...(body && { [`${REPLY}-${body}.${body}`]: { holds: 'reply' } }),
      ...it.api,
    },
  };
}

/** For a client with no option for a deadline, which takes a `fetch` of the project's own. */
export const byOwnFetch = (option: string): Deadline => ({
  ofDriver: [option],
  advice: `Set its \`${option}\` option to a function that adds \`AbortSignal.timeout(…)\` to each request`,
});

/** For a client that offers nothing simpler. */
export const BY_RACE: Deadline = {
  isAwkward: true,
  advice: 'It has no option for one, so race each call against a timer',
};
