"""A split of four diffs, and a reviewer's answers to them."""

import json

import msgspec

from daydream_assets.corpus.export.answers import NO_FINDINGS, write_answer
from daydream_assets.corpus.export.rows import Remark

TIMEOUT = Remark("shop/feed.py", 12, "The request has no timeout", "One stalled supplier blocks the worker for ever.")
INJECTION = Remark("shop/orders.py", 40, "SQL injection", "`customer_name` is written into the query. Bind it.")
LEAK = Remark("shop/orders.py", 90, "The cursor is never closed", "Each call leaks a database connection.")
NAMING = Remark("shop/feed.py", 30, "Rename `tmp`", "A longer name would tell readers that it holds prices.")
UNHEARD_OF = Remark("shop/feed.py", 70, "Rounding drifts", "Floats lose cents; prefer Decimal.")
# By id, the accepted findings and the rejected ones.
KNOWN = {"feed": ([TIMEOUT], [NAMING]), "orders": ([INJECTION, LEAK], []), "tidy": ([], []), "1234": ([], [])}
TRUE = {id_: write_answer(accepted) for id_, (accepted, _) in KNOWN.items()}
MIXED = {
    "feed": write_answer([TIMEOUT, TIMEOUT, NAMING, UNHEARD_OF]),
    "orders": "It depends.\u2028Ask me later, Zoë.",
    "tidy": write_answer([UNHEARD_OF]),
    "1234": NO_FINDINGS,
}


def write_export(folder, known=KNOWN, split="test", pull_request=None):
    rows = [
        {
            "id": id_,
            "session_id": id_,
            "repository": "acme/shop",
            "pull_request": pull_request or number,
            "prompt": [{"role": "user", "content": f"Review {id_}"}],
            "accepted_findings": accepted,
            "rejected_findings": rejected,
        }
        for number, (id_, (accepted, rejected)) in enumerate(known.items(), 1)
    ]
    (folder / "prompt").mkdir(parents=True, exist_ok=True)
    (folder / "prompt" / f"{split}.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(rows))
    return folder


def lines(answers):
    return "".join(json.dumps({"id": id_, "answer": text}, ensure_ascii=False) + "\n" for id_, text in answers.items())


def evaluate(team, *options):
    return team.run("corpus", "evaluate", "export", *options)


def score(team, answers, *options):
    text = answers if isinstance(answers, str) else lines(answers)
    (team.root / "answers.jsonl").write_bytes(text.encode())
    return evaluate(team, "--answers", "answers.jsonl", *options)


def counts(summary):
    return {name: (f["hits"], f["of"]) for name, f in summary.items() if isinstance(f, dict) and "hits" in f}
