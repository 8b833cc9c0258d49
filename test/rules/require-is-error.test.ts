import { SERVER, testSamples, tool } from '../support/marked.js';

const TOP = `${SERVER}import { work } from 'library';\nconst text = (words: string) => ({ content: [{ type: 'text', text: words }] });\n`;
const catching = (recovery: string, name = 'run') =>
  tool('', `try {\nreturn text(await work());\n} catch (error) {\n${recovery}\n}`, name);

testSamples('require-is-error', {
  'the error, in any language':
    TOP +
    catching(
      "const { message } = error;\nreturn { content: [{ type: 'text', text: `Fehler: ${message}` }] }; // ! result",
    ),
  'words of failure': TOP + catching("return text('Could not book it'); // ! result"),
  'a record of a failure': TOP + catching('return text(JSON.stringify({ success: false })); // ! result'),
  'a result that is kept first':
    TOP +
    tool(
      '',
      'let result;\ntry { result = text(await work()); } catch (error) {\nresult = text(String(error)); // ! result\n}\nreturn result;',
    ),
  'a rejection': TOP + tool('', 'return work().then(text).catch((error) =>\ntext(error.message), // ! result\n);'),
  'a listener': `import { spawn } from 'node:child_process';\n${TOP}${tool('', "return new Promise((resolve) => spawn('git').on('error', (error) => {\nresolve({ content: [{ type: 'text', text: error.message }] }); // ! result\n}));")}`,
  'a wrapper in another file': {
    'safe.ts':
      "export const safe = (run) => async (args) => {\ntry { return await run(args); } catch (error) {\nreturn { content: [{ type: 'text', text: `${error}` }] }; // ! result\n}\n};",
    'index.ts': `import { safe } from './safe.js';\n${TOP}server.registerTool('a', {}, safe(async () => text(await work())));`,
  },
  'a helper for failures': `${TOP}const failed = (error) => text(error.message); // ! helper\n${catching('return failed(error); // ! helper', 'a')}${catching('return failed(error); // ! helper', 'b')}`,
  'a text that a caller wraps': `${TOP}async function look() {\ntry { return await work(); } catch (error) {\nreturn \`Error: \${error.message}\`; // ! text\n}\n}\n${tool('', 'return text(await look());')}`,
  'results that are marked':
    TOP +
    catching('return { ...text(error.message), isError: true };', 'a') +
    catching('const result = text(error.message);\nresult.isError = true;\nreturn result;', 'b') +
    catching("return { content: [{ type: 'text', text: error.message }], isError: error.status >= 500 };", 'c') +
    catching('throw new Error(`Failed: ${error.message}`);', 'd'),
  'a wrapper that marks them': `${TOP}async function inner() {\ntry { return await work(); } catch (error) { return text(error.message); }\n}\n${tool('', 'return { ...(await inner()), isError: true };')}`,
  'answers in their own right':
    TOP +
    catching("console.error(error);\nreturn text('No notes yet');", 'a') +
    catching('return text(JSON.stringify({ valid: false, reason: error.message }));', 'b') +
    catching('return text(error.stdout + error.stderr);', 'c') +
    catching('return text(`Saved, but the mail failed: ${error.message}`);', 'd') +
    catching('return text(`Error: ${error.message}`);', 'health_check'),
  'a second attempt':
    `${TOP}const retry = async (error) => text(await work(error.url));\n` +
    catching('return retry(error);', 'a') +
    catching('return text(await work(error.url));', 'b'),
  'a flag that is false by default':
    `${TOP}const reply = (words, isError = false) => ({ content: [{ type: 'text', text: words }], isError });\nreply('');\n` +
    catching('return reply(error.message); // ! result', 'a') +
    catching('return reply(error.message, true);', 'b') +
    catching("return { content: [{ type: 'text', text: error.message }], isError: false };", 'c'),
  'a resource': `${TOP}server.registerResource('r', 'r://a', {}, async () => {\ntry { return await work(); } catch (error) { return text(error.message); }\n});`,
  fastmcp: `import { FastMCP } from 'fastmcp';
import { work } from 'library';
const server = new FastMCP({ name: 'sample', version: '1.0.0' });
server.addTool({ name: 'a', execute: async () => {
  try { return await work(); } catch (error) {
    return \`Error: \${error.message}\`; // ! bare
  }
} });
server.addTool({ name: 'b', execute: async () => {
  try { return await work(); } catch { return 'Nothing yet'; }
} });`,
  'a text that is assigned, with one return':
    TOP +
    tool(
      '',
      'let words;\ntry { words = await work(); } catch (error) {\nwords = `Error: ${error.message}`; // ! text\n}\nreturn text(words);',
    ),
});
