import type { Api, Deadline, Library } from '../types.js';

export const REPLY = 'vendor-reply';

/** A call whose value is the parsed body of the reply. */
export const vendorCall = (name: string, deadline: Deadline): Api => ({
  vendor: { name, deadline },
  returns: REPLY,
  yields: 'reply',
});

/**
 * Every call under a client's root is a request, and its reply has another root, whose methods are not.
 * `reply` says where the parsed body is: the call's own value, or its `data`.
 */
export function vendor(
  name: string,
  docs: string,
  makers: string,
  deadline: Deadline,
  reply: 'value' | 'data',
  optionsAt = 0,
): Library {
  const client = `${name}-client`;
  const call: Api = reply === 'value' ? vendorCall(name, deadline) : { vendor: { name, deadline }, returns: REPLY };
  return { name, docs, everything: { [client]: call }, api: { [makers]: { configures: optionsAt, returns: client } } };
}

const withDefault = (defaultMs: number): Deadline => ({ options: ['timeout'], signal: 'signal', defaultMs });

const octokit = vendor(
  'Octokit',
  'https://github.com/octokit/request.js',
  'octokit.Octokit',
  { signal: 'request.signal', ignored: ['request.timeout'] },
  'data',
);

const google = vendor(
  'googleapis',
  'https://github.com/googleapis/google-api-nodejs-client#options',
  'google-service',
  { options: ['timeout'], signal: 'signal', globals: ['googleapis.google.options'] },
  'data',
);

const SERVICE_CLASSES =
  'drive_v2.Drive,drive_v3.Drive,gmail_v1.Gmail,calendar_v3.Calendar,sheets_v4.Sheets,docs_v1.Docs,slides_v1.Slides,' +
  'tasks_v1.Tasks,people_v1.People,youtube_v3.Youtube';

const aws: Library = {
  name: 'AWS SDK',
  docs: 'https://github.com/aws/aws-sdk-js-v3/blob/main/supplemental-docs/CLIENTS.md',
  modules: { '@aws-sdk/*': 'aws-sdk-v3' },
  api: {
    // Each service has a package, and of what those export only a client has `send`.
    'aws-sdk-v3': { otherMembers: 'aws-class' },
    'aws-class': { configures: 0 },
    'aws-class().send': vendorCall('The AWS SDK', {
      signal: 'abortSignal',
      ofDriver: ['requestHandler'],
    }),
  },
};

export const vendors: readonly Library[] = [
  aws,
  {
    ...octokit,
    modules: { '@octokit/{rest,core}': 'octokit' },
    api: {
      ...octokit.api,
      'octokit.Octokit.{plugin,defaults}': { returns: 'octokit.Octokit' },
      'Octokit-client.{hook,log,auth}': { is: REPLY },
      [`${REPLY}.data`]: { holds: 'reply' },
    },
  },
  {
    ...google,
    modules: { '@googleapis/*': 'googleapis' },
    api: {
      ...google.api,
      // There are hundreds of services, each a function of `google` and of a package of its own.
      'googleapis{,.google}': { otherMembers: 'google-service' },
      'googleapis.{auth,Auth,AuthPlus,Common,GlobalOptions,MethodOptions}': {},
      'googleapis.google.{auth,options,discover,discoverAPI,getSupportedAPIs}': {},
      'googleapis.GoogleApis': { configures: 0, returns: 'googleapis.google' },
      [`googleapis.{${SERVICE_CLASSES}}`]: { is: 'google-service' },
    },
  },
  vendor(
    'OpenAI',
    'https://github.com/openai/openai-node#timeouts',
    'openai{,.OpenAI,.AzureOpenAI}',
    withDefault(600_000),
    'value',
  ),
  vendor(
    'Anthropic',
    'https://github.com/anthropics/anthropic-sdk-typescript#timeouts',
    '@anthropic-ai/sdk{,.Anthropic}',
    withDefault(600_000),
    'value',
  ),
  vendor(
    'Cloudflare',
    'https://github.com/cloudflare/cloudflare-typescript#timeouts',
    'cloudflare{,.Cloudflare}',
    withDefault(60_000),
    'value',
  ),
  vendor('Groq', 'https://github.com/groq/groq-typescript#timeouts', 'groq-sdk{,.Groq}', withDefault(60_000), 'value'),
  vendor(
    'Gemini',
    'https://github.com/googleapis/js-genai',
    '@google/genai.GoogleGenAI',
    { options: ['httpOptions.timeout', 'config.httpOptions.timeout'], signal: 'config.abortSignal' },
    'value',
  ),
  vendor(
    'GitLab',
    'https://github.com/jdalrymple/gitbeaker',
    '@gitbeaker/rest.Gitlab',
    { options: ['queryTimeout'], defaultMs: 300_000 },
    'value',
  ),
  vendor(
    'Stripe',
    'https://github.com/stripe/stripe-node#configuration',
    'stripe{,.Stripe}',
    { options: ['timeout'], defaultMs: 80_000 },
    'value',
    1,
  ),
  vendor(
    'Notion',
    'https://github.com/makenotion/notion-sdk-js',
    '@notionhq/client.Client',
    { options: ['timeoutMs'], defaultMs: 60_000 },
    'value',
  ),
  vendor(
    'Slack',
    'https://github.com/slackapi/node-slack-sdk',
    '@slack/web-api.WebClient',
    { options: ['timeout'] },
    'value',
    1,
  ),
];
