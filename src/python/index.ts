// The Python front end. The command loads it only for a project that has Python files.

import type { Program } from '../fix/types.js';
import type { Snapshot } from '../project/snapshot.js';
import { pythonFixersFor } from './fix/index.js';
import { buildPythonModel } from './handlers/model.js';
import { PythonProject } from './project.js';

/** `named` are the paths on the command line. A file that was named must parse, as must all that a server leads to. */
export function analysePython(snapshot: Snapshot, named: readonly string[]): Program {
  const project = new PythonProject(snapshot);
  const model = buildPythonModel(project);
  const { modules } = model.memory;
  if (model.handlers.length > 0)
    for (const file of project.files.filter((it) => named.includes(it))) project.source(file);
  // A module that the server imports is part of it, whatever its name suggests.
  const adopted = [...modules.keys()].filter((file) => snapshot.pythonTests.includes(file));
  return {
    model: Object.assign(model, { notices: [...new Set([...model.notices, ...project.notices()])] }),
    fixers: pythonFixersFor(model),
    files: [...project.files, ...adopted],
    source: (file) => project.source(file),
  };
}
