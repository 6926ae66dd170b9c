"""The chat completions protocol, with retries and the fallbacks that servers need."""

import asyncio
import json
import re
import threading
from concurrent.futures import Future
from typing import Any, Self

import aiohttp
from aiohttp.http_exceptions import HttpProcessingError
from tenacity import (
    AsyncRetrying,
    RetryCallState,
    retry_if_exception,
    wait_exponential,
    wait_random,
)

from whodoes import __version__
from whodoes.errors import Setting, UsageError, WhodoesError
from whodoes.fetch.headers import join_headers, retry_after
from whodoes.fetch.http import Proxies, tls_context
from whodoes.fetch.response import Response
from whodoes.llm.messages import Prompt, shortened
from whodoes.llm.settings import KEY_VARIABLE, LlmSettings

MAX_RESPONSE = 4 * 2**20
MAX_TOKENS = 4000
"""Room for a model that thinks before it answers. It also ends one that repeats itself."""
MAX_WAIT = 90
"""The longest `Retry-After` that is waited for."""

_ATTEMPTS, _ATTEMPTS_WHEN_LIMITED = 4, 8
_BACKOFF = wait_exponential(multiplier=0.5, max=30) + wait_random(0, 0.25)
_CONNECT_SECONDS = 10
_OMISSIONS = ((), ("response_format",), ("response_format", "temperature", "max_tokens"))
"""The optional parameters to leave out, in turn, for a server that refuses a request."""
_ABOUT_FORMAT = re.compile(r"response_format|json_schema|grammar", re.IGNORECASE)


class LlmError(WhodoesError):
    """A question got no usable answer. Unless it is `fatal`, another question may get one."""

    def __init__(
        self, *args: object, fatal: bool = False, attempts: int = 1, wait: float | None = None
    ) -> None:
        super().__init__(*args)
        self.fatal, self.attempts, self.wait = fatal, attempts, wait


class ChatClient:
    """Sends prompts from a thread of its own, so it also works where an event loop is running.

    Leaving its `with` block cancels the open requests.
    """

    def __init__(self, settings: LlmSettings) -> None:
        self._settings, self._tls = settings, tls_context(None)
        self._omitted = 0
        """The index in `_OMISSIONS` that last worked."""
        self._has_replied = False

    def __enter__(self) -> Self:
        ready = threading.Event()
        self._thread = threading.Thread(target=asyncio.run, args=(self._run(ready),), daemon=True)
        self._thread.start()
        ready.wait()
        return self

    def __exit__(self, *_: object) -> None:
        self._loop.call_soon_threadsafe(self._closing.set)
        self._thread.join()

    def submit(self, prompt: Prompt, *, retry: bool = True) -> Future[str]:
        """Return the reply's text as a future, which may raise `LlmError`.

        Without `retry`, it is sent again only after an error that would be fatal.
        """
        return asyncio.run_coroutine_threadsafe(self._complete(prompt, retry), self._loop)

    async def _run(self, ready: threading.Event) -> None:
        self._loop, self._closing = asyncio.get_running_loop(), asyncio.Event()
        timeout = aiohttp.ClientTimeout(self._settings.timeout, sock_connect=_CONNECT_SECONDS)
        connector = aiohttp.TCPConnector(ssl=self._tls)
        async with aiohttp.ClientSession(connector=connector, timeout=timeout) as self._session:
            ready.set()
            await self._closing.wait()
            for task in asyncio.all_tasks() - {asyncio.current_task()}:
                task.cancel()

    async def _complete(self, prompt: Prompt, retry: bool) -> str:
        def stop(state: RetryCallState) -> bool:
            error = _error_of(state)
            return state.attempt_number >= (error.attempts if retry or error.fatal else 1)

        retrying = AsyncRetrying(
            retry=retry_if_exception(lambda error: isinstance(error, LlmError)),
            wait=lambda state: max(_error_of(state).wait or 0, _BACKOFF(state)),
            stop=stop,
            reraise=True,
        )
        return await retrying(self._attempt, prompt)

    async def _attempt(self, prompt: Prompt) -> str:
        body = {
            "model": self._settings.model,
            "messages": prompt.messages(),
            "temperature": 0,
            "max_tokens": MAX_TOKENS,
            "response_format": prompt.response_format(),
        }
        for step in range(self._omitted, len(_OMISSIONS)):
            response = await self._post({k: body[k] for k in body if k not in _OMISSIONS[step]})
            if not _refuses_parameters(response):
                break
        if response.status != 200:
            raise self._refusal(response)
        text = _content(response.body)
        self._omitted, self._has_replied = step, True
        return text

    async def _post(self, body: dict[str, Any]) -> Response:
        url, headers = self._settings.endpoint, {"User-Agent": f"whodoes/{__version__}"}
        if authorization := self._settings.authorization:
            headers["Authorization"] = authorization
        try:
            # A redirect would take the key and the crawled text to a server that nobody chose.
            async with self._session.post(
                url,
                json=body,
                headers=headers,
                proxy=Proxies(None).for_url(url),
                allow_redirects=False,
            ) as answer:
                content = bytearray()
                async for chunk in answer.content.iter_any():
                    content += chunk
                    if len(content) > MAX_RESPONSE:
                        raise LlmError(f"its response is over {MAX_RESPONSE // 2**20} MiB")
                return Response("", answer.status, join_headers(answer.raw_headers), bytes(content))
        except UsageError as error:  # the environment's proxy
            raise LlmError("%s", str(error).rstrip("."), fatal=True) from None
        except aiohttp.ConnectionTimeoutError:
            raise LlmError("no connection could be made in time", fatal=True) from None
        except TimeoutError:
            message = "it took over %g s, which %s can raise"
            seconds, setting = self._settings.timeout, Setting("llm_timeout")
            raise LlmError(message, seconds, setting, fatal=not self._has_replied) from None
        except (aiohttp.ClientError, HttpProcessingError, OSError, ValueError) as error:
            raise _fault(error) from None  # its own text may hold the URL

    def _refusal(self, response: Response) -> LlmError:
        status, wait = response.status, retry_after(response)
        if 300 <= status < 400:
            advice = "it redirects, and redirects are not followed; give %s the final address"
            return LlmError(advice, Setting("llm"), fatal=True)
        if status in (401, 403):  # their messages quote a part of the key
            return LlmError(f"it refused access (HTTP {status}); check {KEY_VARIABLE}", fatal=True)
        said = self._settings.without_secrets(_error_message(response.body))
        said = shortened(said, 200).rstrip(".")
        cause = f"HTTP {status} ({said})" if said else f"HTTP {status}"
        if status in (404, 405):
            advice = "%s; check %s, and that the base URL is whole: most end in /v1"
            return LlmError(advice, cause, Setting("llm_model"), fatal=True)
        if wait and wait > MAX_WAIT:
            return LlmError("%s, and it asks to wait %d s", cause, wait, fatal=True)
        if status == 429:  # at the first request it is usually an account without credit
            attempts = _ATTEMPTS_WHEN_LIMITED if self._has_replied else _ATTEMPTS
            return LlmError("%s", cause, fatal=True, attempts=attempts, wait=wait)
        is_transient = status == 408 or status >= 500
        return LlmError("%s", cause, attempts=_ATTEMPTS if is_transient else 1, wait=wait)


