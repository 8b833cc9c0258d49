// Vendors' clients that are written by hand, or by a generator of their own.
import type { Deadline, Library } from '../types.js';
import { BY_RACE, byOwnFetch, clientOf, REPLY, rootFor, vendor, vendorCall } from './vendor-rows.js';

const aws: Library = {
  name: 'AWS SDK',
  docs: 'https://github.com/aws/aws-sdk-js-v3/blob/main/supplemental-docs/CLIENTS.md',
  modules: { '@aws-sdk/*': 'aws-sdk-v3', '@{aws-sdk,smithy}/node-http-handler': 'aws-http' },
  api: {
    // Each service has a package, and of what those export only a client has `send`.
    'aws-sdk-v3': { otherMembers: 'aws-class' },
    'aws-class': { configures: 0 },
    'aws-class.from': { clientAt: [0], returns: 'aws-class()' },
    // A client takes the handler's options in its place.
    'aws-http.NodeHttpHandler': { returnsArgument: 0 },
    'aws-class().send': vendorCall('The AWS SDK', {
      options: ['requestHandler.socketTimeout'],
      signal: 'abortSignal',
      ofDriver: ['requestHandler.throwOnRequestTimeout'],
      ignored: ['requestHandler.requestTimeout'],
      advice: 'Give its `requestHandler` a `requestTimeout` with `throwOnRequestTimeout: true`',
    }),
  },
};

const octokit = vendor({
  name: 'Octokit',
  docs: 'https://github.com/octokit/request.js',
  modules: { '@octokit/{rest,core}': 'octokit' },
  makers: 'octokit.Octokit',
  deadline: { ...byOwnFetch('request.fetch'), signal: 'request.signal', ignored: ['request.timeout'] },
  body: 'data',
  narrows: 'defaults',
  local: 'endpoint,endpoint.{merge,parse}',
  api: {
    'octokit.Octokit.{plugin,defaults}': { returns: 'octokit.Octokit' },
    [`${clientOf('Octokit')}.{hook,log,auth}`]: { is: REPLY },
  },
});

const SERVICE_CLASSES =
  'drive_v2.Drive,drive_v3.Drive,gmail_v1.Gmail,calendar_v3.Calendar,sheets_v4.Sheets,docs_v1.Docs,slides_v1.Slides,' +
  'tasks_v1.Tasks,people_v1.People,youtube_v3.Youtube';

const google = vendor({
  name: 'googleapis',
  docs: 'https://github.com/googleapis/google-api-nodejs-client#options',
  modules: { '@googleapis/*': 'googleapis' },
  makers: 'google-service',
  deadline: { options: ['timeout'], signal: 'signal', globals: ['googleapis.google.options'] },
  body: 'data',
  api: {
    // There are hundreds of services, each a function of `google` and of a package of its own.
    'googleapis{,.google}': { otherMembers: 'google-service' },
    'googleapis.{auth,Auth,AuthPlus,Common,GlobalOptions,MethodOptions}': {},
    'googleapis.google.{auth,options,discover,discoverAPI,getSupportedAPIs}': {},
    'googleapis.GoogleApis': { configures: 0, returns: 'googleapis.google' },
    [`googleapis.{${SERVICE_CLASSES}}`]: { is: 'google-service' },
  },
});

const sanityDeadline: Deadline = { options: ['timeout'], signal: 'signal', defaultMs: 300_000 };

const sanity = vendor({
  name: 'Sanity',
  docs: 'https://github.com/sanity-io/client',
  makers: '@sanity/client{,.createClient,.SanityClient}',
  deadline: sanityDeadline,
  narrows: 'withConfig,clone',
  local: 'config,getUrl,getDataUrl',
  everything: {
    // A draft has a `create` and a `delete` too, which only add to it.
    [`${rootFor('Sanity')}.{patch,transaction}`]: { returns: 'sanity-draft()' },
    'sanity-draft': {},
    'sanity-draft.commit': vendorCall('Sanity', sanityDeadline),
  },
});

const APIFY_RESOURCES =
  '{actor,build,dataset,envVar,keyValueStore,requestQueue,run,schedule,task,version,webhook}{,s},' +
  'dispatches,webhookDispatch{,es},lastRun,log,store,user';

