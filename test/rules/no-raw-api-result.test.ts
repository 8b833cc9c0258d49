import { SERVER, testSamples, tool } from '../support/marked.js';

const IMPORTS = `${SERVER}import axios from 'axios';
import { Octokit } from '@octokit/rest';
const get = async (route) => (await fetch('https://example.org/' + route)).json();
`;
const sending = (...values: string[]) =>
  IMPORTS +
  values
    .map((value, index) => {
      const [code, mark] = value.split(' // ');
      return tool(
        'url: z.string()',
        `return { content: [{ type: 'text', text: ${code} }] }; ${mark ? `// ${mark}` : ''}`,
        `t${index}`,
      );
    })
    .join('');

testSamples('no-raw-api-result', {
  'whole replies': sending(
    `JSON.stringify(await get('issues'), null, 2) // ! raw`,
    `'Issues: ' + JSON.stringify({ ok: true, issues: await get('issues') }) // ! raw`,
    `JSON.stringify((await axios.get('https://example.org')).data) // ! raw`,
    `JSON.stringify((await new Octokit().rest.issues.list()).data) // ! raw`,
    `JSON.stringify((await get('issues')).filter((issue) => issue.open)) // ! raw`,
  ),
  'picked fields': sending(
    `(await get('issue')).title`,
    `(await get('issue')).body`,
    `JSON.stringify((await get('issues')).map(({ id, title }) => ({ id, title })))`,
    `JSON.stringify(z.object({ id: z.number() }).parse(await get('issue')))`,
    `String((await get('issues')).length)`,
    `JSON.stringify(await get('issues?fields=id,title'))`,
    `JSON.stringify((await axios.post('https://example.org/graphql', { query: '{ id }' })).data)`,
  ),
  "a reply from any address, which is another rule's": sending(`JSON.stringify(await (await fetch(args.url)).json())`),
});
