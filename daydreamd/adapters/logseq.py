"""A Logseq graph: its pages and journals, without the bookkeeping that Logseq writes into them."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from daydreamd.core.ingest.documents import Corpus
from daydreamd.core.ingest.exclusions import Exclusions
from daydreamd.core.ingest.files import printable, read_note
from daydreamd.core.ingest.folder import load_folder
from daydreamd.core.ingest.formats.markdown import Note

_PAGE_PROPERTIES = re.compile(r"(?:- )?(?:[ \t]*[\w.-]+::.*\n?)*+")
_BOOKKEEPING = re.compile(
    r"^[ \t]*(?:- )?(?:id|collapsed|heading|background-color|(?:created|updated)-at|(?:card|query|logseq|hl|ls)[.-]"
    r"[\w.-]+)::.*\n?|^[ \t]*:LOGBOOK:\n(?:[ \t]*(?:CLOCK|\* State).*\n)*+[ \t]*:END:\n?|\{:height \d+, :width \d+\}",
    re.MULTILINE,
)
_BLOCK = re.compile(r"^(?=[ \t]*-(?: |$))", re.MULTILINE)
_BLOCK_ID = re.compile(r"^[ \t-]*id:: *(\S+)", re.MULTILINE)
_TAG = re.compile(r"(?<!\S)#([^\s#,.\[\]]+)")


def load(path: Path, excludes: list[str] | None = None) -> Corpus:
    return load_folder(path, excludes, _read_page)


def _read_page(root: Path, name: str, exclusions: Exclusions) -> Note:
    note = read_note(root, name, exclusions)
    head = found[0] if (found := _PAGE_PROPERTIES.match(note.text)) else ""
    title = _property(head, "title") or note.title or _page_name(name)
    tags = (*note.tags, *_list(_property(head, "tags")))
    referred = [*tags, *_TAG.findall(note.text), *_namespaces(title)]  # to Logseq, each of these is a page
    return replace(
        note,
        text=_BOOKKEEPING.sub("", "".join(_without_templates(note.text.removeprefix(head)))).strip(),
        untidied=note.text,
        title=title,
        description=_property(head, "description") or note.description,
        aliases=(*note.aliases, *_list(_property(head, "alias"))),
        tags=tags,
        ids=(*note.ids, *_BLOCK_ID.findall(note.text)),
        unseen=" ".join([note.unseen, head, *(f"[[{page}]]" for page in referred)]),
        group=next(_namespaces(title), "") if name.startswith("pages/") else None,
    )


def _page_name(path: str) -> str:
    stem = printable(PurePosixPath(path).stem)
    return stem.replace("_", "-") if re.fullmatch(r"\d{4}_\d\d_\d\d", stem) else unquote(stem.replace("___", "/"))


def _namespaces(title: str) -> Iterator[str]:
    """`a` and `a/b`, for the page `a/b/c`."""
    return (title[: slash.start()] for slash in re.finditer("/", title))


def _without_templates(text: str) -> Iterator[str]:
    """The blocks that neither are a template nor lie in one."""
    template_depth = None
    for block in _BLOCK.split(text):
        depth = len(block) - len(block.lstrip(" \t"))
        if template_depth is None or depth <= template_depth:
            template_depth = depth if _property(block, "template") else None
        if template_depth is None:
            yield block


def _property(text: str, key: str) -> str | None:
    return found[1].strip() if (found := re.search(rf"^[ \t-]*{key}::(.*)", text, re.MULTILINE)) else None


def _list(value: str | None) -> list[str]:
    return [item for written in re.split(r"[,\uff0c]|\]\]", value or "") if (item := written.strip(' #["'))]
