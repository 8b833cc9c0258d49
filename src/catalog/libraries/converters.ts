import type { Library } from '../types.js';

const converted = { passes: 'converted' } as const;

/** What comes out of these is about as large as what went in. */
export const converters: Library = {
  name: 'converters',
  docs: 'docs/frameworks.md',
  modules: {
    'cheerio/*': 'cheerio',
    'pdf-parse/*': 'pdf-parse',
    'pdfjs-dist/*': 'pdfjs-dist',
    '@opendocsg/pdf2md/*': '@opendocsg/pdf2md',
    'defuddle/*': 'defuddle',
    'csv-parse/*': 'csv-parse',
    'csv-stringify/*': 'csv-stringify',
    '{js-yaml,yaml}': 'yaml',
    '{@joplin/turndown,turndown}': 'turndown',
  },
  everything: {
    '{turndown,node-html-markdown,html-to-text,html-to-md,marked,markdown-it,showdown,remark,rehype,unified}':
      converted,
    '{jsdom,linkedom,cheerio,node-html-parser,parse5,@mozilla/readability,defuddle}': converted,
    '{sanitize-html,dompurify,isomorphic-dompurify,striptags,he,html-entities,strip-ansi}': converted,
    '{yaml,json5,jsonc-parser,smol-toml,toml,@iarna/toml,gray-matter,xml2js,fast-xml-parser,papaparse,csv-parse}':
      converted,
    '{htmlparser2,dom-serializer,domutils,@xmldom/xmldom,xml-js,xss,csv-stringify,@json2csv/plainjs}': converted,
    '{pdf-parse,unpdf,pdfjs-dist,@opendocsg/pdf2md,mammoth,officeparser}': converted,
    '{iconv-lite,@toon-format/toon,get-stream,strip-json-comments,strip-bom,dedent}': converted,
  },
  // These only tell something about a document.
  api: {
    '{node-html-parser.valid,@mozilla/readability.isProbablyReaderable,gray-matter.test}': { passes: undefined },
    '{fast-xml-parser.XMLValidator.validate,unpdf.getMeta}': { passes: undefined },
  },
};
