"""/import, with its preview and confirmation, and /status. Both are for admins alone."""

import re
import secrets
import shlex
import shutil
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import click
from telegram import Document, Update
from telegram.error import BadRequest, TelegramError

from bot.import_options import IMPORT_OPTIONS, import_job
from bot.replies import reports
from bot.replies.catalogue import Words
from bot.replies.reply import Button, Heading, Reply
from bot.settings import Settings
from bot.telegram.handlers import Context, Handlers
from bot.telegram.incoming import without_mention
from bot.telegram.outgoing import deliver
from bot.wiring import with_unsynced
from data.errors import FileError
from data.importing.apart import import_apart
from data.importing.report import ImportJob, ImportReport
from data.store.sources import list_sources

BUTTON = re.compile(r"^import:([0-9a-f]{16}):(confirm|cancel|wgs84|gcj02|bd09)$")
_DATUMS = ("wgs84", "gcj02", "bd09")
_MAX_UPLOAD_BYTES = 20 * 1024 * 1024  # the most that Telegram lets a bot download
_UPLOAD_KEPT_S = 24 * 3600


def _preview(words: Words, report: ImportReport, upload: str, datum: str | None) -> Reply:
    """`datum` is the one in use, where the admin is to choose."""
    lines = [Heading(words("import_preview", source=report.source)), reports.counts_line(words, report)]
    lines += [
        *reports.skipped_lines(words, report),
        "",
        *reports.understanding(words, report),
        *reports.warnings(words, report),
    ]
    keyboard = []
    if datum:
        lines += ["", words("import_which_datum", datum=words(f"datum_{datum}"))]
        for choice in _DATUMS:
            tick = "✓" if choice == datum else ""
            keyboard.append([Button(tick + words(f"datum_{choice}"), f"import:{upload}:{choice}")])
    if report.removes_most:
        lines.insert(2, words("import_removes_most", count=report.removed))
    last = [
        Button(words("button_confirm_import"), f"import:{upload}:confirm"),
        Button(words("button_cancel"), f"import:{upload}:cancel"),
    ]
    return Reply(lines, [*keyboard, last], in_place=True)


def _options_in(caption: str) -> dict[str, Any]:
    _, *arguments = shlex.split(caption.replace("—", "--"))  # phones turn two hyphens into a dash
    command = click.Command("import", params=IMPORT_OPTIONS, add_help_option=False)
    return command.make_context("import", arguments).params


def _reason(error: Exception) -> str:
    if isinstance(error, click.ClickException):
        return error.format_message()
    if isinstance(error, TelegramError):  # its message may hold the token
        return type(error).__name__
    return str(error)


class Admin:
    def __init__(self, settings: Settings, handlers: Handlers) -> None:
        self._settings, self._handlers, self._tools = settings, handlers, handlers.conversation.tools
        self._uploads = settings.data_dir / "uploads"

    def _is_admin(self, update: Update) -> bool:
        return update.effective_user is not None and update.effective_user.id in self._settings.admin_ids

    def _folder(self, update: Update, upload: str) -> Path:
        """Named for its uploader, so that nobody else's button finds it."""
        assert update.effective_user
        return self._uploads / f"{update.effective_user.id}-{upload}"

    def prune(self) -> None:
        for folder in self._uploads.glob("*"):
            if folder.stat().st_mtime < time.time() - _UPLOAD_KEPT_S:
                shutil.rmtree(folder, ignore_errors=True)

    async def status(self, update: Update, context: Context) -> None:
        words = await self._handlers.words(update)
        if self._is_admin(update):
            listed = with_unsynced(await self._tools.store.read(list_sources), self._settings)
            lines = reports.source_lines(words, listed, self._tools.clock())
        else:
            lines = [words("admins_only")]
        await deliver(update, Reply(lines), words)

    async def _run(self, folder: Path, job: ImportJob, *, dry_run: bool) -> ImportReport:
        job = job.model_copy(
            update={"files": [folder / "file"], "now": self._tools.clock(), "dry_run": dry_run}
        )
        report = await import_apart(self._tools.store.path, job)
        if not report.applied:  # what is confirmed is what was last shown
            shown = job.model_copy(update={"remove_most": report.removes_most})
            (folder / "job.json").write_text(shown.model_dump_json(), "utf-8")
        return report

    async def _receive(self, update: Update, document: Document, caption: str, words: Words) -> Reply:
        upload = secrets.token_hex(8)
        folder = self._folder(update, upload)
        try:
            job = import_job(folder / "file", document.file_name or "", 0, **_options_in(caption))
            file = await document.get_file()
            folder.mkdir(parents=True)
            await file.download_to_drive(folder / "file")
            report = await self._run(folder, job, dry_run=True)
        except (click.ClickException, FileError, ValueError, OSError, TelegramError) as error:
            shutil.rmtree(folder, ignore_errors=True)
            if isinstance(error, BadRequest) and "too big" in error.message:
                return Reply([words("import_too_large")])
            return Reply([words("import_failed", reason=_reason(error))])
        return _preview(words, report, upload, "wgs84" if report.assumed_wgs84 else None)

    async def upload(self, update: Update, context: Context) -> None:
        message, words = update.effective_message, await self._handlers.words(update)
        assert message
        document = message.document or (message.reply_to_message and message.reply_to_message.document)
        if not self._is_admin(update):
            reply = Reply([words("admins_only")])
        elif self._handlers.conversation.options.demo:
            reply = Reply([words("import_in_demo")])
        elif not document:
            reply = Reply([words("import_how")])
        elif (document.file_size or 0) > _MAX_UPLOAD_BYTES:
            reply = Reply([words("import_too_large")])
        else:
            typing = self._handlers.typing_soon(update, context)
            caption = without_mention(message, message.caption or message.text or "")
            reply = await self._receive(update, document, caption, words)
            typing.cancel()
        await deliver(update, reply, words)

    async def _decide(self, folder: Path, upload: str, choice: str, words: Words) -> Reply:
        job = ImportJob.model_validate_json((folder / "job.json").read_bytes())
        lines = [words("import_cancelled")]
        try:
            if choice in _DATUMS:
                report = await self._run(folder, job.model_copy(update={"datum": choice}), dry_run=True)
                return _preview(words, report, upload, choice)
            if choice == "confirm":
                report = await self._run(folder, job, dry_run=False)
                if not report.applied:
                    return _preview(words, report, upload, None)
                lines = [
                    Heading(words("import_done", source=report.source)),
                    reports.counts_line(words, report),
                ]
                lines += reports.skipped_lines(words, report)
        except FileError as error:  # the upload is kept, so that its button can be pressed again
            return Reply([words("import_failed", reason=error)])
        shutil.rmtree(folder)
        return Reply(lines, in_place=True)

    async def button(self, update: Update, context: Context) -> None:
        pressed, words = update.callback_query, await self._handlers.words(update)
        assert pressed and context.match
        upload, choice = context.match.groups()
        folder = self._folder(update, upload)
        known = (
            self._is_admin(update)
            and not self._handlers.conversation.options.demo
            and (folder / "job.json").exists()
        )
        with suppress(TelegramError):
            await pressed.answer(None if known else words("button_expired"))
        if known:
            typing = self._handlers.typing_soon(update, context)
            reply = await self._decide(folder, upload, choice, words)
            typing.cancel()
            await deliver(update, reply, words)
