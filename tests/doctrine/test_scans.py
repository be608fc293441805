"""Pages that are pictures, read by the real engine."""

import shutil
from dataclasses import replace

import pypdf
import pypdfium2
import pytest
from PIL import Image

from armor.config import Source
from armor.doctrine.extraction import check_source, extract_clauses
from armor.doctrine.scans import tesseract
from armor.doctrine.scans.misreadings import corrected
from armor.errors import InputError
from armor.lineage.pages import marked_pages
from tests.doctrine.scanning import scan
from tests.doctrine.typesetting import extract, para, rule, typeset, write

needs_engine = pytest.mark.skipif(not shutil.which("tesseract"), reason="tesseract is missing")


def order(path, numbers):
    story = [part for n in numbers for part in (para(f"Article {n}", bold=True), para(rule(n)))]
    return typeset(path, story)


def read(path, cache=None, **keys):
    return extract_clauses(Source(id="test", path=path, title="Order", **keys), cache)


def joined(path, *files):
    writer = pypdf.PdfWriter()
    for file in files:
        writer.append(file)
    writer.write(path)
    return path


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """Articles 1 to 3 as text, 4 and 5 as a stamped picture, and both in one file."""
    folder = tmp_path_factory.mktemp("scans")
    first, second = order(folder / "a.pdf", [1, 2, 3]), order(folder / "b.pdf", [4, 5])
    picture = scan(second, folder / "scan.pdf", decorate=lambda c: write(c, 40, 20, "Copy 7"))
    return {
        "typeset": joined(folder / "typeset.pdf", first, second),
        "mixed": joined(folder / "mixed.pdf", first, picture),
        "picture": picture,
        "cache": folder / "cache",
    }


@pytest.fixture
def no_engine(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))


@pytest.mark.slow
@needs_engine
def test_a_scanned_page_gives_the_clauses_of_its_text_and_marks_them(files):
    found = read(files["mixed"], files["cache"])
    assert [c.clause_id for c in found.clauses] == [
        c.clause_id for c in read(files["typeset"]).clauses
    ]
    assert [c.ocr for c in found.clauses] == [False, False, False, True, True]
    assert found.warnings == []


@pytest.mark.slow
@needs_engine
def test_two_pages_that_lean_apart_on_one_sheet_are_each_read_straight(tmp_path):
    sheet = Image.new("L", (2640, 700), 255)
    for left, numbers, lean in [(0, [1, 2, 3], 2.5), (1320, [4, 5, 6], -2)]:
        with pypdfium2.PdfDocument(order(tmp_path / "page.pdf", numbers)) as document:
            page = document[0].render(scale=200 / 72, grayscale=True).to_pil()
        page = page.crop((200, 150, 1520, 850)).rotate(
            lean, Image.Resampling.BICUBIC, fillcolor=255
        )
        sheet.paste(page, (left, 0))
    sheet.paste(60, (1312, 0, 1328, 700))  # the shadow of the spine
    sheet.save(path := tmp_path / "a.pdf", resolution=200)
    clauses = read(path, tmp_path).clauses
    assert [(c.citation, c.text) for c in clauses] == [(f"Art. {n}", rule(n)) for n in range(1, 7)]
    (marked,) = marked_pages(path, clauses[-1], tmp_path)
    assert marked.text[0].left > marked.width / 2


@pytest.mark.slow
@needs_engine
def test_a_scan_is_read_once(files, monkeypatch, tmp_path):
    first = read(files["mixed"], files["cache"])
    monkeypatch.setenv("PATH", str(tmp_path))
    assert read(files["mixed"], files["cache"]) == first


@pytest.mark.slow
@needs_engine
def test_a_clause_is_highlighted_on_its_picture(files):
    clause = read(files["mixed"], files["cache"]).clauses[-1]
    (scanned,) = marked_pages(files["mixed"], clause, files["cache"])
    (original,) = marked_pages(files["typeset"], replace(clause, ocr=False))
    assert len(scanned.text) == len(original.text) == 2
    for box, expected in zip(scanned.text, original.text, strict=True):
        assert box == pytest.approx(expected, abs=30)


@pytest.mark.slow
@needs_engine
def test_a_page_on_its_side_is_read(tmp_path):
    page = typeset(tmp_path / "whole.pdf", [para("Article 1", bold=True), para(rule(1))])
    writer = pypdf.PdfWriter(page)
    writer.pages[0].mediabox = pypdf.generic.RectangleObject([80, 620, 540, 730])
    writer.write(page)
    turned = scan(page, tmp_path / "b.pdf", turn=90)
    assert [clause.text for clause in read(turned).clauses] == [rule(1)]


@pytest.mark.parametrize(
    ("as_read", "expected"),
    [
        ("Ifa guard ofthe camp rules overa ward", "If a guard of the camp rules over a ward"),
        ("Asa Smith may speak in all fora", "Asa Smith may speak in all fora"),
    ],
)
def test_only_certain_slips_are_corrected(as_read, expected):
    assert corrected(as_read) == expected


def test_ocr_can_be_turned_off(files):
    found = read(files["mixed"], ocr=False)
    assert len(found.clauses) == 3
    assert "no text on page 2. To have scans read by OCR, remove `ocr: false`" in found.warnings[0]


def test_without_the_engine_the_message_says_how_to_install_it(files, no_engine):
    assert f"page 2. {tesseract.INSTALL_ADVICE}" in extract(files["mixed"]).warnings[0]
    with pytest.raises(InputError, match="apt-get install tesseract-ocr"):
        check_source(Source(id="test", path=files["picture"]))


@pytest.mark.slow
def test_an_engine_that_fails_is_quoted_with_the_page(files, no_engine, tmp_path):
    program = tmp_path / "tesseract"
    program.write_text("#!/bin/sh\necho \"Failed loading language 'eng'\" >&2\nexit 1\n")
    program.chmod(0o755)
    with pytest.raises(InputError, match=r"page 2: .*Failed loading language.*ocr: false"):
        extract(files["mixed"])


@pytest.mark.slow
@pytest.mark.realdata
@needs_engine
def test_the_signed_pages_of_the_joint_ethics_regulation_are_read(real_data):
    found = extract(real_data / "doctrine" / "joint_ethics_regulation_2024.pdf", pages="6-7")
    (warning,) = found.warnings
    assert "no numbering was found there" in warning
    assert found.quality[0].missed == []
    assert len(found.clauses) > 5
    assert all(clause.ocr for clause in found.clauses)
