"""A million CSV rows: `nearby import` beside `sqlite-utils insert --csv`.

python -m benchmarks.importing [ROWS]
"""

import csv
import sys
import tempfile
from pathlib import Path

from benchmarks.country import write_country
from benchmarks.measure import run
from tests.doubles.process import NEARBY

SMALLEST = ["id", "name", "lat", "lng", "cuisine", "rating", "price"]


def narrowed(wide: Path, narrow: Path) -> None:
    """The same rows in the fewest columns, which is the peer's best case."""
    with wide.open(encoding="utf-8") as source, narrow.open("w", encoding="utf-8", newline="") as target:
        writer = csv.DictWriter(target, SMALLEST, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(csv.DictReader(source))


if __name__ == "__main__":
    rows = int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000
    with tempfile.TemporaryDirectory() as scratch:
        wide, narrow = Path(scratch) / "12 columns.csv", Path(scratch) / "7 columns.csv"
        write_country(wide, rows)
        narrowed(wide, narrow)
        print(f"| {rows:,} rows | command | seconds | peak MB |\n|---|---|---|---|")
        for file in (narrow, wide):
            peer = [
                Path(NEARBY).with_name("sqlite-utils"),
                "insert",
                file.with_suffix(".db"),
                "places",
                file,
                "--csv",
            ]
            for name, command in (
                ("nearby import", [NEARBY, "import", file]),
                ("sqlite-utils insert --csv", peer),
            ):
                result = run(command, file.with_suffix(""))
                print(f"| {file.stem} | `{name}` | {result.seconds:.1f} | {result.peak_mb:.0f} |", flush=True)
