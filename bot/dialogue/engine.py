"""Loads what is remembered, sends an event to its handler, and saves the outcome before it is told."""

from typing import Any

from bot.dialogue import account, place, watching
from bot.dialogue.centre import ask_for_location
from bot.dialogue.charging import learn_car, show_car
from bot.dialogue.events import Event, Reply
from bot.dialogue.listing import show_list
from bot.dialogue.sentences import change, correct_datum, on_position, on_sentence
from bot.dialogue.state import Card, Profile, Query, Session, Spot
from bot.dialogue.turn import SOC_KEPT_S, Options, Turn
from bot.language.parser import MAX_LENGTH, parse
from bot.language.patch import Patch
from data.store import people
from data.store.database import Database
from data.text import one_line
from tools.context import Tools

COMMANDS = ("start", "help", "car", "watches", "home", "work", "privacy", "forget")


async def _on_command(turn: Turn, text: str) -> Reply:
    name, *rest = text[1:].split(maxsplit=1) or [""]
    match name.lower():
        case "start" | "help" as key:
            return account.welcome(turn, key)
        case "car":
            patch = parse(f"我的车{''.join(rest)}"[:MAX_LENGTH])
            if not learn_car(turn, patch) and rest and "soc_now" not in patch.slots:
                return turn.say("car_not_understood")
            if patch.unparsed:
                turn.note("unparsed", stretches=patch.unparsed)
            return show_car(turn)
        case "map":
            query = turn.session.query
            return await place.show_map(turn, query) if query and query.kind else turn.say("no_list_yet")
        case "watches":
            return await watching.list_watches(turn)
        case "home" | "work" as key:
            return account.save_place(turn, key)
        case "privacy":
            return await account.privacy(turn)
        case "forget":
            return await account.forget(turn)
    return turn.say("unknown_command")


async def _on_action(turn: Turn, query: Query, verb: str, argument: Any) -> Reply:
    match verb:
        case "set":
            turn.session.awaiting = None
            return await change(turn, query, Patch(dict(argument)))
        case "page":
            return await show_list(turn, query.changed(offset=argument))
        case "say":
            return await on_sentence(turn, argument)
        case "detail":
            return await place.show_detail(turn, query, tuple(argument))
        case "station":
            return await place.show_detail(turn, Query(**argument[1]), tuple(argument[0]))
        case "eat":
            return await place.eat_while_charging(turn, query, tuple(argument), Patch())
        case "map":
            return await place.show_map(turn, query)
        case "watch":
            return await watching.watch(turn, query, tuple(argument))
        case "wait":
            return await watching.how_long(turn, query, tuple(argument))
        case "unwatch":
            return await watching.unwatch(turn, tuple(argument))
        case "centre" if argument["at"] is None:
            return await show_list(turn, query.changed(centre=Spot(**argument)))
        case "centre":
            turn.remember(query)
            return await on_position(turn, Spot(**argument))
        case "correct_datum":
            turn.remember(query)
            return await correct_datum(turn, query.centre or turn.session.position)
        case "forget_car":
            turn.profile.car = turn.session.soc = turn.session.query = None
            return turn.say("car_forgotten")
    turn.remember(query)
    return ask_for_location(turn, None)


async def _on_button(turn: Turn, card: Card | None, number: str) -> Reply:
    actions = {str(index): action for index, action in enumerate(card.actions)} if card else {}
    if card is None or number not in actions:  # expired, forged or someone else's: all are told the same
        turn.leave_no_trace = True
        return Reply([turn.words("button_expired")], notice=True)
    return await _on_action(turn, card.query or Query(), *actions[number])


class Dialogue:
    def __init__(self, tools: Tools, users: Database, options: Options) -> None:
        self.tools, self.users, self.options = tools, users, options

    async def begin(self, event: Event) -> tuple[Turn, Card | None]:
        now = self.tools.clock()
        since = now - self.options.keep_hours * 3600
        card_id = event.button and event.button.partition(":")[0]
        profile, session, card = await self.users.read(people.load, event.user, event.chat, card_id, since)
        turn = Turn(
            event,
            self.tools.for_one_reply(),
            self.users,
            self.options,
            now,
            Profile.model_validate_json(profile or "{}"),
            Session.model_validate_json(session or "{}"),
        )
        if turn.session.position and (turn.session.position.at or now) < since:
            turn.session.position = None
        if turn.session.soc and turn.session.soc[1] < now - SOC_KEPT_S:
            turn.session.soc = None
        return turn, Card.model_validate_json(card) if card else None

    async def handle(self, event: Event) -> Reply | None:
        """None where the event calls for no answer."""
        turn, card = await self.begin(event)
        profile_before, reply = turn.profile.to_json(), None
        if event.position:
            name = event.place_name and one_line(event.place_name, 100)
            spot = Spot(
                lat=event.position.lat, lng=event.position.lng, name=name, at=turn.now, pin=event.is_pin
            )
            if event.silent:
                turn.session.position = spot
            else:
                reply = await on_position(turn, spot)
        elif event.button is not None:
            reply = await _on_button(turn, card, event.button.partition(":")[2])
        elif (text := (event.text or "").strip()).startswith("/"):
            reply = await _on_command(turn, text)
        else:
            reply = await on_sentence(turn, text)
        if not turn.leave_no_trace:
            profile = turn.profile.to_json()
            centre = turn.card.query and turn.card.query.centre
            # A card expires with the position in it, however often it is pressed.
            new_card = (
                (turn.card_id, turn.card.to_json(), (centre and centre.at) or turn.now)
                if turn.card.actions
                else None
            )
            changed = profile if profile != profile_before else None
            await self.users.write(
                people.save, event.user, event.chat, turn.now, changed, turn.session.to_json(), new_card
            )
        return reply

    async def expire(self) -> None:
        await self.users.write(people.expire, self.tools.clock() - self.options.keep_hours * 3600)
