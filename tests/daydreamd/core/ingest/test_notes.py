import pytest

from daydreamd.common.storage import digest
from daydreamd.core.ingest.words import without_markup, words
from daydreamd.core.pairing.local.ranking import rank
from tests.daydreamd.core.ingest.notes import TEXT, linked, names, read
from tests.support.vaults import Writer, write


@pytest.mark.parametrize(
    ("kind", "source", "heading"),
    [
        ("markdown", "", ""),
        ("obsidian", "", "# Cavitation\n\n"),
        ("obsidian", "# cavitation\n", ""),
        ("obsidian", "---\ntitle: '{{title}}'\ntags:\n---\n", "# Cavitation\n\n"),
        (
            "obsidian",
            "---\ntitle: Bubbles\ntags:\n  - pumps\naliases: [Boiling]\nsummary: Why, and when\ndate: 2024\n---\n",
            "# Bubbles\nAlso called: Cavitation, Boiling\nTags: pumps\nSummary: Why, and when\n\n",
        ),
    ],
)
def test_a_title_and_frontmatter_are_shown_before_the_text(tmp_path, kind, source, heading):
    assert read(tmp_path, {"Cavitation.md": source + TEXT}, kind)[0].heading == heading


def test_titles_reach_the_model_but_bring_no_pair_back_and_stay_out_of_a_shared_run(dream, vault, model, home):
    for number, note in enumerate(sorted(vault.rglob("*.md"))):
        note.rename(note.with_name(f"Heading{number}.md"))
    first = dream("--json")
    assert not any("Heading" in prompt for prompt in model.asked)
    second = dream("--json", "--kind", "obsidian", "--anonymise")
    assert "# Heading" in model.asked[-1]
    assert (len(second.pairs), set(first.pairs) & set(second.pairs)) == (3, set())
    [shared] = [home / "runs" / run.name for run in (home / "private").iterdir()]
    assert not any("Heading" in file.read_text() for file in shared.rglob("*") if file.is_file())


@pytest.mark.parametrize("form", ["## 2024-03-0{}", "### Monday, March {}th", "# [[{} March 2024]]", "2024年3月{}日"])
def test_a_journal_is_split_into_its_entries(tmp_path, form):
    entries = [f"{form.format(day)}\n\n{TEXT} {day}\n```\n# 2020-01-01\n```" for day in (4, 5, 6)]
    corpus = read(tmp_path, {"log.md": "\n\n".join(entries), "own.md": "\n\n".join([*entries, "#private"])})
    assert [(doc.text, doc.path, doc.links) for doc in corpus] == [(entry, "log.md", ()) for entry in entries]
    assert corpus[1].name == f"log.md#{form.format(5).lstrip('# ')}"
    assert dict(corpus.skipped) == {"own.md": "is tagged #private"}


def test_a_long_note_is_split_whole_and_its_old_pairs_stay_asked(tmp_path):
    note = Writer().note
    parts = [f"## Part {number}\n\n" + "\n\n".join(note(number) for _ in range(12)) for number in range(4)]
    long, other, third = "\n\n".join(parts), note(0), note(1)
    corpus = read(tmp_path, {"long.md": long, "other.md": other, "third.md": third, "to.md": f"[[long]] {note(2)}"})
    assert [doc.text for doc in corpus[:4]] == parts
    assert linked(corpus, "to.md") == {f"long.md#Part {number}" for number in range(4)}
    ranked = rank(corpus, None, asked={(digest(long), digest(other))})
    pairs = {frozenset([pair.a.path, pair.b.path]) for pair in ranked}
    assert {pair for pair in pairs if "long.md" in pair} == {frozenset(["long.md", "third.md"])}


@pytest.mark.parametrize(
    ("source", "rule"),
    [
        (f"---\n\nkanban-plugin: board\n---\n{TEXT}", "is a Kanban board"),
        (f"# <% tp.file.title %>\n{TEXT}", "is a template"),
        (f"# {{{{date:YYYY}}}}\n{TEXT}", "is a template"),
        (f"Open:\n```dataview\n{TEXT}\n```", "has under 20 words"),
        (f"#+BEGIN_QUERY\n{TEXT}\n#+END_QUERY", "has under 20 words"),
        ("- [[A note of some kind]]\n" * 9, "has under 20 words"),
        ("See https://example.org/" + "a-word/" * 30, "has under 20 words"),
        ("水泵一周内坏了两次。原因还不清楚。还要再查一查。", "has under 20 words"),
        ("水泵一周内坏了两次。两次都发生在更换滤芯之后。到现在还没有人弄清楚其中的原因。", None),
        ("ปั๊มน้ำเสียสองครั้งในหนึ่งสัปดาห์", "has under 20 words"),
        ("ปั๊มน้ำเสียสองครั้งในหนึ่งสัปดาห์ทั้งสองครั้งเกิดขึ้นหลังจากเปลี่ยนไส้กรองและยังไม่มีใครรู้ว่าเป็นเพราะอะไร", None),
        (f"Write `{{{{title}}}}` there. {TEXT}", None),
    ],
)
def test_what_is_a_note(tmp_path, source, rule):
    assert dict(read(tmp_path, {"a.md": source}).skipped).get("a.md") == rule


