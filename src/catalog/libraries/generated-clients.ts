// Vendors' clients that come from a generator. Each family is described once; a package adds its names and its default.
import { VERBS } from '../rows.js';
import type { Deadline, Library } from '../types.js';
import { BY_RACE, byOwnFetch, clientOf, REPLY, vendor, vendorCall, type Vendor } from './vendor-rows.js';

const pageOf = (specifier: string): string => `https://www.npmjs.com/package/${specifier}`;

/** The default export is the client's class too. */
const stainless = (name: string, specifier: string, defaultMs: number, classes = name): Library =>
  vendor({
    name,
    docs: pageOf(specifier),
    makers: `${specifier}{,.{${classes}}}`,
    deadline: { options: ['timeout'], signal: 'signal', defaultMs },
    narrows: 'withOptions',
    local: 'buildURL,buildRequest,webhooks.{unwrap,verifySignature}',
  });

/** Its option is `timeoutInSeconds`, and every call has a default. */
const fern = (name: string, specifier: string, defaultMs: number, classes = `${name}Client`): Library =>
  vendor({
    name,
    docs: pageOf(specifier),
    makers: `${specifier}.{${classes}}`,
    deadline: { signal: 'abortSignal', defaultMs },
  });

/** Each call is also a function in `funcs/`, which takes a client of the `Core` class first. */
function speakeasy(name: string, specifier: string, defaultMs?: number): Library {
  const deadline: Deadline = { options: ['timeoutMs'], signal: 'signal', ofDriver: ['httpClient'], defaultMs };
  const functions = `${name}-functions`;
  return vendor({
    name,
    docs: pageOf(specifier),
    modules: { [`${specifier}/core{,.js}`]: specifier, [`${specifier}/funcs/*`]: functions },
    makers: `${specifier}.${name}{,Core}`,
    deadline,
    everything: { [functions]: { ...vendorCall(name, deadline, 'value'), clientAt: [0] } },
    api: { [`${REPLY}-value.value`]: { holds: 'reply' } },
  });
}

/**
 * openapi-generator and APIMatic write a class for each group of calls, which is made from one configuration.
 * `groups` are the paths of those classes.
 */
function inGroups({ groups, configuration, ...rest }: Vendor & { groups: string; configuration: string }): Library {
  const group = `${rest.name}-group`;
  return vendor({
    ...rest,
    api: {
      [groups]: { is: group },
      [group]: { clientAt: [0], returns: clientOf(rest.name) },
      [configuration]: { configures: 0 },
    },
  });
}

const DATADOG = '@datadog/datadog-api-client';
const KUBERNETES = '@kubernetes/client-node';
const PAYPAL = '@paypal/paypal-server-sdk';

const openapiGenerator: readonly Library[] = [
  inGroups({
    name: 'Datadog',
    docs: pageOf(DATADOG),
    groups: `${DATADOG}.{v1,v2}.*Api`,
    configuration: `${DATADOG}.client.createConfiguration`,
    deadline: { ...byOwnFetch('fetch'), ofDriver: ['fetch', 'httpApi'] },
  }),
  vendor({
    name: 'Kubernetes',
    docs: pageOf(KUBERNETES),
    deadline: { ...BY_RACE, options: ['middleware', 'promiseMiddleware'] },
    local: 'setDefaultAuthentication,addInterceptor',
    api: {
      [`${KUBERNETES}.*Api`]: { is: 'kubernetes-group' },
      [`{kubernetes-group{,.makeApiClient},${KUBERNETES}.KubeConfig().makeApiClient}`]: {
        returns: clientOf('Kubernetes'),
      },
      [`${KUBERNETES}.KubeConfig`]: { configures: 0 },
    },
  }),
  vendor({
    name: 'Xero',
    docs: pageOf('xero-node'),
    makers: 'xero-node.XeroClient',
    // `httpTimeout` covers only signing in.
    deadline: { ...BY_RACE, ignored: ['httpTimeout'], globals: ['axios.defaults.timeout'] },
    body: 'body',
    local: 'readTokenSet,setTokenSet,formatMsDate,tenants.{map,find,filter,forEach,some}',
  }),
  vendor({
    name: 'Pinecone',
    docs: pageOf('@pinecone-database/pinecone'),
    makers: '@pinecone-database/pinecone.Pinecone',
    deadline: byOwnFetch('fetchApi'),
    narrows: 'index,Index,namespace,assistant,Assistant',
    local: 'getConfig',
  }),
  vendor({
    name: 'Algolia',
    docs: pageOf('algoliasearch'),
    modules: { 'algoliasearch/lite': 'algoliasearch' },
    makers: 'algoliasearch{,.algoliasearch,.liteClient}',
    optionsAt: 2,
    deadline: { defaultMs: 30_000 },
    narrows: 'initIndex,initAnalytics,initRecommend,initPersonalization,initAbtesting',
    local: 'addAlgoliaAgent,setClientApiKey,clearCache,generateSecuredApiKey',
  }),
];

