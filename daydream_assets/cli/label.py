import json

from daydream_assets.cli.terminal import AsJson, Where, show
from daydream_assets.labeling import PersonsOutcome
from daydream_assets.options import ArchiveOptions


def label(prefix: str, /, *, outcome: PersonsOutcome, where: Where = None, as_json: AsJson = False) -> None:
    """Give one run a person's outcome, which wins over every automatic one.

    Args:
        prefix: A session id, or the start of exactly one.
        outcome: What you decided. `unknown` is a decision too, unlike having no label.
    """
    from daydream_assets.archive import Archive
    from daydream_assets.labeling.person import record_label
    from daydream_assets.labeling.standing import standings

    archive = Archive(where or ArchiveOptions())
    run = archive.find(prefix)
    previous = standings(archive.observations([run.session_id]))[run.session_id].label
    record_label(archive, run, outcome)
    if as_json:
        print(json.dumps({"session_id": run.session_id, "outcome": outcome, "previous": previous}))
    else:
        show(f"{run.session_id}: {previous or 'no label'} -> {outcome}")
