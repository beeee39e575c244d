"""Which of a pull request's threads open with a finding."""

from daydream_assets.annotation.replies import is_praise
from daydream_assets.harvest.evidence import DAYDREAM, PullRequest, Thread
from daydream_assets.reviewers import PERSON


def is_finding(thread: Thread, pull: PullRequest) -> bool:
    """Not a bot's notice, praise, or an author's note on their own pull request."""
    if thread.reviewer == DAYDREAM:
        return True
    finding, own_note = thread.finding, pull.author is not None and thread.opening.author == pull.author
    praise = thread.reviewer == PERSON and finding.suggestion is None and is_praise(f"{finding.title}\n{finding.text}")
    return finding.is_finding and not own_note and not praise
