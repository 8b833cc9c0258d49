import { SERVER, testSamples, tool } from '../support/marked.js';

const ELASTIC = (mark: string) => `import { Client } from '@elastic/elasticsearch';
${SERVER}${tool('', `await new Client({}).search();${mark}`)}`;
const elasticAt = (version: string) => ({ dependencies: { '@elastic/elasticsearch': version } });

testSamples('require-timeout', {
  'Elasticsearch 9': { 'package.json': elasticAt('^9.0.0'), 'index.ts': ELASTIC(' // ! vendor') },
  'Elasticsearch 8': { 'package.json': elasticAt('^8.15.0'), 'index.ts': ELASTIC('') },
  'a client with no option for a deadline': `import ollama from 'ollama';
    ${SERVER}${tool('', 'await ollama.list(); // ! vendor')}`,
  'a timer that closes only an idle SSH client': `import { NodeSSH } from 'node-ssh';
    ${SERVER}const ssh = new NodeSSH();
    function closeLater() { setTimeout(() => ssh.dispose(), 600_000); }
    ${tool('', `await ssh.execCommand('make'); // ! noOption\ncloseLater();`)}`,
});

testSamples('no-unbounded-concurrency', {
  'an embedding for each text': `import { VoyageAIClient } from 'voyageai';
    ${SERVER}const voyage = new VoyageAIClient();
    ${tool('texts: z.array(z.string())', 'await Promise.all(args.texts.map((input) => voyage.embed({ input }))); // ! request')}`,
});

testSamples('no-path-traversal', {
  'an upload over SSH': `import { join } from 'node:path';
    import { NodeSSH } from 'node-ssh';
    ${SERVER}const ssh = new NodeSSH();
    ${tool(
      'name: z.string()',
      `await ssh.putFile(join('/srv/out', args.name), '/tmp/upload'); // ! joined
      await ssh.putFile('/srv/out/report', join('/tmp', args.name));`,
    )}`,
});
