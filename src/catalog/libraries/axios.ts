import { urlOrOption, verbRows, type Rows } from '../rows.js';
import type { HttpClient, Library } from '../types.js';

const INSTANCE = 'axios.AxiosInstance()';
const returns = 'axios.AxiosResponse()';

const retry: HttpClient['retry'] = {
  plugin: {
    path: 'axios-retry',
    option: 'retryCondition',
    carefulConditions: ['isIdempotentRequestError', 'isSafeRequestError'],
    // Despite its name, it sends any request again after a connection was reset.
    defaultCondition: 'isNetworkOrIdempotentRequestError',
  },
};

function clientRows(owner: string): Rows {
  const client: HttpClient = {
    name: 'axios',
    deadline: {
      options: ['timeout'],
      signal: 'signal',
      globals: [...new Set([`${owner}.defaults.timeout`, 'axios.defaults.timeout'])],
      hooks: [`${owner}.interceptors.request.use`],
      headersOnly: true,
    },
    bases: [{ option: 'baseURL', overridable: { unlessFalse: 'allowAbsoluteUrls' } }],
    agents: ['httpAgent', 'httpsAgent'],
    sizeOption: 'maxContentLength',
    retry,
  };
  const withBody = { client, url: [[0]], options: [2], body: 1 } as const;
  return {
    [`${owner}{,.request}`]: { request: { client, url: urlOrOption(0, 'url'), options: [0, 1] }, returns },
    ...verbRows(owner, { client, url: [[0]], options: [1] }, { returns }, ['get', 'head', 'options', 'delete']),
    ...verbRows(owner, withBody, { returns }, ['post', 'put', 'patch', 'query']),
    [`${owner}.postForm`]: { is: `${owner}.post` },
    [`${owner}.putForm`]: { is: `${owner}.put` },
    [`${owner}.patchForm`]: { is: `${owner}.patch` },
    [`${owner}.create`]: { configures: 0, returns: INSTANCE },
  };
}

const DESCRIBED = 'openapi-client-axios.OpenAPIClient()';
const OPERATION = 'openapi-client-axios.operation';
const describedClient: HttpClient = {
  name: 'axios',
  deadline: {
    options: ['timeout', 'axiosConfigDefaults.timeout'],
    onInstance: 'axiosConfigDefaults.timeout',
    signal: 'signal',
    globals: [`${DESCRIBED}.defaults.timeout`],
    headersOnly: true,
  },
  retry,
};

/** Its client is an axios instance with a method for each operation: `(parameters, body, options)`. */
export const openapiClientAxios: Library = {
  name: 'openapi-client-axios',
  docs: 'https://openapistack.co/docs/openapi-client-axios/api/',
  api: {
    'openapi-client-axios.OpenAPIClientAxios': { is: 'openapi-client-axios' },
    'openapi-client-axios': { configures: 0 },
    'openapi-client-axios().{init,initSync,getClient}': { returns: DESCRIBED },
    [DESCRIBED]: { otherMembers: OPERATION },
    [`${DESCRIBED}[]`]: { is: OPERATION },
    [`${DESCRIBED}.{defaults.timeout,interceptors,api}`]: {},
    ...verbRows(DESCRIBED, { client: describedClient, url: [[0]], options: [1] }, { returns }, [
      'get',
      'head',
      'options',
      'delete',
    ]),
    ...verbRows(DESCRIBED, { client: describedClient, url: [[0]], options: [2], body: 1 }, { returns }, [
      'post',
      'put',
      'patch',
    ]),
    [OPERATION]: {
      request: {
        client: describedClient,
        url: [[2, 'baseURL']],
        options: [2],
        body: 1,
        // Only the API's description knows, so assume that it writes.
        method: 'POST',
      },
      returns,
    },
  },
};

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
