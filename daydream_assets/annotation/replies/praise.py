"""Comments that only praise, thank or approve, and so ask for nothing."""

from itertools import pairwise

from daydream_assets.annotation.replies.own_words import own_words
from daydream_assets.annotation.replies.sentences import Clause, sentences_of, word_set

_PRAISE = word_set(
    "nice great good cool neat awesome excellent perfect beautiful lovely brilliant clever elegant amazing fantastic "
    "wonderful sweet slick love loving lgtm sgtm approved kudos bravo yay hooray woohoo thanks cheers appreciated "
    "appreciate til nicely praise 👍 🎉 ❤ 😍 🔥 🚀 👏 🙌 🙏 ✨ 🥳 🤩 💪 ⭐ 💚 💙 💜 "
    ":tada: :heart: :rocket: :clap: :fire: :shipit: :raised_hands: :pray: :sparkles: :heart_eyes:"
)
# Alone, each of these words can ask for a change: "better name here".
_PRAISING_PAIRS = frozenset(
    tuple(pair.split("_"))
    for pair in word_set("much_better much_cleaner much_nicer much_clearer much_simpler well_done i_like really_like")
)
_INTERJECTIONS = word_set("oh wow ok yes haha 🙂 😄 😊 :smile: \U0001f3fb \U0001f3fc \U0001f3fd \U0001f3fe \U0001f3ff")
_AROUND_PRAISE = (
    _INTERJECTIONS
    | {word for pair in _PRAISING_PAIRS for word in pair}
    | word_set(
        "a an the this that these it is are you me to so very super way lot all and now here looks look work job one "
        "catch find call idea touch stuff change changes cleanup refactor solution approach improvement addition "
        "simplification test tests coverage comment docs fix trick"
    )
)
_ASKS_FOR_MORE = word_set("but though however although please should could would can if not maybe except just also")


def is_praise(comment: str) -> bool:
    """Whether a review comment is nothing but praise, thanks or approval."""
    sentences = sentences_of(own_words(comment))
    if "```" in comment or "~~~" in comment or any(sentence.is_question for sentence in sentences):
        return False
    clauses = [clause for sentence in sentences for clause in sentence.clauses if not _INTERJECTIONS.issuperset(clause)]
    return bool(clauses) and all(map(_only_praises, clauses))


def _only_praises(clause: Clause) -> bool:
    if clause[0] == "thanks" and "for" in clause[:5]:
        return _ASKS_FOR_MORE.isdisjoint(clause)
    pairs = set(pairwise(clause))
    if "to" in clause and ("to", "me") not in pairs:  # "good to fix this"
        return False
    return bool(_PRAISE.intersection(clause) or pairs & _PRAISING_PAIRS) and set(clause) <= _PRAISE | _AROUND_PRAISE
