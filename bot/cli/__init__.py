"""The `nearby` command. Each command imports what it needs when it runs, to start quickly."""

import atexit
import gc
import io
import sys

import click

from bot.cli import asking, downloading, importing, operating, voice
from bot.logs import describe, start_logging
from data.errors import NearbyError


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="nearby-bot")
def nearby() -> None:
    """Nearby (走两步): ask what is near you. Settings come from the environment or .env."""


for _module in (asking, downloading, importing, operating, voice):
    for _command in vars(_module).values():
        if isinstance(_command, click.Command):
            nearby.add_command(_command)


def main() -> None:
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    # sqlite-utils loads numpy if it is installed, as it is for voice. Only the listener needs it.
    sys.modules.setdefault("numpy", None)  # type: ignore[arg-type]
    gc.set_threshold(20_000)  # the default sweeps start-up many times, and finds nothing
    atexit.register(gc.freeze)  # and a last sweep takes a tenth of a short command's time
    start_logging()
    try:
        nearby()
    except NearbyError as error:
        sys.exit(f"nearby: {error}")
    except OSError as error:
        sys.exit(
            f"nearby: {error.strerror or type(error).__name__}"
            + (f": {error.filename}" if error.filename else "")
        )
    except Exception as error:
        sys.exit(f"nearby: internal error, {describe(error)}. Please report it.")
