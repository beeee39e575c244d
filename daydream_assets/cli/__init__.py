"""The `daydream` command. Each subcommand imports its stage only when it runs, so that the others start quickly."""

import gc
import sys

from cyclopts import App, CycloptsError, Parameter

from daydream_assets.cli import build, demo, evaluate, explain, harvest, label, mine, reviewers, ui, verify
from daydream_assets.cli.common import BAD_USAGE, FAILED, INTERRUPTED, usage_problem
from daydream_assets.errors import DaydreamError
from daydreamd.common.terminal import say

NOT_THE_REVIEWER = (
    "This `daydream` builds training corpora from Daydream's archive; it is not the reviewer. Its commands are "
    "corpus, demo and ui. To have both, install the reviewer apart and run this one as `python -m daydream_assets`."
)

# githubkit's libraries import these if they can, for features that we never use. That is a tenth of a harvest's CPU.
UNUSED_MODULES = ("redis", "httpx._main")

app = App(
    name="daydream",
    help="Turn archived Daydream code reviews into training corpora.",
    default_parameter=Parameter(negative=()),
    suppress_keyboard_interrupt=False,
    result_action="return_value",
)
corpus = App(name="corpus", help="Find out what became of each review, label it, and build a corpus.")
app.command(corpus)
for command in (
    mine.mine,
    reviewers.reviewers,
    harvest.harvest,
    label.label,
    build.build,
    explain.explain,
    build.export,
    evaluate.evaluate,
    build.report,
    verify.verify,
):
    corpus.command(command)
app.command(demo.demo)
app.command(ui.ui)


def run(arguments: list[str]) -> int:
    """Returns the exit status."""
    try:
        if arguments and arguments[0] not in app:
            say(f"Error: there is no command {arguments[0]!r}. {NOT_THE_REVIEWER}")
            return BAD_USAGE
        return app(arguments, exit_on_error=False, print_error=False) or 0
    except CycloptsError as error:
        say(f"Error: {usage_problem(error)}")
        return BAD_USAGE
    except (DaydreamError, OSError) as error:
        say(f"Error: {error}")
        return FAILED
    except KeyboardInterrupt:
        return INTERRUPTED


def main() -> None:
    gc.set_threshold(200_000)  # the stages make many objects and few cycles
    if sys.argv[1:2] == ["corpus"]:
        sys.modules.update(dict.fromkeys(UNUSED_MODULES))  # type: ignore[arg-type]
    status = run(sys.argv[1:])
    gc.freeze()  # or the exit walks them all once more
    sys.exit(status)
