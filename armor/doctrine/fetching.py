"""Downloading the real documents that a sources.yaml lists."""

import re
from collections import Counter
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Literal

import pooch
import requests
from pydantic import HttpUrl, field_validator

from armor.config.fields import AnyCase, ConfigSection, Pages, Text
from armor.config.yaml_files import read_yaml
from armor.doctrine.pdf import inspect_pdf
from armor.errors import InputError
from armor.files import replacing
from armor.ids import file_sha256
from armor.terminal import log

_SILENCE_S = 30

DOWNLOADS = Path("doctrine_sources/sources.yaml")
"""Where a workspace lists its real documents."""


class Download(ConfigSection):
    title: Text | None = None
    file: Text
    url: HttpUrl
    sha256: Annotated[str | None, AnyCase] = None
    pages: Pages = None
    """The pages to use. The document must have them."""
    rights: Text | None = None

    @field_validator("file")
    @classmethod
    def _check_name(cls, name: str) -> str:
        if not re.fullmatch(r"(?i)[^/\\:\0]+\.pdf", name):
            raise ValueError('must be the name of a PDF, with no folder, like "manual.pdf".')
        return name

    @field_validator("sha256")
    @classmethod
    def _check_checksum(cls, checksum: str | None) -> str | None:
        if checksum and not re.fullmatch(r"[0-9a-f]{64}", checksum):
            raise ValueError("must be 64 hexadecimal digits, or null where it is unknown.")
        return checksum


class _Listing(ConfigSection):
    format_version: Literal[1] = 1
    sources: list[Download]

    @field_validator("sources")
    @classmethod
    def _refuse_repeated_files(cls, downloads: list[Download]) -> list[Download]:
        for name, count in Counter(download.file for download in downloads).items():
            if count > 1:
                raise ValueError(f'the file "{name}" is named {count} times. Give each its own.')
        return downloads


class NotFetched(Exception):
    """The message gives the cause, and says which file to put where."""


def read_downloads(listing: Path) -> list[Download]:
    return read_yaml(listing, _Listing).sources


def fetch(download: Download, folder: Path) -> Path:
    """The checked document. A file that is there already is never replaced."""
    path = folder / download.file
    if path.exists():
        if fault := _fault(path, download):
            raise NotFetched(f"{path}: {fault}\n  Remove it and fetch again, or mend its entry.")
        return path
    log.info("Downloading %s from %s", download.file, download.url.host)
    try:
        with replacing(path) as partial:
            _download(str(download.url), partial)
            if fault := _fault(partial, download):
                raise NotFetched(f"the download was refused: {fault}")
    except (OSError, NotFetched) as error:
        raise NotFetched(
            f"{download.title or download.file}: {_cause(error)}\n"
            f"  Download it in a browser: {download.url}\n"
            f"  Save it as: {path}"
        ) from error
    return path


def _download(url: str, path: Path) -> None:
    headers = {"User-Agent": f"armor-bench/{version('armor-bench')}"}
    pooch.HTTPDownloader(timeout=_SILENCE_S, chunk_size=2**16, headers=headers)(url, path, None)


def _fault(path: Path, download: Download) -> str | None:
    """Servers send error pages with status 200, and most checksums are unknown."""
    try:
        inspect_pdf(path, download.pages)
    except InputError as error:
        return str(error).removeprefix(f"{path}: ")
    if download.sha256 and (checksum := file_sha256(path)) != download.sha256:
        return (
            f"its checksum is {checksum}, not {download.sha256}. "
            "If the publisher has revised it, change sha256 in sources.yaml."
        )
    return None


def _cause(error: OSError | NotFetched) -> str:
    match error:
        case requests.HTTPError(response=requests.Response(status_code=status)):
            return f"the server answered with status {status}."
        case requests.exceptions.SSLError():
            return "the server's certificate could not be verified."
        case requests.RequestException():
            return "the server could not be reached, or the download broke off."
        case OSError():
            return f"it cannot be saved: {error.strerror}."
    return str(error)
