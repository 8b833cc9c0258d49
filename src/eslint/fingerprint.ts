import { createHash } from 'node:crypto';
import { rules } from '../../rules/index.js';
import { Analysis } from '../linter/analysis.js';
import { causeOf } from '../linter/text.js';
import { findRoot } from '../project/workspace.js';
import { workspaceAt } from './projects.js';

const digests = new WeakMap<Analysis, string>();

const directivesIn = ({ fileName, text }: { fileName: string; text: string }): string =>
  `${fileName} ${[...text.matchAll(/eslint[\s-].*/g)].map((match) => `${match.index} ${match[0]}`).join()}`;

function digestOf(analysis: Analysis): string {
  const hash = createHash('sha256').update(JSON.stringify([analysis.notices, analysis.project.settings]));
  for (const rule of rules) {
    for (const strict of [false, true]) {
      for (const { file, start, message, finding } of [...analysis.problems(rule, { strict }).values()].flat()) {
        hash.update(JSON.stringify([rule.name, strict, file, start, message]));
        // A comment at one place of a cause changes what is reported at another.
        for (const node of finding.cause ? [finding.node, finding.cause.node] : [])
          if (node) hash.update(directivesIn(node.getSourceFile()));
      }
    }
  }
  return hash.digest('hex');
}

function digestAt(root: string): string {
  try {
    const analysis = Analysis.of(workspaceAt(root).snapshot());
    const digest = digests.get(analysis) ?? digestOf(analysis);
    digests.set(analysis, digest);
    return digest;
  } catch (error) {
    // The rules report it.
    return causeOf(error);
  }
}

/**
 * `eslint --cache` lints a file again when its text or its configuration changes, but a finding comes and goes with
 * other files. So the presets put this in the configuration. It digests the findings, not the code, so that most
 * edits leave the cache of the project's other rules intact. Only a cache serialises it, so only a cache pays for it.
 */
export const fingerprint = {
  toJSON(): string {
    try {
      const outer = workspaceAt(findRoot(process.cwd())).snapshot();
      // A package that is no member of a workspace is a project of its own, with its own settings.
      const packages = new Set(outer.files.map((file) => outer.packageOf(file).folder));
      return [...new Set([...packages].map((folder) => findRoot(folder)))].map(digestAt).join();
    } catch (error) {
      return causeOf(error);
    }
  },
};
