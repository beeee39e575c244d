"""An evaluation as text, for a terminal and for a run's page."""

from collections.abc import Iterator, Sequence

from daydream_assets.evaluation.figures import MEASURES, Comparison, Difference
from daydream_assets.evaluation.stage import Evaluation
from daydreamd.common.terminal import dollars


def in_words(made: Evaluation) -> str:
    return "\n\n".join(_paragraphs(made))


def _paragraphs(made: Evaluation) -> Iterator[str]:
    results, budget = made.results, made.budget
    diffs = f"{len(results.rows)} of the {len(results.rows) + len(results.not_scored)} {results.split} diffs"
    if results.too_few_scored:
        yield f"No result: {results.reviewer} was scored on only {diffs}. Under half gives counts, but no rates."
    else:
        yield f"{results.reviewer} on {diffs}, with 95% intervals. Matcher: {results.matcher}."
    yield _aligned([(name, str(figure), MEASURES[name].meaning) for name, figure in made.figures.items()])
    if results.not_scored and made.recall_bounds:
        low, high = made.recall_bounds
        yield f"With the diffs that were not scored, its recall on the whole split is between {low:.1%} and {high:.1%}."
    if made.comparison:
        yield f"Against {made.comparison.reviewer}, on the {made.comparison.diffs} diffs scored in both runs:"
        yield _side_by_side(made.comparison)
    if budget.calls:
        unpriced = f" The price of {budget.unpriced_calls} is unknown." if budget.unpriced_calls else ""
        yield f"Calls: {budget.calls}, for {dollars(budget.spent_usd)}.{unpriced}"


def _side_by_side(comparison: Comparison) -> str:
    rows = [(name, str(each.before), str(each.after), *_change(each)) for name, each in comparison.figures.items()]
    return _aligned([("", "earlier run", "this run", "points", "p"), *rows])


def _change(each: Difference) -> tuple[str, str]:
    if each.difference is None or each.p is None:
        return "", ""
    return f"{100 * each.difference:+.1f}", "<0.001" if each.p < 0.001 else f"{each.p:.3f}"


def _aligned(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
