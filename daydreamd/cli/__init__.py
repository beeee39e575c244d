"""The `daydreamd` command. Commands import the engine when they run, so that `--help` is quick."""

import logging
import sys
from collections.abc import Sequence
from importlib.metadata import version

from cyclopts import App, Group, Parameter

from daydreamd.cli import experiments
from daydreamd.cli.commands import demo, dream, fetch_arxiv, review
from daydreamd.common.errors import DaydreamError
from daydreamd.common.terminal import say

app = App(
    name="daydreamd",
    help="Looks for the connections that you missed between your notes.",
    version=lambda: version("daydream-assets"),
    default_parameter=Parameter(negative_iterable=()),
    result_action="return_none",
)
for command in (dream, review, demo, fetch_arxiv):
    app.command(command)
_EXPERIMENTS = Group("Experiments")
for place, step in enumerate(experiments.COMMANDS):
    app.command(step, group=_EXPERIMENTS, sort_key=place)


def main(arguments: Sequence[str] | None = None) -> None:
    logging.basicConfig(format="%(message)s")
    try:
        app(arguments)
    except (DaydreamError, OSError) as error:
        say(f"Error: {error}")
        sys.exit(1)
