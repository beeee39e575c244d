"""The project's own files."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs/daydreamd" / page).read_text(), re.DOTALL)
