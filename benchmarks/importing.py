"""A million CSV rows: `nearby import` beside `sqlite-utils insert --csv`, and beside an earlier commit.

python -m benchmarks.importing [ROWS] [--beside REVISION]
"""

import argparse
import csv
import subprocess
import tempfile
from pathlib import Path

from benchmarks.country import write_country
from benchmarks.measure import run
from tests.doubles.process import NEARBY

PEER = Path(NEARBY).with_name("sqlite-utils")
PEER_FLAGS = ("--csv", "--csv --no-detect-types")
SMALLEST = ["id", "name", "lat", "lng", "cuisine", "rating", "price"]


def narrowed(wide: Path, narrow: Path) -> None:
    """The same rows in the fewest columns, which is the peer's best case."""
    with wide.open(encoding="utf-8") as source, narrow.open("w", encoding="utf-8", newline="") as target:
        writer = csv.DictWriter(target, SMALLEST, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(csv.DictReader(source))


def nearby_at(revision: str, folder: Path) -> list[object]:
    """The command as it was, on today's packages."""
    tree = subprocess.run(["git", "archive", revision], check=True, capture_output=True).stdout
    folder.mkdir()
    subprocess.run(["tar", "-x", "-C", folder], input=tree, check=True)
    return ["env", f"PYTHONPATH={folder}", NEARBY]


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("rows", nargs="?", type=int, default=1_000_000)
    parser.add_argument("--beside", metavar="REVISION")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        wide, narrow = scratch / "12 columns.csv", scratch / "7 columns.csv"
        write_country(wide, asked.rows)
        narrowed(wide, narrow)
        importers: dict[str, list[object]] = {"`nearby import`": [NEARBY]}
        if asked.beside:
            importers[f"the same at `{asked.beside}`"] = nearby_at(asked.beside, scratch / "earlier")
        print(f"| {asked.rows:,} rows | command | seconds | peak MB |\n|---|---|---|---|")
        for file in (narrow, wide):
            commands = {label: [*nearby, "import", file] for label, nearby in importers.items()}
            for number, flags in enumerate(PEER_FLAGS):
                insert = [PEER, "insert", f"{file}.{number}.db", "places", file, *flags.split()]
                commands[f"`sqlite-utils insert {flags}`"] = insert
            for label, command in commands.items():
                result = run(command, Path(tempfile.mkdtemp(dir=scratch)))
                print(f"| {file.stem} | {label} | {result.seconds:.1f} | {result.peak_mb:.0f} |", flush=True)


if __name__ == "__main__":
    main()
