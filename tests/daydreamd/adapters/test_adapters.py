import hashlib
import json
import sqlite3
from contextlib import closing
from urllib.parse import parse_qs, urlsplit

import pytest
from dulwich import porcelain

from daydreamd.adapters import load_corpus
from daydreamd.common.errors import DaydreamError
from daydreamd.core.ingest import Doc, load_markdown_folder
from tests.support.vaults import Writer, write

TEXT = (
    "The café’s pump failed twice in one week, both times just after the filter was changed,\n"
    "and nobody has yet worked out why that should be."
)


@pytest.fixture
def root(tmp_path):
    return tmp_path / "secret place" / "notes"  # only the path below the root counts


def names(corpus):
    return [doc.name for doc in corpus]


def test_markdown_counts_and_exclusions(root):
    excluded = {
        "Passwords.md": "matches *password*",
        "SECRETS/bank.md": "matches *secret*",
        "memory.md": "matches MEMORY.md",
        "work/HR/pay.md": "matches Work/hr/",
        "Diary/one.md": "listed in .daydreamdignore",
        "work/draft-2.md": "listed in .daydreamdignore",
    }
    write(root, dict.fromkeys([*excluded, "a.md", "work/a.MD", ".trash/old.md", "a.rtf"], TEXT))
    write(
        root,
        {".daydreamdignore": "\ufeffdiary/\r\n", "work/.daydreamdignore": "/draft*", "stub.md": "Hi", "b.md": b"\0"},
    )
    corpus = load_corpus("markdown", root, ["Work/hr/"])
    assert dict(corpus.skipped) == excluded | {"stub.md": "has under 20 words", "b.md": "is not text"}
    assert [(doc.name, doc.group) for doc in corpus] == [("a.md", None), ("work/a.MD", "work")]
    assert corpus[0].sha == corpus[1].sha == hashlib.sha256(TEXT.encode()).hexdigest()
    assert isinstance(corpus[0], Doc)
    assert load_corpus("markdown", root / "Diary") == []


@pytest.mark.parametrize(
    "head",
    [
        "---\ndaydreamd: false\n---",
        "\n---\nyear: {{date:YYYY}}\nDaydreamd: 'False' # mine\n---",
        "---\ndaydreamd: no",
        "---\ntags: [work, Private]\n---",
        "---\ntags:\n  - work\n  - '#private/health'\n---",
        "---\ntag: work private\n---",
        '---\n{"tags": ["private"]}\n---',
        "+++\ndaydreamd = false\n+++",
        "Some **#Private** words",
        "%% #private %%",
        "%%#private%%",
    ],
)
def test_a_note_can_opt_out(root, head):
    corpus = load_markdown_folder(write(root, {"a.md": f"{head}\n{TEXT}".replace("\n", "\r\n").encode("utf-8-sig")}))
    assert corpus == []
    assert corpus.skipped[0].rule in ("has daydreamd: false", "is tagged #private")


@pytest.mark.parametrize(
    "head", ["`#private`", "#private-equity", "see x.org/#private", "```js\n#private = 1 %% 2\n```"]
)
def test_what_only_looks_like_an_opt_out_is_kept(root, head):
    assert load_markdown_folder(write(root, {"a.md": f"{head}\n{TEXT}"}))[0].text == f"{head}\n{TEXT}"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("head", ["", "---\n---\n", "--- \nyear: {{date:YYYY}}\n---\n\n"])
def test_a_note_reads_the_same_however_it_was_saved(root, encoding, newline, head):
    write(root, {"a.md": (head + TEXT).replace("\n", newline).encode(encoding)})
    assert load_markdown_folder(root)[0].text == TEXT


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_a_note_in_another_encoding_is_named_and_stops_no_other(dream, vault, encoding):
    result = dream(path=write(vault, {"old.md": TEXT.encode(encoding)}))
    assert (result.status, "12 notes, 1 excluded" in result.err) == (0, True)
    assert "old.md: is not UTF-8" in result.err


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le"])
def test_an_ignore_file_that_cannot_be_read_lets_nothing_out(dream, vault, model, encoding):
    result = dream(path=write(vault, {".daydreamdignore": "subject0/".encode(encoding)}))
    assert (result.status, model.requests) == (1, [])
    assert "is not UTF-8" in result.err


