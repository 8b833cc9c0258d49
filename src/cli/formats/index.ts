import { ruleId } from '../../linter/package.js';
import { causeOf, printable } from '../../linter/text.js';
import type { Options } from '../arguments.js';
import { UserError } from '../errors.js';
import { countOf, type Report } from '../report.js';
import type { Screen } from '../screen.js';

export type Format = (report: Report, screen: Screen) => string | Promise<string>;

async function loadEslintFormat({ format: name, maxWarnings = Infinity, verbose }: Options): Promise<Format> {
  const [{ ESLint }, { resultsOf }, { ruleModules }] = await Promise.all([
    import('eslint'),
    import('./results.js'),
    import('../../eslint/adapter.js'),
  ]);
  const eslint = new ESLint();
  // ESLint describes only the rules of results that it made itself.
  const metas = Object.entries(ruleModules).map(([rule, { meta = {} }]) => [ruleId(rule), meta] as const);
  eslint.getRulesMetaForResults = () => Object.fromEntries(metas);
  const formatter = await eslint.loadFormatter(name).catch((error: NodeJS.ErrnoException) => {
    const isMissing = error.code?.endsWith('MODULE_NOT_FOUND') === true;
    throw new UserError(
      isMissing ? `There is no format "${name}"` : `Cannot load the format "${name}": ${causeOf(error)}`,
      'Use terminal, json, sarif, github, or an ESLint formatter that is installed, such as stylish.',
    );
  });
  return (report, screen) => {
    const results = resultsOf(report, { verbose: verbose === true });
    if (!name.includes('json')) for (const result of results) result.filePath = printable(result.filePath);
    const foundWarnings = countOf([...report.entries, ...report.hidden], 'warn');
    const excess = foundWarnings > maxWarnings && { maxWarningsExceeded: { maxWarnings, foundWarnings } };
    return formatter.format(results, { color: screen.coloured, ...excess });
  };
}

/** Loads only the format that was asked for. */
export async function loadFormat(options: Options): Promise<Format> {
  const verbose = options.verbose === true;
  if (options.listTools) {
    const { toolsAsJson, toolsAsText } = await import('./tools.js');
    return (report, screen) =>
      options.format === 'json' ? toolsAsJson(report, { verbose }) : toolsAsText(report, screen, { verbose });
  }
  switch (options.format) {
    case 'terminal': {
      const { terminalReport } = await import('./terminal.js');
      return (report, screen) => terminalReport(report, screen, { verbose });
    }
    case 'json': {
      const { resultsOf } = await import('./results.js');
      return (report) => JSON.stringify(resultsOf(report, { verbose }));
    }
    case 'sarif':
      return (await import('./sarif.js')).sarifReport;
    case 'github':
      return (await import('./github.js')).githubReport;
    default:
      return loadEslintFormat(options);
  }
}
