// Libraries that read, write or convert whole documents.

import type { PythonApi, PythonLibrary } from './types.js';

const reads: PythonApi = { blocks: 'file', file: { paths: [0], writes: false } };
const writes: PythonApi = { blocks: 'file', file: { paths: [0], writes: true } };
const readsAll: PythonApi = { ...reads, yields: 'file', asText: true };

export const documents: readonly PythonLibrary[] = [
  {
    name: 'PDF readers',
    docs: 'https://pypdf.readthedocs.io',
    modules: { PyPDF2: 'pypdf', fitz: 'pymupdf' },
    api: {
      '{pypdf.PdfReader,pymupdf.{open,Document},pdfplumber.open,pdfminer.high_level.extract_text,pymupdf4llm.to_markdown}':
        readsAll,
    },
  },
  {
    name: 'Office files',
    docs: 'https://openpyxl.readthedocs.io',
    api: {
      'openpyxl.{workbook,reader,excel}': { is: 'openpyxl' },
      'openpyxl.load_workbook': { ...reads, parameters: ['filename'], returns: 'openpyxl.Workbook()' },
      '{docx.Document,pptx.Presentation}': { ...reads, needsArgument: true },
      '{openpyxl.Workbook,docx.Document,pptx.Presentation}().save': writes,
      'markitdown.MarkItDown().convert': readsAll,
    },
  },
  {
    name: 'tables and pictures',
    docs: 'https://pandas.pydata.org/docs/',
    api: {
      '{pandas,polars}.read_{csv,excel,json,parquet,table}': {
        ...reads,
        returns: 'pandas.DataFrame()',
        loads: { what: 'file', unless: ['nrows', 'n_rows', 'chunksize'] },
      },
      'pandas.read_sql{,_query}': {
        parameters: ['sql'],
        blocks: 'network',
        query: { sql: [[0]], deadline: {} },
        loads: { what: 'rows', unless: ['chunksize'] },
        returns: 'pandas.DataFrame()',
      },
      'pandas.DataFrame().to_{excel,parquet}': writes,
      'pandas.DataFrame().to_{csv,json}': { ...writes, parameters: ['path_or_buf'], givesContent: true },
      'pandas.DataFrame().to_{markdown,dict}': { givesContent: true },
      'PIL.Image.{open,new,Image().{resize,crop,rotate,convert,copy,transpose,filter}}': {
        returns: 'PIL.Image.Image()',
      },
      'PIL.Image.Image().save': writes,
      'pytesseract.image_to_{string,data,boxes}': { blocks: 'process', givesText: true },
    },
  },
  {
    name: 'HTML converters',
    docs: 'https://www.crummy.com/software/BeautifulSoup/bs4/doc/',
    api: {
      '{bs4.BeautifulSoup,markdownify.markdownify,html2text.{html2text,HTML2Text().handle},trafilatura.extract,markdown.markdown}':
        { passes: 'converted' },
      // It runs Node, where that is installed.
      'readabilipy.{,simple_json.}simple_json_from_html_string': {
        passes: 'converted',
        blocks: 'process',
        onlyWith: 'use_readability',
      },
    },
  },
  {
    name: 'aiofiles',
    docs: 'https://github.com/Tinche/aiofiles',
    api: {
      '{aiofiles.open,anyio.open_file}': {
        parameters: ['file', 'mode'],
        file: reads.file,
        yields: 'file',
        whenWriting: { returns: 'io.File()' },
      },
    },
  },
];
