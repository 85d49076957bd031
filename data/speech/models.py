"""Where a speech model is, whether it is whole, and fetching it."""

import logging
import re
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from data.errors import NearbyError

_NAME = re.compile(r"\w[\w.-]*(?:/\w[\w.-]*)?", re.ASCII)
# Without its tokenizer, faster-whisper would fetch one in the middle of a reply.
_NEEDED = ("config.json", "model.bin", "tokenizer.json", "vocabulary.*")
_OPTIONAL = ("preprocessor_config.json",)
_ADVICE = "Run it again to go on. Where the hub is blocked, set NEARBY_VOICE_HUB_URL to a mirror."
_VOICE_IS_OFF = "Voice notes are off. Set NEARBY_VOICE_MODEL=small, and run `nearby download-voice`."
DOES_NOT_RUN = (
    "The speech model does not run: it is damaged, or memory is short. Remove it, and fetch it again."
)
_NO_EXTRA = "Voice notes need the `voice` extra: install the project as '.[voice]'."


def _has_the_extra() -> bool:
    return find_spec("faster_whisper") is not None


class SpeechModel(NamedTuple):
    folder: Path
    repository: str | None = None  # None for a folder of the operator's own

    @property
    def missing_files(self) -> list[str]:
        return [name for name in _NEEDED if not any(self.folder.glob(name))]

    @property
    def is_ready(self) -> bool:
        return _has_the_extra() and not self.missing_files

    def check(self) -> None:
        """Says why it is not ready."""
        if not _has_the_extra():
            raise NearbyError(_NO_EXTRA)
        if not self.missing_files:
            return
        if self.repository:
            raise NearbyError(
                f"The speech model {self.repository} is not here yet; run `nearby download-voice`."
            )
        fault = f"has no {', '.join(self.missing_files)}" if self.folder.is_dir() else "is no folder"
        raise NearbyError(f"NEARBY_VOICE_MODEL: {self.folder} {fault}. See docs/voice.md.")


def model_named(name: str, data_dir: Path) -> SpeechModel:
    """A size such as `small`, a repository of the hub, or a folder."""
    if Path(name).is_dir() or not _NAME.fullmatch(name):
        return SpeechModel(Path(name).expanduser())
    repository = name if "/" in name else f"Systran/faster-whisper-{name}"
    return SpeechModel(data_dir / "voice" / repository.replace("/", "--"), repository)


def required(model: SpeechModel | None) -> SpeechModel:
    if model is None:
        raise NearbyError(_VOICE_IS_OFF)
    return model


def fetch(model: SpeechModel, hub_url: str | None) -> None:
    """With progress on stderr. A file is put in place only when it is whole."""
    assert model.repository
    if not _has_the_extra():
        raise NearbyError(_NO_EXTRA)
    from huggingface_hub import HfApi
    from huggingface_hub.errors import RepositoryNotFoundError

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)  # its warnings quote addresses
    hub = HfApi(hub_url, token=False)  # a token of the operator's must not go to a mirror
    try:
        if "model.bin" not in hub.list_repo_files(model.repository):
            raise NearbyError(f"{model.repository} is not in faster-whisper's format. See docs/voice.md.")
        hub.snapshot_download(model.repository, local_dir=model.folder, allow_patterns=[*_NEEDED, *_OPTIONAL])
    except RepositoryNotFoundError:
        raise NearbyError(f"NEARBY_VOICE_MODEL: the hub has no model {model.repository}.") from None
    except NearbyError:
        raise
    except Exception as error:  # the hub's own, its HTTP client's, its storage client's, or the disk's
        raise NearbyError(f"Cannot fetch {model.repository}: {_cause(error)}. {_ADVICE}") from None


def _cause(error: Exception) -> str:
    """Not its text, which may hold a mirror's password."""
    response = getattr(error, "response", None)
    if response is not None:
        return "the hub has no such model" if response.status_code == 404 else f"HTTP {response.status_code}"
    return getattr(error, "strerror", None) or f"the hub gave no usable answer ({type(error).__name__})"
