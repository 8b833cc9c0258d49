// What git ignores: the paths that its patterns match, unless it tracks them.
import { homedir } from 'node:os';
import ignore, { type Ignore } from 'ignore';
import { isTracked } from './git-index.js';
import { childOf, pathBelow, resolvePath } from './paths.js';
import type { View } from './view.js';

export interface IgnoreRules {
  folder: string;
  rules: Ignore;
}

export function ignoreRules(folder: string, patterns: string | readonly string[]): IgnoreRules {
  return { folder, rules: ignore({ ignorecase: false, allowRelativePaths: true }).add(patterns) };
}

/** The nearest rules that say anything decide. A folder's path ends in a slash. */
export function matchesRules(nearestFirst: readonly IgnoreRules[], path: string): boolean {
  for (const { folder, rules } of nearestFirst) {
    const { ignored, unignored } = rules.test(pathBelow(folder, path));
    if (ignored || unignored) return ignored;
  }
  return false;
}

/** What holds for the paths in one folder. */
export interface GitScope {
  /** Nearest first. */
  rules: readonly IgnoreRules[];
  repository?: { top: string; index: string };
}

export class Git {
  constructor(private readonly view: View) {}

  /** The scope that a project lies in. Rules that ignore the project as a whole do not count. */
  around(root: string): GitScope {
    const [, ...outer] = this.view.upToRepository(root);
    if (!outer.some((folder) => this.view.has(folder, '.git'))) return { rules: [] };
    const scope = outer.reduceRight<GitScope>((above, folder) => this.enter(folder, above), { rules: [] });
    return matchesRules(scope.rules, `${root}/`) ? { ...scope, rules: [] } : scope;
  }

  enter(folder: string, outer: GitScope): GitScope {
    const scope = this.view.has(folder, '.git') ? this.#repositoryAt(folder) : outer;
    const text = this.view.text(childOf(folder, '.gitignore'));
    return text === undefined ? scope : { ...scope, rules: [ignoreRules(folder, text), ...scope.rules] };
  }

  /** A folder's path ends in a slash. */
  ignores({ rules, repository }: GitScope, path: string): boolean {
    if (!matchesRules(rules, path)) return false;
    return !repository || !isTracked(this.view.trackedPaths(repository.index), pathBelow(repository.top, path));
  }

  #repositoryAt(top: string): GitScope {
    // In a worktree or a submodule, `.git` is a file that names the folder.
    const own = resolvePath(top, /^gitdir: (.+)/.exec(this.view.text(childOf(top, '.git')) ?? '')?.[1] ?? '.git');
    const common = resolvePath(own, this.#text(`${own}/commondir`).trim());
    const texts = [`${common}/info/exclude`, this.#usersExcludes(top, common)].map((file) => this.#text(file));
    return {
      rules: texts.filter((text) => /^[^#\s]/m.test(text)).map((text) => ignoreRules(top, text)),
      repository: { top, index: `${own}/index` },
    };
  }

  #usersExcludes(top: string, common: string): string {
    const home = homedir();
    const folder = resolvePath(
      home,
      `${process.env.XDG_CONFIG_HOME?.trim() ? process.env.XDG_CONFIG_HOME : '.config'}/git`,
    );
    const named = [`${common}/config`, resolvePath(home, '.gitconfig'), `${folder}/config`]
      .map((file) => /^[ \t]*excludesfile[ \t]*=[ \t]*"?([^"#;\r\n]+)/im.exec(this.#text(file))?.[1]?.trim())
      .find((path) => path !== undefined);
    return resolvePath(top, named?.replace(/^~/, () => home) ?? `${folder}/ignore`);
  }

  /** Read by its path, since listing git's folders would make each commit look like a change. */
  #text(file: string): string {
    const content = this.view.read(file);
    return content && 'text' in content ? content.text : '';
  }
}
