import { SERVER, testSamples, tool } from '../support/marked.js';

const A = 'a: z.string(), n: z.number(), word: z.string().regex(/^\\w+$/), list: z.array(z.string())';
const sample = (top: string, ...lines: string[]) =>
  `${top}\nconst text = process.env.TEXT ?? '';\n${SERVER}${tool(A, lines.join('\n'))}`;

testSamples('no-argument-regexp', {
  pasted: sample(
    '',
    "new RegExp(`^#+ ${args.a}`, 'i').test(text); // ! pasted",
    "text.replace(RegExp('\\\\b' + args.a.trim() + '\\\\b', 'g'), ''); // ! pasted",
    'new RegExp(`^.{${args.n}}${args.word}`).test(text);',
  ),
  'the whole pattern': sample(
    '',
    'new RegExp(args.a).test(text); // ! whole',
    'new RegExp(`^(?:${args.a})$`).test(text); // ! whole',
    'const found = text.match(args.a); // ! whole',
    'text.includes(args.a);',
    'args.a.match(/\\w+/);',
  ),
  escaped: sample(
    `import escapeStringRegexp from 'escape-string-regexp';
const escape = (it: string) => it.replace(/[.*+?^\${}()|[\\]\\\\]/g, '\\\\$&');
function byHand(glob: string) {
  let source = '';
  for (const it of glob) source += '.+()'.includes(it) ? '\\\\' + it : it;
  return new RegExp(source);
}`,
    'new RegExp(`^${escape(args.a)}`).test(text);',
    "new RegExp(args.list.map(escape).join('|')).test(text);",
    'new RegExp(escapeStringRegexp(args.a)).test(text);',
    'new RegExp(RegExp.escape(args.a)).test(text);',
    "new RegExp(args.a.split(/\\W+/).join('|')).test(text);",
    'byHand(args.a).test(text);',
  ),
  globs: sample(
    '',
    "new RegExp(`^${args.a.replace(/\\./g, '\\\\.').replace(/\\*/g, '.*')}$`).test(text); // ! glob",
    "new RegExp(args.a.replace(/[.+^${}()|[\\]\\\\]/g, '\\\\$&').replace(/\\*/g, '.*')).test(text);",
  ),
  'checked by a library': sample("import safe from 'safe-regex';", 'if (safe(args.a)) new RegExp(args.a).test(text);'),
  'checked by hand': sample('', 'if (/\\([^)]*[+*]\\)[+*]/.test(args.a)) return;', 'new RegExp(args.a).test(text);'),
  'not run here': sample(
    `import RE2 from 're2';
import { MongoClient } from 'mongodb';
import lunr from 'lunr';
const notes = new MongoClient('').db().collection('notes');`,
    'new RegExp(args.a);',
    'new RE2(args.a);',
    'lunr().search(args.a);',
    "await notes.findOne({ title: new RegExp(args.a, 'i') });",
  ),
});
