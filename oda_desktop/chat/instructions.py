"""What the model is told before the conversation."""

import platform
from importlib import resources
from string import Template

from oda_desktop.chat.state import ChatState
from oda_desktop.phrases import encodable


def instructions_for(state: ChatState, *, helper: bool) -> str:
    """Holds no date or other passing fact, so that a server's cache of it keeps working."""
    folders = ", ".join(map(str, (state.folder, *state.access().extra_folders)))
    parts = [Template(prompt_text("system")).substitute(folder=folders, system=platform.system())]
    if helper:
        parts.append(prompt_text("helper"))
    return encodable("\n".join(parts))


def prompt_text(name: str) -> str:
    return (resources.files("oda_desktop.resources") / "prompts" / f"{name}.md").read_text("utf-8")
