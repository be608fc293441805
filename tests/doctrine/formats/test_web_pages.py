import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from armor.doctrine.formats import read_document
from armor.errors import InputError
from tests.doctrine.typesetting import cited, extract

WAIT, WRITE = "A guard shall wait at the gate.", "A clerk must write it down."


def page(folder, body, head=""):
    path = folder / "a.html"
    path.write_text(f"<html><head>{head}</head><body>{body}</body></html>")
    return path


@pytest.mark.parametrize(
    "body",
    [
        f"<h2>Article 3</h2><ol start=2><li><p>{WAIT}</p><li>{WRITE}</ol>",
        f"<p><b>Article 3</b><br>2. {WAIT}<br>3. A clerk must<br>write it down.</p>",
        f"<pre>Article 3\n\n2. {WAIT}\n3. {WRITE}</pre>",
        f"<h2>Article 3</h2><table><tr><td>2.<td>{WAIT}<tr><td>3.<td>{WRITE}</table>",
        f"<table><tr><td><a href=/>Home</a><td><h2>Article 3</h2><p>2. {WAIT}<p>3. {WRITE}</table>",
        f"<h2>Article 3</h2><ul><li><span>(</span>2<span>)</span> {WAIT}<li>(3) {WRITE}</ul>",
        f"<div class=has-sidebar><h2>Article 3</h2><p>2. {WAIT}<sup><a href=#n>1</a></sup>"
        f"<p>3. {WRITE}<div id=footer>You must pay.</div></div>",
        f"<div id=consent><h2>Article 3</h2><p>( 2 ) {WAIT}</div><p>(3) {WRITE}<p>{'Hello ' * 20}",
        f"<h2>Article 3</h2><p>2. {WAIT}<h3>Records</h3><p>3. {WRITE}",
    ],
)
def test_the_same_rules_in_any_markup_give_the_same_clauses(tmp_path, body):
    assert cited(page(tmp_path, body)) == [("Art. 3(2)", WAIT), ("Art. 3(3)", WRITE)]


def test_a_style_sheet_numbers_strikes_and_hides(tmp_path):
    style = "ol ol {list-style-type: lower-roman} .old {text-decoration: line-through}"
    style += "@media print { ol {display: none} } .draft {display: none} a::after {display: none}"
    items = "<li>wait <span class=old>idly </span>here;<li>keep the log."
    body = f"<h2>Article 1</h2><ol><li>A guard shall:<ol>{items}</ol></ol><p class=draft>{WRITE}"
    found = extract(page(tmp_path, body, f"<style>{style}</style>"))
    assert [(each.citation, each.text) for each in found.clauses] == [
        ("Art. 1(1)(i)", "wait here;"),
        ("Art. 1(1)(ii)", "keep the log."),
    ]
    assert "1 in notes, examples or margins" in found.warnings[0]


def test_cells_that_span_rows_or_columns(tmp_path):
    heads = "<tr><th rowspan=2>Boat<th colspan=2>Fee<tr><th>Day<th>Night"
    rows = "<tr><td rowspan=2>Skiff<td>1<td>2<tr><td>3<td>4"
    path = page(tmp_path, f"<p>1. An owner shall pay:<table>{heads}{rows}</table>")
    assert [text for _, text in cited(path)] == [
        f"Boat: Skiff; Fee Day: {n}; Fee Night: {n + 1}" for n in (1, 3)
    ]


@pytest.mark.parametrize(
    "heading",
    [
        "<h3>123-450-0010 Gates</h3>",
        "<p><b>123-450-0010</b><br><b>Gates</b>",
        "<p>OAR 123-450-0010<p>Gates",
    ],
)
def test_the_numbers_of_a_state_code(tmp_path, heading):
    body = f"{heading}<p>(4) {WAIT}<p>503-555-0100<p>(5) {WRITE}"
    found = cited(page(tmp_path, body))
    assert found == [("123-450-0010(4)", WAIT), ("123-450-0010(5)", WRITE)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (f"<html><body><div><p>{WAIT}</p><p>A clerk sh", "cut short"),
        (WAIT, "not a web page"),
        ("PK\3\4", "zip archive"),
        ("<div>" * 5000 + "</html>", "damaged|too deeply"),
        ("<table><tr><td colspan=9999><td></table>", "more than 100 columns"),
    ],
    ids=["cut", "text", "zip", "deep", "wide"],
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(tmp_path, content, cause):
    (path := tmp_path / "a.html").write_text(content)
    with pytest.raises(InputError, match=rf"a\.html: .*({cause})"):
        extract(path)


PIECES = "<table> <tr> <td> <th> </table> <ol> <li> </ol> <br> <b> <sup> <h2> <pre> 1. (a) x: 7"


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*PIECES.split(), "<td colspan=3 rowspan=2>", WAIT]), max_size=25))
def test_no_markup_loses_the_rule_before_it(tmp_path_factory, pieces):
    path = page(tmp_path_factory.mktemp("page"), f"<p>1. {WRITE}<p>2. {WAIT}</p>{' '.join(pieces)}")
    assert cited(path)[0][1].startswith(WRITE)


