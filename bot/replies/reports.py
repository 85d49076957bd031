"""What operators are told of imports and sources, in Telegram and in the terminal alike."""

from collections.abc import Sequence

from bot.replies.catalogue import Words
from data.importing.report import ImportReport
from data.store.sources import Source

_PROBLEMS_SHOWN = 10


def counts_line(words: Words, report: ImportReport) -> str:
    return words(
        "import_counts", **report.model_dump(include={"added", "updated", "unchanged", "removed", "rejected"})
    )


def skipped_lines(words: Words, report: ImportReport) -> list[str]:
    reasons = words("comma").join(
        f"{words(f'skipped_{reason}')} {count}" for reason, count in report.skipped.items()
    )
    return [words("import_skipped", list=reasons)] if reasons else []


def understanding(words: Words, report: ImportReport) -> list[str]:
    columns = ", ".join(f"{field} ← {words.clip(column, 30)}" for field, column in report.columns.items())
    samples = [f"• {words.clip(sample, 160)}" for sample in report.samples]
    return [
        words("import_columns", list=words.clip(columns, 900)),
        *([words("import_samples"), *samples] if samples else []),
    ]


def warnings(words: Words, report: ImportReport, most_problems: int = _PROBLEMS_SHOWN) -> list[str]:
    lines = [
        words("import_problem", row=p.row, reason=words.clip(p.reason, 160))
        for p in report.problems[:most_problems]
    ]
    if more := len(report.problems) - len(lines) + report.problems_left_out:
        lines.append(words("import_more_problems", count=more))
    if report.unreadable_hours:
        lines.append(words("import_hours", count=report.unreadable_hours))
    if report.at_sea * 2 > report.added + report.updated + report.unchanged:
        lines.append(words("import_at_sea", count=report.at_sea))
    return lines


def source_lines(words: Words, sources: Sequence[Source], now: float) -> list[str]:
    lines = []
    for source in sources:
        age = (
            words("updated", age=words.age(now - source.updated_at))
            if source.updated_at
            else words("never_synced")
        )
        lines.append(
            words.join(
                [words.clip(source.name), words("place_count", count=source.places), age, source.attribution]
            )
        )
        if source.error:
            lines.append(
                "  " + words("last_error", error=source.error, age=words.age(now - (source.error_at or now)))
            )
    return lines or [words("no_sources")]
