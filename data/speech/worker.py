"""The process that listens. It alone loads the model, and reads what strangers recorded."""

import json
import os
import sys
from collections.abc import Callable
from pathlib import Path

from data.child import line_to_parent
from data.speech.messages import Guide, NotHeard, Request, Transcript
from data.speech.sound import Samples, samples_of

_LOWEST_PRIORITY = 19


def serve(transcribe: Callable[[Samples, Guide], Transcript]) -> None:
    """A transcript, or the reason for none, for each recording, until the parent goes."""
    answers = line_to_parent()
    while line := sys.stdin.buffer.readline():
        request = Request.model_validate_json(line)
        try:
            samples = samples_of(sys.stdin.buffer.read(request.size))
            answer = transcribe(samples, request.guide).model_dump_json()
        except NotHeard as refusal:
            answer = json.dumps(refusal.why)
        print(answer, file=answers, flush=True)


if __name__ == "__main__":
    os.nice(_LOWEST_PRIORITY)
    from data.speech.whisper import Whisper

    serve(Whisper(Path(sys.argv[1])).transcribe)
