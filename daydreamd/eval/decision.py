"""The micro experiment's pre-registered decision rule."""

from daydreamd.common.statistics import Rate, fisher
from daydreamd.eval.results import Results, rate, recall
from daydreamd.eval.table import Table
from daydreamd.eval.tables import samplers

ALPHA = 0.05
UNDECIDED = "NOT APPLICABLE"


def decide(results: Results) -> tuple[str, Table]:
    planted, decoys = (results.sound(arm="S0", group=group) for group in ("planted", "decoy"))
    enriched = [row["p"] for row in samplers(results).rows if row["arm"] in ("B3", "B6")]
    h1, h2 = _compare(recall(planted), rate(decoys, "survived")), min(enriched, default=None)
    tests = {
        "H1: S0's planted recall is above its decoys' survival": h1,
        "H2: B3 or B6 draws more planted pairs than chance": h2,
        "H3: S0's recall is above B4's": _compare(recall(planted), recall(results.sound(arm="B4"))),
        "Not pre-registered: H1 with both sides after the critic": _compare(
            recall(planted, surviving=True), rate(decoys, "survived")
        ),
    }
    verdict = UNDECIDED if h1 is None or h2 is None else "SIGNAL" if max(h1, h2) < ALPHA else "NULL"
    rows = [{"hypothesis": name, "p": p, "holds": None if p is None else p < ALPHA} for name, p in tests.items()]
    note = f"SIGNAL needs H1 and H2, each at p < {ALPHA}. The rule applies to runs with S0, and B3 or B6."
    return verdict, Table("DECISION", f"Decision: {verdict}", rows, note)


def _compare(higher: Rate, lower: Rate) -> float | None:
    return fisher(higher, lower) if higher.of and lower.of else None
