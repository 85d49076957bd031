"""Valhalla in a child process. It crashes when threads share it, and a crash must not be the bot's."""

import json
import sys
import tempfile
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

from data.child import Child, Stopped, line_to_parent
from data.errors import ServiceError
from data.maps.graph import configuration

Action = Literal["locate", "sources_to_targets", "route"]
STUCK_S = 20
NO_WAY_CODES = (154, 170, 171, 441, 442)  # too far; unconnected; no road near; unreachable; no path
_GRAPHS_HELD = 3


class NoWay(Exception):
    """Valhalla finds no road near a point, or none between two."""


class Engine:
    def __init__(self) -> None:
        self._child = Child(__name__)

    async def ask(self, graph: Path, action: Action, request: dict[str, Any]) -> Any:
        question = json.dumps([str(graph.absolute()), action, json.dumps(request)]).encode() + b"\n"
        try:
            answer = await self._child.ask(question, STUCK_S)
        except Stopped:
            raise ServiceError("the road engine stopped, or could not start") from None
        if answer is None:
            raise NoWay
        return answer

    def close(self) -> None:
        self._child.close()


@lru_cache(maxsize=_GRAPHS_HELD)
def _actor(graph: str) -> Any:
    import valhalla

    with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".json") as file:
        json.dump(configuration(Path(graph)), file)
        file.flush()
        return valhalla.Actor(file.name)


def _serve() -> None:
    """A line of JSON for each line, until the parent goes. Any fault but a lack of roads ends the process."""
    import valhalla

    answers = line_to_parent()
    for line in sys.stdin.buffer:
        graph, action, request = json.loads(line)
        actor = _actor(graph)
        work = {"locate": actor.locate, "sources_to_targets": actor.matrix, "route": actor.route}[action]
        try:
            answer = work(request)
        except valhalla.ValhallaError as error:
            if error.code not in NO_WAY_CODES:
                raise
            answer = "null"
        print(answer, file=answers, flush=True)


if __name__ == "__main__":
    _serve()
