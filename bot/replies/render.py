"""An outcome and its notes into a reply."""

from typing import assert_never

from bot.dialogue import acts, outcomes
from bot.dialogue.buttons import going_to
from bot.dialogue.notes import Corrected, DatumCorrected, Heard, Note
from bot.dialogue.outcomes import Outcome, Told
from bot.dialogue.watching import MAX_WATCHES
from bot.language.parser import MAX_LENGTH
from bot.replies import account, answers, cards, lists, places, questions, waiting
from bot.replies.catalogue import Words
from bot.replies.layout import height
from bot.replies.notes import note_line
from bot.replies.reading import value_label
from bot.replies.reply import Button, Reply, ReplyAct
from bot.replies.scene import Scene
from data.speech.messages import LONGEST_NOTE_S, Unheard

_ANSWERS = (
    outcomes.Answered | outcomes.Ranked | outcomes.Picked | outcomes.WayToLandmark | outcomes.NoSuchShop
)
_OPENINGS = Heard | Corrected
# Any other is "done".
_ACTS: dict[Told, ReplyAct] = {
    Told.NOT_UNDERSTOOD: "not_understood",
    Told.UNKNOWN_COMMAND: "not_understood",
    Told.TOO_LONG: "not_understood",
    Told.LINK_UNREADABLE: "not_understood",
    Told.BAD_COORDINATES: "not_understood",
    Told.CAR_NOT_UNDERSTOOD: "not_understood",
    Told.BUTTON_EXPIRED: "cannot",
    Told.DATUM_NOT_HERE: "cannot",
    Told.SAVED_ONLY_PRIVATE: "cannot",
    Told.WATCH_TELEGRAM_ONLY: "cannot",
    Told.WATCH_LIMIT: "cannot",
    Told.POLL_ONLY_IN_GROUPS: "cannot",
    Told.POLL_NEEDS_TWO: "cannot",
    Told.EDITED_COMMAND: "cannot",
    Told.SURE_TO_FORGET: "question",
    Told.SURE_TO_FORGET_TYPED: "question",
    Told.WHICH_PART_MISHEARD: "question",
    Told.WHERE_TO: "question",
    Told.WHICH_OTHER: "question",
    Told.NO_LIST_YET: "question",
    Told.WHICH_KIND: "question",
    Told.NONE_CHARGER: "unknown",
}
_ANSWERS_ON_FORGETTING = (Told.FORGOTTEN, Told.FORGOTTEN_BUT_FOR_THE_LOG, Told.DATA_KEPT)


def _buttons_under(words: Words, told: Told) -> list[Button]:
    match told:
        case Told.WHICH_KIND:
            return questions.kind_buttons(words)
        case Told.SURE_TO_FORGET:
            return account.forgetting_buttons(words)
    return []


def _told(words: Words, told: Told) -> Reply:
    limit = MAX_WATCHES if told is Told.WATCH_LIMIT else MAX_LENGTH
    return Reply(
        [words(told, limit=limit)],
        [_buttons_under(words, told)],
        act=_ACTS.get(told, "done"),
        notice=told is Told.BUTTON_EXPIRED,
        in_place=told in _ANSWERS_ON_FORGETTING,  # so that the question's buttons go
    )


def _cannot(words: Words, refusal: outcomes.CannotDo) -> Reply:
    lines, buttons = [words(f"cannot_{refusal.what}"), words("can_offer")], []
    if refusal.search:
        label = words("button_find", word=value_label(words, "exclude", refusal.search.wants))
        buttons.append(Button(label, act=acts.Refine(refusal.search)))
    return Reply(lines, [buttons], act="cannot")


