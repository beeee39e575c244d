"""What the settings of Obsidian and Logseq already say is hidden, or is a template."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from daydreamd.common.errors import DaydreamError
from daydreamd.core.ingest.words import fold

Rule = tuple[re.Pattern[str], str]

_TEMPLATE_SETTINGS = {
    "templates.json": "folder",
    "daily-notes.json": "template",
    "plugins/templater-obsidian/data.json": "templates_folder",
}
_LOGSEQ_HIDDEN = re.compile(r'^[^;\n]*:hidden\s*\[((?:"[^"]*"|;.*|[^\]";])*+)', re.MULTILINE)


def editor_rules(folder: Path) -> list[Rule]:
    """For paths below this folder, if it is a vault or a graph. Obsidian's own folder can have any hidden name."""
    try:
        rules = [rule for app in sorted(folder.glob(".*/app.json")) for rule in _excluded_files(app)]
        return [*rules, *_templates(folder / ".obsidian"), *_hidden_in_logseq(folder / "logseq" / "config.edn")]
    except (OSError, ValueError, TypeError, re.error) as error:  # carrying on would send what they hold back
        raise DaydreamError(f"Cannot use the settings of Obsidian or Logseq in {folder}: {error}") from error


def _excluded_files(app: Path) -> Iterator[Rule]:
    """Each is the start of a path, or a regular expression between slashes."""
    for entry in filter(None, map(str.strip, _setting(app, "userIgnoreFilters") or [])):
        is_regex = len(entry) > 2 and entry[0] == entry[-1] == "/"
        pattern = entry[1:-1] if is_regex else f"^{re.escape(fold(entry).lstrip('/'))}"
        yield re.compile(pattern, re.IGNORECASE), "is among Obsidian's excluded files"


def _templates(settings: Path) -> Iterator[Rule]:
    for file, key in _TEMPLATE_SETTINGS.items():
        if path := str(_setting(settings / file, key) or "").strip("/"):
            yield _at_or_below(path), "is a template"


def _hidden_in_logseq(config: Path) -> Iterator[Rule]:
    for listed in _LOGSEQ_HIDDEN.findall(_text(config)):
        for path in filter(None, re.findall(r'"/?([^"]*)"|;.*', listed)):
            yield _at_or_below(path.strip("/")), "is hidden in Logseq's config.edn"


def _at_or_below(path: str) -> re.Pattern[str]:
    return re.compile(rf"^{re.escape(fold(path))}(?:/|$|\.md$)")


def _setting(file: Path, key: str) -> Any:
    text = _text(file)
    return dict(json.loads(text)).get(key) if f'"{key}"' in text else None


def _text(file: Path) -> str:
    return file.read_text(encoding="utf-8-sig", errors="replace") if file.is_file() else ""
