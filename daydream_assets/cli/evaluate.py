import json
from pathlib import Path
from typing import Annotated

from daydream_assets.cli.common import FAILED, FLAT, AsJson, note_failures
from daydream_assets.evaluation.options import EvaluateOptions
from daydream_assets.options import absolute
from daydreamd.common.terminal import progress_bars, say, show


def evaluate(
    export: Path, /, *, options: Annotated[EvaluateOptions | None, FLAT] = None, as_json: AsJson = False
) -> int:
    """Score a model, or a file of answers, against the findings that people accepted and rejected.

    Args:
        export: The folder that `daydream corpus export` wrote.
    """
    from daydream_assets.evaluation import stage
    from daydream_assets.evaluation.wording import in_words

    with progress_bars() as progress:
        made = stage.evaluate(absolute(str(export)), options or EvaluateOptions(), progress)
    if not_scored := made.results.not_scored:
        say(f"Diffs that were not scored, and are in no figure: {len(not_scored)}.")
        note_failures(not_scored)
    show(json.dumps(made.summary()) if as_json else f"{in_words(made)}\n\nWrote {made.path}")
    return FAILED if made.results.too_few_scored else 0
