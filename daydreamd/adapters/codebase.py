"""The text files that a git repository tracks, less those that nobody there wrote."""

import os
import re
from collections import Counter
from functools import cache
from pathlib import Path, PurePosixPath

from dulwich.errors import NoIndexPresent, NotGitRepository
from dulwich.repo import Repo
from pathspec import GitIgnoreSpec

from daydreamd.common.errors import DaydreamError
from daydreamd.common.storage import read_text
from daydreamd.core.ingest.documents import Corpus, Skipped
from daydreamd.core.ingest.exclusions import Exclusions
from daydreamd.core.ingest.files import Unusable, file_doc, file_id, printable, read_file, read_note
from daydreamd.core.ingest.formats import MARKDOWN_SUFFIXES

_PATHS = {
    "is hidden": ".*",
    "may hold keys": "*.pem *.key *.env *.tfvars *.tfstate id_rsa* id_ed25519*",
    "is vendored": "vendor/ vendored/ _vendor/ third[_-]party/ node_modules/ bower_components/ site-packages/",
    "is generated": "dist/ /build/ /target/ generated/ __generated__/ *.generated.* *.lock *-lock.json *-lock.yaml "
    "go.sum *.min.* *.map *.snap *.svg *_pb2.py *_pb2.pyi *_pb2_grpc.py *.pb.go *.pb.cc *.pb.h",
}
_SPECS = {rule: GitIgnoreSpec.from_lines(patterns.split()) for rule, patterns in _PATHS.items()}
_ATTRIBUTE = re.compile(r"^(\S+)[ \t].*?(?<!\S)([-!]?)linguist-(?:generated|vendored)(=false)?", re.MULTILINE)
_BANNER = re.compile(
    r"^\W{1,12}(?:@generated|(?:this \w+ (?:is|was) |code )?"
    r"(?:auto(?:matically)?[- ]?generated|generated (?:by|from|code)))"
    r"|generated.{0,100}do not (?:edit|modify)",
    re.IGNORECASE | re.MULTILINE,
)
_IMPORT = re.compile(
    r"^[ \t]*(?:import|from|use|mod|#include|alias|require\w*)\b.*|\brequire\(.*|\bfrom ['\"].*", re.MULTILINE
)
_OPT_OUT = re.compile(r"^\W{0,12}daydreamd: *false\b", re.IGNORECASE | re.MULTILINE)
_MINIFIED_LINE = 500


def load(path: Path, excludes: list[str] | None = None) -> Corpus:
    corpus, source = Corpus(), _Checkout(path.resolve(), Exclusions.of(path, excludes))
    texts = {}
    for name in source.tracked():
        try:
            texts[name] = source.read(name)
        except Unusable as reason:
            corpus.skipped.append(Skipped(printable(name), str(reason)))
    stems = Counter(Path(name).stem for name in texts)
    modules = {Path(name).stem: name for name in texts if stems[Path(name).stem] == 1}
    for name, text in texts.items():
        imported = set(re.findall(r"[\w-]+", " ".join(_IMPORT.findall(text)))) & modules.keys()
        doc = file_doc(path, name, text)
        doc.links = tuple(map(file_id, sorted(modules[stem] for stem in imported)))
        doc.group = doc.name.rpartition("/")[0] or None
        corpus.admit(doc)
    return corpus


class _Checkout:
    """A repository's working tree, or a folder in it."""

    def __init__(self, root: Path, exclusions: Exclusions) -> None:
        try:
            with Repo.discover(root) as repo:
                self._top = Path(repo.path).resolve()
                self._index = [self._top / os.fsdecode(name) for name in repo.open_index()]
        except (NotGitRepository, NoIndexPresent) as error:
            raise DaydreamError(f"{root} is not in a git checkout.") from error
        self._root, self._exclusions = root, exclusions
        self._marked = cache(_marked_in)

    def tracked(self) -> list[str]:
        return sorted(file.relative_to(self._root).as_posix() for file in self._index if self._root in file.parents)

    def read(self, name: str) -> str:
        if rule := self._foreign(name):
            raise Unusable(rule)
        if name.lower().endswith((*MARKDOWN_SUFFIXES, ".org")):
            text = read_note(self._root, name, self._exclusions).text
        else:
            text = read_file(self._root, name, self._exclusions).strip()
            if len(text) > _MINIFIED_LINE * (text.count("\n") + 4):
                raise Unusable("is generated")
            if _OPT_OUT.search(text):
                raise Unusable("has daydreamd: false")
        if _BANNER.search(text[:1000]):
            raise Unusable("is generated")
        return text

    def _foreign(self, name: str) -> str | None:
        file = PurePosixPath((self._root / name).relative_to(self._top).as_posix())
        if any(self._marked(self._top / up).match_file(file.relative_to(up)) for up in file.parents):
            return "is marked generated or vendored in .gitattributes"
        return next((rule for rule, spec in _SPECS.items() if spec.match_file(name.lower())), None)


def _marked_in(folder: Path) -> GitIgnoreSpec:
    file = folder / ".gitattributes"
    marks = _ATTRIBUTE.findall(read_text(file) if file.is_file() else "")
    return GitIgnoreSpec.from_lines(f"!{pattern}" if unset or false else pattern for pattern, unset, false in marks)
