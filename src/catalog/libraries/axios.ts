import { urlOrOption, verbRows, type Rows } from '../rows.js';
import type { HttpClient, Library } from '../types.js';

const INSTANCE = 'axios.AxiosInstance()';
const returns = 'axios.AxiosResponse()';

function clientRows(owner: string): Rows {
  const client: HttpClient = {
    name: 'axios',
    deadline: {
      options: ['timeout'],
      signal: 'signal',
      globals: [...new Set([`${owner}.defaults.timeout`, 'axios.defaults.timeout'])],
      headersOnly: true,
    },
    bases: [{ option: 'baseURL', overridable: true }],
    agents: ['httpAgent', 'httpsAgent'],
    sizeOption: 'maxContentLength',
  };
  const withBody = { client, url: [[0]], options: [2], body: 1 } as const;
  return {
    [`${owner}{,.request}`]: { request: { client, url: urlOrOption(0, 'url'), options: [0, 1] }, returns },
    ...verbRows(owner, { client, url: [[0]], options: [1] }, { returns }, ['get', 'head', 'options', 'delete']),
    ...verbRows(owner, withBody, { returns }, ['post', 'put', 'patch']),
    [`${owner}.postForm`]: { is: `${owner}.post` },
    [`${owner}.putForm`]: { is: `${owner}.put` },
    [`${owner}.patchForm`]: { is: `${owner}.patch` },
    [`${owner}.create`]: { configures: 0, returns: INSTANCE },
  };
}

export const axios: Library = {
  name: 'axios',
  docs: 'https://axios-http.com/docs/req_config',
  api: {
    ...clientRows('axios'),
    ...clientRows(INSTANCE),
    'axios.Axios': { configures: 0, returns: INSTANCE },
    'axios.AxiosStatic': { returns: 'axios' },
    '{axios-cookiejar-support.wrapper,axios-rate-limit,axios-cache-interceptor.setupCache}': { returnsArgument: 0 },
    'axios.AxiosPromise': { returns },
    [`${returns}.data`]: { holds: 'reply' },
  },
};
