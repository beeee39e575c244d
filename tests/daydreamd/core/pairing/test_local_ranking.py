import json
import re
from collections import Counter
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save

import daydreamd
from daydreamd.common.storage import digest
from daydreamd.core.ingest import Corpus, Doc, load_markdown_folder
from daydreamd.core.ingest.words import words
from daydreamd.core.pairing.choice import MAX_CHARACTERS, choose, excerpt
from daydreamd.core.pairing.embedders import load_embedder
from daydreamd.core.pairing.embedding import unit_rows
from daydreamd.core.pairing.local.ranking import rank
from tests.support.vaults import Writer, write


class CountingEmbedder:
    name = "counting"

    def __init__(self):
        self.seen = []

    def embed(self, texts):
        self.seen += texts
        columns = [[int(digest(word)[:4], 16) % 256 for word in words(text)] for text in texts]
        return unit_rows(np.array([np.bincount(row, minlength=256) for row in columns], np.float32))


def corpus_of(texts, folders=True):
    return Corpus(
        Doc(path, path, text, digest(text), group=path.split("/")[0] if folders else None)
        for path, text in texts.items()
    )


def ranked(corpus, limit=None, embedder=None):
    return [frozenset([pair.a.name, pair.b.name]) for pair in islice(rank(corpus, embedder), limit)]


@pytest.mark.parametrize("embedder", [None, CountingEmbedder()])
@pytest.mark.parametrize(("folders", "days"), [(True, 0), (False, 0), (True, 30), (False, 30)])
def test_a_shared_identifier_across_subjects_comes_first(folders, days, embedder):
    writer = Writer()
    texts, planted = writer.vault(60, subjects=6, planted=6)
    best = ranked(corpus_of(texts | writer.daily_notes(days), folders), 40, embedder)
    assert set(planted) <= set(best)
    assert sum(len({name.split("/")[0] for name in pair}) == 1 for pair in best) < len(best) / 5


@pytest.mark.parametrize("said", [("on 2026-03-14.", "on March 14th."), ("from Tessaly.", "by [[Tessaly]].")])
def test_a_date_in_two_spellings_or_a_name_is_a_specific(said):
    texts, _ = Writer().vault(30, subjects=5)
    pair = list(texts)[:2]
    for path, ending in zip(pair, said, strict=True):
        texts[path] = f"{texts[path].removesuffix('.')} {ending}"
    assert frozenset(pair) in ranked(corpus_of(texts), 20)


def test_neither_file_names_nor_a_template_change_a_score():
    texts, _ = Writer().vault(30, subjects=5, planted=3)
    renamed = {f"{path.split('/')[0]}/{digest(path)}.md": text for path, text in reversed(texts.items())}
    form = "# Monday 2026-03-{:02}\n\nWho attended the meeting?\n\n{}\n\nStatus: reviewed by the Quarterly committee."
    templated = {path: form.format(day, text) if day % 3 else text for day, (path, text) in enumerate(texts.items())}
    plain, *others = ([pair.score for pair in rank(corpus_of(each), None)] for each in (texts, renamed, templated))
    assert others == [plain, plain]


def test_linked_notes_and_near_copies_are_no_discovery(tmp_path):
    texts, planted = Writer().vault(12, subjects=4, planted=2)
    texts["subject0/note0.md"] += " See [[note1]]."
    texts["elsewhere/part.md"] = texts["subject1/note5.md"][:300]
    texts["elsewhere/same.md"] = texts["subject2/note6.md"]
    pairs = ranked(load_markdown_folder(write(tmp_path, texts)))
    assert planted[1] in pairs
    assert planted[0] not in pairs
    assert {"elsewhere/part.md", "subject1/note5.md"} not in pairs
    assert {"elsewhere/same.md", "subject2/note6.md"} not in pairs


