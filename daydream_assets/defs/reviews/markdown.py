"""What `explain` shows of an annotation, for a run's page."""

import re
from collections.abc import Iterable
from urllib.parse import quote

from daydream_assets.annotation.values import Annotation
from daydream_assets.corpus.selection.wording import Line, finding_lines, outcome_lines, reward_lines

MARKUP = re.compile(r"[\\`*_\[\]<>&~|$]|^[#+-]|(?<=\d)[.)](?= )")


def annotation_markdown(annotation: Annotation) -> tuple[str, str]:
    """The findings with their evidence, and the reward's arithmetic."""
    findings = (line for finding in annotation.rubric.findings for line in finding_lines(finding))
    return _list([*outcome_lines(annotation), *findings]), _list(reward_lines(annotation))


def _list(lines: Iterable[Line]) -> str:
    return "\n".join(f"{'  ' * line.depth}- {_linked(line)}" for line in lines)


def _linked(line: Line) -> str:
    """A finding's title is a model's words, and stays text: an image in it would be fetched."""
    text = MARKUP.sub(r"\\\g<0>", " ".join(line.text.split()))
    return f"[{text}]({quote(line.url, safe=':/#?=&%')})" if line.url else text
