"""Which module may import which, and what a command loads."""

import subprocess
import sys

import pytest

from tests.support.checkout import ROOT


def test_imports_go_only_up_the_pipeline():
    program = "import sys; from importlinter.cli import lint_imports; sys.exit(lint_imports(no_cache=True))"
    result = subprocess.run([sys.executable, "-c", program], cwd=ROOT, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout


@pytest.mark.parametrize(
    ("command", "unwanted"),
    [
        (["label", "0", "--outcome", "accepted"], {"dagster", "githubkit", "dulwich", "polars"}),
        (["build"], {"dagster", "githubkit", "dulwich"}),
        (["reviewers"], {"dagster", "githubkit", "dulwich", "polars", "scipy"}),
        (["harvest", "--gh-spacing-sec", "0"], {"dagster", "polars"}),
    ],
)
def test_a_command_loads_only_what_it_needs(team, world, command, unwanted):
    world.review().session_id = "0"
    team.github.publish()
    program = "import sys; from daydream_assets import cli; assert not cli.run(sys.argv[1:]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program, "corpus", *command], text=True).split()
    assert not unwanted.intersection(loaded)


def test_the_command_starts_without_the_heavy_libraries():
    program = "import sys, daydreamd.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"dagster", "daydream_assets", "numpy", "httpx", "anthropic", "bs4"}.intersection(loaded)
