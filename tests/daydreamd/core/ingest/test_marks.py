import pytest

from daydreamd.core.ingest.comments import without_comments
from tests.daydreamd.core.ingest.notes import TEXT, read

# Each is followed by a real fence, which a careless reader would take for the end of some code.
NOT_CODE = [
    "- ```sh\n  ls\n  ```\n",
    "1. Run:\n\t- ```\n\t  ls\n\t  ```\n",
    "- ```sh\nls\n```\n",
    "```ls``` lists files.\n",
    "````\n```\n````\n",
    "> ```\n> ls\n",
    "~~~\n```\n~~~\n",
    "    ```\n",
    "A stray ` here\n",
    "<div>\n```\n</div>\n",
]


@pytest.mark.parametrize("before", NOT_CODE)
def test_a_mark_or_comment_between_pieces_of_code_holds(tmp_path, before):
    after = "\n```\nls `x`\n```\n"
    files = {"a.md": f"{TEXT}\n\n{before}\n#private\n{after}", "b.md": f"{TEXT}\n\n{before}\n%% aside %%\n{after}"}
    corpus = read(tmp_path, files)
    assert dict(corpus.skipped) == {"a.md": "is tagged #private"}
    assert corpus[0].text == f"{TEXT}\n\n{before}\n\n{after}".strip()


@pytest.mark.parametrize(
    "head",
    [
        *("#[[private]]", "#[[Private/health]]", "[[private]]", "#work/private", "_#private_", "\\#private"),
        *(
            "\uff03private",
            "这是#private的",
            "#私密",
            "#privé",
            "#🔒private",
            "#idea#private",
            "(#private)",
            "@private",
        ),
        *("daydreamd:: false", "- daydreamd:: false", "Seen [daydreamd:: no] today", "(private:: true)"),
        *("**daydreamd**:: false", "private:: true", "\t- private:: yes", "tags:: work, [[private]]", "Tags: private"),
        *("- A block\n  visibility:: private", "<!-- daydreamd: false -->", "%% private %%", "%% `#private` %%"),
        "# Title\n---\nprivate: true\n---",
        "---\nprivate: true\n---",
        "---\nPrivate: 'Yes' # mine\n---",
        "---\nprivate: until June\n---",
        "---\nis_private: 1\n---",
        "---\nconfidential: true\n---",
        "---\nstatus: private # for now\n---",
        "---\ncategories:\n- '[[Private]]'\n---",
        "---\ndaydreamd: skip\n---",
        "---\ndaydreamd:\n  false\n---",
        "---\ndaydreamd: kept\n---",
        "---\nmeta: {a: 1, private: true}\n---",
        "---\ntags: [\nwork,\nprivate\n]\n---",
        "---\ntags:\n# mine\n- private\n---",
        "---\ntags: >\n  work private\n---",
        "---\ntitle: a: b: [\ntags: [work, private\n---",
        "---\ntags:\n  - work\n  - private",
        '+++\ntags = [\n"work",\n"private",\n]\n+++',
        "+++\n[params]\nprivate = true\n+++",
        '{\n  "tags": [\n    "private"\n  ]\n}',
        "```\nnever closed\n#private",
        "A stray ` and #private and `code`",
    ],
)
def test_each_spelling_of_the_mark_withholds(tmp_path, head):
    corpus = read(tmp_path, {"a.md": f"{head}\n{TEXT}"})
    assert (corpus, len(corpus.skipped)) == ([], 1)


@pytest.mark.parametrize(
    "head",
    [
        *("A private matter.", "[[Private equity]]", "#[[private equity]]", "[[Keys#private]]", "#privacy"),
        *("## Private methods", "Private: on the other hand, no.", "tags:: work\n- my private view", "me@private.org"),
        '- ```json\n  {"private": true}\n  ```',
        "Set ``private: true`` there.",
        "---\nprivate: false\ndaydreamd: true\n---",
        "---\nprivate:\ntags: [work]\n---",
        "---\ntitle: Public, private, and shared\n---",
    ],
)
def test_a_mention_is_no_mark(tmp_path, head):
    assert len(read(tmp_path, {"a.md": f"{head}\n{TEXT}"})) == 1


@pytest.mark.parametrize(
    ("markdown", "left"),
    [
        ("a %%x\n\ny%% b <!-- z --> c", "a  b  c"),
        ("a {>> x <<} b {/* y */} c", "a  b  c"),
        ("a\n[//]: # (x (y) z)\nb\n[comment]: <> (x)\nc", "a\n\nb\n\nc"),
        ("a {% comment %}x{% endcomment %} b\n- #+BEGIN_COMMENT\n  x\n  #+END_COMMENT\nc", "a  b\n- \nc"),
        ("a %%\n```\nx\n```\n%% b", "a  b"),
        ("`%%` a\n```mermaid\n%% b\n```\nc", "`%%` a\n```mermaid\n%% b\n```\nc"),
        ("a %%\n```mermaid\n%% x\n```\ny %% b", "a "),
    ],
)
def test_comments_of_each_syntax_go(markdown, left):
    assert without_comments(markdown) == left


def test_frontmatters_comments_and_an_embedded_note_are_not_sent(tmp_path):
    head = "---\ntitle: Pumps # hidden\ndescription: >\n  Seals %%hidden%%\n  # hidden\nphone: hidden\n---\n"
    [doc] = read(tmp_path, {"a.md": f"{head}![[b]] {TEXT}", "b.md": f"#private hidden {TEXT}"})
    assert doc.shown == f"# Pumps\nSummary: Seals\n\n![[b]] {TEXT}"
