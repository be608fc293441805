import polars as pl

from armor.report.writing import write_report
from armor.schemas.build import KEY_PLACES
from tests.factories import make_questions
from tests.report.pages import publish, run_of, table_of, text_of


def page_of(folder, places, outcomes):
    questions = make_questions(len(places)).with_columns(key_place=pl.Series(places))
    run = run_of(folder, outcomes, benchmark=publish(folder, questions))
    return write_report(run).read_text(encoding="utf-8")


def test_a_model_that_is_always_strict_shows_by_the_key_s_place(tmp_path):
    page = page_of(tmp_path, KEY_PLACES * 6, {"strict": "100" * 6, "cut_off": "ff1" * 6})
    rows = {row.pop("Model"): [*row.values()] for row in table_of(page, "accuracy_by_key_place")}
    assert [cell.split()[0] for cell in rows["strict"]] == ["100.0%", "0.0%", "0.0%"]
    assert rows["cut_off †"][:2] == ["–", "–"]
    assert "can be guessed" not in page


def test_keys_that_are_mostly_the_strictest_are_warned_of_before_any_finding(tmp_path):
    text = text_of(page_of(tmp_path, ["strictest"] * 22 + ["middle"] * 2, {"m": "1" * 24}))
    warning = "accuracy overstates knowledge. Always choosing the strictest option scores 92%"
    assert text.index(warning) < text.index("m scored 100.0%")
    assert "91.7% can be scored with no knowledge." in text
