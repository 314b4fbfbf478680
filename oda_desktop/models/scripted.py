"""A model that says what a script tells it to."""

import json
import re
from collections.abc import Iterable

from oda_desktop.cancellation import Cancellation
from oda_desktop.models.protocol import AssistantMessage, ModelError, Progress, Request, ToolCall


def call(tool: str, /, **arguments: object) -> ToolCall:
    return ToolCall(tool, json.dumps(arguments))


class ScriptedModel:
    name = "Scripted"
    accepts_images = True
    context_tokens = 1_000_000

    def __init__(self, replies: Iterable[AssistantMessage], seconds_per_word: float = 0) -> None:
        self._replies = iter(replies)
        self._seconds_per_word = seconds_per_word

    def reply(
        self, request: Request, progress: Progress, cancellation: Cancellation
    ) -> AssistantMessage:
        reply = next(self._replies, None)
        if reply is None:
            raise ModelError("The script has no more replies.")
        for word in re.findall(r"\s*\S+\s*", reply.text):
            cancellation.sleep(self._seconds_per_word)
            progress.text(word)
        return reply
