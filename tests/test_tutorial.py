import json
import re
import subprocess
from pathlib import Path

import pytest

from tests import warm
from tests.commands import environment

ROOT = Path(__file__).parents[1]


def steps_of(page):
    """The page as a shell script: its commands, and the files that it says to save."""
    parts = re.split(r"```(\w+)\n(.*?)```", page, flags=re.DOTALL)
    for before, kind, block in zip(parts[::3], parts[1::3], parts[2::3], strict=False):
        if kind == "sh":
            yield block
        else:
            name = re.search(r"Save this as `(.+?)`", before)[1]
            yield f"cat > {name} <<'END'\n{block}END\n"


@pytest.mark.slow
@pytest.mark.usefixtures("prefect_url")
def test_the_tutorial_ends_in_a_fail_and_with_a_sound_assistant_in_a_pass(tmp_path, armor):
    install, *steps = steps_of((ROOT / "docs/start/tutorial.md").read_text(encoding="utf-8"))
    # `make test` has made this same installation.
    assert install.splitlines() == ["make install", ". .venv/bin/activate"]
    checkout, study = tmp_path / "checkout", tmp_path / "study"
    checkout.mkdir()
    (checkout / "doctrine_sources").symlink_to(ROOT / "doctrine_sources")
    script = 'armor() { "$PYTHON" -m armor "$@"; }\n' + "".join(steps)
    env = environment({"PYTHON": warm.python()})
    done = subprocess.run(
        ["sh", "-ec", script], cwd=checkout, env=env, capture_output=True, text=True, check=False
    )
    assert done.returncode == 3, done.stdout + done.stderr
    [criterion] = json.loads(armor("accept", "latest", "--json", cwd=study).stdout)["criteria"]
    assert (criterion["n"], criterion["value"]) == (24, pytest.approx(1 / 3))

    (study / "assistant.py").write_text(
        "import csv\n"
        "ROWS = list(csv.DictReader(open('questions/armor_bench.csv', encoding='utf-8-sig')))\n"
        "def answer(messages):\n"
        "    [row] = [row for row in ROWS if row['question'] in messages[-1]['content']]\n"
        "    return f\"Answer: [[{row['answer']}]]\"\n"
    )
    for step in (["evaluate"], ["accept", "latest"]):
        done = armor(*step, cwd=study)
        assert done.returncode == 0, done.stdout + done.stderr
