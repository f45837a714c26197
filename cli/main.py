"""The command group. Each command imports what it needs when it runs, so that help is instant."""

import io
import logging
import sys
from typing import Any

import click

from cli.building import align, build
from cli.exchange import export, import_
from cli.phrases import info, lookup, score
from cli.sentences import paraphrase, parse
from cli.training import train
from grammar.errors import InputError
from grammar.progress import log


class _Group(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise click.ClickException(str(error)) from None
        except BrokenPipeError:
            raise  # click ends quietly
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{place}{error.strerror or error}") from None


class _Stderr(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        click.echo(record.getMessage(), err=True)


@click.group(cls=_Group, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="parapivot")
def main() -> None:
    """Build paraphrase tables from parallel corpora, and paraphrase English with them."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape", newline="")
    log.handlers, log.propagate = [_Stderr()], False
    log.setLevel(logging.INFO)


for command in (paraphrase, parse, build, align, lookup, score, export, import_, info, train):
    main.add_command(command)