const apimatic = inGroups({
  name: 'PayPal',
  docs: pageOf(PAYPAL),
  groups: `${PAYPAL}.*Controller`,
  configuration: `${PAYPAL}.Client`,
  deadline: { options: ['timeout', 'httpClientOptions.timeout'], signal: 'abortSignal' },
  body: 'result',
});

const HEY = '@hey-api/client-fetch';
const neon: Deadline = {
  options: ['requestTimeoutMs'],
  signal: 'signal',
  ofDriver: ['fetch'],
  advice: 'Give it a `requestTimeoutMs`, which needs @neon/sdk 1.5',
};

/** Later versions write this client into the project, where it is followed like any other code. */
const heyApi: readonly Library[] = [
  vendor({
    name: 'hey-api',
    docs: pageOf(HEY),
    makers: `${HEY}.createClient`,
    deadline: { ...byOwnFetch('fetch'), signal: 'signal', globals: [`${clientOf('hey-api')}.setConfig`] },
    body: 'data',
    sends: `request,${VERBS.join()}`,
    api: { [`${HEY}.createConfig`]: { returnsArgument: 0 } },
  }),
  vendor({
    name: 'Neon',
    docs: pageOf('@neon/sdk'),
    modules: { '@neon/sdk/raw': 'neon-functions' },
    makers: '@neon/sdk.createNeonClient',
    deadline: neon,
    local: 'client.{getConfig,setConfig,buildUrl},request.use,response.use',
    everything: { 'neon-functions': { ...vendorCall('Neon', neon), clientAt: [0, 'client'] } },
    api: { '@neon/sdk.raw': { is: 'neon-functions' } },
  }),
];

/** Every step of a chain builds an address, until one of the verbs. */
const kiota = vendor({
  name: 'Kiota',
  docs: 'https://learn.microsoft.com/openapi/kiota/',
  makers: '{@microsoft/msgraph-sdk.createGraphServiceClient,@microsoft/kiota-abstractions.apiClientProxifier}',
  deadline: {
    isAwkward: true,
    globals: ['@microsoft/kiota-http-fetchlibrary.KiotaClientFactory.create'],
    advice: 'Give its adapter a client from `KiotaClientFactory.create(fetch)`, with a `fetch` that adds a timeout',
  },
  sends: VERBS.join(),
  api: { '@microsoft/msgraph-sdk.GraphServiceClient': { returns: clientOf('Kiota') } },
});

const GOOGLE_CLOUD = 'artifact-registry,billing,cloudbuild,resource-manager,run,secret-manager,service-usage';

/** Google's generator gives most calls a default of their own, and the rest have this one. */
const gapic = vendor({
  name: 'Google Cloud',
  docs: 'https://github.com/googleapis/gax-nodejs',
  modules: { [`@google-cloud/{${GOOGLE_CLOUD}}`]: 'gapic' },
  makers: 'gapic-class',
  deadline: { options: ['timeout'], defaultMs: 30_000 },
  local: '*Path,*Name,close,initialize,getProjectId',
  api: { 'gapic{,.v1,.v2,.v3}.*Client': { is: 'gapic-class' } },
});

export const generatedClients: readonly Library[] = [
  stainless('Anthropic', '@anthropic-ai/sdk', 600_000),
  stainless('Browserbase', '@browserbasehq/sdk', 60_000),
  stainless('Cerebras', '@cerebras/cerebras_cloud_sdk', 60_000),
  stainless('Cloudflare', 'cloudflare', 60_000),
  stainless('Groq', 'groq-sdk', 60_000),
  stainless('OpenAI', 'openai', 600_000, 'OpenAI,AzureOpenAI'),
  stainless('Perplexity', '@perplexity-ai/perplexity_ai', 900_000),
  stainless('Together', 'together-ai', 60_000),
  fern('Cohere', 'cohere-ai', 300_000, 'CohereClient{,V2}'),
  fern('ElevenLabs', '@elevenlabs/elevenlabs-js', 240_000),
  fern('Intercom', 'intercom-client', 20_000),
  fern('Square', 'square', 60_000),
  fern('Voyage AI', 'voyageai', 60_000, 'VoyageAIClient'),
  fern('Webflow', 'webflow-api', 60_000),
  speakeasy('Mistral', '@mistralai/mistralai', 300_000),
  speakeasy('Polar', '@polar-sh/sdk'),
  speakeasy('Vercel', '@vercel/sdk'),
  ...openapiGenerator,
  apimatic,
  ...heyApi,
  kiota,
  gapic,
];
