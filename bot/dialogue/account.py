"""Help, saved places, and what is held about a person."""

from bot.dialogue.centre import ask_for_location
from bot.dialogue.charging import charge_now_lines
from bot.dialogue.events import Reply
from bot.dialogue.state import Spot
from bot.dialogue.turn import SOC_KEPT_S, Turn, rows
from bot.replies import estimates
from data.store import people


def welcome(turn: Turn, key: str) -> Reply:
    examples = [turn.button(example, "say", example) for example in turn.words("examples").split("|")]
    return turn.reply([turn.words(key)], rows(examples, 1), asks_location=True)


def save_place(turn: Turn, key: str) -> Reply:
    position = turn.session.position
    if not turn.event.private:
        return turn.say("saved_only_private")
    if position is None:
        reply = ask_for_location(turn, None)
        turn.session.awaiting = key
        return reply
    turn.profile.places[key] = Spot(lat=position.lat, lng=position.lng)
    return turn.say(
        "saved_place", name=turn.words(key), age=turn.words.age(turn.now - (position.at or turn.now))
    )


async def privacy(turn: Turn) -> Reply:
    words, profile, session = turn.words, turn.profile, turn.session
    policy = words(
        "privacy_policy", hours=words.figure(turn.options.keep_hours), soc_minutes=SOC_KEPT_S // 60
    )
    if not turn.event.private:
        return turn.reply([policy, words("privacy_in_private")])
    held = [f"{words(key)}: {spot.lat:.4f}, {spot.lng:.4f}" for key, spot in profile.places.items()]
    if spot := session.position:
        held.append(
            words(
                "held_position",
                position=f"{spot.lat:.4f}, {spot.lng:.4f}",
                age=words.age(turn.now - (spot.at or turn.now)),
            )
        )
    if profile.car:
        held.append(words("your_car", car=estimates.car_line(words, profile.car)))
    held += charge_now_lines(turn)
    if searches := await turn.users.read(people.count_cards, turn.event.user):
        held.append(words("held_searches", count=searches))
    if watches := await turn.users.read(people.watches, turn.event.user):
        held.append(words("held_watches", count=len(watches)))
    if profile.language:
        held.append(words("held_language"))
    services = [
        ("privacy_amap", turn.tools.amap),
        ("privacy_geocoder", turn.tools.geocoder),
        ("privacy_tiles", turn.tools.tiles),
    ]
    lines = [words("held") if held else words("held_nothing"), *(f"• {line}" for line in held), "", policy]
    turn.leave_no_trace = True
    return turn.reply([*lines, *(words(key) for key, service in services if service)])


async def forget(turn: Turn) -> Reply:
    await turn.users.write(people.forget, turn.event.user)
    turn.leave_no_trace, turn.session.query = True, None
    return turn.say("forgotten")
