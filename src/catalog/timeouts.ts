// What HTTP clients and commands do about a deadline, beyond the option that sets it.

export interface TimeoutFacts {
  /** An aborted request rejects with the signal's reason. */
  rejectsWithReason?: true;
  /** The option that words the error of its `timeout`. */
  messageOption?: string;
  /** The options that leave a GET a plain read. Only a client that never retries by itself has them. */
  plainOptions?: readonly string[];
  /** Paths whose use lets other code retry its requests, catch their failures or change their options. */
  extensions?: readonly string[];
}

const FETCH_OPTIONS = ['method', 'headers', 'signal', 'redirect', 'cache', 'credentials', 'mode', 'referrer'];
const fetchLike: TimeoutFacts = { plainOptions: FETCH_OPTIONS, extensions: ['fetch-retry'] };

/** By the client's name. */
export const TIMEOUT_FACTS: Readonly<Partial<Record<string, TimeoutFacts>>> = {
  fetch: { ...fetchLike, rejectsWithReason: true },
  undici: { ...fetchLike, rejectsWithReason: true },
  'node-fetch': fetchLike,
  'cross-fetch': fetchLike,
  'openapi-fetch': { rejectsWithReason: true },
  'graphql-request': { rejectsWithReason: true },
  axios: {
    messageOption: 'timeoutErrorMessage',
    plainOptions: [
      ...['url', 'baseURL', 'method', 'headers', 'params', 'paramsSerializer', 'auth', 'withCredentials', 'signal'],
      ...['responseType', 'validateStatus', 'maxRedirects', 'maxContentLength', 'allowAbsoluteUrls'],
    ],
    extensions: [
      ...['axios', 'axios.AxiosInstance()'].flatMap((owner) =>
        ['interceptors.request.use', 'interceptors.response.use', 'defaults.adapter', 'defaults.responseType'].map(
          (member) => `${owner}.${member}`,
        ),
      ),
      ...['axios-retry', 'retry-axios.attach', 'axios-rate-limit', 'axios-cache-interceptor.setupCache'],
    ],
  },
};

export const READ_METHOD = /^(?:GET|HEAD)$/i;

/** The values of `responseType` with which a body is read whole, as text. */
export const TEXT_RESPONSE_TYPE = /^(?:json|text)$/;

/** The members of a fetch response that read its body whole, and those that leave it alone. */
export const BODY_READERS: readonly string[] = ['text', 'json'];
export const RESPONSE_HEAD: readonly string[] = ['ok', 'status', 'statusText', 'headers', 'url', 'redirected', 'type'];

/** The flags by which a command is told how long it may take. */
export const TIME_LIMIT_FLAG = '--(?:timeout|max-time|time-limit|duration)';
