"""Asks a language model one question. The model is given no tools.

No provider's SDK is used: each adds to a request the keys and ids that it finds in the environment.
"""

import json
import re
import time
from typing import Any, NamedTuple

from django.conf import settings

from procedures_app.core.documents.rendering import estimate_tokens
from procedures_app.language_model.address import Endpoint, endpoint_at
from procedures_app.language_model.errors import NoAnswer, TryLater, connection_error, endpoint_error
from procedures_app.language_model.protocols import Answer, Question, portable_schema

__all__ = ["NoAnswer", "Reply", "TryLater", "ask", "is_configured"]

_LARGEST_REPLY = 4 * 1024 * 1024
_SMALLEST_CONTEXT = 1_024  # A lower count of tokens is a gateway's placeholder, not a sign of a cut.
# Ollama cuts a prompt to its context, or to half of it and two tokens. The context is a power of two by default.
_OLLAMAS_CUTS = {2**power + more for power in range(10, 18) for more in (0, 2)}
_WORD = re.compile(r"\b[A-Za-z0-9]+\b")


class Reply(NamedTuple):
    text: str  # With any thinking, code fence or sentence that the model put around its JSON.
    tokens: int  # For the question and the answer together; estimated if the endpoint does not say.


def is_configured() -> bool:
    return bool(settings.PROCLIB_LLM_BASE_URL and settings.PROCLIB_LLM_MODEL)


def ask(instructions: str, material: str, reply_schema: dict[str, Any]) -> Reply:
    """Ask the model for a JSON reply. Some endpoints ignore the schema, so the question must describe the reply too.

    Every object in the schema must require all its keys and allow no others, as `strict` demands.
    """
    question = Question(settings.PROCLIB_LLM_MODEL, instructions, material, portable_schema(reply_schema))
    endpoint = endpoint_at(settings.PROCLIB_LLM_BASE_URL, question.model, settings.PROCLIB_LLM_API_KEY)
    status, retry_after, body = _post(endpoint, endpoint.protocol.request(question))
    try:
        said = json.loads(body)
    except (ValueError, RecursionError):
        said = None
    if status >= 300 or (isinstance(said, dict) and said.get("error")):  # Some gateways give an error with a 200.
        raise endpoint_error(status, retry_after, said, secrets=endpoint.secrets, prompt=question.text)
    try:
        answer = endpoint.protocol.answer(said)
    except (AttributeError, LookupError, TypeError):
        raise NoAnswer(f"The model's endpoint did not answer with {endpoint.protocol.answer_name}.") from None
    tokens = answer.tokens or estimate_tokens(ascii([instructions, material, answer.text]))
    if _was_cut(question, answer):
        raise NoAnswer(
            f"The endpoint cut the prompt to {answer.prompt_tokens:,} tokens, so the reply was not used. Give the "
            "model a larger context. For Ollama, end PROCLIB_LLM_BASE_URL with /api/chat.",
            tokens=tokens,
        )
    if answer.is_refusal:
        raise NoAnswer("The model refused.", tokens=tokens)
    if answer.is_cut_short or not isinstance(answer.text, str) or not answer.text.strip():
        raise NoAnswer("The model's reply was empty or cut short.", tokens=tokens)
    return Reply(answer.text, tokens)


def _post(endpoint: Endpoint, request: dict[str, Any]) -> tuple[int, str, bytes]:
    """Return the response's status, `Retry-After` and body. No redirect is followed, since the key would go with it."""
    import httpx  # Most installations have no model.

    timeout = settings.PROCLIB_LLM_TIMEOUT
    deadline, body = time.monotonic() + timeout, bytearray()
    too_slow = NoAnswer(f"The model did not answer within {timeout:g} seconds (PROCLIB_LLM_TIMEOUT).")
    headers = endpoint.headers | {"Content-Type": "application/json"}
    try:
        with httpx.stream("POST", endpoint.url, content=json.dumps(request), headers=headers, timeout=timeout) as sent:
            for chunk in sent.iter_bytes():  # Some gateways send spaces meanwhile, which resets the time-out.
                body += chunk
                if time.monotonic() > deadline:
                    raise too_slow
                if len(body) > _LARGEST_REPLY:
                    raise NoAnswer("The model's reply was too long.")
    except httpx.ReadTimeout:
        raise too_slow from None
    except (httpx.InvalidURL, UnicodeError):
        raise TryLater("PROCLIB_LLM_BASE_URL is not an address.") from None
    except httpx.HTTPError as error:
        raise connection_error(error) from None
    return sent.status_code, sent.headers.get("Retry-After", ""), bytes(body)


def _was_cut(question: Question, answer: Answer) -> bool:
    """Whether the model read only a part of the prompt. A word is at least one token."""
    if answer.is_from_ollama and answer.prompt_tokens in _OLLAMAS_CUTS:
        return True
    return _SMALLEST_CONTEXT <= answer.prompt_tokens < len(_WORD.findall(question.text))
