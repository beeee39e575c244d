import re
from pathlib import Path
from urllib.parse import unquote

import pytest

from daydreamd.adapters import load_corpus
from tests.support.mornings import MORNING, connection, make_private, mark
from tests.support.vaults import Writer, contents, write


def linked(note):
    return [(note.parent / unquote(to)).resolve() for to in re.findall(r"(?<!\\)\]\((.+?)\)", note.read_text())]


@pytest.fixture
def kept(night, cli, vault):
    mark(1, "KEEP", "Ask Ines. %% not Rui %%")
    mark(2, "NO")
    assert "Kept: " in cli("review", "--keep-in", vault / "Dreams").out
    (note,) = (vault / "Dreams").iterdir()
    return note


def test_a_kept_dream_becomes_a_note_with_its_sources_and_remark(kept, night, vault):
    assert linked(kept) == [vault / night[0]["note_a"], vault / night[0]["note_b"]]
    assert connection(night[0]) in kept.read_text()
    assert kept.read_text().endswith("Ask Ines. %% not Rui %%\n")


@pytest.mark.parametrize("kind", ["markdown", "obsidian", "logseq", "claude-memory"])
def test_it_is_never_dreamt_on_wherever_it_is_moved(kept, vault, kind):
    write(vault, {"pages/moved.md": kept.read_text(), "pages/own.md": Writer(2).note(1)})
    read = [doc.name for doc in load_corpus(kind, vault)]
    assert any("own" in name for name in read)
    assert not [name for name in read if "moved" in name or "Dreams" in name]


@pytest.mark.parametrize(
    "change", [Path.unlink, lambda note: note.rename(note.with_name("mine.md")), lambda note: note.write_text("Mine.")]
)
def test_it_is_the_owners_from_then_on(kept, change, vault, cli, dream):
    change(kept)
    before = contents(vault)
    mark(1, None, "More.")
    cli("review", "--keep-in", vault / "Dreams")
    dream("--keep-in", vault / "Elsewhere")
    assert contents(vault) == before


def test_a_name_that_is_taken_is_left_alone(kept, night, cli, tmp_path):
    stems = (Path(night[2][side]).stem for side in ("note_a", "note_b"))
    theirs = kept.with_name(f"{kept.name[:10]} {' + '.join(stems)}.md")
    theirs.write_text("Mine.")
    mark(3, "KEEP")
    cli("review", "--keep-in", kept.parent)
    assert theirs.read_text() == "Mine."
    assert connection(night[2]) in theirs.with_stem(f"{theirs.stem} (2)").read_text()


def test_any_title_gives_a_safe_name_and_links_that_resolve(dream, cli, tmp_path):
    a, b = Writer().vault(2, subjects=2, planted=1)[0].values()
    notes = {"a (1), b & c#.md": f"# ../What? A|B: [x] *y*\n\n{a}", "思考/笔记 100%.md": f"# {'长' * 200}\n\n{b}"}
    odd = write(tmp_path / "odd", notes)
    dream("--keep-in", "kept", path=odd)
    mark(1, "KEEP")
    cli("review")
    (note,) = Path("kept").iterdir()
    assert not re.search(r'[\\/:*?"<>|#^\[\]]', note.name)
    assert len(note.name.encode()) < 130
    assert set(linked(note)) == set(linked(MORNING)) == {odd / name for name in notes}


def test_the_next_night_keeps_into_the_folder_of_its_config(night, cli, tmp_path, vault):
    renamed = (vault / night[0]["note_a"]).rename(vault / "renamed.md")
    mark(1, "KEEP")
    config = "path: ../vault\nout: ../morning.md\nbackend: openrouter\npairing: local\nn: 1\nkeep_in: kept"
    cli("dream", "--config", write(tmp_path / "etc", {"night.yaml": config}) / "night.yaml")
    (note,) = (tmp_path / "etc/kept").iterdir()
    assert renamed in linked(note)


def test_a_note_that_has_become_private_is_linked_but_not_quoted(night, cli, vault):
    mark(1, "KEEP")
    make_private(vault / night[0]["note_a"])
    cli("review", "--keep-in", "kept")
    (note,) = Path("kept").iterdir()
    assert len(linked(note)) == 2
    assert night[0]["answer"]["quote_a"] not in note.read_text()


def test_a_folder_that_cannot_be_made_costs_nothing_and_loses_nothing(night, dream, cli, model):
    mark(1, "KEEP")
    calls = len(model.requests)
    assert (dream("--keep-in", MORNING / "kept").status, len(model.requests)) == (1, calls)
    assert cli("review", "--keep-in", MORNING / "kept").status == 1
    assert "Kept: " in cli("review", "--keep-in", "kept").out
