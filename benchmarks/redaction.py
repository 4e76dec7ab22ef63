"""How many generated secrets redaction catches, and how much real conversation it changes."""

import random
import time
from collections import Counter
from pathlib import Path

from benchmarks import arguments, datasets
from benchmarks.fake_secrets import KINDS, sample
from benchmarks.reporting import print_conditions, print_table
from harkback.intake.redaction import find_secrets, redact
from harkback.intake.screening import screen

CONTEXT = 40


def report_caught(count: int, seed: int) -> None:
    rng = random.Random(seed)
    samples = [sample(kind, rng) for kind in KINDS for _ in range(count)]
    caught = Counter(each.kind for each in samples if not each.survives_in(redact(each.text)))
    rows = [(kind, count, f"{caught[kind] / count:.1%}") for kind in KINDS]
    total = ("all", len(samples), f"{caught.total() / len(samples):.2%}")
    print_table("Generated secrets (target: 98% caught)", ["Kind", "Secrets", "Caught whole"], [*rows, total])


def report_changed(folder: Path) -> list[str]:
    """Returns the changed texts. All of them count against the target, though many do hold a password."""
    rows, changed, total, seconds = [], [], 0, 0.0
    for name, title in datasets.TITLES.items():
        turns = [turn for conversation in datasets.load(folder, name, "all") for turn in conversation.turns]
        started = time.process_time()
        found = [
            turn.text for turn in turns if screen(turn.text, role=turn.role, secrets="redact").redactions
        ]
        seconds += time.process_time() - started
        rows.append((title, len(turns), len(found), f"{len(found) / len(turns):.3%}"))
        changed += found
        total += len(turns)
    rows.append(("all", total, len(changed), f"{len(changed) / total:.3%}"))
    print_table(
        "Turns changed (target: under 0.2% without a secret)", ["Set", "Turns", "Changed", "Share"], rows
    )
    print(f"Screening: {total / seconds:,.0f} turns per second of CPU time\n")
    return changed


def show(texts: list[str]) -> None:
    for text in texts:
        start, end = find_secrets(text)[0]
        before, after = text[:start][-CONTEXT:], text[end:][:CONTEXT]
        print(repr(f"{before}«{text[start:end][:CONTEXT]}»{after}"))


def main() -> None:
    parser = arguments.parser("redaction", __doc__)
    parser.add_argument("--secrets", type=arguments.positive, default=1000, help="how many of each kind")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--show", type=int, default=0, metavar="N", help="print N of the changes, to read")
    options = parser.parse_args()
    print_conditions()
    report_caught(options.secrets, options.seed)
    changed = report_changed(options.data)
    show(random.Random(options.seed).sample(changed, min(options.show, len(changed))))


if __name__ == "__main__":
    main()
