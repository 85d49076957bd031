"""`nearby download-voice`: the speech model, fetched before any note needs it."""

import click


@click.command("download-voice")
def download_voice() -> None:
    """Fetch the speech model that NEARBY_VOICE_MODEL names."""
    from bot.settings import load_settings
    from data.speech.models import fetch, required

    settings = load_settings()
    model = required(settings.speech_model)
    if model.repository:
        fetch(model, settings.voice_hub_url)
    model.check()
    click.echo(f"The speech model is in {model.folder}. `nearby doctor` tries it.")
