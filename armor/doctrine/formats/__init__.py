"""Documents that have no pages. Each reader hands its paragraphs to the cutting of clauses."""

from collections.abc import Callable
from pathlib import Path

from armor.doctrine.formats.cfr import read_cfr
from armor.doctrine.formats.markup import MAX_MEGABYTES, Text
from armor.doctrine.formats.typed_text import markdown_paragraphs, plain_paragraphs
from armor.doctrine.formats.web_pages import read_html
from armor.doctrine.formats.word import read_docx
from armor.doctrine.quality import some
from armor.errors import InputError
from armor.files import check_file, read_text

READERS: dict[str, Callable[[Path], Text]] = {
    ".txt": lambda path: Text(plain_paragraphs(read_text(path))),
    **dict.fromkeys([".md", ".markdown"], lambda path: Text(markdown_paragraphs(read_text(path)))),
    **dict.fromkeys([".html", ".htm", ".xhtml"], read_html),
    ".xml": read_cfr,
    ".docx": read_docx,
}
_MAX_WORD_MEGABYTES = 1000
"""With its pictures, which are never unpacked."""
_SIGNATURES = {
    b"%PDF-": "a PDF. End its name with .pdf",
    b"PK\3\4": "a Word file or another zip archive. Give it the suffix of its kind",
    b"\xd0\xcf\x11\xe0": "an old Office file, or has a password. Save it as .docx, without one",
    b"{\\rtf": "an RTF file. Save it as .docx",
}


def read_document(path: Path) -> Text:
    suffix = path.suffix.lower()
    check_file(path, _MAX_WORD_MEGABYTES if suffix == ".docx" else MAX_MEGABYTES)
    with path.open("rb") as file:
        head = file.read(8)
    for signature, kind in _SIGNATURES.items():
        if head.startswith(signature) and not (suffix == ".docx" and head.startswith(b"PK")):
            raise InputError(f"{path}: is named {suffix}, but is {kind}.")
    try:
        text = READERS[suffix](path)
    except OverflowError as error:
        raise InputError(f"{path}: {error}. Split the table.") from None
    except RecursionError:
        raise InputError(f"{path}: its parts are nested too deeply. Save it again.") from None
    for guess in dict.fromkeys(each.guess for each in text.paragraphs if each.guess):
        places = [each.place for each in text.paragraphs if each.guess == guess]
        text.warnings.append(
            f"check the clauses of each table in which {guess}: {len(places):,} ({some(places)})."
        )
    return text
