import pytest

from tests.daydream_assets.defs.dreams.conftest import WORK
from tests.support.mornings import mark
from tests.support.vaults import Writer, write


@pytest.mark.parametrize("at_launch", [False, True])
def test_dagster_writes_kept_notes(dagster, morning, tmp_path, at_launch):
    dagster.settle(work=WORK if at_launch else WORK | {"keep_in": "kept"})
    dagster.launch(**({"night": {"keep_in": "kept"}} if at_launch else {}))
    mark(1, "KEEP", file=morning)
    assert [dagster.launch("morning").made["morning"]["kept_notes"] for _ in range(2)] == [1, 0]
    assert len(list((tmp_path / "kept").iterdir())) == 1


def test_dagster_reads_several_sources_each_with_its_exclusions(dagster, tmp_path):
    note = Writer(2).note
    write(tmp_path / "more", {"a.txt": note(0), "b.org": note(1), "drafts/c.md": note(2)})
    dagster.settle(work=WORK | {"sources": [{"path": "more", "exclude": ["drafts"]}]})
    launched = dagster.launch()
    assert (launched.success, launched.made["notes"]["notes"], launched.made["notes"]["excluded"]) == (True, 14, 1)
