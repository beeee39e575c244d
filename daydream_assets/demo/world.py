from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import msgspec

from daydream_assets.demo.folders import write_folder
from daydream_assets.demo.repository import SampleRepository
from daydream_assets.demo.review import SampleReview
from daydream_assets.demo.scenes import Scene, scenes
from daydream_assets.harvest.evidence import Repository
from daydream_assets.harvest.github import recording
from daydreamd.common.files import write_whole

START = datetime(2026, 1, 5, 9, tzinfo=UTC)


class World:
    """An archive in `root`/archive, and a recording of its GitHub in `root`/github."""

    def __init__(self, root: Path, origin: str = "https://github.example", pace: timedelta = timedelta(days=2)) -> None:
        self.archive, self.github, self.origin = root / "archive", root / "github", origin
        self.repositories: dict[str, SampleRepository] = {}
        self._clock, self._pace = START, pace
        self._unarchived: list[SampleReview] = []

    def repository(self, slug: str, licence: str | None = "MIT", **facts: Any) -> SampleRepository:
        if slug not in self.repositories:
            self.repositories[slug] = SampleRepository(Repository(slug, slug, licence, **facts), START)
        return self.repositories[slug]

    def review(self, slug: str = "acme/shop", scene: Scene | None = None, **details: Any) -> SampleReview:
        self._unarchived.append(self._change(slug, scene, **details))
        return self._unarchived[-1]

    def pull_request(self, slug: str = "acme/shop", scene: Scene | None = None, **details: Any) -> SampleReview:
        """One that no archived run reviewed, to be mined."""
        return self._change(slug, scene, **details).open_pull()

    def _change(self, slug: str, scene: Scene | None, **details: Any) -> SampleReview:
        repository = self.repository(slug)
        self._clock += self._pace
        scene = scene or scenes()[repository.reviews % len(scenes())]
        return SampleReview(repository, scene, self.origin, self._clock, **details)

    def save(self) -> None:
        """Archive the new reviews, and bring the recording up to date. Its main file is written last."""
        (self.archive / "runs").mkdir(parents=True, exist_ok=True)
        self.github.mkdir(parents=True, exist_ok=True)
        for review in self._unarchived:
            write_folder(review, self.archive / "runs" / review.session_id)
        self._unarchived.clear()
        for slug, repository in self.repositories.items():
            repository.save(self.github / f"{slug}.git")
        recorded = {slug: repository.recorded for slug, repository in self.repositories.items()}
        write_whole(self.github / recording.FILE, msgspec.json.encode(recorded))
