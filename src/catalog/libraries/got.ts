import { urlOrOption, verbRows, type Rows } from '../rows.js';
import type { Api, Library, RequestApi } from '../types.js';

const VERBS = ['get', 'head', 'delete', 'post', 'put', 'patch', 'query'];
const RESPONSE = 'got.Response()';

/** got itself, or an instance of it that another package exports. */
function instanceRows(root: string, facts: Api = {}, defaultMs?: number): Rows {
  const request: RequestApi = {
    client: {
      name: 'got',
      deadline: { options: ['timeout.request', 'timeout.response', 'timeout.socket'], signal: 'signal', defaultMs },
      bases: [{ option: 'prefixUrl', overridable: { unlessFalse: 'allowAbsoluteUrls' } }],
      agents: ['agent.http', 'agent.https'],
      retry: { methodsOption: 'retry.methods' },
    },
    url: urlOrOption(0, 'url'),
    options: [0, 1],
  };
  const buffered: Api = { ...facts, returns: RESPONSE };
  const streamed: Api = { ...facts, yields: 'page' };
  return {
    [root]: { ...buffered, request },
    ...verbRows(root, request, buffered, VERBS),
    [`${root}.stream`]: { ...streamed, request },
    ...verbRows(`${root}.stream`, request, streamed, VERBS),
    [`${root}.paginate{,.each,.all}`]: { ...facts, request, yields: 'reply' },
    [`${root}.extend`]: { configures: 0, returns: root },
  };
}

/** Before version 12, `timeout` may be a number, there is no `signal`, and any address is joined to `prefixUrl`. */
function withOlderRows(rows: Rows): Rows {
  const withOlder = (api: Api): Api => {
    if (!api.request) return api;
    const { client } = api.request;
    const deadline = { options: [...(client.deadline.options ?? []), 'timeout'] };
    const bases = [{ option: 'prefixUrl', overridable: false }];
    const older = { ...api, request: { ...api.request, client: { ...client, deadline, bases } } };
    return { ...api, before: { package: 'got', major: 12, api: older } };
  };
  return Object.fromEntries(Object.entries(rows).map(([path, api]) => [path, withOlder(api)]));
}

export const got: Library = {
  name: 'got, got-scraping, got-ssrf',
  docs: 'https://github.com/sindresorhus/got/blob/main/documentation/2-options.md',
  api: {
    ...withOlderRows(instanceRows('got')),
    ...instanceRows('got-scraping.gotScraping', {}, 60_000),
    ...instanceRows('got-ssrf.gotSsrf', { filtersAddresses: true }),
    'got.got': { is: 'got' },
    'got.Got': { returns: 'got' },
    [`${RESPONSE}.{text,buffer}`]: { yields: 'page' },
    [`${RESPONSE}.text`]: { asText: true },
    [`${RESPONSE}.json`]: { yields: 'reply' },
    [`${RESPONSE}.{body,rawBody}`]: { holds: 'page' },
  },
};
