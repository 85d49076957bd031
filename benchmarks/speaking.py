"""Reads sentences aloud with Kokoro, into voice notes for `benchmarks.voice`: each clean, and in noise.

python -m benchmarks.speaking VOICES tuned|unseen FOLDER

It needs `pip install kokoro-onnx 'misaki[zh]'` beside the `voice` extra. VOICES is the folder of `.bin` files
in Kokoro's own npm package, kokoro-js.
"""

import json
import os
import sys
import tempfile
from itertools import cycle
from pathlib import Path

import av
import numpy as np
from huggingface_hub import hf_hub_download
from misaki.zh import ZHG2P

RATE = 24_000
NOISE_DB = 10  # below the speech
VOICES = {  # all that it has for Mandarin, and as many for English
    "zh": "zf_xiaobei zf_xiaoni zf_xiaoxiao zf_xiaoyi zm_yunjian zm_yunxi zm_yunxia zm_yunyang".split(),
    "en": "af_heart af_sarah am_adam am_michael bf_emma bf_isabella bm_george bm_lewis".split(),
}


class Speaker:
    def __init__(self, voices: Path) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        from kokoro_onnx import Kokoro

        model = hf_hub_download("onnx-community/Kokoro-82M-v1.0-ONNX", "onnx/model.onnx")
        styles = {
            path.stem: np.fromfile(path, np.float32).reshape(-1, 1, 256) for path in voices.glob("*.bin")
        }
        with tempfile.NamedTemporaryFile(suffix=".npz") as file:
            np.savez(file, **styles)
            file.flush()
            self._kokoro = Kokoro(model, file.name)
        self._mandarin = ZHG2P()

    def say(self, text: str, voice: str, speed: float = 1) -> np.ndarray:
        """With the pauses of a thumb on the button."""
        if voice.startswith("z"):
            sound, _ = self._kokoro.create(self._mandarin(text)[0], voice, speed, is_phonemes=True)
        else:
            sound, _ = self._kokoro.create(text, voice, speed, "en-gb" if voice.startswith("b") else "en-us")
        return np.pad(sound.ravel(), RATE * 2 // 5)


def loudness(sound: np.ndarray) -> float:
    return float(np.sqrt(np.mean(sound**2)))


def road(length: int, dice: np.random.Generator) -> np.ndarray:
    """Pink noise."""
    spectrum = np.fft.rfft(dice.normal(size=length))
    return np.fft.irfft(spectrum / np.sqrt(np.arange(len(spectrum)) + 50), length)


def chatter(length: int, dice: np.random.Generator, others: list[np.ndarray]) -> np.ndarray:
    """Six others, all talking."""
    talkers = (others[number] for number in dice.choice(len(others), 6, replace=False))
    return sum(np.resize(np.roll(sound, dice.integers(len(sound))), length) for sound in talkers)


def write_note(path: Path, sound: np.ndarray) -> None:
    """As Telegram's apps do: Opus in Ogg."""
    with av.open(path, "w", format="ogg") as file:
        stream = file.add_stream("libopus", rate=48_000, layout="mono", bit_rate=32_000)
        frame = av.AudioFrame.from_ndarray(np.clip(sound, -1, 1).astype(np.float32)[None], "flt", "mono")
        frame.sample_rate = RATE
        file.mux([*stream.encode(frame), *stream.encode(None)])


def write_set(folder: Path, lines: list[dict], sounds: list[np.ndarray]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    listed = [line | {"file": f"{number:03}.ogg"} for number, line in enumerate(lines)]
    for line, sound in zip(listed, sounds, strict=True):
        write_note(folder / line["file"], sound)
    index = "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in listed)
    (folder / "notes.jsonl").write_text(index, "utf-8")


def main(voices: Path, name: str, folder: Path) -> None:
    sentences = Path(__file__).with_name("spoken") / f"{name}.jsonl"
    lines = list(map(json.loads, sentences.read_text("utf-8").splitlines()))
    speaker, dice = Speaker(voices), np.random.default_rng(16)
    turns = {language: cycle(names) for language, names in VOICES.items()}
    lines = [line | {"voice": next(turns[line["lang"]])} for line in lines]
    clean = [speaker.say(line["text"], line["voice"], dice.uniform(0.95, 1.15)) for line in lines]
    noises = [
        road(len(sound), dice) if n % 2 else chatter(len(sound), dice, clean) for n, sound in enumerate(clean)
    ]
    noises = [
        noise * loudness(sound) / loudness(noise) / 10 ** (NOISE_DB / 20)
        for sound, noise in zip(clean, noises, strict=True)
    ]
    write_set(folder / f"{name}-clean", lines, clean)
    write_set(
        folder / f"{name}-noisy", lines, [sound + noise for sound, noise in zip(clean, noises, strict=True)]
    )
    write_set(folder / f"{name}-noise-alone", [{"lang": line["lang"]} for line in lines[::3]], noises[::3])


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]))
