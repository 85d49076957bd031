"""A recording into samples, in memory.

faster-whisper's own decoder has no limit of length, passes over damage, and opens any format.
"""

import io
from collections.abc import Iterator

import av
import numpy as np
from numpy.typing import NDArray

from data.speech.messages import LONGEST_NOTE_S, NotHeard, Unheard

Samples = NDArray[np.float32]
RATE = 16_000
# No playlist is among them: one could name a file or an address to open.
_FORMATS = "ogg,mp3,mov,matroska,wav,flac,aac,amr,aiff,caf"
_SLACK_S = 1  # Telegram rounds a length to seconds
_MOST_MISSING_S = 0.5
_OPUS_RATE = 48_000


def _frames(recording: bytes) -> Iterator[av.AudioFrame]:
    options = {"format_whitelist": _FORMATS}
    with av.open(io.BytesIO(recording), "r", options=options, metadata_errors="ignore") as file:
        if not file.streams.audio:
            raise NotHeard(Unheard.DAMAGED)
        yield from file.decode(audio=0)


def _pieces(recording: bytes) -> Iterator[Samples]:
    resampler = av.AudioResampler("flt", "mono", RATE)
    length_s = 0.0
    for frame in _frames(recording):
        length_s += frame.samples / frame.sample_rate
        if length_s > LONGEST_NOTE_S + _SLACK_S:
            raise NotHeard(Unheard.TOO_LONG)
        yield from (piece.to_ndarray().ravel().astype(np.float32) for piece in resampler.resample(frame))


def _stated_length_s(recording: bytes) -> float:
    """Each page of a voice note says how many samples have come by its end (RFC 7845). 0 for other files."""
    if not (recording.startswith(b"OggS") and b"OpusHead" in recording[:64]):
        return 0
    last_page = recording[recording.rfind(b"OggS\0") :]
    return int.from_bytes(last_page[6:14], "little", signed=True) / _OPUS_RATE


def samples_of(recording: bytes) -> Samples:
    try:
        samples = np.concatenate(list(_pieces(recording)))
    except (av.FFmpegError, ValueError):  # the second where there is no sound at all
        raise NotHeard(Unheard.DAMAGED) from None
    # A page that is damaged or cut short is passed over, and half a question would be answered.
    if len(samples) / RATE < _stated_length_s(recording) - _MOST_MISSING_S:
        raise NotHeard(Unheard.DAMAGED)
    return samples
