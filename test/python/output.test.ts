// The rules about what a server sends.
import { describe } from 'vitest';
import { testSamples, tool } from '../support/python.js';

describe('no-unbounded-result', () => {
  const PAGE = 'page = requests.get(url)';
  const DB = 'import sqlite3\ndb = sqlite3.connect("notes.db")';
  testSamples('no-unbounded-result', {
    'a page': tool('url: str', `${PAGE}\nreturn page.text  # ! whole`),
    'a page in a text': tool('url: str', `${PAGE}\nreturn f"Found: {page.text.strip()}"  # ! whole`),
    'a cut': tool('url: str', `${PAGE}\nreturn page.text[:5000]`),
    'a cut that leaves too much': tool('url: str', `${PAGE}\nreturn page.text[:50_000_000]  # ! looseCut`),
    'a cut of the start': tool('url: str', `${PAGE}\nreturn page.text[10:]  # ! whole`),
    'a check of the length': tool(
      'url: str',
      `${PAGE}\ntext = page.text\nif len(text) > 5000:\n    raise ValueError("long")\nreturn text`,
    ),
    'one field': tool('url: str', `${PAGE}\nreturn page.json()["title"]`),
    'a file': tool('name: str', 'with open(name) as file:\n    return file.read()  # ! whole'),
    'the start of a file': tool('name: str', 'with open(name) as file:\n    return file.read(1000)'),
    'a file whose size was checked': tool(
      'name: str',
      'if os.path.getsize(name) > 5000:\n    raise ValueError("long")\nreturn Path(name).read_text()',
    ),
    "a command's output": tool('', 'return subprocess.run(["git", "log"], capture_output=True).stdout  # ! whole'),
    'every row': tool('', 'return db.execute("SELECT * FROM notes").fetchall()  # ! rows', DB),
    'some rows': tool('', 'return db.execute("SELECT * FROM notes LIMIT 10").fetchall()', DB),
    "a size of the caller's": tool('n: int', 'return "x" * n  # ! asked'),
  });
});

describe('no-stdout-in-stdio', () => {
  const serving = (body: string, before = '', run = 'mcp.run()') =>
    `${tool('', body, before)}if __name__ == "__main__":\n    ${run}\n`;
  testSamples('no-stdout-in-stdio', {
    'each way to write': serving(
      `
      print("a")  # ! call
      print("a", file=sys.stdout)  # ! call
      sys.stdout.write("a")  # ! call
      click.echo("a")  # ! call
      subprocess.run(["ls"])  # ! child`,
      'import click',
    ),
    'each way not to': serving(
      `
      print("a", file=sys.stderr)
      click.echo("a", err=True)
      subprocess.run(["ls"], capture_output=True)
      subprocess.run(["ls"], stdout=subprocess.PIPE)
      with contextlib.redirect_stdout(sys.stderr):
          noisy()`,
      'import click, contextlib\ndef noisy():\n    print("a")',
    ),
    'at start-up': serving('pass', 'print("starting")  # ! call'),
    loggers: serving(
      'pass',
      `
      import logging
      from loguru import logger
      logging.basicConfig(stream=sys.stdout)  # ! logger
      logger.add(sys.stdout)  # ! logger
      logging.StreamHandler()
      logging.StreamHandler(sys.stdout if os.getenv("LOG_TO_STDOUT") else sys.stderr)`,
    ),
    'a function that is only looked at': serving(
      'pass',
      'import inspect\ndef noisy():\n    print("a")\ninspect.signature(noisy)',
    ),
    'over HTTP': serving('print("a")', '', 'mcp.run(transport="streamable-http")'),
    'in the branch for HTTP': serving(
      'pass',
      `
      def main():
          transport = os.getenv("TRANSPORT", "stdio")
          if transport == "sse":
              print("listening")
              mcp.run("sse")
          else:
              print("ready")  # ! call
              mcp.run()`,
      'main()',
    ),
    "another of the program's commands": tool(
      '',
      'print("a")  # ! call',
      `
      import argparse, click
      def doctor():
          print("all is well")
          subprocess.run(["ls"])
      def serve():
          mcp.run()
      @click.command()
      def version():
          click.echo("1.0")
      click.Group().add_command(version)
      commands = argparse.ArgumentParser().add_subparsers()
      commands.add_parser("doctor").set_defaults(func=doctor)
      commands.add_parser("serve").set_defaults(func=serve)`,
    ),
    'commands of a click group': {
      'server.py': tool('', 'print("a")  # ! call'),
      'cli.py': `
        import click
        from server import mcp
        @click.group()
        def cli(): pass
        @click.command()
        def version():
            click.echo("1.0")
        @cli.command()
        def serve():
            click.echo("starting")  # ! call
            mcp.run()
        cli.add_command(version)
        cli()`,
    },
    'a command that builds its server': `
      import typer
      from mcp.server.fastmcp import FastMCP
      app = typer.Typer()
      def build():
          mcp = FastMCP("sample")
          @mcp.tool()
          def run():
              print("a")  # ! call
          return mcp
      @app.command()
      def version():
          print("1.0")
      @app.command()
      def serve():
          build().run()`,
    'SDK 2 diverts it only while it serves': `
      from mcp.server.mcpserver import MCPServer
      mcp = MCPServer("sample")
      @mcp.tool()
      def run():
          print("a")
      print("starting", flush=True)  # ! call
      mcp.run()`,
  });
});
