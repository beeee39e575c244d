"""An arm is a function that chooses questions: ours, another package's, or one in a file beside the config."""

import inspect
import runpy
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_type_hints

from numpy.random import default_rng
from pydantic import BaseModel, create_model

from daydreamd.common.config_files import validated
from daydreamd.common.errors import DaydreamError
from daydreamd.common.plugins import load_plugin
from daydreamd.core.options import Strict
from daydreamd.core.records import Question, Unit
from daydreamd.eval.gold import Gold

Chooser = Callable[..., Iterable[Question]]
Scouting = Callable[[int], Sequence[Question]]  # up to this many of the scout's pairs

ARMS = {
    "S0": "daydreamd.experiments.built_in:oracle",
    "S1": "daydreamd.experiments.built_in:wrong_partner",
    "B1": "daydreamd.experiments.built_in:uniform",
    "B3": "daydreamd.experiments.built_in:banded",
    "B4": "daydreamd.experiments.built_in:reflection",
    "B6": "daydreamd.experiments.built_in:anchored",
    "B7": "daydreamd.experiments.built_in:across_domains",
    "ranked": "daydreamd.experiments.built_in:ranked",
    "scout": "daydreamd.experiments.built_in:scouted",
}
_ON_OFFER = ("corpus", "deck", "embedder", "gold", "random", "scout", "seed")


@dataclass(frozen=True)
class Arm:
    name: str
    choose: Chooser
    options: BaseModel

    @property
    def needs(self) -> dict[str, bool]:
        """What it is given, and whether it cannot do without."""
        parameters = inspect.signature(self.choose).parameters.values()
        return {each.name: each.default is each.empty for each in parameters if each.kind != each.KEYWORD_ONLY}

    def units(self, seed: int, gold: Gold | None, **given: object) -> list[Unit]:
        """Each arm has its own stream of chance, so adding one changes no other."""
        given |= {"seed": seed, "gold": gold, "random": default_rng([seed, zlib.crc32(self.name.encode())])}
        chosen = self.choose(*(given[need] for need in self.needs), **dict(self.options))
        askable = (each for each in chosen if each.text_a and (each.text_b or not each.note_b))
        return [self._unit(number, question, gold) for number, question in enumerate(askable)]

    def _unit(self, number: int, question: Question, gold: Gold | None) -> Unit:
        label = question.label or (gold.label(question) if gold else None)
        prompt = "generate" if question.is_dream else question.prompt
        own = {"unit_id": f"{self.name}-{number:04}", "arm": self.name, "label": label, "prompt": prompt}
        return Unit(**question.model_dump() | own)


def load_arm(name: str, settings: Mapping[str, Any], config: Path) -> Arm:
    options = dict(settings)
    choose = _chooser(str(options.pop("use", name)), config.parent)
    arm = Arm(name, choose, validated(options_model(choose), options, f"{config}, arms.{name}"))
    if unknown := set(arm.needs).difference(_ON_OFFER):
        raise DaydreamError(
            f"The arm {name} takes {min(unknown)!r}. Before its `*` it may take {', '.join(_ON_OFFER)}."
        )
    return arm


def options_model(choose: Chooser) -> type[BaseModel]:
    hints = get_type_hints(choose, include_extras=True)
    fields: dict[str, Any] = {
        name: (hints.get(name, Any), ... if each.default is each.empty else each.default)
        for name, each in inspect.signature(choose).parameters.items()
        if each.kind == each.KEYWORD_ONLY
    }
    return create_model(choose.__name__, __base__=Strict, __doc__=choose.__doc__, **fields)


def describe_arms(schema: dict[str, Any]) -> None:
    """Puts each of our arms' options into the config's JSON schema. Other arms say what they `use`."""
    ours = {name: options_model(load_plugin("arm", name, ARMS)).model_json_schema() for name in ARMS}
    other = {"type": "object", "required": ["use"], "properties": {"use": {"type": "string"}}}
    schema["properties"] = {name: {"anyOf": [options, {"type": "null"}, other]} for name, options in ours.items()}
    schema["propertyNames"] = {"pattern": schema.pop("patternProperties").popitem()[0]}
    schema["additionalProperties"] = other


def _chooser(use: str, folder: Path) -> Chooser:
    file, _, function = use.rpartition(":")
    defined = runpy.run_path(str(folder / file)) if (folder / file).is_file() else {}
    found: Chooser | None = defined.get(function) if file else load_plugin("arm", use, ARMS)
    if not callable(found):
        raise DaydreamError(f"There is no function {function!r} in {folder / file}.")
    return found
