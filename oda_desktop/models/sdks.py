"""Each provider's model in pydantic-ai, with the settings that Oda wants of it.

An SDK takes a second or so to import, so each is imported when its provider is first used.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import httpx2
from pydantic_ai import ModelProfile
from pydantic_ai.models import Model

from oda_desktop.models.endpoint import Endpoint
from oda_desktop.models.providers import Provider

if TYPE_CHECKING:
    from openai import AsyncOpenAI

# The HTTP client sets the real key. Without this one, an SDK would look for a key of its own.
_NO_KEY = "unset"


def sdk_model(endpoint: Endpoint, http: httpx2.AsyncClient) -> Model:
    build = {
        Provider.ANTHROPIC: _anthropic,
        Provider.OPENAI: _openai,
        Provider.GOOGLE: _google,
        Provider.OPENROUTER: _openrouter,
        Provider.OLLAMA: _ollama,
    }.get(endpoint.choice.provider, _compatible)
    return build(endpoint, http)


async def openai_profiles(names: Iterable[str]) -> dict[str, ModelProfile]:
    """What pydantic-ai knows of these models, without asking OpenAI."""
    from pydantic_ai.models.openai import OpenAIResponsesModel
    from pydantic_ai.providers.openai import OpenAIProvider

    async with OpenAIProvider(api_key=_NO_KEY) as provider:
        return {name: OpenAIResponsesModel(name, provider=provider).profile for name in names}


def _anthropic(endpoint: Endpoint, http: httpx2.AsyncClient) -> Model:
    from anthropic import AsyncAnthropic
    from pydantic_ai.models.anthropic import AnthropicModel, AnthropicModelSettings
    from pydantic_ai.providers.anthropic import AnthropicProvider

    name = endpoint.choice.name
    client = AsyncAnthropic(
        base_url=endpoint.choice.base_url,
        api_key=_NO_KEY,
        max_retries=0,
        timeout=endpoint.timeout,
        http_client=http,
    )
    settings = AnthropicModelSettings(cache=True, thinking_summary=True)
    # The older kind of thinking, with a budget, cannot take over a turn that another model began.
    if (AnthropicProvider.model_profile(name) or {}).get("anthropic_supports_adaptive_thinking"):
        settings["thinking"] = True
    provider = AnthropicProvider(anthropic_client=client)
    return AnthropicModel(name, provider=provider, settings=settings)


def _openai(endpoint: Endpoint, http: httpx2.AsyncClient) -> Model:
    """Only the Responses API carries reasoning from one step to the next."""
    from pydantic_ai.models.openai import OpenAIResponsesModel, OpenAIResponsesModelSettings
    from pydantic_ai.providers.openai import OpenAIProvider

    return OpenAIResponsesModel(
        endpoint.choice.name,
        provider=OpenAIProvider(openai_client=_openai_client(endpoint, http)),
        settings=OpenAIResponsesModelSettings(
            cache=True, thinking_summary=True, openai_store=False
        ),
    )


def _google(endpoint: Endpoint, http: httpx2.AsyncClient) -> Model:
    from pydantic_ai.models.google import GoogleModel
    from pydantic_ai.providers.google import GoogleProvider

    provider = GoogleProvider(api_key=_NO_KEY, base_url=endpoint.choice.base_url, http_client=http)
    return GoogleModel(endpoint.choice.name, provider=provider, settings={"thinking_summary": True})


def _openrouter(endpoint: Endpoint, http: httpx2.AsyncClient) -> Model:
    from pydantic_ai.models.openrouter import OpenRouterModel
    from pydantic_ai.providers.openrouter import OpenRouterProvider

    return OpenRouterModel(
        endpoint.choice.name,
        provider=OpenRouterProvider(openai_client=_openai_client(endpoint, http)),
        profile={"supports_image_input": True},
        settings={"cache": True},
    )


def _ollama(endpoint: Endpoint, http: httpx2.AsyncClient) -> Model:
    from pydantic_ai.providers.ollama import OllamaProvider

    from oda_desktop.models.compatible import CompatibleModel

    provider = OllamaProvider(openai_client=_openai_client(endpoint, http))
    return CompatibleModel(
        endpoint.choice.name, provider=provider, profile={"supports_image_input": True}
    )


def _compatible(endpoint: Endpoint, http: httpx2.AsyncClient) -> Model:
    from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

    from oda_desktop.models.compatible import CompatibleModel

    provider = OpenAICompatibleProvider("server", openai_client=_openai_client(endpoint, http))
    return CompatibleModel(
        endpoint.choice.name, provider=provider, profile={"supports_image_input": True}
    )


def _openai_client(endpoint: Endpoint, http: httpx2.AsyncClient) -> "AsyncOpenAI":
    from openai import AsyncOpenAI

    return AsyncOpenAI(
        base_url=endpoint.choice.base_url,
        api_key=_NO_KEY,
        max_retries=0,
        timeout=endpoint.timeout,
        http_client=http,
    )