def test_a_note_that_opens_with_a_rule_loses_nothing(root):
    text = f"---\n{TEXT}\n---\nMore."
    assert load_markdown_folder(write(root, {"a.md": text}))[0].text == text


def test_links_are_not_followed(root, tmp_path):
    write(root, {"a.md": TEXT, "secret.md": TEXT})
    outside = write(tmp_path / "outside", {"b.md": TEXT})
    for name, target in {"b.md": outside / "b.md", "c.md": "secret.md", "d": outside, "e.md": "e.md"}.items():
        (root / name).symlink_to(target)
    corpus = load_markdown_folder(root)
    assert names(corpus) == ["a.md"]
    assert {name for name, rule in corpus.skipped if "link" in rule} == {"b.md", "c.md", "d/", "e.md"}


def test_obsidian_comments_embeds_links_and_drawings(root):
    links = "![[Embedded#Part]] [[x/twin\\|it]] [[Nickname]] [it](../with%20space.md) `[[Twin]]`"
    targets = dict.fromkeys(["Embedded.md", "x/Twin.md", "y/Twin.md", "with space.md", "d.excalidraw.md"], TEXT)
    write(root, targets | {"y/a.md": f"{links} %%one\n\ntwo%%{TEXT}<!-- three -->%% four"})
    write(
        root,
        {"named.md": f"---\naliases: [Nickname]\n---\n{TEXT}", "e.md": f"---\nexcalidraw-plugin: raw\n---\n{TEXT}"},
    )
    corpus = load_corpus("obsidian", root)
    note = corpus[names(corpus).index("y/a.md")]
    assert (len(corpus), sorted(dict(corpus.skipped))) == (6, ["d.excalidraw.md", "e.md"])
    assert note.text == f"{links} {TEXT}"
    assert {doc.name for doc in corpus if doc.id in note.links} == {
        "Embedded.md",
        "x/Twin.md",
        "named.md",
        "with space.md",
    }


def test_claude_memory_reads_only_memories(root):
    files = ["memory/pump.md", "memory/MEMORY.md", "memory/API_Tokens.md", "CLAUDE.md", "chat.jsonl", "chat/plan.md"]
    write(root / "-home-me-app", dict.fromkeys(files, TEXT))
    assert names(load_corpus("claude-memory", root)) == ["-home-me-app/memory/pump.md"]
    one = load_corpus("claude-memory", root / "-home-me-app" / "memory")
    assert (names(one), sorted(dict(one.skipped))) == (["pump.md"], ["API_Tokens.md", "MEMORY.md"])


def test_synth_keeps_the_manifests_ids_and_hashes(root):
    raw = f"---\nname: x\n---\n{TEXT}"
    sha = hashlib.sha256(raw.encode()).hexdigest()
    manifest = {"docs": [{"id": name, "sha256": sha, "domain": "pumps"} for name in ("n1", "n2")]}
    write(root, {"notes/n1.md": raw, "notes/n2.md": raw, "notes/n3.md": raw, "manifest.json": json.dumps(manifest)})
    assert [(doc.id, doc.sha, doc.group, doc.text) for doc in load_corpus("synth", root, ["n2*"])] == [
        ("n1", sha, "pumps", TEXT)
    ]
    write(root, {"notes/n2.md": TEXT})
    with pytest.raises(DaydreamError, match=r"n2\.md"):
        load_corpus("synth", root)
    with pytest.raises(DaydreamError, match="not a corpus of kind arxiv"):
        load_corpus("arxiv", root)


