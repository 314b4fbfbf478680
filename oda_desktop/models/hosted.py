"""One reply from a model behind an HTTP API. Slow to import: keep it off the UI thread."""

from functools import partial

import httpx2
from pydantic_ai import exceptions, messages
from pydantic_ai.direct import model_request_stream
from pydantic_ai.settings import ModelSettings

from oda_desktop.cancellation import Cancellation, Cancelled
from oda_desktop.errors import OdaError
from oda_desktop.models import failures
from oda_desktop.models.answer_check import AnswerCheck
from oda_desktop.models.connections import Connections
from oda_desktop.models.endpoint import Endpoint
from oda_desktop.models.protocol import AssistantMessage, ModelError, Progress, Request
from oda_desktop.models.sdks import sdk_model
from oda_desktop.models.translation import history_of, parameters_of, reply_of
from oda_desktop.models.waiting import wait_for


def ask(
    connections: Connections,
    endpoint: Endpoint,
    request: Request,
    progress: Progress,
    cancellation: Cancellation,
) -> AssistantMessage:
    if endpoint.choice.provider.is_service and not endpoint.key:
        raise failures.missing_key(endpoint)
    try:
        response = connections.request(
            endpoint, partial(_respond, endpoint, request, progress), cancellation
        )
    except (Cancelled, OdaError):
        raise
    except Exception as error:  # What a server sends can trip an SDK in any way.
        # The cause is left out because it may quote the key, and tracebacks are logged.
        raise _explained(error, endpoint) from None
    if response.finish_reason == "content_filter":
        raise ModelError(f"{endpoint.choice.name} declined to answer. Rephrase the request.")
    if response.finish_reason == "error":
        reason = (response.provider_details or {}).get("finish_reason")
        raise ModelError(f"{endpoint.choice.name} could not finish ({reason}).", passing=True)
    return reply_of(response, endpoint.choice)


def import_sdk(endpoint: Endpoint) -> None:
    """Does the slow part of a first request, and sends nothing."""

    async def build() -> None:
        async with endpoint.client() as http:
            sdk_model(endpoint, http)

    wait_for(build, Cancellation())


async def _respond(
    endpoint: Endpoint, request: Request, progress: Progress, http: httpx2.AsyncClient
) -> messages.ModelResponse:
    try:
        return await _stream(endpoint, request, progress, http, {})
    except exceptions.ModelHTTPError as error:
        # OpenAI shows reasoning only to organisations that it has verified.
        if not isinstance(error.body, dict) or error.body.get("param") != "reasoning.summary":
            raise
    return await _stream(endpoint, request, progress, http, {"thinking_summary": False})


async def _stream(
    endpoint: Endpoint,
    request: Request,
    progress: Progress,
    http: httpx2.AsyncClient,
    settings: ModelSettings,
) -> messages.ModelResponse:
    check = AnswerCheck(endpoint)
    http.event_hooks["response"].append(check)
    async with model_request_stream(
        sdk_model(endpoint, http),
        history_of(request, endpoint.choice),
        model_settings=settings,
        model_request_parameters=parameters_of(request),
        instrument=False,
    ) as stream:
        reasoned = False
        async for event in stream:
            match event:
                case (
                    messages.PartStartEvent(part=messages.TextPart(content=text))
                    | messages.PartDeltaEvent(delta=messages.TextPartDelta(content_delta=text))
                ) if text:
                    progress.text(text)
                case messages.PartStartEvent(part=messages.ThinkingPart(content=text)) if text:
                    progress.reasoning(f"\n\n{text}" if reasoned else text)
                    reasoned = True
                case messages.PartDeltaEvent(delta=messages.ThinkingPartDelta() as delta):
                    if delta.content_delta:
                        progress.reasoning(delta.content_delta)
                        reasoned = True
                case messages.PartStartEvent(part=messages.ToolCallPart()):
                    progress.waiting(f"{endpoint.choice.name} is preparing a step…")
        response = stream.get()
    # The library takes a stream that just stops for a finished one.
    ended = check.saw_end_mark or (response.provider_details or {}).get("finish_reason")
    if not ended and response.finish_reason != "content_filter":
        raise failures.dropped(endpoint)
    return response


def _explained(error: Exception, endpoint: Endpoint) -> ModelError:
    for cause in failures.causes(error):
        if isinstance(cause, ModelError):
            return cause
    match error:
        case exceptions.ModelContextWindowExceededError():
            return failures.too_long(endpoint, error.body)
        case exceptions.ModelQuotaExceededError():
            return failures.out_of_credit(endpoint, error.body)
        case exceptions.ModelHTTPError():
            return failures.refused(endpoint, error.status_code, error.body, error.retry_after)
        case exceptions.ModelConnectionError(phase="connect") | httpx2.ConnectError():
            return failures.unreachable(endpoint, error)
        case (
            exceptions.ModelConnectionError()
            | exceptions.ModelEmptyResponseError()
            | httpx2.TransportError()
        ):
            return failures.dropped(endpoint)
        case exceptions.UserError():
            return ModelError(error.message)
        case exceptions.ModelAPIError(in_stream=True):
            return failures.refused(endpoint, 500, error.body or error.message)
    return failures.unintelligible(endpoint, error)
