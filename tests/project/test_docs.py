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


def cases_of(page):
    """A block that downloads a tokenizer runs only in the external set, with the rest of its page."""
    blocks, name = shell_blocks(page), page.relative_to(ROOT).as_posix().removeprefix("docs/")
    if offline := [block for block in blocks if "--tokenizer" not in block]:
        yield pytest.param(offline, True, id=name)
    if offline != blocks:
        yield pytest.param(blocks, False, id=f"{name} with downloads", marks=pytest.mark.external)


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


@pytest.mark.parametrize(("blocks", "offline"), [case for page in PAGES for case in cases_of(page)])
def test_a_pages_commands_run(team, world, monkeypatch, blocks, offline):
    monkeypatch.setenv("HF_HUB_OFFLINE", str(int(offline)))
    script = "".join(blocks).replace("uv run ", "")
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