def test_codebase_reads_tracked_handwritten_text(root):
    left_out = dict.fromkeys(["vendor/x.go", "package-lock.json", "api/client.ts", ".env", "app/secrets.py"], TEXT)
    left_out |= {"app/pb.go": f"// Code generated by protoc. DO NOT EDIT.\n{TEXT}", "logo.png": b"\x89PNG\0"}
    left_out |= {"app/bundle.js": "a=b;" * 2000, ".gitattributes": "api/** linguist-generated=true", "gone.py": TEXT}
    files = left_out | {"app/main.py": f"from app import pump\n{TEXT}", "app/pump.js": f"#private = 1\n{TEXT}"}
    with porcelain.init(write(root, files)) as repo:
        repo.get_worktree().stage(list(files))
    write(root, {"untracked.py": TEXT})
    (root / "gone.py").unlink()
    corpus = load_corpus("codebase", root)
    assert (names(corpus), dict(corpus.skipped).keys()) == (["app/main.py", "app/pump.js"], left_out.keys())
    assert corpus[0].links == (corpus[1].id,)
    assert names(load_corpus("codebase", root / "app", ["*.js"])) == ["main.py"]


def test_reviews_are_the_accepted_ones_paired_across_repositories(root, cli):
    def record(session, repo, text, label="accepted"):
        fields = {"session_id": session, "repo_slug": repo, "review_output": text, "outcome_label": label}
        return json.dumps({"schema_version": "1", **fields}, ensure_ascii=False)

    note = Writer().note
    lines = [
        record("s1", "acme/api", note(0) + "\u2028!"),
        record("s2", "acme/api", note(0)),
        record("s3", "acme/web", note(0)),
    ]
    lines += [
        record("s4", "acme/web", TEXT, "rejected"),
        record("s5", "acme/hr", TEXT),
        record("s6", None, None),
        "{",
        "",
    ]
    file = write(root, {"corpus.jsonl": "\ufeff" + "\r\n".join(lines)}) / "corpus.jsonl"
    result = cli(
        "dream", file, "--kind", "reviews", "--exclude", "acme/hr", "--embedder", "none", "--dry-run", "--json"
    )
    assert set(result.pairs) == {frozenset([one, "acme/web/s3"]) for one in ("acme/api/s1", "acme/api/s2")}
    assert "3 notes, 4 excluded" in result.err
    assert "line 7: is not a version 1 record" in result.err


ZOTERO = f"""
CREATE TABLE itemTypes (itemTypeID, typeName); CREATE TABLE items (itemID, itemTypeID, libraryID, key);
CREATE TABLE fields (fieldID, fieldName); CREATE TABLE itemData (itemID, fieldID, valueID);
CREATE TABLE itemDataValues (valueID, value); CREATE TABLE deletedItems (itemID); CREATE TABLE feedItems (itemID);
CREATE TABLE itemNotes (itemID, parentItemID, note, title); CREATE TABLE itemAttachments (itemID, parentItemID);
CREATE TABLE itemAnnotations (itemID, parentItemID, type, text, comment, pageLabel, sortIndex);
CREATE TABLE tags (tagID, name); CREATE TABLE itemTags (itemID, tagID);
CREATE TABLE collections (collectionID, collectionName, parentCollectionID);
CREATE TABLE collectionItems (collectionID, itemID);
INSERT INTO itemTypes VALUES (7, 'journalArticle'), (8, 'note'), (9, 'attachment'), (10, 'annotation');
INSERT INTO fields VALUES (31, 'title'), (32, 'abstractNote');
INSERT INTO items VALUES (1, 7, 1, 'PAPER'), (2, 8, 1, 'CHILD'), (3, 9, 1, 'PDF'), (4, 10, 1, 'MARK'),
    (5, 9, 1, 'OLDPDF'), (6, 10, 1, 'OLDMARK'), (7, 8, 1, 'ALONE'), (8, 7, 1, 'TRASHED'), (9, 7, 2, 'FEED'),
    (10, 8, 1, 'TAGGED'), (11, 7, 1, 'FILED');
INSERT INTO itemDataValues VALUES (1, 1984), (2, '{TEXT}');
INSERT INTO itemData VALUES (1, 31, 1), (1, 32, 2), (8, 32, 2), (9, 32, 2), (11, 32, 2);
INSERT INTO itemNotes VALUES (2, 1, '<div class="zotero-note znv1"><p>Seals &amp; <b>valves</b></p></div>', 'Seals'),
    (7, NULL, '<p>{TEXT}</p>', 'On my own'), (10, 1, '<p>Hidden</p>', 'Hidden');
INSERT INTO itemAttachments VALUES (3, 1), (5, 1);
INSERT INTO itemAnnotations VALUES (4, 3, 1, 'quoted', 'my comment', '1', '0'), (6, 5, 1, 'binned', NULL, '1', '0');
INSERT INTO deletedItems VALUES (5), (8); INSERT INTO feedItems VALUES (9);
INSERT INTO tags VALUES (1, 'Private'); INSERT INTO itemTags VALUES (10, 1);
INSERT INTO collections VALUES (1, 'Pumps', NULL), (2, 'Medical', NULL), (3, 'Scans', 2);
INSERT INTO collectionItems VALUES (1, 1), (1, 11), (3, 11);
"""


