// The synchronous clients of services. Each call through one waits for the network.

import { expand, rootOf } from '../paths.js';
import { client, sendsTo } from './clients.js';
import { KEYWORDS, type PythonApi, type PythonLibrary } from './types.js';

const git: PythonApi = { blocks: 'process', vendor: { name: 'GitPython', deadline: {} } };

export const vendors: readonly PythonLibrary[] = [
  {
    name: 'GitPython',
    docs: 'https://gitpython.readthedocs.io',
    api: {
      'git.repo': { is: 'git' },
      'git.{Repo,Repo.init}': { configures: KEYWORDS, returns: 'git.Repo()', oneAtATime: 'all' },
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
    lazy: /^(?:all|filter|limit|page_size)$/,
    narrows: 'get_paginator,get_waiter,Table,Bucket,Object,Queue',
    local: 'generate_presigned_url,generate_presigned_post,can_paginate,meta',
    api: { 'boto3.{,session.}Session().get_available_{regions,services}': {} },
  }),
  client({
    name: 'OpenAI',
    docs: 'https://github.com/openai/openai-python',
    makers: '{openai.{,Azure}OpenAI,groq.Groq}',
    narrows: 'with_options,copy',
    twins: '{openai.Async{,Azure}OpenAI,groq.AsyncGroq}',
    api: { 'openai.{chat.completions,embeddings,responses}.create': sendsTo('OpenAI') },
  }),
  client({
    name: 'Anthropic',
    docs: 'https://github.com/anthropics/anthropic-sdk-python',
    makers: 'anthropic.Anthropic{,Bedrock,Vertex}',
    twins: 'anthropic.AsyncAnthropic{,Bedrock,Vertex}',
    narrows: 'with_options,copy',
  }),
  client({
    name: 'Google APIs',
    docs: 'https://googleapis.github.io/google-api-python-client/docs/',
    makers: 'googleapiclient.discovery.build',
    oneAtATime: 'each',
    sends: 'execute,next_chunk',
    api: { 'googleapiclient.http.MediaIoBaseDownload().next_chunk': sendsTo('Google APIs') },
  }),
  client({
    name: 'Google Cloud',
    docs: 'https://cloud.google.com/python/docs/reference',
    modules: { 'google.cloud.{bigquery,storage}': 'google-cloud' },
    makers: 'google-cloud.Client{,.from_service_account_json}',
    lazy: /^list_/,
    narrows: 'bucket,blob,dataset,table',
    replies: /^(?:result|to_dataframe|download_(?:as|to)_\w+|upload_from_\w+)$/,
  }),
  client({
    name: 'PyGithub',
    docs: 'https://pygithub.readthedocs.io',
    makers: 'github.Github',
    lazy: /^search_|^get_\w+s$/,
    replies: /^(?:(?:get|create|update|delete|add|remove)_\w+|edit|merge|compare)$/,
  }),
  client({
    name: 'python-gitlab',
    docs: 'https://python-gitlab.readthedocs.io',
    makers: 'gitlab.Gitlab',
    replies: /^(?:list|create|save|delete|merge|changes|repository_\w+)$/,
  }),
  client({
    name: 'Atlassian',
    docs: 'https://atlassian-python-api.readthedocs.io',
    makers: '{atlassian.{Jira,Confluence,Bitbucket},jira.JIRA}',
    lazy: /^(?:(?:project|repo)_list|get_(?:pull_requests|commits|branches|tags))$/,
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
    twins: '{elasticsearch.AsyncElasticsearch,opensearchpy.AsyncOpenSearch}',
  }),
  client({
    name: 'Kubernetes',
    docs: 'https://github.com/kubernetes-client/python',
    makers:
      'kubernetes.client.{{Core,Apps,Batch,Networking,RbacAuthorization,Storage,Events,Policy,Apiextensions}V1,AutoscalingV{1,2},CustomObjects,Version,Core,Apis}Api',
    local: 'api_client',
    api: {
      'kubernetes.config.{load_kube_config,load_incluster_config,new_client_from_config}': { blocks: 'file' },
      'kubernetes.dynamic.DynamicClient': { configures: KEYWORDS },
      'kubernetes.dynamic.DynamicClient().resources.get().{get,create,replace,patch,delete}': sendsTo('Kubernetes'),
    },
  }),
  client({
    name: 'Docker',
    docs: 'https://docker-py.readthedocs.io',
    makers: 'docker.{from_env,DockerClient}',
    lazy: /^events$/,
    replies: /^(?:start|stop|restart|kill|remove|logs|exec_run|stats|wait|reload|pause|unpause)$/,
  }),
  client({
    name: 'Qdrant',
    docs: 'https://python-client.qdrant.tech',
    makers: 'qdrant_client.QdrantClient',
    twins: 'qdrant_client.AsyncQdrantClient',
  }),
  client({
    name: 'ClickHouse',
    docs: 'https://clickhouse.com/docs/integrations/python',
    makers: '{clickhouse_connect.get_client,clickhouse_driver.Client}',
    api: { 'clickhouse_connect.driver.binding.format_query_value': { passes: 'encoded' } },
  }),
  client({
    name: 'Neo4j',
    docs: 'https://neo4j.com/docs/api/python-driver/current/',
    makers: 'neo4j.GraphDatabase.driver',
    narrows: 'session',
    lazy: /^run$/,
    twins: 'neo4j.AsyncGraphDatabase.driver',
  }),
  client({ name: 'Stripe', docs: 'https://github.com/stripe/stripe-python', makers: 'stripe.StripeClient' }),
  client({ name: 'Spotipy', docs: 'https://spotipy.readthedocs.io', makers: 'spotipy.Spotify' }),
  client({
    name: 'yfinance',
    docs: 'https://ranaroussi.github.io/yfinance/',
    makers: 'yfinance.Ticker',
    sends: 'history,get_info,option_chain,get_news',
    api: { 'yfinance.download': sendsTo('yfinance') },
  }),
  client({
    name: 'Paramiko',
    docs: 'https://docs.paramiko.org',
    makers: 'paramiko.SSHClient',
    oneAtATime: 'each',
    sends: 'connect,exec_command,open_sftp',
    api: {
      'Paramiko-client().exec_command': {
        parameters: ['command'],
        // It returns once the command has started, and opening its channel has a limit of an hour.
        process: {
          shell: 'always',
          remote: true,
          options: [KEYWORDS],
          deadline: { options: ['timeout'], defaultMs: 3_600_000 },
        },
      },
    },
  }),
  client({
    name: 'Azure DevOps',
    docs: 'https://github.com/microsoft/azure-devops-python-api',
    modules: { 'azure.devops': 'azure-devops' },
    makers: 'azure-devops.connection.Connection',
    replies: /^(?:get|create|update|delete|add|query|queue|run)_/,
  }),
  client({
    name: 'Gemini',
    docs: 'https://github.com/googleapis/python-genai',
    modules: { 'google.genai': 'google-genai' },
    makers: 'google-genai.Client',
    sends: 'generate_content,generate_content_stream,generate_images,embed_content,count_tokens,send_message,upload',
    api: { 'Gemini-client().aio': { is: 'async-client()' } },
  }),
  client({
    name: 'Ollama',
    docs: 'https://github.com/ollama/ollama-python',
    makers: 'ollama.Client',
    twins: 'ollama.AsyncClient',
    api: { 'ollama.{chat,generate,embed,embeddings,list,show,pull}': sendsTo('Ollama') },
  }),
  client({
    name: 'Tavily',
    docs: 'https://github.com/tavily-ai/tavily-python',
    makers: 'tavily.TavilyClient',
    twins: 'tavily.AsyncTavilyClient',
  }),
  client({
    name: 'Chroma',
    docs: 'https://docs.trychroma.com/reference/python/client',
    makers: 'chromadb.{Http,Cloud}Client',
    api: {
      'Chroma-client().{get,create,get_or_create}_collection': {
        ...sendsTo('Chroma'),
        returns: 'chromadb.Collection()',
      },
      'chromadb.Collection().{add,get,query,count,peek,update,upsert,delete,modify}': sendsTo('Chroma'),
    },
  }),
  client({
    name: 'gspread',
    docs: 'https://docs.gspread.org',
    makers: 'gspread.{authorize,service_account,service_account_from_dict}',
    local: 'set_timeout',
    replies:
      /^(?:worksheets?|(?:get|add|del)_worksheet|get_(?:all_)?(?:values|records)|(?:row|col)_values|a?cell|(?:append|insert|delete)_rows?|update_a?cells?|batch_\w+|share)$/,
  }),
  client({
    name: 'Twilio',
    docs: 'https://github.com/twilio/twilio-python',
    makers: 'twilio.rest.Client',
    sends: 'create,fetch,list,update,delete',
  }),
  client({
    name: 'Salesforce',
    docs: 'https://github.com/simple-salesforce/simple-salesforce',
    makers: 'simple_salesforce.Salesforce',
    local: 'parse_api_usage,parse_result_to_json',
  }),
  client({
    name: 'yt-dlp',
    docs: 'https://github.com/yt-dlp/yt-dlp#embedding-yt-dlp',
    makers: 'yt_dlp.YoutubeDL',
    sends: 'extract_info,download',
  }),
  client({
    name: 'YouTube transcripts',
    docs: 'https://github.com/jdepoix/youtube-transcript-api',
    makers: 'youtube_transcript_api.YouTubeTranscriptApi',
    replies: /^fetch$/,
    api: {
      'youtube_transcript_api.YouTubeTranscriptApi.{get_transcript,list_transcripts}': sendsTo('YouTube'),
      'youtube_transcript_api.formatters.{Text,JSON,SRT}Formatter().format_transcript': { passes: 'converted' },
    },
  }),
];

/** The packages that these rows are for. The roots that stand for clients are no package's. */
export const VENDOR_ROOTS: ReadonlySet<string> = new Set(
  vendors
    .flatMap(({ api = {} }) => Object.keys(api).flatMap(expand).map(rootOf))
    .filter((root) => !root.endsWith('-client')),
);
