"""A Zotero library: each paper with its abstract, notes and annotations, and each note that stands alone."""

import shutil
import sqlite3
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

import tenacity
from bs4 import BeautifulSoup

from daydreamd.common.errors import DaydreamError
from daydreamd.common.storage import digest
from daydreamd.core.ingest.documents import Corpus, Doc, Skipped
from daydreamd.core.ingest.exclusions import Exclusions
from daydreamd.core.ingest.formats.markdown import parse_note
from daydreamd.core.ingest.marks import TAGGED, is_private, private_mark

_ITEMS = """
SELECT itemID, libraryID, key, typeName FROM items JOIN itemTypes USING (itemTypeID) ORDER BY libraryID, key"""
# An e-mail, a case and a statute each keep their title in a field of their own.
_FIELDS = """
SELECT itemID, fieldName, value FROM itemData JOIN fields USING (fieldID) JOIN itemDataValues USING (valueID)
WHERE fieldName IN ('title', 'subject', 'caseName', 'nameOfAct', 'abstractNote', 'extra')"""
# What older databases may lack, by the table that each query needs.
_OPTIONAL = {
    "deletedItems": "SELECT itemID FROM deletedItems",
    "feedItems": "SELECT itemID FROM feedItems",
    "itemTags": "SELECT itemID, name FROM itemTags JOIN tags USING (tagID)",
    "itemNotes": "SELECT itemID, parentItemID, note, title FROM itemNotes",
    "itemAttachments": "SELECT itemID, parentItemID FROM itemAttachments",
    "itemAnnotations": "SELECT itemID, parentItemID, text, comment, sortIndex FROM itemAnnotations",
    "collections": "SELECT * FROM collections",
    "collectionItems": "SELECT itemID, collectionID FROM collectionItems ORDER BY collectionID",
    "groups": "SELECT libraryID, groupID FROM groups",
}


@dataclass
class _Item:
    library: int
    key: str
    kind: str
    title: str = ""
    text: str = ""
    extra: str = ""
    order: str = ""
    parent: int | None = None
    tags: list[str] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)


def load(path: Path, excludes: list[str] | None = None) -> Corpus:
    file = path / "zotero.sqlite" if path.is_dir() else path
    try:
        library = _read_copy(file)
    except (OSError, sqlite3.DatabaseError) as error:
        raise DaydreamError(f"Cannot read {file} as a Zotero library: {error}") from error
    return library.corpus(Exclusions.of(path, excludes))


@tenacity.retry(
    retry=tenacity.retry_if_exception_type(sqlite3.DatabaseError), stop=tenacity.stop_after_attempt(3), reraise=True
)
def _read_copy(file: Path) -> "_Library":
    """Zotero locks its database, and recent rows are only in the log beside it. A copy may come out torn."""
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copyfile(file, f"{folder}/copy")
        for suffix in ("-wal", "-journal"):
            with suppress(FileNotFoundError):
                shutil.copyfile(f"{file}{suffix}", f"{copy}{suffix}")
        with closing(sqlite3.connect(copy)) as db:
            if (health := db.execute("PRAGMA quick_check").fetchone()[0]) != "ok":
                raise sqlite3.DatabaseError(health)
            return _Library(db)


class _Library:
    def __init__(self, db: sqlite3.Connection) -> None:
        db.row_factory = sqlite3.Row
        db.text_factory = lambda raw: raw.decode(errors="replace")
        tables = {name for (name,) in db.execute("SELECT name FROM sqlite_master")}
        self._rows = {
            table: db.execute(query).fetchall() if table in tables else [] for table, query in _OPTIONAL.items()
        }
        self._items = defaultdict(
            lambda: _Item(0, "", "missing"), {row[0]: _Item(*row[1:]) for row in db.execute(_ITEMS)}
        )
        for item, name, value in db.execute(_FIELDS):
            setattr(self._items[item], {"abstractNote": "text", "extra": "extra"}.get(name, "title"), str(value))
        self._read_children()
        self._read_labels()

    def corpus(self, exclusions: Exclusions) -> Corpus:
        gone = {row[0] for table in ("deletedItems", "feedItems") for row in self._rows[table]}
        children = defaultdict(list)
        for number, item in sorted(self._items.items(), key=lambda entry: (entry[1].order, entry[1].key)):
            if number not in gone and item.kind != "missing":
                children[item.parent].append((number, item))
        corpus = Corpus()
        for number, item in children[None]:
            name = item.title or item.key
            if rule := _withheld(item, exclusions):
                corpus.skipped.append(Skipped(name, rule))
            else:
                texts = [item.title * (item.kind != "note"), *_texts(number, item, children, exclusions, corpus)]
                corpus.admit(self._doc(item, name, "\n\n".join(filter(None, texts))))
        return corpus

    def _doc(self, item: _Item, name: str, text: str) -> Doc:
        group = next((f"groups/{row[1]}" for row in self._rows["groups"] if row[0] == item.library), "library")
        folder = item.folders[0] if item.folders else None
        url = f"zotero://select/{group}/items/{item.key}"
        return Doc(f"{item.library}-{item.key}", name, text, digest(text), group=folder, url=url)

    def _read_children(self) -> None:
        for number, parent, html, title in self._rows["itemNotes"]:
            item = self._items[number]
            item.parent, item.title, item.text = parent, item.title or title or "", _plain(html or "")
        for number, parent in self._rows["itemAttachments"]:
            self._items[number].parent = parent
        for number, parent, quoted, comment, order in self._rows["itemAnnotations"]:
            item = self._items[number]
            item.parent, item.order = parent, order or ""
            item.text = "\n\n".join(filter(None, [quoted and f"> {quoted}", comment]))

    def _read_labels(self) -> None:
        for number, tag in self._rows["itemTags"]:
            self._items[number].tags.append(str(tag))
        collections = {row["collectionID"]: dict(row) for row in self._rows["collections"]}
        for number, collection in self._rows["collectionItems"]:
            names, unseen = [], dict(collections)
            while found := unseen.pop(collection, None):
                names.append(found["collectionName"])
                collection = found.get("parentCollectionID")
            self._items[number].folders.append("/".join(reversed(names)))


def _texts(
    number: int,
    item: _Item,
    children: dict[int | None, list[tuple[int, _Item]]],
    exclusions: Exclusions,
    corpus: Corpus,
) -> Iterator[str]:
    """An annotation's parent is the attachment, so whatever is trashed or withheld takes its children along."""
    yield parse_note(item.text).text
    for child_number, child in children.get(number, []):
        if rule := _withheld(child, exclusions):
            corpus.skipped.append(Skipped(f"{item.title}/{child.title or child.key}", rule))
        else:
            yield from _texts(child_number, child, children, exclusions, corpus)


def _withheld(item: _Item, exclusions: Exclusions) -> str | None:
    if any(map(is_private, [*item.tags, *(folder.replace(" ", "-") for folder in item.folders)])):
        return TAGGED
    rules = (exclusions.rule(f"{folder}/{item.title or item.key}".lstrip("/")) for folder in item.folders or [""])
    mark = private_mark(item.extra, item.title) or parse_note(item.text).withheld
    return next(filter(None, rules), None) or mark


def _plain(html: str) -> str:
    page = BeautifulSoup(html, "html.parser")
    for block in page.find_all(["p", "div", "li", "br", "tr", "td", "pre", "blockquote", "h1", "h2", "h3", "h4"]):
        block.append("\n")
    return page.get_text().strip()
