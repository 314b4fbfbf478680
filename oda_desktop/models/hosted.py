"""A model behind an OpenAI-compatible server. Slow to import: keep it off the UI thread."""

import os
from collections.abc import Callable
from concurrent.futures import CancelledError
from urllib.parse import urlsplit

from anyio.from_thread import start_blocking_portal
from openai import AsyncOpenAI
from pydantic_ai import exceptions, messages
from pydantic_ai.direct import model_request_stream
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider
from pydantic_ai.tools import ToolDefinition

from oda_desktop.cancellation import Cancellation, Cancelled
from oda_desktop.models.protocol import (
    AssistantMessage,
    Message,
    ModelError,
    Request,
    ToolCall,
    UserMessage,
)


class HostedModel:
    def __init__(self, base_url: str, name: str, key: str | None = None) -> None:
        self.name = name
        self._base_url = base_url
        self._key = key or os.environ.get("ODA_API_KEY")
        if not self._key and urlsplit(base_url)[:2] == ("https", "api.openai.com"):
            self._key = os.environ.get("OPENAI_API_KEY")

    def reply(
        self, request: Request, on_text: Callable[[str], None], cancellation: Cancellation
    ) -> AssistantMessage:
        with start_blocking_portal() as portal:
            future = portal.start_task_soon(self._stream, request, on_text)
            try:
                with cancellation.calling(future.cancel):
                    return future.result()
            except CancelledError:
                raise Cancelled from None
            except exceptions.ModelAPIError as error:
                passing = isinstance(
                    error, exceptions.ModelRateLimitError | exceptions.ModelServerError
                )
                raise ModelError(
                    str(error), passing=passing, retry_after=error.retry_after
                ) from error

    async def _stream(self, request: Request, on_text: Callable[[str], None]) -> AssistantMessage:
        client = AsyncOpenAI(base_url=self._base_url, api_key=self._key or "none", max_retries=0)
        profile = OpenAIModelProfile(openai_chat_streaming_requires_finish_reason=True)
        provider = OpenAICompatibleProvider("server", openai_client=client, profile=profile)
        tools = [
            ToolDefinition(
                name=t.name,
                description=t.description,
                parameters_json_schema=t.parameters,
                strict=False,
            )
            for t in request.tools
        ]
        history = [
            messages.ModelRequest([messages.SystemPromptPart(request.instructions)]),
            *map(_translated, request.messages),
        ]
        async with (
            client,
            model_request_stream(
                OpenAIChatModel(self.name, provider=provider),
                history,
                model_request_parameters=ModelRequestParameters(function_tools=tools),
            ) as stream,
        ):
            async for event in stream:
                match event:
                    case messages.PartStartEvent(part=messages.TextPart(content=text)):
                        on_text(text)
                    case messages.PartDeltaEvent(delta=messages.TextPartDelta(content_delta=text)):
                        on_text(text)
            response = stream.get()
        calls = tuple(
            ToolCall(c.tool_name, c.args if isinstance(c.args, str) else c.args_as_json_str())
            for c in response.tool_calls
        )
        return AssistantMessage(response.text or "", calls, response.finish_reason == "length")


def _translated(message: Message) -> messages.ModelMessage:
    if isinstance(message, UserMessage):
        return messages.ModelRequest([messages.UserPromptPart(message.text)])
    if isinstance(message, AssistantMessage):
        text = [messages.TextPart(message.text)] if message.text else []
        calls = [messages.ToolCallPart(c.name, c.arguments, c.id) for c in message.calls]
        return messages.ModelResponse([*text, *calls])
    return messages.ModelRequest(
        [messages.ToolReturnPart(message.call.name, message.text, message.call.id)]
    )
