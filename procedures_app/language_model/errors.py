"""Why a model gave no answer, in words for a curator. An endpoint's own words may repeat the key or the prompt."""

import re
import socket
import ssl
from typing import Any

from procedures_app.core.documents.rendering import one_line

_LONGEST_WAIT = 3_600
_LONGEST_QUOTE = 240
_LONGEST_MESSAGE_READ = 4_000
_KEY_PIECE, _PROMPT_PIECE = 4, 20  # Characters in a row that count as repeating them. OpenAI shows a key's last four.
_LIKE_AN_ID = re.compile(r"(?=[\w+/=-]*\d)[\w+/=-]{20}")

_TOO_LONG = re.compile(
    r"context[ _](length|size|window)|prompt is too long|too many (input )?tokens|request[ _]too[ _]large", re.I
)
_FILTERED = re.compile(r"content[ _](filter|management|policy)", re.I)
# Faults of the set-up, which any other question would meet too.
_SET_UP_FAULTS = {
    r"insufficient_quota|credit balance|billing": "The account has no credit left.",
    r"(invalid|incorrect|valid)[ _](x-)?api[ _-]key|api key not valid": "It did not accept PROCLIB_LLM_API_KEY.",
    r"api-version|api versions": "It did not accept the api-version in PROCLIB_LLM_BASE_URL.",
    r"response_format|output_config|output format|schema": "It did not accept the reply's JSON schema.",
    r"DeploymentNotFound|model_not_found|(invalid|unknown|not a valid) model|model\b.{0,100}(not found|not exist)"
    r"|not_found_error model:": "It has no such model or deployment. Check PROCLIB_LLM_MODEL.",
}
_STATUSES = {
    401: "It did not accept PROCLIB_LLM_API_KEY.",
    402: "The account has no credit left.",
    403: "PROCLIB_LLM_API_KEY may not use this model, or not from this network.",
    404: "Check PROCLIB_LLM_BASE_URL and PROCLIB_LLM_MODEL.",
    405: "Check PROCLIB_LLM_BASE_URL.",
    408: "It timed out.",
    429: "It is limiting requests.",
    **dict.fromkeys((301, 302, 303, 307, 308), "Redirects are not followed. Check PROCLIB_LLM_BASE_URL."),
    **dict.fromkeys((500, 502, 503, 504, 529), "It is down or overloaded."),
}
_CONNECTION_FAULTS = {
    socket.gaierror: "its host name is not known",
    ssl.SSLCertVerificationError: "its certificate is not trusted. SSL_CERT_FILE can name your own authority's",
    ssl.SSLError: "it does not speak TLS. Its address may start with http://",
    ConnectionRefusedError: "nothing listens on its port",
    TimeoutError: "the connection timed out",
}


class NoAnswer(Exception):
    """The model gave no usable answer to this question."""

    def __init__(self, message: str, *, tokens: int = 0) -> None:
        super().__init__(message)
        self.tokens = tokens  # A reply that is of no use is still paid for.


class TryLater(Exception):
    """The fault is not the question's, so it is asked again. `seconds` is the wait that the endpoint asked for."""

    def __init__(self, message: str, seconds: float | None = None, *, counts_as_attempt: bool = True) -> None:
        super().__init__(message)
        self.seconds, self.counts_as_attempt = seconds, counts_as_attempt


def endpoint_error(status: int, retry_after: str, said: Any, *, secrets: list[str], prompt: str) -> Exception:
    """Return the exception for an error that the endpoint answered with. `said` is its JSON, if it had any."""
    error = _error_in(said)
    if status == 200 and error.get("code") in tuple(_STATUSES):
        status = error["code"]
    message = one_line(str(error.get("message") or "")[:_LONGEST_MESSAGE_READ])
    words = f"{error.get('code')} {error.get('type')} {message}"
    opening = f"The model's endpoint answered {status if status != 200 else 'with an error'}."
    if status != 429 and (status == 413 or _TOO_LONG.search(words)):
        return NoAnswer(f"{opening} The prompt is too long. Raise the model's context, or lower PROCLIB_BRIEF_SIZE.")
    if _FILTERED.search(words):
        return NoAnswer(f"{opening} Its content filter refused the prompt.")
    quote = "" if status == 401 else _quoted(message, secrets, prompt)
    if cause := _set_up_fault(status, words) or _STATUSES.get(status):
        seconds = min(float(retry_after), _LONGEST_WAIT) if retry_after.isdecimal() else None
        return TryLater(f"{opening} {cause}{quote}", seconds)
    return NoAnswer(f"{opening}{quote}")


def connection_error(error: BaseException) -> TryLater:
    cause: BaseException | None = error
    while cause is not None:
        for kind, fault in _CONNECTION_FAULTS.items():
            if isinstance(cause, kind):
                return TryLater(f"The model's endpoint could not be reached: {fault}.")
        cause = cause.__cause__ or cause.__context__
    return TryLater("The model's endpoint could not be reached, or closed the connection.")


def _error_in(said: Any) -> dict[str, Any]:
    said = said[0] if isinstance(said, list) and said else said  # Gemini's is in a list.
    error = said.get("error", said) if isinstance(said, dict) else {}
    return error if isinstance(error, dict) else {"message": error}


def _set_up_fault(status: int, words: str) -> str | None:
    if status == 429:  # A mere rate limit may also point to the page for billing.
        return _STATUSES[402] if "insufficient_quota" in words else None
    if status == 401:
        return None
    return next((cause for pattern, cause in _SET_UP_FAULTS.items() if re.search(pattern, words, re.I)), None)


def _quoted(message: str, secrets: list[str], prompt: str) -> str:
    """Quote the endpoint without any word that could be a part of a secret, and not at all if it repeats the prompt."""
    pieces = {piece for secret in secrets for piece in _pieces(secret, _KEY_PIECE)}
    shown = " ".join(
        "…" if _LIKE_AN_ID.search(word) or any(piece in word for piece in pieces) else word
        for word in message[: 2 * _LONGEST_QUOTE].split()
    )[:_LONGEST_QUOTE]
    prompt = one_line(prompt)
    if not shown or any(piece in prompt for piece in _pieces(message[: 2 * _LONGEST_QUOTE], _PROMPT_PIECE)):
        return ""
    return f" It said: “{shown.encode(errors='replace').decode()}”"


def _pieces(text: str, length: int) -> list[str]:
    return [text[start : start + length] for start in range(max(1, len(text) - length + 1))]