@pytest.mark.parametrize(
    ("text", "seen"),
    [
        ("[a](x/y_(z).md) [[far/away|b]] ![[c.png]] https://d.org/e", "a b"),
        ('<span style="color: red">a</span>&nbsp;b ^block-1', "a b"),
        ("a $\\alpha_i$ b $$\n\\sum_x\n$$ c \\(y\\)", "a b c"),
        ("from $5 to $10, if a < b or c > d", "from 5 to 10 if a b or c d"),
        ("किताब अच्छी", "किताब अच्छी"),
    ],
)
def test_markup_is_not_words(text, seen):
    assert words(without_markup(text)) == seen.split()


def test_logseq_pages_aliases_namespaces_and_block_links(tmp_path):
    block = "64f1a2b3-0000-4000-8000-0123456789ab"
    pump = (
        f"alias:: [[Big pump]], P1\ntags:: water\n\n- {TEXT}\n  id:: {block}\n  collapsed:: true\n"
        "- Form\n  template:: Check\n\t- Blank\n- Done\n  :LOGBOOK:\n  CLOCK: [2024]\n  :END:\n"
    )
    others = {"pages/Plant.md": "", "pages/a.md": "[[big pump]]", "pages/b.md": "#P1", "pages/c.md": "nothing"}
    others |= {"journals/2024_03_04.md": f"(({block}))"}
    files = {"pages/Plant___Pump%3F.md": pump} | {name: f"- {link} {TEXT}" for name, link in others.items()}
    corpus = read(tmp_path, files, "logseq")
    page = corpus[names(corpus).index("pages/Plant___Pump%3F.md")]
    assert page.shown == f"# Plant/Pump?\nAlso called: Big pump, P1\nTags: water\n\n- {TEXT}\n- Done"
    assert (page.group, linked(corpus, page.name), corpus[0].title) == ("Plant", {"pages/Plant.md"}, "2024-03-04")
    assert [doc.name for doc in corpus if page.id in doc.links] == [
        "journals/2024_03_04.md",
        "pages/a.md",
        "pages/b.md",
    ]
    assert digest(pump.strip()) in page.digests


def test_org_sends_only_what_org_would_export(tmp_path):
    org = f""":PROPERTIES:\n:ID: hidden-1\n:END:\n#+TITLE: Pumps\n#+filetags: :water:\n#+EXCLUDE_TAGS: mine\n# hidden
* Seals\n{TEXT}@@comment:hidden@@\n:NOTES:\nhidden\n:END:\n#+begin_comment\nhidden\n#+end_comment
** Pay :work:noexport:\nhidden\n*** Deeper\nhidden\n** TODO [#A] COMMENT Draft\nhidden\n** Bank\t:crypt:\nhidden
** Own :mine:\nhidden\n** Valves\nShown."""
    corpus = read(tmp_path, {"a.org": org, "b.org": f"[[id:hidden-1][Pumps]] {TEXT}"})
    assert corpus[0].shown == f"# Pumps\nTags: water\n\n# Seals\n{TEXT}\n\n## Valves\nShown."
    assert linked(corpus, "b.org") == {"a.org"}


@pytest.mark.parametrize(
    "mark",
    [
        *("#+FILETAGS: :work:private:", "#+filetags: noexport", "#+filetags: :crypt:", "** Pay :Private:"),
        *("#+daydreamd: false", ":PROPERTIES:\n:PRIVATE: t\n:END:", "# #private"),
    ],
)
def test_an_org_file_can_opt_out(tmp_path, mark):
    assert read(tmp_path, {"a.org": f"* Seals\n{TEXT}\n{mark}"}) == []


def test_a_text_file_is_a_note_if_a_person_wrote_it(tmp_path):
    notes = {"a.txt": TEXT, "reading log.TXT": TEXT, "b.txt": "水泵一周内坏了两次。" * 5}
    others = dict.fromkeys(["requirements-dev.txt", "LICENSE.txt", "github-recovery-codes.txt"], TEXT)
    others |= {"out.txt": "2024-03-04 10:00:01 the pump has started up again as it should\n" * 9}
    others |= {"rows.txt": "a1b2 3.14 x_y=2\n" * 30, "own.txt": f"{TEXT} #private"}
    corpus = read(write(tmp_path, {"notes/node_modules/x/a.txt": TEXT}), notes | others)
    assert (set(names(corpus)), set(dict(corpus.skipped))) == (set(notes), {*others, "node_modules/"})


def test_a_stricter_redaction_brings_no_pair_back_and_leaves_no_hash_to_guess_from(dream, tmp_path, home, monkeypatch):
    note = Writer().note
    asked, later = f"{note(0)}\nPIN: 4711", f"{note(2)}\nPIN: 4712"
    vault = write(tmp_path / "few", {"a.md": asked, "b.md": note(1)})
    with monkeypatch.context() as laxer:
        laxer.setattr("daydreamd.common.redaction.labelled_in_prose", lambda text: [])
        assert len(dream("--json", path=vault).pairs) == 1
    pairs = dream("--json", path=write(vault, {"c.md": later})).pairs
    assert set(pairs) == {frozenset(["a.md", "c.md"]), frozenset(["b.md", "c.md"])}
    assert not any(digest(later) in file.read_text() for file in home.rglob("manifest.json"))
