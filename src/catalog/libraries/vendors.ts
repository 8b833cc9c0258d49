import type { Api, Deadline, Library } from '../types.js';

/** Every call under a client's root is a request. Its reply has a root of its own, whose methods are not. */
const calls = (name: string, deadline: Deadline): Api => ({ vendor: { name, deadline }, returns: 'vendor-reply' });

export const vendors: Library = {
  name: 'vendor clients',
  docs: 'docs/frameworks.md',
  modules: { '{@octokit/rest,@octokit/core}': 'octokit' },
  everything: {
    'octokit-client': calls('Octokit', { signal: 'request.signal', ignored: ['request.timeout'] }),
    'google-client': calls('googleapis', {
      options: ['timeout'],
      signal: 'signal',
      globals: ['googleapis.google.options'],
    }),
  },
  api: {
    'octokit.Octokit': { configures: 0, returns: 'octokit-client' },
    'octokit.Octokit.{plugin,defaults}': { returns: 'octokit.Octokit' },
    'googleapis.google.{drive,gmail,calendar,sheets,docs,slides,tasks,people,youtube,forms,chat,admin,customsearch,searchconsole,analyticsdata,bigquery}':
      { configures: 0, returns: 'google-client' },
    'vendor-reply.data': { holds: 'reply' },
  },
};
