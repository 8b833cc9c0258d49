// The server of generate.ts, in Python.
import { METHODS, SEED, seeded, SHARED_FUNCTIONS, SHARED_MODULES, STEPS, times, type Random } from './generate.js';

function step(name: string, next: string, random: Random): string {
  const bodies = [
    `    kept: list[Entry] = []
    for entry in entries:
        if entry["score"] < ${random(50)} or label in entry["tags"]:
            continue
        kept.append({**entry, "title": entry["title"].strip()})`,
    `    kept = [
        {**entry, "tags": [*entry["tags"], label.lower()]}
        for entry in entries
        if len(entry["title"]) > ${random(9)}
    ]
    kept.sort(key=lambda entry: -entry["score"])`,
    `    by_title: dict[str, Entry] = {}
    for entry in entries:
        known = by_title.get(entry["title"])
        score = (known["score"] if known else ${random(9)}) + entry["score"]
        by_title[entry["title"]] = {**entry, "score": score}
    kept = list(by_title.values())`,
    `    if len(label) > ${100 + random(100)}:
        raise ValueError(f"The label {label} is too long")
    kept = []
    for entry in entries:
        heading = label if entry["title"] == "" else f"{label}: {entry['title']}"
        kept.append({**entry, "title": heading, "score": round(entry["score"])})`,
  ];
  return `def ${name}(entries: list[Entry], label: str) -> list[Entry]:
${bodies[random(bodies.length)]}
    return ${next ? `${next}(kept, label)` : 'kept'}

`;
}

const CORE = `import functools
from typing import TypedDict

import httpx


class Entry(TypedDict):
    id: str
    title: str
    score: float
    tags: list[str]


async def request(path: str, method: str = "GET", **options) -> list[Entry]:
    async with httpx.AsyncClient(timeout=5) as client:
        response = await client.request(method, f"https://api.example.org/{path}", **options)
    response.raise_for_status()
    return response.json()


def guarded(work):
    @functools.wraps(work)
    async def wrapper(*args, **kwargs):
        try:
            return await work(*args, **kwargs)
        except ValueError as error:
            raise RuntimeError(str(error)) from error

    return wrapper
`;

const sharedModule = (random: Random): string => `from ..core import Entry

${times(SHARED_FUNCTIONS, (index) => step(`shared${index}`, index % 3 === 0 ? '' : `shared${index - 1}`, random))}`;

const steps = (random: Random): string => `from ..core import Entry
from ..shared import module${random(SHARED_MODULES)} as common

${times(STEPS, (index) => step(`step${index}`, index < METHODS ? `common.shared${random(SHARED_FUNCTIONS)}` : `step${index - METHODS}`, random))}`;

const SOUND_SOURCES = [
  'await request(f"entries/{quote(query)}")',
  'await request("search", "POST", json={"query": query})',
  'json.loads(await asyncio.to_thread(self.store.read_text))',
];
const FAULTY_SOURCES = ['json.loads(self.store.read_text())', 'requests.get(query).json()'];

function method(index: number, random: Random): string {
  const sources = index === 0 ? FAULTY_SOURCES : SOUND_SOURCES;
  return `    async def find${index}(self, query: str, limit: int) -> str:
        cached = self.cache.get(query)
        entries = cached or ${sources[random(sources.length)]}
        self.cache[query] = entries
        page = steps.step${STEPS - 1 - index}(entries, query)[:limit]
        return "\\n".join(f"{entry['id']} {entry['score']}" for entry in page)
`;
}

const service = (group: number, random: Random): string => `import asyncio
import json
from pathlib import Path
from urllib.parse import quote

import requests

from ..core import Entry, request
from . import steps


class Service:
    def __init__(self) -> None:
        self.cache: dict[str, list[Entry]] = {}
        self.store = Path("data/group${group}.json")

${times(METHODS, (index) => method(index, random))}`;

const tools = (group: number): string => `from typing import Annotated

from mcp.server.fastmcp import FastMCP
from pydantic import Field

from ..core import guarded
from .service import Service


def register(server: FastMCP) -> None:
    service = Service()
${times(
  METHODS,
  (index) => `
    @server.tool()
    @guarded
    async def find_${group}_${index}(query: str, limit: Annotated[int, Field(le=100)]) -> str:
        return await service.find${index}(query, limit)`,
)}
`;

const main = (groups: number): string => `from mcp.server.fastmcp import FastMCP

${times(groups, (group) => `from .group${group}.tools import register as register${group}`)}

server = FastMCP("generated")
${times(groups, (group) => `register${group}(server)`)}
`;

/** The files of a project by path. A number of groups always gives the same text. */
export function generatePython(groups: number): Map<string, string> {
  const random = seeded(SEED);
  const files = new Map([
    ['pyproject.toml', '[project]\nname = "generated"\ndependencies = ["mcp==1.28.1"]\n'],
    ['src/app/__init__.py', ''],
    ['src/app/main.py', main(groups)],
    ['src/app/core.py', CORE],
  ]);
  for (let index = 0; index < SHARED_MODULES; index++)
    files.set(`src/app/shared/module${index}.py`, sharedModule(random));
  for (let group = 0; group < groups; group++) {
    files.set(`src/app/group${group}/steps.py`, steps(random));
    files.set(`src/app/group${group}/service.py`, service(group, random));
    files.set(`src/app/group${group}/tools.py`, tools(group));
  }
  return files;
}
