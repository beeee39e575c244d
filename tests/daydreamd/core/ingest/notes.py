from daydreamd.adapters import load_corpus
from tests.support.vaults import write

TEXT = (
    "The pump failed twice in one week, both times just after the filter was changed,\n"
    "and nobody has yet worked out why that should be."
)


def read(folder, files, kind="markdown", excludes=None, includes=()):
    return load_corpus(kind, write(folder / "notes", files), excludes, includes)


def names(corpus):
    return [doc.name for doc in corpus]


def linked(corpus, name):
    return {doc.name for doc in corpus if doc.id in corpus[names(corpus).index(name)].links}
