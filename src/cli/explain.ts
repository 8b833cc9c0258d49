import { readFileSync } from 'node:fs';
import { pageOf } from '../linter/package.js';
import { wrap, type Screen } from './screen.js';

/** Its notices are about ESLint. Only the description is kept. */
const GENERATED_HEADER = /^📝 (.+)[^]*?-->\n+/mu;

/** A rule's page as Markdown, without what makes sense only beside the other pages. */
export function pageText(rule: string): string {
  return readFileSync(pageOf(rule), 'utf8')
    .replaceAll('\r\n', '\n')
    .replace(GENERATED_HEADER, '$1\n\n')
    .replace(/^<!--[^]*?-->\n*/gm, '')
    .replace(/\[([^\]\n]+)\]\(\.\.\/([\w-]+\.md)(?:#[^)\s]*)?\)/g, '$1 (docs/$2)')
    .replace(/\[([^\]\n]+)\]\((?!https?:)[^)\s]+\.md(?:#[^)\s]*)?\)/g, '$1')
    .trim();
}

/** A table that is too wide becomes a list, with each cell under its column's name. */
function tableLines(block: string, screen: Screen): string[] {
  const lines = block.split('\n');
  if (lines.every((line) => line.length <= screen.columns)) return lines;
  const [names = [], , ...rows] = lines.map((line) => line.split(/ *(?<!\\)\| */).slice(1, -1));
  return rows.flatMap((cells) =>
    cells
      .flatMap((cell, column) => (cell === '' ? [] : `${names[column]}: ${cell.replaceAll('\\|', '|')}`))
      .flatMap((text, index) => wrap(text, screen, index === 0 ? '- ' : '  ', '    ')),
  );
}

function proseLines(block: string, screen: Screen): string[] {
  if (block.startsWith('#')) return [screen.paint('bold', block.replace(/^#+ /, ''))];
  if (block.startsWith('|')) return tableLines(block, screen);
  return block.split(/\n(?=\s*(?:[-*]|\d+\.) )/).flatMap((item) => {
    const [marker = ''] = /^\s*(?:[-*]|\d+\.) /.exec(item) ?? [];
    return wrap(item.slice(marker.length).replace(/\s+/g, ' '), screen, marker, ' '.repeat(marker.length));
  });
}

/** A page laid out for the terminal: prose wrapped, code indented. */
export function renderPage(page: string, screen: Screen): string {
  const blocks = page.split(/^```.*$/m).flatMap((part, index) => {
    const text = part.replace(/^\n+|\n+$/g, '');
    if (index % 2 === 1) return [text.replace(/^.+$/gm, (line) => screen.paint('cyan', `    ${line}`))];
    return text === '' ? [] : text.split(/\n{2,}/).map((block) => proseLines(block, screen).join('\n'));
  });
  return blocks.join('\n\n');
}
