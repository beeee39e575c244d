"""A pack of answers for a person to score without knowing their arms."""

import json
import random
import re
from collections.abc import Iterator

from pydantic import BaseModel

from daydreamd.common.errors import DaydreamError
from daydreamd.common.storage import digest, read_text, write_text
from daydreamd.core.morning.markup import escaped
from daydreamd.core.morning.passages import boxes, reasoning
from daydreamd.core.morning.ticks import is_ticked
from daydreamd.core.records import Answer, Unit
from daydreamd.core.state.run import Row, RunFolder
from daydreamd.eval.results import Results

ITEMS = "blind/items.md"
VERDICTS = "verdicts.jsonl"
_KEY = "blind/key.json"
_BATCH = 20
_MOST_REPEATS = 30
_ITEM = re.compile(r"^#+ +Item (\d+)\s*$", re.MULTILINE)


class Ticks(BaseModel):
    item: str
    keep: bool
    known: bool


class Scored(Ticks):
    unit_id: str
    arm: str
    band: str | None
    repeat_of: str | None


def seal(results: Results) -> Row:
    """Killed answers are in it too. Repeats are shuffled in with the rest, and look like them."""
    answers = {unit: made.answer for unit, made in results.generations.items() if made.answer}
    units, chance = [unit for unit in results.units if unit.unit_id in answers], random.Random(results.metadata["seed"])
    shown = [*units, *chance.sample(units, min(_MOST_REPEATS, len(units) // 3))]
    chance.shuffle(shown)
    key, folder = json.dumps(dict(_key(shown)), indent=2, sort_keys=True) + "\n", results.run.private
    write_text(folder / _KEY, key)
    write_text(folder / "blind/key.sha256", f"{digest(key)}  key.json\n")
    write_text(folder / ITEMS, "\n\n".join(_page([answers[unit.unit_id] for unit in shown])) + "\n")
    return {"n_items": len(units), "n_repeats": len(shown) - len(units), "key_sha256": digest(key)}


def read_ticks(run: RunFolder) -> list[Ticks]:
    sealed = _sealed(run)
    parts = _ITEM.split(read_text(run.private / ITEMS))
    items, blocks = parts[1::2], parts[2::2]
    expected = [_item(number) for number in range(sealed["n_items"] + sealed["n_repeats"])]
    if sorted(items) != sorted(expected):
        wrong = min(item for item in {*items, *expected} if items.count(item) != expected.count(item))
        raise DaydreamError(f"In {run.private / ITEMS}, the heading of item {wrong} is missing, repeated or new.")
    return [
        Ticks(item=item, keep=is_ticked("KEEP", block), known=is_ticked("KNOWN", block))
        for item, block in zip(items, blocks, strict=True)
    ]


def unseal(run: RunFolder) -> None:
    ticks, key = read_ticks(run), read_text(run.private / _KEY)
    if digest(key) != _sealed(run)["key_sha256"]:
        raise DaydreamError(f"{run.private / _KEY} has changed since it was sealed.")
    entries = json.loads(key)
    run.write_rows(VERDICTS, (each.model_dump() | entries[each.item] for each in ticks))


def _sealed(run: RunFolder) -> Row:
    if not (stage := run.metadata.get("stages", {}).get("blind")):
        raise DaydreamError(f"{run.folder} has no blind pack. `daydreamd blind` makes one.")
    return dict(stage["counts"])


def _item(position: int) -> str:
    return f"{position + 1:03}"


def _key(shown: list[Unit]) -> Iterator[tuple[str, Row]]:
    first: dict[str, str] = {}
    for position, unit in enumerate(shown):
        item = _item(position)
        yield item, {"unit_id": unit.unit_id, "arm": unit.arm, "band": unit.band, "repeat_of": first.get(unit.unit_id)}
        first.setdefault(unit.unit_id, item)


def _page(answers: list[Answer]) -> Iterator[str]:
    yield "# Blind pack\n\nRead every item, and tick what applies. Here an item with no tick counts as not kept."
    for position, answer in enumerate(answers):
        if not position % _BATCH:
            yield f"## Batch {position // _BATCH + 1}"
        yield from (f"### Item {_item(position)}", f"**Connection.** {escaped(answer.connection)}")
        yield from (reasoning(answer, "Check this week"), boxes(offered=("KEEP", "KNOWN")))