@pytest.mark.parametrize(("notes", "n"), [(2, 40), (8, 100), (40, 20), (40, 60), (20, 90)])
def test_no_note_takes_over_a_night(notes, n):
    units = choose(rank(corpus_of(Writer().vault(notes, subjects=4)[0]), None), n)
    uses = Counter(note for unit in units for note in (unit.note_a, unit.note_b))
    assert 0 < len(units) <= n
    assert max(uses.values()) <= max(3, len(units) // 10)


@pytest.mark.parametrize("text", ["the and of it " * 9, "🙂 " * 30, "word " * 30, "水泵在更换滤芯之后坏了两次" * 3])
def test_notes_with_next_to_nothing_in_them_do_no_harm(text):
    texts, planted = Writer().vault(4, subjects=2, planted=1)
    odd = {f"odd/{number}": f"{text} {'!' * number}" for number in range(20)}
    assert ranked(corpus_of(odd), embedder=CountingEmbedder()) == []
    assert planted[0] in ranked(corpus_of(texts | odd), embedder=CountingEmbedder())


@pytest.mark.parametrize("gap", ["\n\n", " "])
def test_of_a_long_note_the_part_that_matters_is_sent(gap):
    writer, clue = Writer(), "The gasket QX-7310 cracked in the frost."
    long = gap.join([*(writer.note(0) for _ in range(60)), clue, writer.note(0)])
    sent = excerpt(long, "We ordered another gasket QX-7310 before the frost.")
    assert clue in sent
    assert len(sent) <= MAX_CHARACTERS


def test_a_second_night_embeds_only_what_changed():
    texts, _ = Writer().vault(12, subjects=4)
    embedder, added = CountingEmbedder(), "One more sentence came to mind overnight."
    first = ranked(corpus_of(texts), embedder=embedder)
    embedder.seen.clear()
    assert ranked(corpus_of(texts), embedder=embedder) == first
    texts["subject0/note0.md"] += f" {added}"
    ranked(corpus_of(texts), embedder=embedder)
    assert embedder.seen == [added]


@pytest.mark.external
def test_minilm_gives_its_known_similarities_and_finds_the_samples_pairs():
    minilm = load_embedder("minilm")
    cat, kitten, rates = minilm.embed(
        ["The cat sits on the mat.", "A kitten rests on a rug.", "Interest rates rose again."]
    )
    assert [cat @ kitten, cat @ rates] == pytest.approx([0.649, -0.007], abs=0.002)
    assert set(ranked(load_markdown_folder(Path(daydreamd.__file__).parent / "sample_notes"), 3, minilm)) == {
        frozenset(["bakery/flour.md", "choir/scores.md"]),
        frozenset(["bakery/morning-rush.md", "servers/cache-outage.md"]),
        frozenset(["garden/irrigation.md", "servers/backups.md"]),
    }


@pytest.mark.parametrize("embedder", ["static", "minilm"])
def test_a_model_that_cannot_be_had_is_named_with_the_way_round(cli, vault, tmp_path, monkeypatch, embedder):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "empty"))
    result = cli("dream", vault, "--backend", "fake", "--embedder", embedder)
    assert result.status == 1
    assert re.search("Could not download .*`none` needs no download", result.err, re.DOTALL)


def test_a_static_model_is_found_by_name_or_by_folder(tmp_path, monkeypatch):
    model = {"type": "WordLevel", "unk_token": "[UNK]", "vocab": {"[UNK]": 0, "cat": 1, "mat": 2}}
    tokenizer = {"version": "1.0", "model": model, "pre_tokenizer": {"type": "Whitespace"}}
    weights = save({"embeddings": np.array([[0, 0], [3, 0], [0, 4]], np.float32)})
    cached, commit = tmp_path / "hub/models--minishlab--potion-base-8M", "a" * 40
    folder = write(
        cached / "snapshots" / commit, {"tokenizer.json": json.dumps(tokenizer), "model.safetensors": weights}
    )
    write(cached, {"refs/main": commit})
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    for name in ("static", str(folder)):
        vectors = load_embedder(name).embed(["cat mat", "cat", ""])
        assert vectors == pytest.approx(np.array([[0.6, 0.8], [1, 0], [0, 0]]))


def test_a_saved_ranking_is_the_same_to_its_end_and_lapses_with_an_edit(monkeypatch):
    monkeypatch.setattr("daydreamd.core.pairing.local.saved.PAIRS_KEPT", 10)
    texts, _ = Writer().vault(12, subjects=4)
    tasks, first = [], list(rank(corpus_of(texts), None))
    again = rank(corpus_of(texts), None, progress=lambda task, *counts: tasks.append(task))
    assert (list(islice(again, 10)), tasks) == (first[:10], [])
    assert list(again) == first[10:] != []
    pair = list(texts)[-2:]
    edited = texts | {path: f"{texts[path]} Part ZX-4471." for path in pair}
    assert ranked(corpus_of(edited), 1) == [frozenset(pair)]
