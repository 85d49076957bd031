"""For `benchmarks.load`: `nearby serve` on python-telegram-bot's own HTTP client, in place of ours."""

from telegram.request import HTTPXRequest

from bot.cli import main
from bot.telegram import connection, serve

if __name__ == "__main__":
    serve.make_bot = lambda settings, _, pacer: connection.make_bot(
        settings, HTTPXRequest(pool_timeout=60), pacer
    )
    main()