export const vendors: readonly Library[] = [
  aws,
  octokit,
  google,
  sanity,
  vendor({
    name: 'Apify',
    docs: 'https://docs.apify.com/api/client/js',
    makers: 'apify-client.ApifyClient',
    deadline: { defaultMs: 360_000 },
    narrows: APIFY_RESOURCES,
  }),
  vendor({
    name: 'Auth0',
    docs: 'https://github.com/auth0/node-auth0',
    makers: 'auth0.{Management,Authentication,UserInfo}Client',
    deadline: { options: ['timeoutDuration'], defaultMs: 10_000 },
    body: 'data',
  }),
  vendor({
    name: 'Azure DevOps',
    docs: 'https://github.com/microsoft/azure-devops-node-api',
    modules: { 'azure-devops-node-api/WebApi{,.js}': 'azure-devops-node-api' },
    makers: 'azure-devops-node-api.WebApi{,.createWithBearerToken}',
    optionsAt: 2,
    deadline: { defaultMs: 180_000 },
    narrows: '*Api',
    local: 'serverUrl.{replace,split}',
  }),
  vendor({
    name: 'Backlog',
    docs: 'https://github.com/nulab/backlog-js',
    makers: 'backlog-js.Backlog',
    // It hands its `timeout` to `fetch`, which ignores it.
    deadline: { ...byOwnFetch('fetch'), ignored: ['timeout'] },
  }),
  vendor({
    name: 'Cloud Storage',
    docs: 'https://github.com/googleapis/nodejs-storage',
    makers: '@google-cloud/storage.Storage',
    deadline: { defaultMs: 60_000 },
    sends:
      'create{,Bucket},get{,Buckets,Files,Metadata},setMetadata,exists,upload,download,save,copy,move,delete{,Files}',
  }),
  vendor({
    name: 'Exa',
    docs: 'https://github.com/exa-labs/exa-js',
    makers: 'exa-js{,.Exa}',
    optionsAt: 2,
    deadline: {
      options: ['timeout'],
      signal: 'signal',
      advice: 'Give it a `timeout` in its third argument, after upgrading exa-js if that has none',
    },
  }),
  vendor({
    name: 'GitLab',
    docs: 'https://github.com/jdalrymple/gitbeaker',
    makers: '@gitbeaker/rest.Gitlab',
    deadline: { options: ['queryTimeout'], defaultMs: 300_000 },
  }),
  vendor({
    name: 'kintone',
    docs: 'https://github.com/kintone/js-sdk/tree/main/packages/rest-api-client',
    makers: '@kintone/rest-api-client.KintoneRestAPIClient',
    deadline: { options: ['socketTimeout'] },
    local: 'getBaseUrl',
  }),
  vendor({
    name: 'Linear',
    docs: 'https://linear.app/developers/sdk',
    makers: '@linear/sdk.LinearClient',
    deadline: {
      ofDriver: ['fetch'],
      signal: 'signal',
      advice: `${byOwnFetch('fetch').advice}, after upgrading @linear/sdk if that has no such option`,
    },
    local: 'client.setHeader{,s}',
  }),
  vendor({
    name: 'Microsoft Graph',
    docs: 'https://github.com/microsoftgraph/msgraph-sdk-javascript',
    makers: '@microsoft/microsoft-graph-client.Client{,.init,.initWithMiddleware}',
    deadline: {
      methods: ['option', 'options'],
      ofDriver: ['middleware', 'fetchOptions.signal'],
      advice: "Add `.option('signal', AbortSignal.timeout(…))` to each request",
    },
    sends: 'get,post,create,put,patch,update,delete,del,getStream,putStream',
  }),
  vendor({
    name: 'Notion',
    docs: 'https://github.com/makenotion/notion-sdk-js',
    makers: '@notionhq/client.Client',
    deadline: { options: ['timeoutMs'], defaultMs: 60_000 },
  }),
  vendor({
    name: 'Resend',
    docs: 'https://github.com/resend/resend-node',
    makers: 'resend.Resend',
    optionsAt: 1,
    // Only some of its calls take a signal.
    deadline: { ...BY_RACE, signal: 'signal' },
    body: 'data',
    local: 'webhooks.verify',
  }),
  vendor({
    name: 'Slack',
    docs: 'https://github.com/slackapi/node-slack-sdk',
    makers: '@slack/web-api.WebClient',
    optionsAt: 1,
    deadline: { options: ['timeout'] },
  }),
  vendor({
    name: 'Stripe',
    docs: 'https://github.com/stripe/stripe-node#configuration',
    makers: 'stripe{,.Stripe}',
    optionsAt: 1,
    deadline: { options: ['timeout'], defaultMs: 80_000 },
    local: 'webhooks.constructEvent{,Async}',
  }),
  vendor({
    name: 'Twilio',
    docs: 'https://github.com/twilio/twilio-node',
    makers: 'twilio{,.Twilio}',
    optionsAt: 2,
    deadline: { defaultMs: 30_000 },
    sends: 'create,fetch,list,page,getPage,each,update,remove',
  }),
  vendor({
    name: 'Zodios',
    docs: 'https://www.zodios.org/docs/client',
    makers: '@zodios/core.Zodios',
    optionsAt: -1,
    deadline: {
      options: ['axiosConfig.timeout', 'timeout'],
      signal: 'signal',
      ofDriver: ['axiosInstance'],
      advice: 'Give it a `timeout` under its `axiosConfig` option',
    },
    local: 'use,eject',
  }),
];
