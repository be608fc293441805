"""Posting JSON to one address, over aiohttp."""

from functools import cached_property
from typing import Any

import aiohttp
from yarl import URL

from armor.config import ModelEntry
from armor.models.completions import Completion, encode, parse, read_error
from armor.models.faults import Cause, Fault
from armor.models.providers import api_key
from armor.models.transports.bodies import read_body, whole_body
from armor.models.transports.network import network_fault, proxy_for, verification


class Poster:
    def __init__(self, model: ModelEntry, url: URL) -> None:
        self._url = url
        # aiohttp's own `trust_env` would read the environment again, on a thread, for each request.
        self._proxy = proxy_for(url)
        extra: Any = model.params.get("extra_headers", {})
        self._headers = {name: str(text) for name, text in extra.items()}
        self._headers["Content-Type"] = "application/json"
        if (key := api_key(model)) and "authorization" not in map(str.lower, extra):
            self._headers["Authorization"] = f"Bearer {key}"

    @cached_property
    def _session(self) -> aiohttp.ClientSession:
        """Made on first use, which is on the event loop. The caller limits calls and their time."""
        ssl = verification() if self._url.scheme == "https" or self._proxy else True
        return aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, ssl=ssl),
            timeout=aiohttp.ClientTimeout(total=None),
            cookie_jar=aiohttp.DummyCookieJar(),
        )

    async def post(self, request: object) -> Completion | object:
        """The JSON of a success, or the reply that an error stands for."""
        try:
            # A session's headers would go to the proxy as well, the key as Proxy-Authorization.
            async with self._session.post(
                self._url,
                data=encode(request),
                headers=self._headers,
                proxy=self._proxy,
            ) as response:
                if response.content.is_eof():
                    body = whole_body(response.content.read_nowait())
                else:
                    body = await read_body(response.content.iter_any())
        except aiohttp.ClientError as error:
            raise network_fault(error) from None
        except ValueError as error:
            raise Fault(Cause.REJECTED, f"it could not be sent: {error}") from None
        if response.status < 300:
            return parse(body)
        return read_error(response.status, response.headers, body.decode(errors="replace"))

    async def close(self) -> None:
        if "_session" in vars(self):
            await self._session.close()
