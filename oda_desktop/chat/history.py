"""Turning a transcript into the messages that a model is sent."""

import json
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from oda_desktop.chat.items import Item, Prompt, Reply, Restore, Step
from oda_desktop.errors import Refusal
from oda_desktop.files.paths import shown_path
from oda_desktop.models.protocol import (
    AssistantMessage,
    Message,
    ToolCall,
    ToolResult,
    UserMessage,
)
from oda_desktop.phrases import encodable
from oda_desktop.record.restore import FileResult
from oda_desktop.tools.tool import parse_arguments

_LISTED_FILES = 50


def messages_from(items: Iterable[Item], folder: Path) -> list[Message]:
    """Every call is followed by its result, and no message is empty."""
    messages: list[Message] = []
    reply_at = None
    for item in items:
        if isinstance(item, Step):
            if reply_at is None or not item.joins_previous:
                reply_at = len(messages)
                messages.append(AssistantMessage())
            reply = messages[reply_at]
            assert isinstance(reply, AssistantMessage)
            call = _call_of(item)
            messages[reply_at] = replace(reply, calls=(*reply.calls, call))
            messages.append(ToolResult(call, item.text or "Interrupted before it finished."))
            continue
        reply_at = None
        if isinstance(item, Prompt):
            messages.append(UserMessage(item.text))
        elif isinstance(item, Reply) and item.text.strip():
            reply_at = len(messages)
            messages.append(AssistantMessage(item.text))
        elif isinstance(item, Restore) and (note := _note_of(item, folder)):
            messages.append(UserMessage(note))
    return messages


def _call_of(step: Step) -> ToolCall:
    """Servers reject a history that holds broken JSON, an odd name or a repeated id."""
    arguments = step.arguments or "{}"
    if not step.ok:
        try:
            arguments = json.dumps(parse_arguments(arguments), ensure_ascii=False, allow_nan=False)
            arguments.encode()
        except (Refusal, ValueError):
            arguments = "{}"
    name = step.tool if re.fullmatch(r"[A-Za-z_][\w-]{0,63}", step.tool, re.ASCII) else "unknown"
    return ToolCall(name, arguments, f"c{step.id:08}")


def _note_of(restore: Restore, folder: Path) -> str | None:
    """What the model must know when the files no longer follow from the conversation."""

    def listed(files: list[FileResult]) -> str:
        names = [shown_path(file.path, folder) for file in files[:_LISTED_FILES]]
        more = len(files) - len(names)
        return encodable(", ".join(names) + (f" and {more} more" if more else ""))

    result = restore.result
    if result is None:
        return "[Note from Oda] A restore was cut short. Read files before changing them."
    if restore.left_version is not None:
        if not (kept := result.skipped + result.failed):
            return None
        return f"[Note from Oda] These files may differ from what you last saw: {listed(kept)}."
    if not (changed := result.restored + result.deleted):
        return None
    what = (
        "brought back changes that had been taken out of"
        if restore.undoes
        else "took back changes in"
    )
    return (
        f"[Note from Oda] The user {what}: {listed(changed)}. Read them again before changing them."
    )
