"""Cutting Markdown into prose and code, so that a streaming reply redoes only its end."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from markdown_it import MarkdownIt
from markdown_it.token import Token

_PROSE_CHARS = 1500

# Raw HTML stays text, and an image becomes a link: nothing is ever fetched or loaded.
_MARKDOWN = MarkdownIt("commonmark", {"html": False, "breaks": True})
_MARKDOWN.enable(["table", "strikethrough"]).disable("image")


def _strong(_: object, tokens: Sequence[Token], index: int, *__: object) -> str:
    """Models write bold with asterisks. Between double underscores stands a name: __init__.py."""
    token = tokens[index]
    return token.markup if token.markup == "__" else "<b>" if token.nesting > 0 else "</b>"


for _rule in ("strong_open", "strong_close"):
    _MARKDOWN.add_render_rule(_rule, _strong)


@dataclass(frozen=True)
class Segment:
    start: int
    """Its offset in the text."""
    content: str
    """HTML for prose, and the text itself for code."""
    language: str | None = None
    """None for prose."""


def segments(text: str, prose_chars: int = _PROSE_CHARS) -> list[Segment]:
    """Prose is cut between blocks or a list's items, once it is `prose_chars` long."""
    lines = re.findall(r"[^\r\n]*(?:\r\n|\r|\n|$)", text)
    offsets = list(accumulate(map(len, lines), initial=0))
    found: list[Segment] = []
    prose: list[Token] = []
    prose_start = 0

    def end_prose() -> None:
        if prose:
            html = _MARKDOWN.renderer.render(prose, _MARKDOWN.options, {}).rstrip()
            html = html.replace("<table>", '<table cellspacing="0" cellpadding="6">')
            found.append(Segment(prose_start, html.replace("\n</code></pre>", "</code></pre>")))
            prose.clear()

    opening = Token("", "", 0)
    number = 0
    for token in _MARKDOWN.parse(text):
        start = offsets[token.map[0]] if token.map else 0
        if token.level == 0 and token.map and token.nesting >= 0:
            opening, number = token, int(token.attrs.get("start", 1)) - 1
            if token.type in ("fence", "code_block"):
                end_prose()
                found.append(Segment(start, token.content, next(iter(token.info.split()), "")))
                continue
            if start - prose_start > prose_chars:
                end_prose()
            if not prose:
                prose_start = start
        elif token.level == 1 and token.type == "list_item_open":
            number += 1
            # An item starts a segment only if it would get the same number when read from there.
            is_due = start - prose_start > prose_chars and prose[-1] is not opening
            if is_due and token.info in ("", str(number)):
                prose.append(Token(opening.type.replace("open", "close"), opening.tag, -1))
                end_prose()
                prose.append(opening.copy(attrs={"start": number} if token.info else {}))
                prose_start = start
        prose.append(token)
    end_prose()
    return found
