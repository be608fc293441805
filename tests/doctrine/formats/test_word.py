import zipfile

import pytest

from armor.doctrine.formats import read_document
from armor.errors import InputError
from tests.doctrine.typesetting import cited, extract

W = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


def related(**targets):
    each = (f'<Relationship Type="x/{kind}" Target="{name}"/>' for kind, name in targets.items())
    return f"<Relationships>{''.join(each)}</Relationships>"


def docx(path, body, namespace=W, **parts):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("_rels/.rels", related(officeDocument="/word/document.xml"))
        archive.writestr("word/_rels/document.xml.rels", related(**{k: f"{k}.xml" for k in parts}))
        for name, xml in ({"document": f"<w:body>{body}</w:body>"} | parts).items():
            archive.writestr(
                f"word/{name}.xml", f'<w:{name} xmlns:w="{namespace}">{xml}</w:{name}>'
            )
    return path


def val(**settings):
    return "".join(f'<w:{name} w:val="{value}"/>' for name, value in settings.items())


def run(text, switches=""):
    return f"<w:r><w:rPr>{switches}</w:rPr><w:t>{text}</w:t></w:r>"


def p(text, settings=""):
    return f"<w:p><w:pPr>{settings}</w:pPr>{text if text.startswith('<') else run(text)}</w:p>"


def item(level, number=1, text="x", settings=""):
    return p(text, f"<w:numPr>{val(ilvl=level, numId=number)}</w:numPr>{settings}")


def scheme(*levels, lists=""):
    own = (f'<w:lvl w:ilvl="{n}">{val(start=1, **each)}</w:lvl>' for n, each in enumerate(levels))
    first = f'<w:num w:numId="1">{val(abstractNumId=0)}</w:num>'
    return f'<w:abstractNum w:abstractNumId="0">{"".join(own)}</w:abstractNum>{first}{lists}'


OUTLINE = (
    {"numFmt": "upperRoman", "lvlText": "Article %1", "pStyle": "Top"},
    {"numFmt": "decimal", "lvlText": "%1.%2", "isLgl": 1, "pStyle": "Rule"},
    {"numFmt": "lowerLetter", "lvlText": "(%3)"},
)


def texts(path):
    return [each.text for each in read_document(path).paragraphs]


@pytest.mark.parametrize("namespace", [W, "http://purl.oclc.org/ooxml/wordprocessingml/main"])
def test_numbers_come_through_styles_and_those_based_on_them(tmp_path, namespace):
    numbered = f"<w:pPr><w:numPr>{val(numId=1)}</w:numPr></w:pPr>"
    own = {"Top": val(name="heading 1") + numbered, "Rule": numbered, "Ours": val(basedOn="Rule")}
    styles = "".join(f'<w:style w:styleId="{name}">{xml}</w:style>' for name, xml in own.items())
    rules = [p("Gates", val(pStyle="Top")), p("A guard shall wait.", val(pStyle="Rule"))]
    rules += [p("A clerk must write.", val(pStyle="Ours"))]
    path = docx(
        tmp_path / "a.docx",
        2 * "".join(rules),
        namespace,
        styles=styles,
        numbering=scheme(*OUTLINE),
    )
    assert [citation for citation, _ in cited(path)] == ["§ 1.1", "§ 1.2", "§ 2.1", "§ 2.2"]


def test_a_list_counts_on_unless_it_is_started_again(tmp_path):
    again = f'<w:lvlOverride w:ilvl="2">{val(startOverride=1)}</w:lvlOverride>'
    lists = "".join(
        f'<w:num w:numId="{n}">{val(abstractNumId=0)}{xml}</w:num>'
        for n, xml in [(2, ""), (3, again)]
    )
    body = [
        item(0),
        item(1),
        item(2),
        item(2, 2),
        item(2, 3),
        item(2, 3),
        item(2, 0),
        item(1),
        item(2),
    ]
    path = docx(tmp_path / "a.docx", "".join(body), numbering=scheme(*OUTLINE, lists=lists))
    numbers = [text.removesuffix("x").strip() for text in texts(path)]
    assert numbers == ["Article I.", "1.1.", "(a)", "(b)", "(a)", "(b)", "", "1.2.", "(a)"]


