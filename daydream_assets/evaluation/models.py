"""The two models that an evaluation may call: the reviewer that is scored, and the judge of its findings."""

import json
from collections.abc import Sequence

import msgspec

from daydream_assets.corpus.export.rows import Remark
from daydream_assets.errors import DaydreamError
from daydream_assets.evaluation.inputs import Diff
from daydreamd.backends import Budget, Caller, load_backend
from daydreamd.common import prompts
from daydreamd.common.storage import digest

JUDGE_PROMPT = "judge_match"
MOST_CHARACTERS_OF_A_FINDING = 2_000


class ModelReviewer:
    def __init__(self, backend: str, model: str | None, budget: Budget) -> None:
        self._caller = Caller(load_backend(backend), budget)
        self._model = _named(model or self._caller.provider.default_model, backend, "--model")
        self.name = f"{backend}/{self._model}"

    def answer(self, diff: Diff) -> str:
        return self._caller.ask("\n\n".join(message.content for message in diff.prompt), model=self._model).text


class MatchJudge:
    """A `Matcher`. It is not told which known findings were accepted."""

    def __init__(self, backend: str, model: str | None, budget: Budget) -> None:
        self._caller = Caller(provider := load_backend(backend), budget)
        self._model = _named(model or provider.cheap_model or provider.default_model, backend, "--judge-model")
        self.name = f"{backend}/{self._model} (prompt {digest(prompts.source(JUDGE_PROMPT))[:8]})"

    def __call__(self, said: Sequence[Remark], known: Sequence[Remark]) -> list[list[int]]:
        paths = {each.path for each in said} & {each.path for each in known}
        ours, theirs = ({n: each for n, each in enumerate(side) if each.path in paths} for side in (said, known))
        same = self._ask(ours, theirs) if paths else {}
        return [[same[n]] if n in same and ours[n].path == theirs[same[n]].path else [] for n in range(len(said))]

    def _ask(self, said: dict[int, Remark], known: dict[int, Remark]) -> dict[int, int]:
        prompt = prompts.fill(JUDGE_PROMPT, known=_listed(known), new=_listed(said))
        verdict = prompts.find_object(self._caller.ask(prompt, model=self._model).text, "same") or {}
        try:
            same = msgspec.convert(verdict.get("same"), dict[int, int | None], strict=False, str_keys=True)
        except msgspec.ValidationError:
            same = {}
        if same.keys() != said.keys() or not {*same.values()} <= {*known, None}:
            raise DaydreamError("The judge's reply could not be read.")
        return {new: old for new, old in same.items() if old is not None}


def _listed(findings: dict[int, Remark]) -> str:
    def entry(number: int, finding: Remark) -> str:
        text = f"{finding.title}\n{finding.body}".strip()[:MOST_CHARACTERS_OF_A_FINDING]
        fields = {"number": number, "file": finding.path, "line": finding.line, "text": text}
        return json.dumps(fields, ensure_ascii=False)

    return "\n".join(entry(*each) for each in findings.items())


def _named(model: str | None, backend: str, option: str) -> str:
    if not model:
        raise DaydreamError(f"The {backend} backend has no default model: name one with {option}.")
    return model
