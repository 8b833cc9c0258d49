// The synchronous clients of services. Each call through one waits for the network.

import type { Library } from '../types.js';
import { KEYWORDS, type PythonApi, type PythonLibrary } from './types.js';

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
}

/** Every method of the client, at any depth, sends a request. */
function client({ name, docs, makers, modules, narrows, local, sends }: Client): PythonLibrary {
  const root = `${name.replace(/\W+/g, '-')}-client`;
  const [made, method] = [`${root}()`, `${root}.method`];
  const call: PythonApi = { blocks: 'network', vendor: { name, deadline: {} }, returns: 'vendor-reply()' };
  const api: Record<string, PythonApi> = {
    [makers]: { configures: KEYWORDS, returns: made },
    [made]: { otherMembers: method },
    [method]: { otherMembers: method, ...(sends ? { returns: made } : call) },
    [`{${made},${method}}.{close,exceptions,${local ?? 'close'}}`]: {},
  };
  if (narrows) api[`{${made},${method}}.{${narrows}}`] = { returns: made };
  if (sends) api[`{${made},${method}}.{${sends}}`] = call;
  return { name, docs, modules, api };
}

const git: PythonApi = { blocks: 'process', vendor: { name: 'GitPython', deadline: {} } };

export const vendors: readonly PythonLibrary[] = [
  {
    name: 'GitPython',
    docs: 'https://gitpython.readthedocs.io',
    api: {
      'git.repo': { is: 'git' },
      'git.{Repo,Repo.init}': { configures: KEYWORDS, returns: 'git.Repo()' },
      'git.Repo.clone_from': { ...git, returns: 'git.Repo()' },
      'git.Repo().git': { otherMembers: 'git.command' },
      'git.command': { ...git, givesText: true },
      'git.Repo().git.{diff,show,log,status,blame,grep,ls_files}': { ...git, yields: 'output' },
      'git.Repo().{iter_commits,is_dirty,create_head,create_tag,blame,archive,index.{add,commit,reset,remove}}': git,
      'git.Repo().{remote(),remotes.origin}.{fetch,pull,push}': git,
      'git.Repo().iter_commits': { isLazy: true },
      'git.exc': {},
      'git.Repo().commit': { returns: 'git.Commit()' },
      'git.Repo().head.commit': { is: 'git.Commit()' },
      'git.Commit().parents': { itemsAre: 'git.Commit()' },
      'git.{Commit(),Repo().index}.diff': { ...git, yields: 'output' },
    },
  },
  {
    name: 'arxiv',
    docs: 'https://lukasschwab.me/arxiv.py/',
    api: {
      'arxiv.{Client().results,Search().results,Result().download_pdf}': {
        blocks: 'network',
        isLazy: true,
        vendor: { name: 'arXiv', deadline: {} },
      },
    },
  },
  client({
    name: 'boto3',
    docs: 'https://boto3.amazonaws.com/v1/documentation/api/latest/',
    makers: 'boto3.{,Session().,session.Session().}{client,resource}',
    narrows: 'get_paginator,get_waiter,Table,Bucket,Object,Queue',
    local: 'generate_presigned_url,generate_presigned_post,can_paginate,meta',
  }),
  client({
    name: 'OpenAI',
    docs: 'https://github.com/openai/openai-python',
    makers: '{openai.{,Azure}OpenAI,groq.Groq}',
    narrows: 'with_options,copy',
  }),
  client({
    name: 'Anthropic',
    docs: 'https://github.com/anthropics/anthropic-sdk-python',
    makers: 'anthropic.Anthropic{,Bedrock,Vertex}',
    narrows: 'with_options,copy',
  }),
  client({
    name: 'Google APIs',
    docs: 'https://googleapis.github.io/google-api-python-client/docs/',
    makers: 'googleapiclient.discovery.build',
    sends: 'execute,next_chunk',
  }),
  client({
    name: 'Google Cloud',
    docs: 'https://cloud.google.com/python/docs/reference',
    modules: { 'google.cloud.{bigquery,storage}': 'google-cloud' },
    makers: 'google-cloud.Client{,.from_service_account_json}',
    narrows: 'bucket,blob,dataset,table',
  }),
  client({ name: 'PyGithub', docs: 'https://pygithub.readthedocs.io', makers: 'github.Github' }),
  client({ name: 'python-gitlab', docs: 'https://python-gitlab.readthedocs.io', makers: 'gitlab.Gitlab' }),
  client({
    name: 'Atlassian',
    docs: 'https://atlassian-python-api.readthedocs.io',
    makers: '{atlassian.{Jira,Confluence,Bitbucket},jira.JIRA}',
    local: 'resource_url,_session,session,url',
  }),
  client({
    name: 'Slack',
    docs: 'https://docs.slack.dev/tools/python-slack-sdk/',
    makers: 'slack_sdk.{,web.}WebClient',
  }),
  client({ name: 'Notion', docs: 'https://github.com/ramnes/notion-sdk-py', makers: 'notion_client.Client' }),
  client({
    name: 'Supabase',
    docs: 'https://supabase.com/docs/reference/python',
    makers: 'supabase.{create_client,Client}',
    sends: 'execute,upload,download',
  }),
  client({
    name: 'Elasticsearch',
    docs: 'https://elasticsearch-py.readthedocs.io',
    makers: '{elasticsearch.Elasticsearch,opensearchpy.OpenSearch}',
    narrows: 'options',
  }),
  client({
    name: 'Kubernetes',
    docs: 'https://github.com/kubernetes-client/python',
    makers: 'kubernetes.client.{{Core,Apps,Batch,Networking,RbacAuthorization,Storage}V1,CustomObjects}Api',
  }),
  client({ name: 'Docker', docs: 'https://docker-py.readthedocs.io', makers: 'docker.{from_env,DockerClient}' }),
  client({ name: 'Qdrant', docs: 'https://python-client.qdrant.tech', makers: 'qdrant_client.QdrantClient' }),
  client({
    name: 'ClickHouse',
    docs: 'https://clickhouse.com/docs/integrations/python',
    makers: '{clickhouse_connect.get_client,clickhouse_driver.Client}',
  }),
  client({
    name: 'Neo4j',
    docs: 'https://neo4j.com/docs/api/python-driver/current/',
    makers: 'neo4j.GraphDatabase.driver',
    narrows: 'session',
  }),
  client({ name: 'Stripe', docs: 'https://github.com/stripe/stripe-python', makers: 'stripe.StripeClient' }),
  client({ name: 'Spotipy', docs: 'https://spotipy.readthedocs.io', makers: 'spotipy.Spotify' }),
  client({
    name: 'yfinance',
    docs: 'https://ranaroussi.github.io/yfinance/',
    makers: 'yfinance.Ticker',
    sends: 'history,get_info,option_chain,get_news',
  }),
  client({
    name: 'Paramiko',
    docs: 'https://docs.paramiko.org',
    makers: 'paramiko.SSHClient',
    sends: 'connect,exec_command,open_sftp',
  }),
];
