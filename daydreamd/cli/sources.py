"""What a person is told about the notes before any is sent."""

from daydreamd.backends import Provider
from daydreamd.common.storage import NOT_UTF8
from daydreamd.common.terminal import say
from daydreamd.core.ingest.documents import Corpus


def announce(corpus: Corpus, provider: Provider, every_exclusion: bool) -> None:
    say(f"{len(corpus)} notes, {len(corpus.skipped)} excluded. Text goes to {provider.destination}.")
    for name, rule in corpus.skipped:
        if every_exclusion or rule == NOT_UTF8:
            say(f"Excluded {name}: {rule}")
    for notice in corpus.notices(every_name=every_exclusion):
        say(notice)