def test_tracked_changes_are_accepted_and_what_is_struck_or_hidden_is_left_out(tmp_path):
    gone = "<w:rPr><w:del/></w:rPr>"
    changes = f"<w:moveFrom>{run('not ')}</w:moveFrom><w:ins>{run('wait')}</w:ins>"
    marks = run(" long", "<w:strike/>") + run(" idly", "<w:vanish/>") + run(" here", val(strike=0))
    body = [
        item(2, text=f"<w:del>{run('A cook shall sing.')}</w:del>", settings=gone),
        item(2, text="A guard shall ", settings=gone),
        item(2, text=changes + marks + run(".") + run("4", val(vertAlign="superscript"))),
    ]
    path = docx(tmp_path / "a.docx", "".join(body), numbering=scheme(*OUTLINE))
    assert texts(path) == ["(a) A guard shall wait here."]
    assert "tracked changes" in extract(path).warnings[0]


def table(*rows):
    cells = (
        "".join(f"<w:tc>{c if c.startswith('<') else p(c)}</w:tc>" for c in row) for row in rows
    )
    return f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in cells)}</w:tbl>"


def test_a_merged_cell_holds_for_its_rows_and_a_table_for_layout_is_text(tmp_path):
    fines = table(["Item", "Fine"], ["Atlas", "85"], ["<w:tcPr><w:vMerge/></w:tcPr><w:p/>", "90"])
    body = p("Article 1") + table(["1.", "A reader shall pay:"]) + fines
    assert cited(docx(tmp_path / "a.docx", body)) == [
        ("Art. 1(1)", f"Item: Atlas; Fine: {fine}") for fine in (85, 90)
    ]
    assert "no row is marked as its head: 1" in extract(tmp_path / "a.docx").warnings[0]


def test_a_duty_in_a_footnote_is_counted(tmp_path):
    notes = f'<w:footnote w:id="2">{p("Cooks must sing.")}</w:footnote>'
    path = docx(tmp_path / "a.docx", p("1. A guard shall wait."), footnotes=notes)
    assert "1 in notes, examples or margins (footnote 2)" in extract(path).warnings[0]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:-40]), "damaged or cut short"),
        (lambda path: path.write_bytes(b"%PDF-1.7"), "is a PDF"),
        (lambda path: path.write_bytes(b"\xd0\xcf\x11\xe0"), "has a password"),
        (lambda path: docx(path, "<w:p>"), "XML is damaged"),
        (lambda path: docx(path, " " * 51_000_000), "unpacks to more than the limit of 50 MB"),
        (lambda path: docx(path, "<p/>" * 3_000_000), "limit of 3,000,000 tags"),
    ],
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(tmp_path, spoil, cause):
    spoil(path := docx(tmp_path / "a.docx", p("A guard shall wait.")))
    with pytest.raises(InputError, match=rf"a\.docx: .*{cause}"):
        extract(path)


@pytest.mark.parametrize(
    ("xml", "lines"),
    [
        ('<w:r><w:sym w:font="Symbol" w:char="F0A3"/><w:t>5</w:t></w:r>', ["≤5"]),
        (f"{run(2)}<f><num>{run(1)}</num><den>{run(4)}</den></f>", ["2 1/4"]),
        (run(2) + run(1, val(vertAlign="superscript")) + run("/4"), ["2 1/4"]),
        (
            f"{run('1. Go')}<w:r><w:br/><w:t>in.</w:t><w:br/></w:r>{run('2. Sit.')}",
            ["1. Go in.", "2. Sit."],
        ),
    ],
    ids=["symbol", "equation", "raised fraction", "line breaks"],
)
def test_signs_fractions_and_numbers_read_as_they_are_printed(tmp_path, xml, lines):
    assert texts(docx(tmp_path / "a.docx", p(xml))) == lines


def test_a_merged_cell_has_the_heads_of_all_its_columns(tmp_path):
    heads = "".join(f"<w:tc>{p(name)}</w:tc>" for name in ("Rank", "Meal", "Gift"))
    row = f"<w:tc>{p('Major')}</w:tc><w:tc><w:tcPr>{val(gridSpan=2)}</w:tcPr>{p('$30')}</w:tc>"
    path = docx(tmp_path / "a.docx", f"<w:tbl><w:tr>{heads}</w:tr><w:tr>{row}</w:tr></w:tbl>")
    assert texts(path) == ["Rank: Major; Meal, Gift: $30"]
