import subprocess
from pathlib import Path

import pytest

from tests import warm

pytestmark = pytest.mark.slow


def test_a_program_written_for_the_first_release_still_runs(tmp_path, prefect_url):
    done = subprocess.run(
        [warm.python(), "-m", "tests.released.public_program", tmp_path],
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
        timeout=500,
        check=False,
    )
    assert done.returncode == 0, done.stderr[-6000:]
