"""Asking a server which models it has, and what each can take."""

import os
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import anyio
import httpx2

from oda_desktop.cancellation import Cancellation
from oda_desktop.models import failures
from oda_desktop.models.choice import ASSUMED_CONTEXT, ModelChoice
from oda_desktop.models.endpoint import Endpoint
from oda_desktop.models.protocol import ModelError
from oda_desktop.models.providers import Provider
from oda_desktop.models.waiting import wait_for

_Get = Callable[..., Awaitable[Any]]
_Entry = tuple[str, bool, int | None]
"""A name, whether it takes images, and its context size if the server tells."""

# What Ollama and LM Studio give a model on a laptop until they are told otherwise.
_DESKTOP_CONTEXT = 4096
_NOT_FOR_CHAT = re.compile(
    r"audio|banana|computer-use|embed|image|instruct|live|realtime|robotics|search|transcribe|tts"
)
# A capable model at a moderate price. Of the names that fit, the highest version is suggested.
_SUGGESTED = {
    Provider.ANTHROPIC: r"claude-sonnet-\d+(-\d+)*",
    Provider.OPENAI: r"gpt-\d[\d.]*(-sol)?",
    Provider.GOOGLE: r"gemini-\d[\d.]*-flash",
    Provider.OPENROUTER: r"anthropic/claude-sonnet-[\d.]+",
}


def list_models(
    endpoint: Endpoint, cancellation: Cancellation, seconds: float = 30
) -> list[ModelChoice]:
    """The models that can chat and call tools, as far as the server says; the suggested first."""
    endpoint = replace(endpoint, choice=replace(endpoint.choice, name=""))
    server = endpoint.choice
    if server.provider.is_service and not endpoint.key:
        raise failures.missing_key(endpoint)
    try:
        choices = [
            replace(
                server,
                name=name.strip(),
                accepts_images=bool(images),
                context_tokens=int(context or ASSUMED_CONTEXT),
            )
            for name, images, context in wait_for(lambda: _ask(endpoint, seconds), cancellation)
        ]
    except (httpx2.HTTPError, httpx2.InvalidURL, TimeoutError) as error:
        raise failures.unreachable(endpoint, error) from None
    except (ValueError, LookupError, TypeError, AttributeError):
        raise failures.unintelligible(endpoint) from None
    pattern = _SUGGESTED.get(server.provider)
    fitting = [choice for choice in choices if pattern and re.fullmatch(pattern, choice.name)]
    suggested = max(fitting, key=_version, default=None)
    return sorted(choices, key=lambda choice: choice is not suggested)


def _version(choice: ModelChoice) -> list[int]:
    return [int(number) for number in re.findall(r"\b\d{1,2}\b", choice.name)]


async def _ask(endpoint: Endpoint, seconds: float) -> list[_Entry]:
    provider, base = endpoint.choice.provider, endpoint.choice.base_url
    async with endpoint.client() as client:

        async def get(path: str, body: object = None, **headers: str) -> Any:
            url = base.removesuffix("/v1") + path if path.startswith("/api/") else base + path
            method = "POST" if body else "GET"
            response = await client.request(method, url, json=body, headers=headers)
            if response.is_success:
                return response.json()
            said: object = response.text
            with suppress(ValueError):
                said = response.json()
            raise failures.refused(endpoint, response.status_code, said)

        with anyio.fail_after(seconds):
            return await _LISTERS.get(provider, _compatible)(get)


async def _anthropic(get: _Get) -> list[_Entry]:
    listing = await get("/v1/models?limit=1000", **{"anthropic-version": "2023-06-01"})
    return [
        (model["id"], True, model.get("max_input_tokens") or 200_000)
        for model in listing["data"]
        if model.get("lifecycle") != "retired"
    ]


async def _openai(get: _Get) -> list[_Entry]:
    """OpenAI lists only names, so the rest comes from what pydantic-ai knows of them."""
    from oda_desktop.models.sdks import openai_profiles

    models = sorted((await get("/models"))["data"], key=lambda model: -model.get("created", 0))
    names = [model["id"] for model in models if re.match(r"(ft:)?(gpt-|o\d)", model["id"])]
    profiles = await openai_profiles(name for name in names if not _NOT_FOR_CHAT.search(name))
    return [
        (name, known.get("supports_image_input", True), known.get("context_window") or 128_000)
        for name, known in profiles.items()
    ]


async def _google(get: _Get) -> list[_Entry]:
    return [
        (model["name"].removeprefix("models/"), True, model.get("inputTokenLimit"))
        for model in (await get("/v1beta/models?pageSize=1000"))["models"]
        if "generateContent" in model.get("supportedGenerationMethods", ())
        and model["name"].startswith("models/gemini")
        and not _NOT_FOR_CHAT.search(model["name"])
    ]


async def _compatible(get: _Get) -> list[_Entry]:
    """The standard has only names. The other fields are OpenRouter's, vLLM's and llama.cpp's."""
    return [
        (
            model["id"],
            "image" in (model.get("architecture") or {}).get("input_modalities", ()),
            model.get("context_length")
            or model.get("max_model_len")
            or (model.get("meta") or {}).get("n_ctx"),
        )
        for model in (await get("/models"))["data"] or ()
        if "tools" in (model.get("supported_parameters") or ["tools"])
    ]


async def _ollama(get: _Get) -> list[_Entry]:
    """Ollama cuts a longer chat without a word, so the context is what it gives, not the most."""
    running = (await get("/api/ps"))["models"] or ()
    loaded = {model["name"]: model.get("context_length") for model in running}
    configured = os.environ.get("OLLAMA_CONTEXT_LENGTH", "")
    usual = int(configured) if configured.isdecimal() else _DESKTOP_CONTEXT
    entries: list[_Entry] = []
    for name, _, _ in await _compatible(get):
        with suppress(ModelError):  # One damaged model does not hide the others.
            shown = await get("/api/show", {"model": name})
            can = shown.get("capabilities", ["tools"])
            own = re.search(r"^num_ctx\s+(\d+)", shown.get("parameters", ""), re.MULTILINE)
            if "tools" in can:
                context = loaded.get(name) or (int(own[1]) if own else usual)
                entries.append((name, "vision" in can, context))
    return entries


async def _lm_studio(get: _Get) -> list[_Entry]:
    models = (await get("/api/v0/models"))["data"]
    return [
        (m["id"], m["type"] == "vlm", m.get("loaded_context_length") or _DESKTOP_CONTEXT)
        for m in sorted(models, key=lambda model: model.get("state") != "loaded")
        if m["type"] in ("llm", "vlm")
    ]


_LISTERS = {
    Provider.ANTHROPIC: _anthropic,
    Provider.OPENAI: _openai,
    Provider.GOOGLE: _google,
    Provider.OLLAMA: _ollama,
    Provider.LM_STUDIO: _lm_studio,
}
