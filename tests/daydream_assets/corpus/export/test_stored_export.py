"""An export that a released version wrote."""

import shutil

from daydream_assets.demo.stories import answered
from tests.support.checkout import ROOT
from tests.support.exports import export


def test_it_verifies_and_a_new_export_replaces_it(team, world):
    shutil.copytree(ROOT / "tests/stored/0.1.0/export", team.root / "export")
    assert team.run("corpus", "verify", "export").status == 0
    answered(world.review(), True).merge()
    team.harvest()
    assert export(team, "--format", "sft").keys() == {"sft"}
    assert team.run("corpus", "verify", "export").status == 0
