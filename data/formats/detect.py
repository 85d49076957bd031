"""Choose a decoder by what a file holds, not by its name."""

import codecs
import io
import re
from collections.abc import Iterator
from typing import BinaryIO

import chardet

from data.errors import FileError
from data.formats.documents import read_json
from data.formats.record import Record
from data.formats.tables import HeaderScore, read_csv, read_workbook

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_LIKELY_ENCODINGS = [
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "gb18030",
    "big5hkscs",
    "cp1252",
]
_SAMPLE_BYTES = 4_000_000
_JSON_START = re.compile(r"\s*(?:\{|\[\s*[\[{\]])")


def _guess_encoding(file: BinaryIO) -> str:
    guess = chardet.detect(
        file.read(_SAMPLE_BYTES), max_bytes=_SAMPLE_BYTES, include_encodings=_LIKELY_ENCODINGS
    )
    if guess["encoding"] is None:
        raise FileError("The file is not text in a usual encoding; if it is text, give --encoding.")
    return guess["encoding"]


def read_records(file: BinaryIO, encoding: str | None, score: HeaderScore) -> Iterator[Record]:
    if file.read(4) in _WORKBOOKS:
        yield from read_workbook(file, score)
        return
    file.seek(0)
    encoding = encoding or _guess_encoding(file)
    file.seek(0)
    try:
        is_utf8 = codecs.lookup(encoding).name == "utf-8"
        text = io.TextIOWrapper(file, "utf-8-sig" if is_utf8 else encoding, newline="")
    except LookupError as error:
        raise FileError(f"{encoding!r} is not an encoding; usual ones are utf-8, gbk and big5.") from error
    try:
        is_json = _JSON_START.match(text.read(4096))
        text.seek(0)
        yield from (read_json if is_json else read_csv)(text, score)
    except UnicodeError as error:
        raise FileError(
            f"The file is not {encoding} throughout; give its encoding with --encoding."
        ) from error
