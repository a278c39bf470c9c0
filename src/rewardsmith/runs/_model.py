"""A language model on a server that speaks OpenAI's protocol, and asking it."""

import os
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self
from urllib.parse import urlsplit

import msgspec

from rewardsmith import _checks, _extras
from rewardsmith.search import LLM, Message, Reply

if TYPE_CHECKING:
    from openai import OpenAI

# Not OPENAI_API_KEY, which would then go to whichever server a user or a study file names.
KEY_VARIABLE = "REWARDSMITH_API_KEY"
NO_KEY = "no-key"  # the library wants one, and a local server reads none
ACCOUNT_HEADERS = "OpenAI-Organization", "OpenAI-Project"
TIMEOUT_SECONDS = 600.0
CONNECT_SECONDS = 10.0
RETRIES = 4  # by the library, with back-off: of lost connections, time-outs, 408, 409, 429 and 5xx
MAX_REPLY = 100_000  # characters
MAX_ERROR = 300
MAX_TEXT = 20_000


class _Message(msgspec.Struct):
    content: str | None = None


class _Choice(msgspec.Struct):
    message: _Message
    finish_reason: str | None = None


class _Completion(msgspec.Struct):
    """What is read of an answer. The library checks none of it."""

    choices: list[_Choice]


class Model(msgspec.Struct, frozen=True):
    """Which model to ask, where, and for what. A run stores this, so it holds no secret."""

    name: str
    url: str
    goal: str

    @classmethod
    def checked(
        cls, search: str, name: str | None, url: str | None, goal: str | None
    ) -> Self | None:
        """Check the arguments of ``evolve``. Only the search "llm" has a model."""
        given = {"model": name, "model_url": url, "goal": goal}
        for key, value in given.items():
            if search != LLM and value is not None:
                raise ValueError(f"{key} is for the search {LLM!r}, and this one is {search!r}")
            is_text = isinstance(value, str) and 0 < len(value.strip()) <= MAX_TEXT
            if search == LLM and not is_text:
                raise ValueError(
                    f"the search {LLM!r} needs model, model_url and goal, each as text of up to "
                    f"{MAX_TEXT:,} characters, but {key} is {_checks.brief(value)}"
                )
        if name is None or url is None or goal is None:
            return None
        _check_url(url.strip())
        _extras.require("openai", "llm")
        return cls(name.strip(), url.strip(), goal.strip())


class Client:
    """Asks a model. It imports the library and reads the key only when it first must."""

    def __init__(self, model: Model) -> None:
        self._model = model

    @cached_property
    def _openai(self) -> OpenAI:
        _extras.require("openai", "llm")
        import openai

        key = os.environ.get(KEY_VARIABLE, "").strip() or NO_KEY
        if not (key.isascii() and key.isprintable()):
            raise ValueError(f"{KEY_VARIABLE} holds characters that no key has")
        # The library would pass on what the environment holds for the user's account at OpenAI.
        custom = os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()
        names = [line.partition(":")[0].strip() for line in custom if ":" in line]
        names = [name for name in names if name.lower() != "authorization"]
        omitted: dict[str, Any] = dict.fromkeys([*names, *ACCOUNT_HEADERS], openai.Omit())
        return openai.OpenAI(
            api_key=key,
            base_url=self._model.url,
            timeout=openai.Timeout(TIMEOUT_SECONDS, connect=CONNECT_SECONDS),
            max_retries=RETRIES,
            default_headers=omitted | {"Authorization": f"Bearer {key}"},
        )

    def ask(self, messages: list[Message]) -> Reply:
        """Send one request.

        Raises:
            OSError: The server gave no completion, even when asked again. The run can be resumed.
        """
        client, model = self._openai, self._model
        import openai

        try:
            response = client.chat.completions.with_raw_response.create(
                model=model.name, messages=msgspec.to_builtins(messages)
            )
            # Unlike msgspec, this takes half of a surrogate pair, as a reply may end in.
            choices = msgspec.convert(response.http_response.json(), _Completion).choices
        except (openai.OpenAIError, ValueError, msgspec.ValidationError) as error:
            cause = str(error)
            if isinstance(error, openai.AuthenticationError):
                cause = f"it refused the key, which is read from {KEY_VARIABLE}"
            elif isinstance(error, openai.APIStatusError):
                cause = f"status {error.status_code}, {error.body!r}"
            cause = cause.replace(client.api_key, "***")[:MAX_ERROR]
            raise OSError(f"no reply from {model.name} at {model.url}: {cause}") from None
        if not choices:
            return Reply("")
        text = (choices[0].message.content or "").encode(errors="replace").decode()
        is_cut_off = choices[0].finish_reason in ("length", "content_filter")
        return Reply(text[:MAX_REPLY], is_cut_off or len(text) > MAX_REPLY)


def _check_url(url: str) -> None:
    """No message repeats the URL, in case it holds a key."""
    try:
        parts = urlsplit(url)
        is_sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_sound = False
    if not (is_sound and url.isprintable()):
        raise ValueError("model_url must be an address such as http://localhost:8080/v1")
    if "@" in parts.netloc or parts.query:
        raise ValueError(
            f"model_url is stored with the run, so it takes no password and no query: put the "
            f"key in the environment variable {KEY_VARIABLE}"
        )
