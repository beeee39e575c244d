"""Pull requests that bots reviewed, and the command that mines them."""

import json

from daydream_assets.annotation.values import Annotation
from daydream_assets.archive import Archive
from daydream_assets.options import ArchiveOptions

MINE = ("corpus", "mine", "--gh-spacing-sec", "0", "--json")
YES, NO = "Good catch, fixed.", "False positive, the caller checks this."
SAID = "The name goes into the SQL unescaped."


class Miner:
    def __init__(self, team):
        self.team = team

    def run(self, *arguments, publish=True):
        if publish:
            self.team.github.publish()
        return self.team.run(*MINE, *arguments)

    def mine(self, *arguments, publish=True):
        return json.loads(self.run(*(arguments or ["acme/shop"]), publish=publish).out)

    def sessions(self):
        """The newest annotation of each mined session."""
        archive = Archive(ArchiveOptions())
        return {row.session_id: Annotation.from_row(row) for row in archive.observations(archive.mined_ids())}

    def findings(self):
        """By pull request, then by reviewer."""
        rubrics = sorted(
            (each.rubric for each in self.sessions().values()), key=lambda r: (r.pull_request.number, r.reviewer)
        )
        return [(rubric.reviewer, each.outcome, each.evidence) for rubric in rubrics for each in rubric.findings]

    def diffs(self):
        return [path.read_text() for path in sorted(self.team.archive.glob("mined/*/diff.patch"))]


def by_bot(pull, login="coderabbitai", body=SAID):
    return pull.comment(0, login, body, by_bot=True)


def suggested(pull):
    return by_bot(pull, "copilot-pull-request-reviewer", f"{SAID}\n\n```suggestion\n{pull.scene.findings[0].new}```")
