import { lastMemberOf } from '../../../catalog/paths.js';
import { childOf, nameOf } from '../../../project/paths.js';
import type { Project } from '../../../project/types.js';
import { append, perObject } from '../../../util/memo.js';
import { perPair } from '../../kit/per-pair.js';
import { dependentsOf } from '../../references/modules.js';

/** `vi.mock('x')` and the like. */
const MOCKED_MODULE =
  /\b(?:mock|doMock|unstable_mockModule|mock\.module|replaceEsm|replace)\(\s*(?:import\(\s*)?['"`](?:node:)?([^'"`\n]+)['"`]/g;
const STUBBER = /\b(?:proxyquire|esmock)\b/;
const RELATIVE_PATH = /['"`](\.\.?\/[^'"`\n]+)['"`]/g;
/** `'x': {…}`, by which those libraries are told what to stub. */
const KEY = /(?:['"](?:node:)?([^'"\n]+)['"]|(\w+))\s*:/g;
/** `spyOn(owner, 'name')` and the like, and `owner.name = …`. */
const MOCKED_MEMBER = /\b(?:spyOn|spy|stub|method|replace)\(\s*[^,\n]+,\s*['"`](\w+)['"`]|\.(\w*[sS]ync)\s*=[^=]/g;

/** The modules and the functions that a test replaces, by name. */
const mockedIn = perPair((project: Project, file: string): ReadonlySet<string | undefined> => {
  const text = project.text(file) ?? '';
  const patterns = [MOCKED_MODULE, MOCKED_MEMBER, ...(STUBBER.test(text) ? [KEY] : [])];
  return new Set(patterns.flatMap((pattern) => Array.from(text.matchAll(pattern), (match) => match[1] ?? match[2])));
});

/** A runner loads these before every test. */
const setUpFilesOf = perObject((project: Project) =>
  [...project.files, ...project.otherFiles].filter((file) =>
    /^(?:(?:vitest|jest|tests?)[.-]setup|setup-?tests?)\b|\b(?:tests?|__tests__)\/setup/i.test(
      /^setup\./.test(nameOf(file)) ? file : nameOf(file),
    ),
  ),
);

const testsIn = perObject((project: Project) => new Set(project.otherFiles));

/** For each file that tests load through a library that stubs its imports, those tests. */
const stubbedIn = perObject((project: Project) => {
  const tests = new Map<string | undefined, string[]>();
  for (const test of project.otherFiles) {
    const text = project.text(test) ?? '';
    for (const [, specifier = ''] of STUBBER.test(text) ? text.matchAll(RELATIVE_PATH) : [])
      append(tests, project.resolve(specifier, test), test);
  }
  return tests;
});

/** The tests that load a file, and what is loaded with them. */
const testsOf = perPair((project: Project, file: string): string[] => {
  const own = project.packageOf(file);
  const libraries = [own, project.packageOf(childOf(project.root, 'package.json'))].flatMap((it) => [
    ...it.dependencies.keys(),
  ]);
  const stubbing = libraries.some((it) => STUBBER.test(it)) ? stubbedIn(project).get(file) : undefined;
  return [
    ...[...dependentsOf(project, file)].filter((it) => testsIn(project).has(it)),
    ...(stubbing ?? []),
    ...setUpFilesOf(project).filter((it) => project.packageOf(it) === own),
  ];
});

/** The tests whose mocks catch a file's blocking call, and would miss the asynchronous form. */
export function testsThatMock(project: Project, file: string, module: string, path: string): string[] {
  const names = [module.replace(/^node:/, ''), lastMemberOf(path)];
  return testsOf(project, file).filter((test) => names.some((name) => mockedIn(project, test).has(name)));
}

const TAKES_HANDLERS =
  /\b(?:register(?:Tool|Resource|Prompt)|setRequestHandler|addTool|tool|resource)\s*(?::\s*(?:\(|vi\.|jest\.|function|sinon)|\([^()]*\)(?:: \w+)? \{|\.mock\b|= )|\._(?:registered[A-Z]|requestHandlers)/;

/** The tests that get hold of a file's handlers through a server of their own, and call them themselves. */
export const testsWithFakeServer = perPair((project: Project, file: string): string[] =>
  testsOf(project, file).filter((test) => TAKES_HANDLERS.test(project.text(test) ?? '')),
);
