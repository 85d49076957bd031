"""`nearby download-voice`: the speech model, fetched before any note needs it."""

import click

from data.errors import NearbyError


@click.command("download-voice")
def download_voice() -> None:
    """Fetch the speech model that NEARBY_VOICE_MODEL names."""
    from bot.settings import load_settings
    from data.speech.models import VOICE_IS_OFF, fetch

    settings = load_settings()
    model = settings.speech_model
    if model is None:
        raise NearbyError(VOICE_IS_OFF)
    if model.repository:
        fetch(model, settings.voice_hub_url)
    model.check()
    click.echo(f"The speech model is in {model.folder}. `nearby doctor` tries it.")
