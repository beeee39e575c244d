"""Text as sentences of clauses of plain lower-case words."""

import re
from itertools import product
from typing import NamedTuple

from daydream_assets.annotation.replies.own_words import is_commit

Clause = tuple[str, ...]


class Sentence(NamedTuple):
    clauses: list[Clause]
    is_question: bool


# Chinese, Japanese and Korean are read a character at a time, so their phrases match without a word splitter.
_TOKEN = re.compile(
    r"[^\W\u3040-\ud7af]+(?:['./-][^\W\u3040-\ud7af]+)*|:[-+\w]{2,20}:|(?<!\w)[+-]1\b|[.!?]+|[^\s*()\[\]\ufe0f]|\n"
)
_PLAIN = str.maketrans("’？！。，、：；—–ё", "'?!.,,:;--е")
_CLAUSE_ENDS = frozenset(",:-")
_CLAUSE_OPENERS = frozenset({"but", "and", "so", "because", "since", "though", "although", "however"})
# People leave out the question mark: "is this intentional".
_INVERSIONS = frozenset(
    product(("is", "are", "was", "does", "did", "has", "should"), ("it", "this", "that", "we", "you"))
)
_SUFFIXES = {"n't": "not", "'ve": "have", "'ll": "will", "'re": "are", "'m": "am", "'d": "would", "'s": "is"}
_SPELLINGS = {
    "can not": "can't cant cannot",
    "will not": "won't wont",
    "do not": "dont",
    "does not": "doesnt",
    "did not": "didnt",
    "is not": "isnt",
    "let us": "let's lets",
    "let me": "lemme",
    "that is": "thats",
    "it is": "its",
    "i have": "ive",
    "i am": "im",
    "you are": "youre ur",
    "going to": "gonna",
    "will not fix": "wontfix",
    "false positive": "false-positive",
    "follow-up": "followup",
    "behavior": "behaviour",
    "fixed": "fixd fied fixe",
    "done": "donee",
    "yes": "yeah yep yup yea yah ya yaa yess",
    "no": "nope",
    "ok": "okay okey kk oki",
    "oh": "ah ahh ahhh ohh aha ooh",
    "thanks": "thx ty tks thank tnx danke merci gracias obrigado obrigada grazie bedankt dzięki спасибо",
    "👍": ":+1: :thumbsup: +1 💯 :100: 👌 ✅ ✔ :white_check_mark: :heavy_check_mark:",
    "👎": ":-1: :thumbsdown:",
}
# Two swapped letters are the commonest typo, and in these words never spell another.
_OFTEN_TYPED = "fixed done updated removed changed added addressed resolved agreed catch thanks"
_STANDARD = {
    **{f"{w[:i]}{w[i + 1]}{w[i]}{w[i + 2 :]}": [w] for w in _OFTEN_TYPED.split() for i in range(1, len(w) - 1)},
    **{variant: words.split() for words, variants in _SPELLINGS.items() for variant in variants.split()},
}


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def sentences_of(text: str) -> list[Sentence]:
    sentences = []
    clauses: list[list[str]] = [[]]
    for token in _TOKEN.findall(f"{text}\n".lower().translate(_PLAIN)):
        if token[0] in ".!?;\n":
            if any(clauses):
                sentences.append(_sentence([tuple(clause) for clause in clauses if clause], ending=token))
            clauses = [[]]
        elif token in _CLAUSE_ENDS:
            clauses.append([])
        elif token in _CLAUSE_OPENERS:
            clauses.append([token])
        else:
            clauses[-1] += _spell_out(token)
    return sentences


def _sentence(clauses: list[Clause], ending: str) -> Sentence:
    return Sentence(clauses, is_question="?" in ending or clauses[0][:2] in _INVERSIONS)


def _spell_out(token: str) -> list[str]:
    if token in _STANDARD:
        return _STANDARD[token]
    if "'" in token:
        for suffix, word in _SUFFIXES.items():
            if token.endswith(suffix):
                return [token.removesuffix(suffix), word]
    if token.isalpha():
        return [token]
    return ["_commit_" if is_commit(token) else "_number_" if token[0].isdigit() else token]
