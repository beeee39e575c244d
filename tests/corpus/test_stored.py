"""What a released version stored still opens. The files in stored/ are added to, and never rewritten."""

import shutil
from pathlib import Path

import pytest

from daydream_assets.demo.stories import populate
from tests.corpus.team import read_jsonl


@pytest.mark.parametrize("release", sorted(Path(__file__).with_name("stored").iterdir()), ids=lambda path: path.name)
def test_a_releases_observations_and_lineage_give_its_corpus(team, world, release):
    truth = populate(world, ["acme/shop"], runs=12, seed=1)
    team.github.publish()
    for row in read_jsonl(release / "observations.jsonl"):
        team.sql(
            f"INSERT INTO label_observations ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", *row.values()
        )
    shutil.copy(release / "lineage.json", team.root)
    assert team.run("corpus", "build", "--from-lineage", "lineage.json", "--json").json["emitted"] == 12
    for session in truth:
        assert team.run("corpus", "explain", session, "--json").json["annotation"]["label"] == truth[session]
