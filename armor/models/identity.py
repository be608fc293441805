"""What makes two entries the same model, and two calls the same call."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from armor.config import ModelEntry
from armor.config.credentials import hide, hide_host, hide_path
from armor.ids import digest, digests
from armor.models.calls import Job, Purpose, Request
from armor.models.providers import address


@dataclass(frozen=True)
class Identity:
    """All that decides a reply. The name, transport, time-out, concurrency and price do not."""

    model: str
    address: str | None = field(compare=False)
    """None: the provider's own. For a function, its file's checksum."""
    place: str | None
    """The same for one address, whether it is written out or comes from a variable."""
    params: str
    system: str
    """`version`, `request` and `reply`."""

    @classmethod
    def of(cls, model: ModelEntry) -> "Identity":
        """As the model would be asked now, in this environment."""
        return cls.at(model, address(model))

    @classmethod
    def at(cls, model: ModelEntry, address: str | None) -> "Identity":
        # The user part, the query and the path may hold a credential.
        server = address and re.sub(r"(?<=://)[^/]*@", "", _without_query(address))
        server = server and hide_path(server, model.api_base)
        model = model.hidden()
        params, system = (json.dumps(v, sort_keys=True) for v in (model.params, _system(model)))
        return cls(model.model, server, server and hide_host(server), params, system)


@dataclass(frozen=True)
class Series:
    """One model's calls for one purpose in one job."""

    model: ModelEntry
    purpose: Purpose
    job: Job
    address: str | None

    @cached_property
    def identity(self) -> Identity:
        return Identity.at(self.model, self.address)

    @cached_property
    def stored_params(self) -> str:
        return json.dumps(self.model.hidden().params)

    def keys(self, requests: Sequence[Request]) -> list[str]:
        """Stored replies are found by these, so nothing that goes into them may change."""
        model, job = self.model, self.job
        # A run exists to notice that a model has changed, so each run, and each entry, asks anew.
        scope = [job.id, model.name] if self.purpose == "evaluate" else None
        seed = job.seed if model.provider == "baseline" else None
        server = _without_query(self.address) if self.address else None
        series = digest(
            self.purpose, model.model, server, model.params, scope, seed, *_system(model)
        )
        return digests(series, (request.in_key for request in requests))


def mended(begun: ModelEntry, present: Sequence[ModelEntry]) -> ModelEntry:
    """The present entry of the same model: only the way to reach it, keys included, may differ.

    If there is none, the entry as it was, with the hidden values that a present one still has.
    """

    def essence(model: ModelEntry) -> Identity:
        return Identity.at(model.hidden().with_secrets(lambda _: ""), None)

    for entry in present:
        if entry.name == begun.name and essence(entry) == essence(begun):
            return entry
    known = {hide(text): text for entry in present for text in entry.texts + entry.expanded().texts}
    return begun.with_texts(lambda value: known.get(value, value))


def has_been_replaced(begun: ModelEntry, at: str | None, present: Sequence[ModelEntry]) -> bool:
    """What a run began with is gone: its function's file or its `version` is another now."""
    if begun.provider == "python" and address(begun) != at:
        return True
    own = (entry for entry in present if (entry.name, entry.model) == (begun.name, begun.model))
    return any(entry.version != begun.version for entry in own)


def _system(model: ModelEntry) -> list[object]:
    """Empty for an entry that has none of these, whose keys are thus as they always were."""
    parts: list[object] = [model.version, model.request, model.reply]
    parts += [model.passages] if model.passages else []
    return parts if any(parts) else []


def _without_query(address: str) -> str:
    return address.partition("?")[0].rstrip("/")
