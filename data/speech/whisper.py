"""Whisper, for one short utterance.

faster-whisper's `transcribe` encodes 30 s however short the note, does so twice to find the language, and
gives one wording. So the steps are taken here, through the parts that it is built of.
"""

import math
import os
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from faster_whisper import WhisperModel
from faster_whisper.tokenizer import Tokenizer
from faster_whisper.vad import get_speech_timestamps

from data.speech.messages import Guide, NotHeard, SpokenLanguage, Transcript, Unheard
from data.speech.sound import RATE, Samples

_SHORTEST_WINDOW_S, _WHOLE_WINDOW_S = 10, 30
_SILENCE_AFTER_S = 3  # with less, the model does not know that the speaker has ended
_FRAMES_A_SECOND = 100
_WORDINGS = 8
# Without these the wordings differ in their words, and not only in their punctuation.
_UNWANTED_MARKS = {"zh": "。、!?，", "en": "!"}
_MOST_TOKENS_A_SECOND = 10
_MOST_THREADS = 4
_NO_WORDS = -1  # stands for the model's own list of signs, such as ♪
_USUAL_LANGUAGE_ODDS = 3
# In log-probability a token.
_LEAST_SURE = -0.7  # less the model's doubt that anyone speaks
_ALMOST_AS_SURE = 0.2
_LEAST_CHANCE_OF_OUR_LANGUAGES = 0.1


class _Attempt(NamedTuple):
    wordings: list[str]
    scores: list[float]
    doubt_of_speech: float
    chance_of_our_languages: float
    runs_on: bool  # as when it repeats itself

    @property
    def is_speech(self) -> bool:
        """Noise that passes the voice filter is given words all the same."""
        return (
            any(map(str.isalnum, self.wordings[0]))
            and not self.runs_on
            and self.scores[0] - self.doubt_of_speech >= _LEAST_SURE
            and self.chance_of_our_languages >= _LEAST_CHANCE_OF_OUR_LANGUAGES
        )


def _speech_in(samples: Samples) -> Samples:
    """From the first word to the last."""
    stretches = get_speech_timestamps(samples)
    if not stretches:
        raise NotHeard(Unheard.NO_SPEECH)
    return samples[stretches[0]["start"] : stretches[-1]["end"]]


def _tidied(wording: str) -> str:
    """Half a character is most often half a Chinese comma."""
    return wording.replace("\ufffd", ",").strip(" ,.，。、")


class Whisper:
    def __init__(self, folder: Path) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # or the voice filter's runtime reports to its maker
        threads = min(max(1, (os.cpu_count() or 1) - 1), _MOST_THREADS)  # a core is left for typed messages
        self._whisper = WhisperModel(str(folder), "cpu", compute_type="int8", cpu_threads=threads)

    def _encoded(self, speech: Samples, window_s: int) -> Any:
        padded = np.pad(speech, (0, max(0, window_s * RATE - len(speech))))
        return self._whisper.encode(self._whisper.feature_extractor(padded)[:, : window_s * _FRAMES_A_SECOND])

    def _language(self, encoded: Any, guide: Guide) -> tuple[SpokenLanguage, float]:
        """The likelier of ours, and the chance that it is either."""
        if not self._whisper.model.is_multilingual:
            return "en", 1
        chances = dict(self._whisper.model.detect_language(encoded)[0])
        ours = {language: chances[f"<|{language}|>"] for language in guide.prompts}
        weighed = ours | {guide.usual: ours[guide.usual] * _USUAL_LANGUAGE_ODDS}
        return max(weighed, key=weighed.__getitem__), sum(ours.values())

    def _attempt(self, speech: Samples, window_s: int, guide: Guide) -> _Attempt:
        whisper, encoded = self._whisper, self._encoded(speech, window_s)
        language, chance = self._language(encoded, guide)
        tokenizer = Tokenizer(whisper.hf_tokenizer, whisper.model.is_multilingual, "transcribe", language)
        prompt = whisper.get_prompt(tokenizer, tokenizer.encode(f" {guide.prompts[language]}"), True)
        most_tokens = min(
            math.ceil(len(speech) / RATE + 1) * _MOST_TOKENS_A_SECOND, whisper.max_length // 2 - 5
        )
        [found] = whisper.model.generate(
            encoded,
            [prompt],
            beam_size=_WORDINGS,
            num_hypotheses=_WORDINGS,
            max_length=max(len(prompt), most_tokens) + most_tokens,
            suppress_tokens=[_NO_WORDS, *(tokenizer.encode(mark)[0] for mark in _UNWANTED_MARKS[language])],
            return_scores=True,
            return_no_speech_prob=True,
        )
        wordings = [_tidied(tokenizer.decode(tokens)) for tokens in found.sequences_ids]
        runs_on = len(found.sequences_ids[0]) >= most_tokens
        return _Attempt(wordings, found.scores, found.no_speech_prob, chance, runs_on)

    def transcribe(self, samples: Samples, guide: Guide) -> Transcript:
        speech = _speech_in(samples)
        wanted_s = math.ceil(len(speech) / RATE) + _SILENCE_AFTER_S
        window_s = min(max(wanted_s, _SHORTEST_WINDOW_S), _WHOLE_WINDOW_S)
        attempt = self._attempt(speech, window_s, guide)
        if (
            attempt.runs_on and window_s < _WHOLE_WINDOW_S
        ):  # the smaller models need the window they learnt on
            attempt = self._attempt(speech, _WHOLE_WINDOW_S, guide)
        if not attempt.is_speech:
            raise NotHeard(Unheard.NO_SPEECH)
        least = attempt.scores[0] - _ALMOST_AS_SURE
        scored = zip(attempt.wordings, attempt.scores, strict=True)
        return Transcript(wordings=[wording for wording, score in scored if score >= least])
