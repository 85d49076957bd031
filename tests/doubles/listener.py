"""The process that listens, with a stand-in for the model: a recording's length tells its words.

As `python -m tests.doubles.listener nearby …` it is the command, with this listener.
"""

import io
import json
import math
import sys
import time
from array import array
from pathlib import Path

from data.speech import recogniser
from data.speech.messages import NotHeard, Transcript, Unheard

MODULE = "tests.doubles.listener"
COMMAND = (sys.executable, "-m", MODULE, "nearby")
_RATE = 48_000
_STEPS_A_SECOND = 10


def recording(seconds, container="ogg", codec="libopus", loudness=0.3):
    """A tone."""
    import av

    tone = array("h", (int(32_000 * loudness * math.sin(n / 20)) for n in range(round(seconds * _RATE))))
    frame = av.AudioFrame("s16", "mono", len(tone))
    frame.planes[0].update(tone.tobytes())
    frame.sample_rate, memory = _RATE, io.BytesIO()
    with av.open(memory, "w", format=container) as file:
        stream = file.add_stream(codec, rate=_RATE, layout="mono")
        file.mux([*stream.encode(frame), *stream.encode(None)])
    return memory.getvalue()


class StandIn:
    """A model's folder, through which a test tells the listener what it hears."""

    def __init__(self, folder):
        self.folder, self._notes = folder, 0
        folder.mkdir()
        for name in ("config.json", "model.bin", "tokenizer.json", "vocabulary.json"):
            (folder / name).touch()

    def note(self, *wordings):
        """With none, it is noise."""
        self._notes += 1
        (self.folder / f"{self._notes}.words").write_text(json.dumps(wordings))
        return recording(self._notes / _STEPS_A_SECOND)

    def hold(self):
        (self.folder / "held").touch()

    def release(self):
        (self.folder / "held").unlink()

    @property
    def guides(self):
        log = self.folder / "guides"
        return list(map(json.loads, log.read_text("utf-8").splitlines())) if log.exists() else []


def _listen(folder):
    from data.speech.sound import RATE
    from data.speech.worker import serve

    def transcribe(samples, guide):
        with (folder / "guides").open("a", encoding="utf-8") as log:
            print(guide.model_dump_json(), file=log)
        while (folder / "held").exists():
            time.sleep(0.01)
        wordings = json.loads((folder / f"{round(len(samples) / RATE * _STEPS_A_SECOND)}.words").read_text())
        if not wordings:
            raise NotHeard(Unheard.NO_SPEECH)
        return Transcript(wordings=wordings)

    serve(transcribe)


if __name__ == "__main__":
    if sys.argv[1] == "nearby":
        from bot.cli import main

        recogniser.WORKER = MODULE
        del sys.argv[0]
        main()
    else:
        _listen(Path(sys.argv[1]))
