import shutil
from pathlib import Path

import pytest

from daydreamd.core.records import Marks
from daydreamd.core.state.ledger import Ledger
from tests.support.mornings import MORNING, mark, tick
from tests.support.vaults import Writer, all_text, write

COPY = Path("copy.md")
LAST_BOX = "NO: not worth my time"


def edit(old, new, file=MORNING):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new, 1))


@pytest.fixture
def first(dream):
    """The first dream of a night that has been had."""
    return dream("--json").rows[0]


@pytest.fixture
def marks(vault, first):
    def of_the_first_dream():
        dreams = Ledger.of(vault, "openrouter").dreams()
        return next(each.marks for each in dreams if each.connection == first["answer"]["connection"])

    return of_the_first_dream


def test_a_dream_is_kept_whole_when_its_run_is_gone(first, vault, home):
    shutil.rmtree(home / "runs")
    dream = Ledger.of(vault, "openrouter").dreams()[0]
    assert dream.finding.answer.model_dump() == first["answer"]
    assert [source.name for source in dream.finding.sources] == [first["note_a"], first["note_b"]]
    assert (dream.finding.pairing, dream.night_cost_usd) == ("local", 0.06)
    assert f"# Morning of {dream.date}" in MORNING.read_text()


def test_what_is_marked_in_a_copy_outlasts_the_original(marks, cli, dream, home):
    shutil.copy(MORNING, COPY)
    tick("KEEP", COPY)
    edit(LAST_BOX, f"{LAST_BOX}\n\nAsk Ines.", COPY)
    cli("review", COPY)
    result = cli("review")
    assert ("1 kept" in result.out, "another copy" in result.err) == (True, True)
    dream()
    assert marks() == Marks(("KEEP",), ("Ask Ines.",))
    assert "Ask Ines." in all_text(home / "reviewed")


def test_an_old_file_neither_takes_a_tick_away_nor_brings_one_back(marks, cli):
    shutil.copy(MORNING, "blank.md")
    tick("KEEP")
    tick("KNOWN")
    shutil.copy(MORNING, "both.md")
    cli("review")
    edit("[X] KNOWN", "[ ] KNOWN")
    for file in (MORNING, "blank.md", "both.md", "blank.md", MORNING):
        cli("review", file)
        assert marks().ticks == ("KEEP",)
    tick("KNOWN")
    cli("review")
    assert marks().ticks == ("KEEP", "KNOWN")


def test_a_blank_morning_put_back_in_its_place_takes_no_tick_away(marks, cli, dream):
    blank = MORNING.read_text()
    tick("KEEP")
    dream()
    MORNING.write_text(blank)
    cli("review")
    assert marks().ticks == ("KEEP",)


def test_a_remark_is_added_to_and_never_overwritten(marks, cli):
    blank = MORNING.read_text()
    for remark in ("Ask Ines.", "Ask Ines. Soon.", "She says no.", ""):
        MORNING.write_text(blank.replace(LAST_BOX, f"{LAST_BOX}\n{remark}", 1))
        cli("review")
    assert marks().remarks == ("Ask Ines. Soon.", "She says no.")


@pytest.mark.parametrize(
    ("after", "typed"),
    [
        (LAST_BOX, "\n\nSources: mine\n\n### My heading\n- [ ] call Ines"),
        ("KEEP: worth acting on", " %% with Ines %%"),
        ("status: survivor -->", "\n\nAbove the boxes."),
    ],
)
def test_a_remark_is_found_wherever_it_is_typed_in_a_dream(marks, cli, after, typed):
    edit(after, after + typed)
    cli("review")
    assert marks().remarks == (typed.strip(),)


@pytest.mark.parametrize("flags", [[], ["--compact"], ["--anonymise"]])
def test_a_morning_as_it_was_written_has_no_marks(dream, cli, model, vault, flags):
    verdicts = iter(['{"verdict": "keep"}', '{"verdict": "kill"}'] * 9)
    model.criticise = lambda prompt: next(verdicts)
    dream(*flags, n=12)
    cli("review")
    assert {each.marks for each in Ledger.of(vault, "openrouter").dreams()} == {Marks()}


@pytest.mark.parametrize("box", ["KEEP", "KNOWN", "NO"])
def test_each_tick_reaches_the_critic_and_nothing_that_the_owner_typed(first, dream, model, box):
    connection = first["answer"]["connection"]
    tick(box)
    edit(connection, f"{connection} %% an aside %% and another")
    edit(LAST_BOX, f"{LAST_BOX}\n%% a third aside %%")
    dream()
    assert f"- {box}: {connection}\n" in model.judged[-1]
    assert "aside" not in "".join(model.asked + model.judged)


@pytest.mark.parametrize(
    ("change", "is_sent"),
    [
        (lambda note, quote: note.write_text(f"{note.read_text()} #private"), False),
        (lambda note, quote: (note.parent / ".daydreamdignore").write_text(note.name), False),
        (lambda note, quote: note.unlink(), False),
        (lambda note, quote: note.write_text(Writer(5).note(1)), False),
        (lambda note, quote: edit(quote, f"%% {quote} %%", note), False),
        (lambda note, quote: note.rename(note.with_name("renamed.md")), True),
        (lambda note, quote: note.write_text(f"{note.read_text()} A new thought."), True),
    ],
    ids=["private", "excluded", "deleted", "replaced", "commented out", "renamed", "added to"],
)
def test_the_critic_sees_a_dream_only_while_its_notes_can_be_sent(first, dream, model, vault, change, is_sent):
    tick("KEEP")
    change(vault / first["note_b"], first["answer"]["quote_b"])
    model.judged.clear()
    dream(n=8)
    assert ("- KEEP:" in model.judged[-1]) == is_sent


def test_a_moved_vault_is_known_again_and_says_so(dream, vault, model, tmp_path):
    asked = set(dream("--json").pairs)
    tick("KEEP")
    moved = write(vault.rename(tmp_path / "moved"), {"new.md": Writer(3).note(2)})
    for flags in (["--dry-run"], []):
        result = dream("--json", *flags, path=moved)
        assert f"These are the notes of {vault}" in result.err
        assert not asked & set(result.pairs)
    assert "- KEEP:" in model.judged[-1]
    assert "These are the notes of" not in dream(path=moved).err


@pytest.mark.parametrize(("shared", "own"), [(3, 9), (6, 6), (3, 0), (12, 30)])
def test_another_vault_that_shares_some_notes_has_its_own_ledger(first, dream, vault, tmp_path, shared, own):
    borrowed = {f"borrowed/{note.name}": note.read_text() for note in sorted(vault.rglob("*.md"))[:shared]}
    other = write(tmp_path / "other", borrowed | Writer(1).vault(own, subjects=3)[0])
    shutil.rmtree(vault)
    assert "These are the notes of" not in dream(path=other).err
    assert Ledger.of(other, "openrouter").vault != Ledger.of(vault, "openrouter").vault


@pytest.mark.parametrize("has_older_one", [False, True])
def test_review_finds_the_latest_morning(cli, dream, vault, has_older_one):
    assert "There is no morning yet" in cli("review").err
    if has_older_one:
        dream()
    dream("--out", out := vault / "m.md")
    mark(1, "KEEP", file=out)
    assert "1 kept" in cli("review").out
    out.unlink()
    assert f"{out} does not exist" in cli("review").err


def test_review_prefers_this_folders_morning_to_another_vaults(cli, dream, vault, tmp_path):
    dream()
    mark(1, "KEEP")
    cli("demo")
    assert "1 kept" in cli("review").out