def test_zotero_is_read_while_zotero_holds_it(tmp_path):
    with closing(sqlite3.connect(tmp_path / "zotero.sqlite")) as held:
        held.executescript(f"PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; {ZOTERO}")
        corpus = load_corpus("zotero", tmp_path, ["medical"])
    assert [(doc.id, doc.name, doc.group) for doc in corpus] == [
        ("1-ALONE", "On my own", None),
        ("1-PAPER", "1984", "Pumps"),
    ]
    assert corpus[1].text == f"1984\n\n{TEXT}\n\nSeals & valves\n\n> quoted\n\nmy comment"
    assert dict(corpus.skipped) == {"FILED": "matches medical", "1984/Hidden": "is tagged #private"}


def feed(*ids, total=3):
    entries = "".join(
        f"<entry><id>http://arxiv.org/{name}</id><title>On\n  pumps</title><summary>{TEXT}</summary>"
        f'<category term="cs.{name[-3]}"/></entry>'
        for name in ids
    )
    count = f'<totalResults xmlns="http://a9.com/-/spec/opensearch/1.1/">{total}</totalResults>'
    return 200, f'<feed xmlns="http://www.w3.org/2005/Atom">{count}{entries}</feed>'


@pytest.fixture
def waits(monkeypatch):
    monkeypatch.setattr("time.sleep", (slept := []).append)
    return slept


def test_arxiv_is_fetched_politely_then_read_offline(cli, server, root, waits):
    server.script(feed("abs/2601.1v2", "abs/cond-mat/02v1"), feed(), (429, ""), feed("abs/2601.3v1"))
    assert cli("fetch-arxiv", "--out", root, "--n", 3, "--url", server.url).status == 0
    assert [parse_qs(urlsplit(request.path).query)["start"][0] for request in server.requests] == ["0", "2", "2", "2"]
    assert sum(wait >= 3 for wait in waits) == 3
    corpus = load_corpus("arxiv", root, ["cs.3"])
    assert [(doc.id, doc.name) for doc in corpus] == [("2601.1v2", "On pumps"), ("cond-mat/02v1", "On pumps")]
    assert len(corpus.skipped) == 1


@pytest.mark.parametrize("replies", [[feed("abs/2601.1v2"), feed()], [feed("api/errors#bad")], [feed(total=0)]])
def test_a_short_arxiv_answer_pins_nothing(cli, server, root, waits, replies):
    server.script(*replies)
    assert cli("fetch-arxiv", "--out", root, "--url", server.url).status == 1
    assert not root.exists()


@pytest.mark.parametrize(
    ("kind", "fault"), [("zotero", "Zotero library"), ("synth", "manifest"), ("org", "Choose from")]
)
def test_the_wrong_source_is_named(vault, kind, fault):
    with pytest.raises(DaydreamError, match=fault):
        load_corpus(kind, vault)
