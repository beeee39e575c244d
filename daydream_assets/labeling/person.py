import json

from daydream_assets.archive import Archive, Observation, Run
from daydream_assets.archive.rows import HUMAN
from daydream_assets.labeling import PersonsOutcome


def record_label(archive: Archive, run: Run, outcome: PersonsOutcome) -> None:
    archive.adopt(archive.listing([run.session_id]).unindexed)
    label = Observation(
        session_id=run.session_id,
        labels=json.dumps([outcome]),
        labeler_version=HUMAN,
        source=HUMAN,
        evidence_sha=run.head_sha,
    )
    archive.append([label])