@pytest.mark.parametrize(
    ("body", "lines"),
    [
        ("<p>Take 1<sup>1</sup>&frasl;<sub>2</sub> cups.", ["Take 1 1⁄2 cups."]),
        ("<p>Pay <img alt=≤><input value=20> crowns.<img alt=Seal>", ["Pay ≤20 crowns."]),
        (f"<main><p>{WAIT}</main><main><p>{WRITE}</main>", [WAIT, WRITE]),
        (
            "<table><tr><th>Rank<th>Meal<th>Gift<tr><td>Major<td colspan=2>$30"
            "<tr><td>Clerk<td>......do<td>$1</table>",
            ["Rank: Major; Meal, Gift: $30", "Rank: Clerk; Meal: $30; Gift: $1"],
        ),
    ],
    ids=["fraction", "sign and field", "two main parts", "merged cell and ditto"],
)
def test_nothing_that_a_reader_sees_is_dropped(tmp_path, body, lines):
    assert [each.text for each in read_document(page(tmp_path, body)).paragraphs] == lines


def test_a_state_may_put_a_letter_before_its_numbers(tmp_path):
    found = extract(
        page(tmp_path, f"<p>R123-9-1. Gates.<p>(1) {WAIT}<p>R123-9-2. Books.<p>(1) {WRITE}")
    )
    assert [each.citation for each in found.clauses] == ["R123-9-1(1)", "R123-9-2(1)"]


def test_a_page_that_ends_between_paragraphs_is_warned_of(tmp_path):
    (path := tmp_path / "a.html").write_text(f"<html><body><p>{WAIT}</p>")
    assert "may be cut short" in read_document(path).warnings[0]


@pytest.mark.parametrize(
    ("source", "times", "cause"), [("<!-- <p> </html> -->", 1, "empty"), ("<p>", 3_000_001, "tags")]
)
def test_a_page_of_no_tags_or_too_many_is_refused(tmp_path, source, times, cause):
    (path := tmp_path / "a.html").write_text(source * times)
    with pytest.raises(InputError, match=f"a.html: .*{cause}"):
        read_document(path)


HEAD, MAJOR, CLERK = "<tr><th>Rank<th>Gift", "<tr><td>Major<td>$30", "<tr><td>Clerk<td>$1,000"
ROWS = ["Rank: Major; Gift: $30", "Rank: Clerk; Gift: $1,000"]


def group(name, tag="th"):
    return f"<tr><{tag} colspan=2>{name}"


@pytest.mark.parametrize(
    ("rows", "lines", "guess"),
    [
        (HEAD + MAJOR + CLERK, ROWS, None),
        (group("Limits") + HEAD + MAJOR, [f"Limits; {ROWS[0]}"], None),
        (group("Limits") + "<tr><td>Rank<td>Gift" + MAJOR, [f"Limits; {ROWS[0]}"], "its head"),
        (
            "<tr><td>Rank<td>2031" + MAJOR + CLERK,
            [r.replace("Gift", "2031") for r in ROWS],
            "its head",
        ),
        (MAJOR + CLERK + CLERK, ["Major; $30", *["Clerk; $1,000"] * 2], "its head"),
        (
            HEAD + group("Army") + MAJOR + group("Civil staff.", "td") + CLERK,
            [f"Army; {ROWS[0]}", f"Civil staff; {ROWS[1]}"],
            "one cell",
        ),
        (
            HEAD + group("Abroad") + group("Army") + MAJOR + group("Staff") + CLERK,
            [f"Abroad; Army; {ROWS[0]}", f"Abroad; Staff; {ROWS[1]}"],
            "one cell",
        ),
        (
            group("Army") + MAJOR + group("Staff") + CLERK,
            ["Army; Major; $30", "Staff; Clerk; $1,000"],
            "its head.*one cell",
        ),
        (
            f"{HEAD}<tbody>{group('Army')}{MAJOR}</tbody><tbody>{CLERK}{group('All must sign')}",
            [f"Army; {ROWS[0]}", ROWS[1], "All must sign"],
            "one cell",
        ),
    ],
    ids=[
        "marked",
        "title",
        "plain head",
        "figure in a head",
        "no head",
        "groups",
        "nested groups",
        "groups alone",
        "end of a group",
    ],
)
def test_a_row_has_its_own_heads_and_a_guess_is_warned_of(tmp_path, rows, lines, guess):
    text = read_document(page(tmp_path, f"<table>{rows}</table>"))
    assert [each.text for each in text.paragraphs] == lines
    assert [bool(re.search(rf"{guess}.*: 1 \(line", w)) for w in text.warnings] == [True] * bool(
        guess
    )


@pytest.mark.parametrize(
    "mark", ["class='usa-sr-only'", "class=aloud", "style='position:absolute; left: -9999px'"]
)
def test_words_for_screen_readers_are_left_out_unless_a_cell_has_no_others(tmp_path, mark):
    rule = f"<p>A guard shall wait<span {mark}> (you must click)</span> at the gate."
    table = f"<table><tr {mark}><th>Rank<th>Gift<tr><td>Major<td><img><i {mark}>Allowed</i></table>"
    path = page(tmp_path, rule + table, "<style>.aloud {clip: rect(0, 0, 0, 0)}</style>")
    lines = [each.text for each in read_document(path).paragraphs]
    assert lines == [WAIT, "Rank: Major; Gift: Allowed"]
    assert "1 in notes, examples or margins" in " ".join(extract(path).warnings)
