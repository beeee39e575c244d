"""Comments that only praise, thank or approve, and so ask for nothing."""

import re

from daydream_assets.annotation.replies.own_words import own_words
from daydream_assets.annotation.replies.sentences import Clause, sentences_of, word_set

_PRAISE = word_set(
    "nice great good cool neat awesome excellent perfect beautiful lovely brilliant clever elegant amazing fantastic "
    "wonderful sweet slick love loving lgtm sgtm approved kudos bravo yay hooray woohoo thanks cheers appreciated "
    "appreciate til better cleaner nicer nicely 👍 🎉 ❤ 😍 🔥 🚀 👏 🙌 🙏 ✨ 🥳 🤩 💪 ⭐ "
    ":tada: :heart: :rocket: :clap: :fire: "
    ":shipit: :raised_hands: :pray: :sparkles: :heart_eyes:"
)
_AROUND_PRAISE = word_set(
    "a an the this that these it is are i you me to so very really super much way lot all oh wow ok yes and now here "
    "looks look work job one catch find call idea touch stuff change changes cleanup refactor solution approach "
    "improvement addition simplification test tests comment fix done praise 🙂 😄 😊"
)
_ASKS_FOR_MORE = word_set("but though however although please should could would can if not maybe except just also")
_SUGGESTION = re.compile(r"```|~~~")


def is_praise(comment: str) -> bool:
    """Whether a review comment is nothing but praise, thanks or approval."""
    sentences = sentences_of(own_words(comment))
    if _SUGGESTION.search(comment) or any(sentence.is_question for sentence in sentences):
        return False
    clauses = [clause for sentence in sentences for clause in sentence.clauses]
    return any(_PRAISE.intersection(clause) for clause in clauses) and all(map(_asks_nothing, clauses))


def _asks_nothing(clause: Clause) -> bool:
    if clause[:2] == ("thanks", "for") or clause[:3] == ("thanks", "you", "for"):
        return not _ASKS_FOR_MORE.intersection(clause)
    return all(word in _PRAISE or word in _AROUND_PRAISE for word in clause)
