"""GitHub and its git remotes, live or recorded, as the options name them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from daydream_assets.archive import Archive
from daydream_assets.cache import CacheTable
from daydream_assets.harvest.git.remotes import Remotes
from daydream_assets.harvest.github.connection import Connection
from daydream_assets.harvest.github.live import LiveGitHub
from daydream_assets.harvest.github.lookups import Lookups, SavedAnswer
from daydream_assets.harvest.github.recording import Recording
from daydream_assets.harvest.github.server import Server
from daydream_assets.harvest.github.source import GitHubSource
from daydream_assets.harvest.remembered.bots import bot_users
from daydream_assets.options import CloneOptions, GitHubOptions, absolute

RECORDING = "recording"


class Sources(NamedTuple):
    github: GitHubSource
    remotes: Remotes
    server: str
    bots: frozenset[str]


@contextmanager
def open_sources(
    archive: Archive, options: GitHubOptions, clones: CloneOptions, answers: CacheTable[SavedAnswer], dry_run: bool
) -> Iterator[Sources]:
    server = Server(options.github_api_url)
    recording = absolute(options.github_recording) if options.github_recording else None
    clone_root = absolute(clones.repo_clone_root) if clones.repo_clone_root else archive.cache_root / "repos"
    with Connection(server, options.gh_spacing_sec) as connection:
        github = Recording(recording) if recording else LiveGitHub(Lookups(connection, answers, server.api_url))
        bots = bot_users(archive, options.bot_users, remember=not dry_run)
        yield Sources(github, Remotes(server, clone_root, recording), RECORDING if recording else server.api_url, bots)
