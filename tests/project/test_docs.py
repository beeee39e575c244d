"""The manual's commands run, its links lead somewhere, and its option tables are the code's."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from daydream_assets.cli import app
from daydream_assets.demo.stories import populate
from tests.project.commands_page import COMMANDS, GUIDES, commands_page, example
from tests.support.checkout import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def shell_blocks(page):
    """Blocks marked `console` need a key or never end."""
    return re.findall(r"```sh\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def with_notes_and_no_model(script, root):
    shutil.copytree(ROOT / "daydreamd/sample_notes", root / "home/notes")
    shutil.copytree(ROOT / "experiments/ranked", root / "experiments/ranked")
    config = "experiments/ranked/config.yaml"
    if " RUN" in script:
        script = f"daydreamd run-all {config}\n" + script.replace("RUN", "experiments/runs/*/*").replace(
            "CONFIG", config
        )
    script = script.replace(" --backend fake", "")
    return re.sub(r"daydreamd (dream|run-all) \S+", r"\g<0> --backend fake --embedder none", script)


def test_the_option_tables_are_the_codes():
    assert COMMANDS.read_text(encoding="utf-8") == commands_page()


@pytest.mark.parametrize("name", GUIDES)
def test_a_commands_example_parses(name):
    command, _, _ = app.parse_args(example(name), exit_on_error=False)
    assert command.__name__ == name.split()[-1]


@pytest.mark.parametrize("page", [p for p in PAGES if shell_blocks(p)], ids=lambda p: p.name)
def test_a_pages_commands_run(team, world, page):
    script = "".join(shell_blocks(page)).replace("uv run ", "")
    if "daydreamd" in script:
        script = with_notes_and_no_model(script, team.root)
    populate(world, ["acme/shop"], runs=12, seed=1)
    team.harvest()
    if "data/demo" in script:
        team.run("demo")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"], os.defpath])
    result = subprocess.run(
        ["/bin/sh", "-exc", script], env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr[-3000:]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```", "", page.read_text(encoding="utf-8"))
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
