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
  api: {
    // Only `getText` reads the document that it is given.
    'pdf-parse.PDFParse': { passes: undefined },
    // These only tell something about a document.
    '{node-html-parser.valid,@mozilla/readability.isProbablyReaderable,gray-matter.test}': { passes: undefined },
    '{fast-xml-parser.XMLValidator.validate,unpdf.getMeta}': { passes: undefined },
  },
};

/** How a converter's output may be smaller than its input. */
export interface Conversion {
  /** The dotted option that cuts the input to so many characters. */
  cutsAt?: string;
  /** Options that keep only some rows or pages. */
  keepsSome?: readonly string[];
  /** The one member of its value that is as large as the input. */
  sizedIn?: string;
}

/** By path. The input and the options are given to the call, or to the one that made the converter. */
export const CONVERSIONS: Readonly<Record<string, Conversion>> = {
  'html-to-text.{convert,htmlToText,compile()}': { cutsAt: 'limits.maxInputLength' },
  'papaparse.parse': { keepsSome: ['preview'] },
  'csv-parse.parse': { keepsSome: ['to', 'to_line', 'toLine'] },
  'pdf-parse': { keepsSome: ['max'] },
  'pdf-parse.PDFParse().getText': { keepsSome: ['first', 'last', 'partial'] },
  'gray-matter': { sizedIn: 'content' },
};
