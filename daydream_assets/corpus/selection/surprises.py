"""What a build's options did that their names would not lead one to expect."""

from collections import Counter
from collections.abc import Iterator

from daydream_assets.corpus.options import BuildOptions
from daydream_assets.corpus.selection.stage import Selection


def surprises(selection: Selection, options: BuildOptions, capped: int) -> list[str]:
    """`capped` is how many runs the cap on each stack dropped."""
    return [*_let_in_by_reward(selection, options), *_unbalanced(selection, options, capped)]


def _let_in_by_reward(selection: Selection, options: BuildOptions) -> Iterator[str]:
    if options.min_reward is None or options.include_all_labels or "rejected" in options.labels():
        return
    standings = (selection.snapshot.standings[key] for key in selection.stacks)
    if rejected := [each for each in standings if each.label == "rejected"]:
        yield (
            f"Rejected runs that --min-reward let in: {len(rejected)}, of which a person's label rejected "
            f"{sum(bool(each.person) for each in rejected)}. It adds runs whatever their outcome. "
            "To train on good reviews only, leave it out, or filter the records by `outcome_label`."
        )


def _unbalanced(selection: Selection, options: BuildOptions, capped: int) -> Iterator[str]:
    if not capped:
        return
    stacks = Counter(selection.stacks.values())
    [(stack, size)] = stacks.most_common(1)
    name, share = stack or "unknown", size / stacks.total()
    if len(stacks) == 1:
        yield (
            f"Every run has the same stack ({name}), so --stratify-by dropped {capped} and balanced nothing. "
            "Leave it out to keep them."
        )
    elif share > options.max_stack_share:
        yield (
            f"The stack {name} is still {share:.0%} of the corpus, since --max-stack-share is a share of the runs "
            "before any is dropped. Lower it for a more even mix."
        )
