"""CSV, TSV and spreadsheets: find the header under whatever stands above it."""

import csv
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import BinaryIO, TextIO

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from data.errors import FileError
from data.formats.record import Record, as_text

MAX_UNPACKED_BYTES = 1_000_000_000
HEADER_WITHIN_ROWS = 50
# How many of a row's cells name a field; zero unless they give a position.
HeaderScore = Callable[[tuple[str, ...]], int]
Rows = Iterable[tuple[int, Sequence[str]]]

_SEPARATORS = ",\t;|，"
_TOTALS = frozenset({"合计", "总计", "合計", "總計", "小计", "Total", "TOTAL", "Sum", "Summe", "Gesamt"})
_END = "\x00end"
_GUARDED = re.compile(r"'+[=+\-@\t\r]")


def no_header(rows: Iterable[Sequence[str]]) -> FileError:
    widest = max(rows, key=lambda cells: sum(map(bool, cells)), default=())
    seen = ", ".join(repr(cell[:30]) for cell in widest[:20] if cell)
    if not seen:
        return FileError("The file is empty.")
    return FileError(
        f"No latitude and longitude columns were found in the first {HEADER_WITHIN_ROWS} rows (columns seen: "
        f"{seen}). Name them with --map lat=COLUMN --map lng=COLUMN; if they look garbled, give --encoding."
    )


def below_header(rows: Rows, score: HeaderScore) -> Iterator[Record]:
    remaining = iter(rows)
    header = next((h for _, cells in islice(remaining, HEADER_WITHIN_ROWS) if score(h := tuple(cells))), None)
    if header is None:
        return
    width, repeated = len(header), list(header)
    for number, cells in remaining:
        if not "".join(cells).strip() or cells == repeated or cells[0] in _TOTALS:
            continue
        if len(cells) > width and "".join(cells[width:]).strip():
            yield Record(
                number, header, cells, f"{len(cells)} cells under {width} columns: is a separator unquoted?"
            )
        else:
            yield Record(
                number, header, cells if len(cells) >= width else [*cells, *[""] * (width - len(cells))]
            )


def _csv_rows(lines: Iterable[str], separator: str) -> Rows:
    number, cells = 0, [_END]
    try:
        # An open quote swallows the rest of the file, and so also this last line.
        reader = csv.reader(
            chain(lines, ["\n", _END]), delimiter=separator, skipinitialspace=separator != "\t"
        )
        for number, cells in enumerate(reader, 1):
            if cells and cells[-1].endswith(_END):
                break
            if "'" in "".join(cells):  # the mark that keeps a formula as text
                cells = [cell[1:] if _GUARDED.match(cell) else cell for cell in cells]
            yield number, cells
    except csv.Error as error:
        raise FileError(f"Row {number + 1} cannot be read ({error}): is a quote left open?") from error
    if cells != [_END]:
        raise FileError(f"A quote opened in row {number} is never closed.")


def read_csv(text: TextIO, score: HeaderScore) -> Iterator[Record]:
    head = list(islice(text, HEADER_WITHIN_ROWS))
    starts = [line[: csv.field_size_limit() // HEADER_WITHIN_ROWS * 4] for line in head]
    splits = {
        separator: [next(csv.reader([line], delimiter=separator, skipinitialspace=True)) for line in starts]
        for separator in _SEPARATORS
    }
    scores = {separator: max(map(score, map(tuple, rows)), default=0) for separator, rows in splits.items()}
    separator = max(scores, key=scores.__getitem__)
    if not scores[separator]:
        raise no_header(chain.from_iterable(rows[:3] for rows in splits.values()))
    return below_header(_csv_rows(chain(head, text), separator), score)


def _sheet_rows(sheet: CalamineSheet) -> Rows:
    """A merged cell stands for every row that it spans."""
    left = sheet.start[1] if sheet.start else 0
    spans: dict[int, list[tuple[int, int]]] = {}
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or ():
        spans.setdefault(top, []).append((column - left, bottom))
    carried: dict[int, tuple[str, int]] = {}
    for index, values in enumerate(sheet.iter_rows() if sheet.start else ()):
        cells = [as_text(value) for value in values]
        for column, (text, bottom) in carried.items():
            if index <= bottom:
                cells[column] = text
        carried |= {c: (cells[c], bottom) for c, bottom in spans.get(index, ()) if 0 <= c < len(cells)}
        yield index + 1, cells


def read_workbook(file: BinaryIO, score: HeaderScore) -> Iterator[Record]:
    """Every sheet that lists places."""
    try:
        if zipfile.is_zipfile(file):
            with zipfile.ZipFile(file) as archive:
                if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                    raise FileError("The workbook unpacks to more than the limit of 1 GB; save it as CSV.")
        file.seek(0)
        workbook = CalamineWorkbook.from_filelike(file)
        tops: list[Sequence[str]] = []
        for name in workbook.sheet_names:
            sheet = workbook.get_sheet_by_name(name)
            tops += [cells for _, cells in islice(_sheet_rows(sheet), HEADER_WITHIN_ROWS)]
            yield from below_header(_sheet_rows(sheet), score)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise FileError(
            f"Not a workbook that can be opened ({error}). An archive must be unpacked first."
        ) from error
    if not any(score(tuple(cells)) for cells in tops):
        raise no_header(tops)
