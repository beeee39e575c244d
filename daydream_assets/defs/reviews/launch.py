"""The options of one launch: those in the settings file, except where the launch gives its own.

The Launchpad is filled in from the settings as they were when the definitions loaded. The file is read again when a
step runs, so that a long-lived worker or sensor follows an edit too.
"""

from collections.abc import Iterable
from typing import Any, TypeVar, get_origin

import dagster as dg
from pydantic import BaseModel, Field, ValidationError, create_model

from daydream_assets.annotation.values import EVIDENCE
from daydream_assets.corpus.options import FORMATS, SPLIT_RULES, SPLITS, STRATA
from daydream_assets.defs.choices import one_of
from daydream_assets.defs.settings import overridden
from daydream_assets.labeling import PersonsOutcome
from daydream_assets.options import Options
from daydreamd.common.config_files import problems

T = TypeVar("T", bound=Options)
CHOICES: dict[str, Iterable[str]] = {
    "label": PersonsOutcome,
    "format": FORMATS,
    "evidence": EVIDENCE,
    "stratify_by": STRATA,
    "split_by": SPLIT_RULES,
    "split": SPLITS,
}


def prefilled(section: Options, base: type[BaseModel] = dg.Config, **shown: object) -> Any:
    """A config class with the options of `section`, whose values there are the defaults."""
    values = section.model_dump() | shown
    fields: dict[str, Any] = {}
    for name, declared in type(section).model_fields.items():
        kind: Any = declared.annotation
        if name in CHOICES:
            word = one_of(name, *CHOICES[name])
            kind = list[word] if get_origin(kind) is list else word  # type: ignore[valid-type]
        fields[name] = (kind | None, Field(values[name], description=declared.description))
    return create_model(f"Prefilled{type(section).__name__}", __base__=base, **fields)


def step_options(context: dg.AssetExecutionContext, section: T, config: BaseModel) -> T:
    return launch_options(section, config, options_named(context.run, "ops", context.op_def.name))


def options_named(run: dg.DagsterRun | None, kind: str, name: str) -> set[str]:
    """Only the run's own config shows that a value was given, when it equals the default."""
    found: Any = run.run_config if run else {}
    for key in (kind, name, "config"):
        found = found.get(key) or {}
    return set(found)


def launch_options(section: T, config: BaseModel, named: set[str]) -> T:
    given = config.model_dump(exclude_defaults=True) | config.model_dump(include=named)
    try:
        return overridden(section, given)
    except ValidationError as error:
        raise dg.Failure(f"In this launch's config, {problems(error)}", allow_retries=False) from None
