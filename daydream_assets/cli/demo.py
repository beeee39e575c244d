import os
import shlex
import shutil
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from daydream_assets.cli.build import show_counts
from daydream_assets.cli.reviewers import show_scorecard
from daydream_assets.cli.ui import start_page
from daydream_assets.corpus.options import Filters, ScorecardOptions
from daydream_assets.errors import DaydreamError
from daydream_assets.options import ArchiveOptions, GitHubOptions, absolute
from daydreamd.common.terminal import say, show

if TYPE_CHECKING:
    from daydream_assets.archive import Archive
    from daydream_assets.corpus.lineage import Lineage

MARKER = ".daydream-demo"
FOLDERS = ("archive", "github", "cache", "dagster", "corpus", "sample_notes")


def demo(*, folder: Annotated[Path, Parameter(name="--dir")] = Path("data/demo")) -> None:
    """Run the whole pipeline through Dagster on a small sample archive, with no network and no key.

    Args:
        folder: Where the sample and its corpus go. A second run keeps the labels that you gave.
    """
    from daydream_assets.archive import Archive
    from daydream_assets.corpus.scorecard.stage import scorecard

    root = absolute(str(folder))
    _make_sample(root)
    where = ArchiveOptions(archive_dir=str(root / "archive"), cache_dir=str(root / "cache"))
    say("Running every asset of the review corpus in Dagster, from mined to export and report…")
    lineage = _materialize(root, where)
    archive = Archive(where)
    show()
    show_scorecard(scorecard(archive, ScorecardOptions()))
    _show_outcomes(archive)
    if lineage:
        show_counts(lineage.counts)
        show(f"Wrote {folder / 'corpus' / 'daydream.jsonl'}, with schema.json, lineage.json, export/ and report.html.")
    _show_next_steps(folder, _run_to_explain(archive))


def _make_sample(root: Path) -> None:
    from daydream_assets.demo.stories import demo_world
    from daydream_assets.demo.world import World
    from daydream_assets.harvest.github import recording

    if not (root / MARKER).exists() and (taken := [name for name in FOLDERS if (root / name).exists()]):
        raise DaydreamError(f"{root / taken[0]} exists and is not the demo's; name another folder with --dir.")
    root.mkdir(parents=True, exist_ok=True)
    (root / MARKER).touch()
    world = World(root)
    if not (world.github / recording.FILE).exists() or not world.archive.exists():
        for unfinished in (world.archive, world.github):
            shutil.rmtree(unfinished, ignore_errors=True)
        demo_world(world)
    if not (root / "sample_notes").exists():
        shutil.copytree(str(files("daydreamd") / "sample_notes"), root / "sample_notes")


def _materialize(root: Path, where: ArchiveOptions) -> "Lineage | None":
    from daydream_assets.archive import Archive
    from daydream_assets.defs import settings
    from daydream_assets.defs.deployment import instance

    os.environ.pop(settings.VARIABLE, None)  # it would name a real archive
    out = str(root / "corpus" / "daydream.jsonl")
    chosen = {"archive": where, "github": GitHubOptions(github_recording=str(root / "github"))}
    vault = {"path": "../sample_notes", "out": "morning.md", "backend": "fake", "n": 4}
    defaults = {"mine": {"repositories": ["acme"]}, "build": {"out": out}, "vaults": {"default": vault}}
    with instance.enter_home(root / "dagster", chosen, defaults) as home:
        from daydream_assets.defs.reviews import demo_run  # only now: the definitions read the settings as they load

        return demo_run.materialize_everything(home, Archive(where))


def _show_outcomes(archive: "Archive") -> None:
    """One run for each different reason."""
    from daydream_assets.annotation.values import EVIDENCE, Annotation

    examples = {}
    for row in archive.observations(archive.listing().runs):
        if annotation := Annotation.from_row(row):
            kinds = sorted({each.evidence for each in annotation.rubric.findings} - {"not_posted"})
            why = "; ".join(EVIDENCE[kind] for kind in kinds) or annotation.rubric.reason
            examples[annotation.label or "no label", why] = row.session_id[:8]
    show("\nWhat became of Daydream's own runs, one of each kind:")
    for (label, why), prefix in sorted(examples.items()):
        show(f"  {prefix}  {label:9}  {why}")
    show()


def _run_to_explain(archive: "Archive") -> str:
    """One that is in the corpus, unless the person's labels have emptied it."""
    from daydream_assets.corpus.selection.explanation import places
    from daydream_assets.corpus.selection.snapshot import Snapshot

    found = places(Snapshot(archive, Filters()), archive.session_ids())
    return min(found, key=lambda key: found[key].dropped_by is not None)[:8]


def _show_next_steps(folder: Path, example: str) -> None:
    archive, home = (shlex.quote(str(folder / name)) for name in ("archive", "dagster"))
    show(f"""
Next, with `uv run` before each in a checkout:
  See why a run got its label   daydream corpus explain {example} --archive-dir {archive}
  Open all this in Dagster      daydream ui --home {home}
                                and start at {start_page()}
  Score your own reviewers      daydream corpus mine OWNER/REPO
  Use your own archive          daydream corpus harvest --archive-dir ~/.daydream/archive
                                daydream corpus build --archive-dir ~/.daydream/archive --out data/daydream.jsonl""")
