"""A model's reading of the replies and changes that the rules leave undecided. It sends text out, so it is opt-in."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from daydream_assets.annotation.judgements import ThreadWithEdit, ThreadWithReplies
from daydream_assets.annotation.replies import Side
from daydream_assets.annotation.values import Judgement
from daydream_assets.errors import DaydreamError
from daydream_assets.harvest.evidence import Comment, Thread
from daydream_assets.options import JudgeOptions
from daydream_assets.privacy import MENTION, without_logins
from daydreamd.backends import Budget, Caller, load_backend
from daydreamd.common import prompts
from daydreamd.common.progress import Progress
from daydreamd.common.redaction import redact_code
from daydreamd.common.storage import digest
from daydreamd.common.threads import concurrently

REPLIES_PROMPT, CHANGE_PROMPT = "judge", "judge_change"
CALLS_AT_ONCE = 4
MOST_CHARACTERS = 60_000


class Judge:
    def __init__(self, backend: str, options: JudgeOptions) -> None:
        provider = load_backend(backend)
        model = options.judge_model or provider.cheap_model or provider.default_model
        if not model:
            raise DaydreamError(f"The {backend} backend has no default model: name one with --judge-model.")
        self.backend, self._model = backend, model
        self._caller = Caller(provider, Budget(options.judge_budget_usd))
        self.judged = 0
        self.failures: list[str] = []  # one for each thread that stays undecided for now

    def remarks(self) -> Iterator[str]:
        spent, destination = self._caller.budget.spent_usd, self._caller.provider.destination
        yield f"The judge read {self.judged} threads for ${spent:.2f}. Their text went to {destination}."
        yield from (f"{threads} threads were not judged: {cause}" for cause, threads in Counter(self.failures).items())

    def rule(self, cases: Mapping[str, ThreadWithReplies | ThreadWithEdit], progress: Progress) -> list[Judgement]:
        read = concurrently(
            "Judging threads", lambda case: self._judge(*case), [*cases.items()], CALLS_AT_ONCE, progress
        )
        judgements = [judgement for judgement in read if judgement]
        self.judged += len(judgements)
        return judgements

    def _judge(self, thread_hash: str, case: ThreadWithReplies | ThreadWithEdit) -> Judgement | None:
        if isinstance(case, ThreadWithReplies):
            name, prompt, answers = REPLIES_PROMPT, _replies_prompt(case), len(case.replies)
        else:
            name, prompt, answers = CHANGE_PROMPT, _change_prompt(case), 1
        try:
            if len(prompt) > MOST_CHARACTERS:
                raise DaydreamError(f"A thread is over the judge's limit of {MOST_CHARACTERS:,} characters.")
            answer = self._caller.ask(prompt, model=self._model)
        except DaydreamError as error:
            self.failures.append(str(error))
            return None
        sides = _sides(prompts.find_object(answer.text, "sides"), answers)
        return Judgement(thread_hash, sides, self.backend, answer.model_id, digest(prompts.source(name)))


def _replies_prompt(case: ThreadWithReplies) -> str:
    people = list(dict.fromkeys(reply.author for reply in case.replies))
    logins = re.compile("|".join(rf"\b{re.escape(login)}\b" for login in people if login) or "(?!)", re.IGNORECASE)

    def anonymous(text: str) -> str:
        return logins.sub("someone", MENTION.sub("@someone", text))

    def entry(number: int, reply: Comment) -> str:
        writer = f"person {people.index(reply.author) + 1}"
        return json.dumps(
            {"number": number, "writer": writer, "text": anonymous(redact_code(reply.body).text)}, ensure_ascii=False
        )

    replies = "\n".join(entry(number, reply) for number, reply in enumerate(case.replies, 1))
    return prompts.fill(REPLIES_PROMPT, finding=_finding(case.thread), replies=replies)


def _change_prompt(case: ThreadWithEdit) -> str:
    before, after = (redact_code(text).text for text in (case.edit.before, case.edit.after))
    return prompts.fill(CHANGE_PROMPT, finding=_finding(case.thread), before=before, after=after)


def _finding(thread: Thread) -> str:
    people = filter(None, (each.author for each in (thread.opening, *thread.replies) if not each.by_bot))
    return without_logins(redact_code(f"{thread.path}: {thread.finding.title}\n\n{thread.finding.text}").text, people)


def _sides(answer: dict[str, Any] | None, replies: int) -> list[Side | None]:
    """A refusal, or anything else that is not an answer, abstains."""
    given = answer["sides"] if answer and isinstance(answer["sides"], dict) else {}
    known: dict[str, Side] = {"agree": "agree", "dispute": "dispute"}
    return [known.get(str(given.get(str(number))).lower()) for number in range(1, replies + 1)]
