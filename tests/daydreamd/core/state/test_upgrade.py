"""The JSON file holds what release 0.1.0 wrote: one night, a KEEP that it reviewed, and a KNOWN that it did not."""

import json
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from daydreamd.common.storage import digest
from daydreamd.core.records import Marks
from daydreamd.core.state.ledger import Ledger
from tests.support.checkout import ROOT
from tests.support.vaults import write

STORED = ROOT / "tests/stored/0.1.0/night.json"
ASKED = [{"subject0/note0.md", "subject1/note1.md"}, {"subject0/note2.md", "subject1/note3.md"}]


@pytest.fixture
def vault(tmp_path, home):
    text = STORED.read_text(encoding="utf-8").replace("ROOT_FOLDER", str(tmp_path))
    write(tmp_path, json.loads(text.replace("VAULT_ID", digest(str(tmp_path / "vault"))[:16])))
    with closing(sqlite3.connect(home / "ledger.db")) as db:
        db.executescript((tmp_path / "ledger.sql").read_text())
    return tmp_path / "vault"


def test_its_dreams_become_whole_whoever_opens_the_ledger_first(vault):
    with ThreadPoolExecutor(4) as pool:
        dreams, *others = pool.map(lambda _: Ledger.of(vault, "openrouter").dreams(), range(4))
    assert others == [dreams] * 3
    assert sorted(({source.name for source in each.finding.sources} for each in dreams), key=min) == ASKED
    assert [(each.date, each.night_cost_usd) for each in dreams] == [("2027-01-02", 0.04)] * 2
    assert [each.marks for each in dreams] == [Marks(), Marks(("KEEP",))]


@pytest.mark.parametrize("name", ["vault", "moved before the upgrade"])
def test_its_pairs_stay_asked_and_its_morning_is_read(dream, vault, name):
    path = vault.rename(vault.with_name(name))
    assert not any(pair in ASKED for pair in dream("--json", path=path, n=6).pairs)
    marked = [each.marks for each in Ledger.of(path, "openrouter").dreams() if each.marks.ticks]
    assert marked == [Marks(("KEEP",)), Marks(("KNOWN",), ("Ask Ines.",))]


@pytest.mark.parametrize("has_run", [True, False])
def test_its_verdicts_reach_the_critic_without_asides_if_their_notes_are_known(dream, vault, home, model, has_run):
    if not has_run:
        shutil.rmtree(home / "runs")
    dream()
    assert ("- KEEP: Canned" in model.judged[-1], "aside" in model.judged[-1]) == (has_run, False)
    assert [each.marks.ticks for each in Ledger.of(vault, "openrouter").dreams()][-2:] == [("KEEP",), ("KNOWN",)]


def test_its_dreams_can_be_listed_kept_as_notes_and_written_as_a_skill(vault, cli):
    assert cli("review", "--keep-in", "kept").out.count("Kept: ") == 1
    assert sorted(row["verdicts"] for row in cli("list", "--json").rows) == [["keep"], ["known"]]
    assert "Kept dreams in it: 1" in cli("skill").out


def test_a_ledger_from_a_later_release_is_refused(dream, home):
    with closing(sqlite3.connect(home / "ledger.db")) as db:
        db.execute("PRAGMA user_version = 99")
    assert "Upgrade daydreamd" in dream().err


def test_its_latest_nights_backend_and_exclusions_still_hold(vault, cli, home, model):
    (file,) = home.glob("runs/*/metadata.yaml")
    file.write_text(file.read_text().replace("exclude: []", "exclude: [note0.md]"))
    told = cli("dream", vault, "--dry-run").err
    assert ("Text goes to OpenRouter" in told, "note0.md: matches note0.md" in told) == (True, True)
