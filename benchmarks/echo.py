"""The baseline for `benchmarks.load`: the least that a python-telegram-bot program can do."""

import os

from telegram import Update
from telegram.ext import Application, ContextTypes, MessageHandler, filters


async def echo(update: Update, context: ContextTypes.DEFAULT_TYPE) -> None:
    await update.effective_chat.send_message(update.effective_message.text or "a location")


if __name__ == "__main__":
    builder = Application.builder().token(os.environ["TELEGRAM_BOT_TOKEN"])
    builder = builder.base_url(f"{os.environ['TELEGRAM_API_URL']}/bot")
    if os.environ["ECHO_CLIENT"] == "httpx":
        builder = builder.pool_timeout(60)
    else:
        # Here, so that the echo on httpx holds none of our modules in memory.
        from bot.settings import Settings
        from bot.telegram.connection import Transport

        transport = Transport(Settings(telegram_api_url=os.environ["TELEGRAM_API_URL"]))
        builder = builder.request(transport).get_updates_request(transport)
    app = builder.concurrent_updates(int(os.environ["ECHO_AT_ONCE"])).build()
    app.add_handler(MessageHandler(filters.ALL, echo))
    app.run_polling()
