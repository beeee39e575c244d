import json
import sqlite3
from contextlib import closing

import pytest

from daydreamd.adapters import load_corpus
from daydreamd.common.errors import DaydreamError
from tests.daydreamd.adapters.test_adapters import ZOTERO
from tests.daydreamd.core.ingest.notes import TEXT, names, read
from tests.support.vaults import write


@pytest.mark.parametrize(
    ("line", "note"),
    [
        ("Work\\HR", "work/hr/pay.md"),
        ("Work\\HR\\", "Work/HR/pay.md"),
        (".\\Work\\*", "Work/pay.md"),
        ("diary/  # mine", "diary/one.md"),
        ("./diary", "diary/one.md"),
        ("ROOT/diary/", "diary/one.md"),
        ('"My diary/"', "My diary/one.md"),
        ("- diary", "diary/one.md"),
        ("diary, health/", "health/one.md"),
        ("[[Therapy]]", "self/Therapy.md"),
        ("[2024] diary/", "[2024] diary/one.md"),
        ("C# notes/", "C# notes/one.md"),
        ("!Inbox/", "!Inbox/one.md"),
        ("Work/HR", "pages/Work___HR.md"),
    ],
)
def test_an_ignore_line_is_read_as_it_was_meant(tmp_path, line, note):
    ignore = line.replace("ROOT", str(tmp_path / "notes"))
    corpus = read(tmp_path, {".daydreamdignore": ignore, note: TEXT, "other.md": TEXT})
    assert (names(corpus), dict(corpus.skipped)) == (["other.md"], {note: "listed in .daydreamdignore"})
    assert corpus.unmatched == []


def test_an_ignore_file_can_let_a_note_back_in(tmp_path):
    files = {".daydreamdignore.txt": "diary/*\n!diary/two.md  # harmless", "diary/one.md": TEXT, "diary/two.md": TEXT}
    assert names(read(tmp_path, files)) == ["diary/two.md"]


def test_a_night_names_idle_rules_cut_notes_and_unread_files(dream, vault):
    write(vault.parent, {".daydreamdignore": "elsewhere/"})
    write(vault, {".daydreamdignore": "# mine\ndairy/\nsecrets/", "secrets/a.md": TEXT, "secrets/b.pdf": ""})
    write(vault, {"cut.md": f"{TEXT} 5%% more", "plan.docx": "", "photo.png": ""})
    result = dream("--exclude", "helth", "--exclude", "secrets", "--include", "Insulin*")
    assert [line for line in result.err.splitlines() if line.startswith(("The ", "Notes cut", "Files of"))][:5] == [
        "Notes cut short at an unclosed comment such as %%, 1: cut.md",
        "Files of a kind that is not read, 2: plan.docx, 1 .png",
        "The exclusion 'helth' held back no note.",
        "The inclusion 'Insulin*' matches no note.",
        "The line 'dairy/' of .daydreamdignore matches nothing.",
    ]


def test_include_lifts_only_the_built_in_name_rules(tmp_path):
    files = dict.fromkeys(["Insulin secretion.md", "Secretary.md", "secret a.md", "secret b.md", "Passwords.md"], TEXT)
    files |= {"secret c.md": f"#private {TEXT}", ".daydreamdignore": "secret b.md"}
    corpus = read(tmp_path, files, "obsidian", ["secret a"], ["*secret*"])
    assert names(corpus) == ["Insulin secretion.md", "Secretary.md"]


@pytest.mark.parametrize("kind", ["markdown", "obsidian", "logseq"])
def test_old_copies_and_what_the_editor_hides_stay_out(tmp_path, kind):
    hidden = ["logseq/bak/pages/a/1.md", "logseq/version-files/local/a.md", "a.sync-conflict-1.md", "Private/a.md"]
    hidden += ["Archive/old/a.md", "2024 therapy.md", "Forms/a.md", "drafts/a.md", "pages/private___health.md"]
    settings = {
        ".config/app.json": json.dumps({"userIgnoreFilters": ["archive/", r"/^\d+ Therapy/"]}),
        ".obsidian/templates.json": '{"folder": "Forms"}',
        "logseq/config.edn": '{;; :hidden ["x"]\n :hidden ["/drafts" ;; "x"\n]}',
    }
    corpus = read(tmp_path, dict.fromkeys([*hidden, "x/Archive/a.md"], TEXT) | settings, kind)
    assert (names(corpus), set(dict(corpus.skipped))) == (["x/Archive/a.md"], set(hidden))
    assert load_corpus(kind, tmp_path / "notes/Archive") == load_corpus(kind, tmp_path / "notes/logseq/bak") == []


def test_settings_that_cannot_be_read_let_nothing_out(tmp_path):
    with pytest.raises(DaydreamError, match="settings of Obsidian"):
        read(tmp_path, {".obsidian/app.json": '{"userIgnoreFilters": ["diary/"', "diary/a.md": TEXT})


@pytest.mark.parametrize(
    ("field", "value", "skipped"),
    [
        *((field, "Passwords", ("Passwords", "matches *password*")) for field in ("subject", "caseName", "nameOfAct")),
        ("extra", "daydreamd: false", ("FILED", "has daydreamd: false")),
    ],
)
def test_a_zotero_item_is_withheld_by_any_title_or_its_extra_field(tmp_path, field, value, skipped):
    with closing(sqlite3.connect(tmp_path / "zotero.sqlite")) as db:
        db.executescript(f"""{ZOTERO} INSERT INTO fields VALUES (40, '{field}');
            INSERT INTO itemDataValues VALUES (3, '{value}'); INSERT INTO itemData VALUES (11, 40, 3);""")
    assert skipped in load_corpus("zotero", tmp_path).skipped
