"""The `daydreamd` command. A command is imported only when it is chosen, so that `--help` is quick."""

import logging
import sys
from collections.abc import Sequence
from importlib.metadata import version

from cyclopts import App, Group, Parameter

from daydreamd.common.errors import DaydreamError
from daydreamd.common.terminal import say

app = App(
    name="daydreamd",
    help="Looks for the connections that you missed between your notes.",
    version=lambda: version("daydream-assets"),
    default_parameter=Parameter(negative_iterable=()),
    result_action="return_none",
)

_DAILY = {
    "dream": "Pair notes, ask a model what connects them, and write a morning.",
    "review": "Record the ticks and remarks in a morning.",
    "list": "Show and search the dreams so far.",
    "status": "Show what each vault's nights have covered, cost and given.",
    "unexclude": "Let in the notes that an earlier night's --exclude holds back.",
    "demo": "Try it on sample notes, with canned answers, no key and no network.",
}
_ASSISTANTS = {
    "mcp": "Serve one vault over MCP, on one budget for as long as it runs.",
    "skill": "Write the kept dreams as a SKILL.md.",
}
_EXPERIMENTS = {
    "run-all": "Run every stage of an experiment. Flags win over its config.",
    "snapshot": "Freeze an experiment's corpus into a new run.",
    "cards": "Boil a run's notes down to claims.",
    "embed": "Embed a run's cards.",
    "sample": "Have each arm choose its units.",
    "generate": "Ask the generator about each unit.",
    "critic": "Have the critics weed the answers.",
    "dupgate": "Mark the answers that a note already states.",
    "match-gold": "Judge the answers against the planted connections.",
    "blind": "Seal the answers into a pack for a person to score.",
    "score": "Count the ticks in a run's blind pack.",
    "stats": "Rebuild a run's tables, with no model call.",
    "fetch-arxiv": "Save arXiv abstracts, for `dream --kind arxiv`.",
}


def _register(title: str, module: str, summaries: dict[str, str]) -> None:
    group = Group.create_ordered(title)
    for place, (name, summary) in enumerate(summaries.items()):
        function = f"daydreamd.cli.{module}:{'list_dreams' if name == 'list' else name.replace('-', '_')}"
        app.command(function, name=name, help=summary, group=group, sort_key=place)


_register("Every day", "commands", _DAILY)
_register("With an assistant", "commands", _ASSISTANTS)
_register("Experiments", "experiments", _EXPERIMENTS)
app["--help"].group = app["--version"].group = Group.create_ordered("Options")


def main(arguments: Sequence[str] | None = None) -> None:
    logging.basicConfig(format="%(message)s")
    try:
        app(arguments)
    except (DaydreamError, OSError) as error:
        say(f"Error: {error}")
        sys.exit(1)
