import { SERVER, testSamples, tool } from '../support/marked.js';

const HEAD = `import { execSync } from 'node:child_process';\n${SERVER}`;
const RUNS = 'execSync(`git log ${ref}`); // ! unquoted';
const IDLE = 'execSync(`git show ${ref}`);';
const sample = (startup: string, body: string) => `${HEAD}${startup}\n${tool('ref: z.string()', body)}`;

testSamples('no-command-injection', {
  'the worker of a queue gets what is pushed': sample(
    `import fastq from 'fastq';\nconst jobs = fastq.promise(async (ref) => {\n${RUNS}\n}, 2);`,
    'await jobs.push(args.ref);',
  ),
  'a queue that is only looked at runs nothing': sample(
    `import fastq from 'fastq';\nconst jobs = fastq.promise(async (ref) => {\n${IDLE}\n}, 2);`,
    'jobs.running(args.ref);',
  ),
  'a breaker runs its action': sample(
    `import Breaker from 'opossum';\nconst breaker = new Breaker(async (ref) => {\n${RUNS}\n});`,
    'await breaker.fire(args.ref);',
  ),
  'a cache runs the option that is named for the method': sample(
    `import { LRUCache } from 'lru-cache';
const cache = new LRUCache({ dispose(ref) {\n${IDLE}\n}, async fetchMethod(ref) {\n${RUNS}\n} });`,
    'await cache.fetch(args.ref);',
  ),
  'a caller reaches the one procedure that it names, in a nested router': sample(
    `import { initTRPC } from '@trpc/server';\nconst t = initTRPC.create();
const git = t.router({
  log: t.procedure.query(({ input: ref }) => {\n${RUNS}\n}),
  show: t.procedure.query(({ input: ref }) => {\n${IDLE}\n}),
});
const caller = t.createCallerFactory(t.router({ git }))({});`,
    'await caller.git.log(args.ref);',
  ),
  'a subject feeds its own subscribers, through a pipe': sample(
    `import { Subject, delay } from 'rxjs';\nconst [jobs, others] = [new Subject(), new Subject()];
jobs.pipe(delay(1)).subscribe((ref) => {\n${RUNS}\n});\nothers.subscribe((ref) => {\n${IDLE}\n});`,
    'jobs.next(args.ref);',
  ),
  'a job goes to the worker of its queue': sample(
    `import { Queue, Worker } from 'bullmq';\nconst queue = new Queue('logs');
new Worker('logs', async ({ data: { ref } }) => {\n${RUNS}\n});\nnew Worker('other', async ({ data: { ref } }) => {\n${IDLE}\n});`,
    "await queue.add('log', { ref: args.ref });",
  ),
  'a timer drains a list that the handler fills': sample(
    `const jobs = [];\nsetInterval(() => {\nconst ref = jobs.shift();\n${RUNS}\n}, 100);`,
    'jobs.push(args.ref);',
  ),
  'a container gives the class that a token is bound to': sample(
    `import { container } from 'tsyringe';
class Git { log(ref) {\n${RUNS}\n} }\nclass Other { log(ref) {\n${IDLE}\n} }
container.register('git', { useClass: Git });\ncontainer.register('other', { useClass: Other });`,
    "container.resolve('git').log(args.ref);",
  ),
  'a container gives the class that implements a type': sample(
    `import { Container } from 'inversify';\nconst container = new Container();\nconst KEY = Symbol();
interface Logs { log(ref: string): void }\nclass Git implements Logs { log(ref) {\n${RUNS}\n} }`,
    'container.get<Logs>(KEY).log(args.ref);',
  ),
  'a stub leads to the class that is named like its binding': sample(
    `import { DurableObject, env } from 'cloudflare:workers';
export class GitRepo extends DurableObject { log(ref) {\n${RUNS}\n} }
export class Other extends DurableObject { log(ref) {\n${IDLE}\n} }`,
    "await env.GIT_REPO.get(env.GIT_REPO.idFromName('a')).log(args.ref);",
  ),
});

const BLOCKS = "execSync('git log'); // ! process";

testSamples('no-blocking-call', {
  "an agent's tools run when a handler runs the agent": sample(
    `import { Agent, run, tool } from '@acme/agents';
const agent = new Agent({ tools: [tool({ name: 'log', description: 'Log', execute() {\n${BLOCKS}\n} })] });`,
    'await run(agent, args.ref);',
  ),
  "a command's action is not run by what it was given": sample(
    `import { program } from 'commander';\nlet parsed;
program.command('other').action((options) => { parsed = options; execSync('git log'); });`,
    'parsed.describe(args.ref);',
  ),
});

const wrapper = (name: string, mark: string) =>
  sample(
    `import Client from '${name}';\nconst client = new Client({ fetch: (url, init) =>\nfetch(url, { ...init, keepalive: true }),${mark}\n});`,
    'return client.models.list();',
  );

testSamples('require-timeout', {
  'a fetch that an unknown client is given needs a deadline of its own': wrapper('acme-sdk', ' // ! none'),
  'one that a client with a deadline is given does not': wrapper('openai', ''),
});
