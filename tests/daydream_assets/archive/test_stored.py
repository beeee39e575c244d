"""What a released version stored still opens. The files in tests/stored are added to, and never rewritten."""

import shutil

import pytest

from daydream_assets.demo.stories import populate
from tests.support.checkout import ROOT
from tests.support.team import read_jsonl


@pytest.mark.parametrize("release", sorted(ROOT.glob("tests/stored/*")), ids=lambda path: path.name)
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