def _reply(scene: Scene, outcome: Outcome, rows_taken: int) -> Reply:
    words = scene.words
    match outcome:
        case Told():
            return _told(words, outcome)
        case outcomes.Listed():
            return lists.list_reply(scene, outcome, rows_taken)
        case outcomes.Drawn():
            return lists.map_reply(scene, outcome)
        case outcomes.Polled():
            return lists.poll_reply(words, outcome)
        case outcomes.Answered():
            return answers.answer_reply(scene, outcome)
        case outcomes.Ranked():
            return answers.ranked_reply(scene, outcome)
        case outcomes.Picked():
            return answers.picked_reply(scene, outcome)
        case outcomes.WayToLandmark():
            return answers.landmark_reply(words, outcome)
        case outcomes.NoSuchShop(word, radius_m):
            line = words("no_such_shop", name=words.clip(word, 40), radius=words.distance(radius_m))
            return Reply([line], act="unknown")
        case outcomes.Detail():
            return cards.card_reply(scene, outcome)
        case outcomes.Gone():
            return cards.gone_reply(words, outcome)
        case outcomes.NoSuchNumber(count):
            return Reply([words("no_such_number", count=count)], act="question")
        case outcomes.NoTimeToEat(minutes, eating):
            return Reply([words("eat_no_time", minutes=words.figure(minutes), eating=eating)], act="answer")
        case outcomes.AskLocation():
            return questions.for_location(scene, outcome)
        case outcomes.AskCuisine():
            return questions.for_cuisine(words, outcome)
        case outcomes.AskFact():
            return questions.for_fact(words, outcome)
        case outcomes.AskWhichPlace():
            return questions.for_which_place(words, outcome)
        case outcomes.PlaceUnusable():
            return questions.for_another_place(words, outcome)
        case outcomes.PositionTaken(spot):
            return questions.for_kind_from(scene, spot)
        case outcomes.Greeting(occasion):
            return questions.greeting(scene, occasion)
        case outcomes.PlaceSaved(name, age_s):
            return Reply([words("saved_place", name=words(name), age=words.age(age_s))])
        case outcomes.CarShown():
            return account.car(scene, outcome)
        case outcomes.Privacy(held):
            return account.privacy(scene, held)
        case outcomes.AlreadyVacant(station):
            return Reply(
                [words("already_vacant", place=places.brief(words, station, scene.now))], act="answer"
            )
        case outcomes.NotLive(station):
            return Reply([words("watch_not_live", name=words.name(station))], act="unknown")
        case outcomes.Watching(watch):
            return waiting.watching(words, watch)
        case outcomes.WatchesListed(held_watches):
            return waiting.watches(scene, held_watches)
        case outcomes.WatchesEnded(ended):
            return waiting.watches_ended(words, ended)
        case outcomes.WaitTold():
            return waiting.wait(scene, outcome)
        case outcomes.ConfirmFirst():
            return account.confirming(words, outcome)
        case outcomes.CannotDo():
            return _cannot(words, outcome)
        case _:
            assert_never(outcome)


def unheard(words: Words, why: Unheard) -> Reply:
    line = words(why, seconds=LONGEST_NOTE_S)
    act: ReplyAct = "not_understood" if why is Unheard.NO_SPEECH else "cannot"
    return Reply([line], act=act, language=words.language, heard="")


def render(scene: Scene, outcome: Outcome, notes: list[Note]) -> Reply:
    """What was heard comes first. The other notes follow it, except that an answer leads with itself."""
    words = scene.words
    opening = [note_line(words, note) for note in notes if isinstance(note, _OPENINGS)]
    opening += [words("demo")] if scene.options.demo else []
    noted = list(dict.fromkeys(note_line(words, note) for note in notes if not isinstance(note, _OPENINGS)))
    reply = _reply(scene, outcome, rows_taken=height(opening + noted))
    if isinstance(outcome, _ANSWERS):
        reply.lines = [*opening, *reply.lines, *noted]
    elif not reply.notice:
        reply.lines = [*opening, *noted, *reply.lines]
    reply.heard = next((note.text for note in notes if isinstance(note, Heard)), None)
    for note in notes:
        if isinstance(note, DatumCorrected):
            reply.buttons.append([Button(words("button_undo_datum"), act=going_to(note.before))])
    reply.buttons = [row for row in reply.buttons if row]
    reply.language = words.language
    return reply