def _fault(error: Exception) -> LlmError:
    match error:
        case aiohttp.ClientConnectorCertificateError():
            return LlmError("its certificate is not trusted", fatal=True)
        case aiohttp.ClientSSLError():
            return LlmError("TLS failed; if it has none, start the URL with http://", fatal=True)
        case aiohttp.ClientProxyConnectionError() | aiohttp.ClientHttpProxyError():
            return LlmError("the proxy did not connect to it", fatal=True, attempts=_ATTEMPTS)
        case aiohttp.ClientConnectorError():
            advice = "it cannot be reached; check that it is running at that address"
            return LlmError(advice, fatal=True, attempts=_ATTEMPTS)
    return LlmError("the connection ended without a whole HTTP response", attempts=_ATTEMPTS)


def _error_of(state: RetryCallState) -> LlmError:
    error = state.outcome.exception() if state.outcome else None
    assert isinstance(error, LlmError)
    return error


def _refuses_parameters(response: Response) -> bool:
    """Some servers report a parameter that they do not know as a fault of their own."""
    if response.status >= 500:
        return bool(_ABOUT_FORMAT.search(response.body.decode(errors="replace")))
    return response.status in (400, 422)


def _json(body: bytes) -> Any:
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        return None


def _content(body: bytes) -> str:
    match _json(body):
        case {"choices": [{"message": {"content": str(text)}}, *_]}:
            return text
        case {"choices": [{"message": {"content": list(parts)}}, *_]}:
            texts = (part.get("text") for part in parts if isinstance(part, dict))
            return "".join(text for text in texts if isinstance(text, str))
        case {"choices": [{"message": dict()}, *_]}:  # it declined, or never ended its thinking
            return ""
    raise LlmError("its response is not a chat completion")


def _error_message(body: bytes) -> str:
    match _json(body):
        case (
            {"error": {"message": str(text)}}
            | {"error": str(text)}
            | {"message": str(text)}
            | {"detail": str(text)}
        ):
            return text
    return ""
