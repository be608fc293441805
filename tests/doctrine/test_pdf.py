import pypdf
import pytest

from armor.doctrine import pdf
from armor.doctrine.pdf import inspect_pdf
from armor.errors import InputError
from tests.doctrine.typesetting import cited, draw, lines

RULE = "A guard shall keep the register."


@pytest.fixture
def order(tmp_path):
    return draw(tmp_path / "order.pdf", lines(RULE), [])


def encrypt(path, password):
    writer = pypdf.PdfWriter(path)
    writer.encrypt(password, "owner", algorithm="AES-256")
    writer.write(path)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.unlink(), "No such file"),
        (lambda path: path.write_bytes(b""), "is empty"),
        (lambda path: path.write_text("<html>Access denied</html>"), "not a PDF but a web page"),
        (lambda path: path.write_bytes(path.read_bytes()[:-200]), "cut short"),
        (lambda path: path.write_bytes(path.read_bytes() + b"9 0 obj <<"), "cut short"),
        (lambda path: path.write_bytes(b"%PDF-1.7\nnoise\n%%EOF"), "damaged"),
        (lambda path: encrypt(path, "secret"), "needs a password"),
        (lambda path: draw(path, [], []), "no text .* OCR"),
    ],
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(order, spoil, cause):
    spoil(order)
    with pytest.raises(InputError, match=f"order.pdf: .*{cause}"):
        inspect_pdf(order)


@pytest.mark.parametrize(
    ("pages", "cause"),
    [("1-999999999", "ends at page 2"), ("2", "no text"), ("two", "not a page")],
)
def test_pages_that_cannot_be_read_are_refused(order, pages, cause):
    with pytest.raises(InputError, match=cause):
        inspect_pdf(order, pages)


@pytest.mark.parametrize("limit", ["MAX_PAGES", "MAX_MEGABYTES"])
def test_a_file_past_a_limit_is_refused(order, monkeypatch, limit):
    monkeypatch.setattr(pdf, limit, 0)
    with pytest.raises(InputError, match="the limit of 0"):
        inspect_pdf(order)


def test_a_file_encrypted_only_against_editing_opens(order):
    encrypt(order, "")
    assert cited(order) == [("p. 1", RULE)]


def test_padding_after_the_end_does_no_harm(order):
    order.write_bytes(order.read_bytes() + bytes(3000))
    assert cited(order) == [("p. 1", RULE)]
