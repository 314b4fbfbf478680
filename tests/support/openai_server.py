"""A strict chat-completions server.

with OpenAIServer(Reply(calls=[call("read", file_path="a.txt")]), "Done.") as server:
    ...  # Point Oda at server.url, then look at server.requests.
"""

import json
import re

from tests.support.wire import (
    Call,
    Failure,
    ModelServer,
    Pause,
    Rejected,
    Reply,
    call,
    pieces,
    require,
)

__all__ = ["Call", "Failure", "OpenAIServer", "Pause", "Reply", "call"]

TOOL_NAME = re.compile(r"[a-zA-Z0-9_-]{1,64}")
IMAGE_URL = re.compile(r"data:image/(png|jpeg|webp|gif);base64,[A-Za-z0-9+/]+=*")


class OpenAIServer(ModelServer):
    prefix = "/v1"
    reply_path = "/v1/chat/completions"
    models_path = "/v1/models"

    def listing(self):
        return {"object": "list", "data": [{"object": "model", **entry} for entry in self.models]}

    def error(self, failure):
        kind = "server_error" if failure.status >= 500 else "invalid_request_error"
        error = {"message": failure.message, "type": kind, "param": None, "code": None}
        return {"error": error | failure.fields}

    def check(self, body):
        require(body.get("model") and body.get("stream"), "model and stream are required")
        require(body.get("messages"), "messages must not be empty")
        require(body.get("tools") != [], "tools must not be an empty array")
        for tool in body.get("tools", ()):
            require(TOOL_NAME.fullmatch(tool["function"]["name"]), "invalid tool name")
            require(tool["function"]["parameters"]["type"] == "object", "invalid tool schema")
        unanswered, seen = set(), set()
        for position, message in enumerate(body["messages"]):
            role, calls = message["role"], message.get("tool_calls")
            require(role != "system" or position == 0, "a system message must come first")
            _check_content(role, message.get("content"), optional=bool(calls))
            if role == "tool":
                require(message["tool_call_id"] in unanswered, "a tool message answers no call")
                unanswered.remove(message["tool_call_id"])
                continue
            require(not unanswered, f"tool calls without a response: {unanswered}")
            require(calls != [], "tool_calls must not be an empty array")
            for made in calls or ():
                require(made["id"] and made["id"] not in seen, "a call's id is empty or repeated")
                require(TOOL_NAME.fullmatch(made["function"]["name"]), "invalid function name")
                check_arguments(made["function"]["arguments"])
                seen.add(made["id"])
                unanswered.add(made["id"])
        require(not unanswered, f"tool calls without a response: {unanswered}")

    def events(self, reply, body):
        def chunk(delta, finish=None):
            choices = [{"index": 0, "delta": delta, "finish_reason": finish}]
            head = {"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1}
            return head | self.chunk_fields(body) | {"choices": choices}

        opening = [{"role": "assistant", "content": ""}, *self.reasoning_deltas(reply)]
        opening += [{"content": piece} for piece in pieces(reply.text)]
        calls = []
        for index, made in enumerate(reply.calls):
            function = {"name": made.name, "arguments": ""}
            first = {"id": self.call_id(index), "type": "function", "function": function}
            rest = [{"function": {"arguments": piece}} for piece in pieces(made.json, 40)]
            calls += [{"tool_calls": [{"index": index, **part}]} for part in (first, *rest)]
        finish = "length" if reply.cut_short else "tool_calls" if reply.calls else "stop"
        ending = [chunk({}, finish)]
        if body.get("stream_options", {}).get("include_usage"):
            sent, cached, written = reply.usage
            usage = {
                "prompt_tokens": sent,
                "completion_tokens": written,
                "total_tokens": sent + written,
                "prompt_tokens_details": {"cached_tokens": cached},
            }
            ending.append(chunk({}) | {"choices": [], "usage": usage})
        return map(chunk, opening), map(chunk, calls), [*ending, "[DONE]"]

    def chunk_fields(self, body):
        return {"model": body["model"]}

    def call_id(self, index):
        return f"call_{len(self.requests)}_{index}"

    def reasoning_deltas(self, reply):
        return [{"reasoning_content": piece} for piece in pieces(reply.reasoning)]


def check_arguments(arguments):
    try:
        require(isinstance(json.loads(arguments), dict), "arguments must be a JSON object")
    except ValueError:
        raise Rejected("arguments must be valid JSON") from None


def _check_content(role, content, optional):
    require(role in ("system", "user", "assistant", "tool"), f"unknown role {role}")
    require(content or optional, f"a {role} message is empty")
    for part in content if isinstance(content, list) else ():
        if part["type"] == "image_url":
            require(role == "user", "images are only allowed in messages with role user")
            require(IMAGE_URL.fullmatch(part["image_url"]["url"]), "invalid image")
        else:
            require(part["type"] == "text" and part["text"], "a content part is empty")
