"""The OCR engine: the program `tesseract`, which reads a picture and returns hOCR."""

import io
import os
import shutil
import subprocess
from dataclasses import dataclass
from enum import IntEnum
from statistics import mean
from xml.etree import ElementTree

from PIL import Image

from armor.errors import InputError

INSTALL_ADVICE = (
    "Scans are read by the OCR program Tesseract, which is not on the PATH. Install it with "
    "`apt-get install tesseract-ocr` or `brew install tesseract`."
)
_TIMEOUT_S = 300


class Layout(IntEnum):
    """Tesseract's page segmentation modes."""

    ANY = 3
    ONE_COLUMN = 6


@dataclass(frozen=True, slots=True)
class Word:
    """In pixels, from the top left."""

    text: str
    left: int
    top: int
    right: int
    bottom: int
    baseline: float
    confidence: int
    """From 0 to 100."""


def is_installed() -> bool:
    return shutil.which("tesseract") is not None


def confidence(words: list[Word]) -> float:
    return mean(word.confidence for word in words) if words else 0


def read_lines(image: Image.Image, layout: Layout) -> list[list[Word]]:
    picture = io.BytesIO()
    image.save(picture, "PPM")
    options = f"-l eng --dpi 300 --psm {layout} -c tessedit_do_invert=0 -c tessedit_create_hocr=1"
    try:
        done = subprocess.run(
            ["tesseract", "stdin", "stdout", *options.split()],
            input=picture.getvalue(),
            capture_output=True,
            check=True,
            timeout=_TIMEOUT_S,
            # Its own threads slow it down where pages are read side by side.
            env=dict(os.environ, OMP_THREAD_LIMIT="1"),
        )
    except subprocess.TimeoutExpired as error:
        raise InputError(f"Tesseract gave no result in {_TIMEOUT_S} s.") from error
    except subprocess.CalledProcessError as error:
        said = " ".join(error.stderr.decode(errors="replace").split())
        raise InputError(f"Tesseract ended with status {error.returncode}: {said}") from error
    lines = ElementTree.fromstring(done.stdout).iterfind(".//*[@class='ocrx_word']/..")
    return [words for line in lines if (words := _words(line))]


def _words(line: ElementTree.Element) -> list[Word]:
    facts = _facts(line)
    if "baseline" not in facts:  # it runs up or down the page
        return []
    (start, _, _, foot), (slope, offset) = facts["bbox"], facts["baseline"]
    words = []
    for element in line:
        own = _facts(element)
        left, top, right, bottom = map(int, own["bbox"])
        baseline = round(foot + offset + slope * ((left + right) / 2 - start), 1)
        if (text := "".join(element.itertext()).strip()) and left < right and top < bottom:
            words.append(Word(text, left, top, right, bottom, baseline, int(own["x_wconf"][0])))
    return words


def _facts(element: ElementTree.Element) -> dict[str, list[float]]:
    """Like "bbox 113 122 155 144; x_wconf 96"."""
    facts = (fact.split() for fact in element.attrib["title"].split(";"))
    return {name: list(map(float, values)) for name, *values in facts}
