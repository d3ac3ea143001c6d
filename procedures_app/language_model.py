"""One question to any OpenAI-compatible endpoint. The model is given no tools."""

from typing import Any

from django.conf import settings


class NoAnswer(Exception):
    """The message is for a curator. It never quotes the endpoint, whose errors may repeat the API key."""


def is_configured() -> bool:
    return bool(settings.PROCLIB_LLM_BASE_URL and settings.PROCLIB_LLM_MODEL)


def ask(instructions: str, material: str, reply_schema: dict[str, Any]) -> str:
    import openai  # Slow to import, and most installations have no model.

    # The job must end within its lease, or another worker would ask again.
    timeout = min(settings.PROCLIB_LLM_TIMEOUT, settings.PROCLIB_JOB_LEASE_SECONDS * 0.75)
    # Never None: the SDK would then send OPENAI_API_KEY to this endpoint.
    key = settings.PROCLIB_LLM_API_KEY or "none"
    try:
        with openai.OpenAI(base_url=settings.PROCLIB_LLM_BASE_URL, api_key=key, timeout=timeout, max_retries=0) as api:
            reply = api.chat.completions.create(
                model=settings.PROCLIB_LLM_MODEL,
                messages=[{"role": "system", "content": instructions}, {"role": "user", "content": material}],
                response_format={"type": "json_schema", "json_schema": {"name": "procedure", "schema": reply_schema}},
            )
        choice = reply.choices[0]
        refusal, content, ending = choice.message.refusal, choice.message.content, choice.finish_reason
    except openai.APITimeoutError:
        raise NoAnswer(f"The model did not answer within {timeout:g} seconds.") from None
    except openai.RateLimitError:
        raise NoAnswer("The model's endpoint is limiting requests (429).") from None
    except openai.APIStatusError as error:
        raise NoAnswer(f"The model's endpoint answered {error.status_code}.") from None
    except openai.APIConnectionError:
        raise NoAnswer("The model's endpoint could not be reached.") from None
    except (openai.OpenAIError, AttributeError, LookupError, TypeError, ValueError):
        raise NoAnswer("The model's endpoint did not answer with a chat completion.") from None
    if refusal or ending == "content_filter":
        raise NoAnswer("The model refused.")
    if ending == "length" or not isinstance(content, str):
        raise NoAnswer("The model's reply was empty or cut short.")
    return content
