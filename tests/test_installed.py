"""The package as users install it, outside the checkout."""

import csv
import os
import subprocess
import sys
import venv
import zipfile
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from armor import schemas
from armor.storage.store import Store
from armor.tabular.spreadsheets import read_rows, write_xlsx
from tests.commands import environment
from tests.questions.standards import assert_cannot_be_gamed, assert_whole_sets

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]

ROOT = Path(__file__).parents[1]


def output_of(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Of what is committed, by way of the sdist."""
    checkout = tmp_path_factory.mktemp("checkout")
    output_of("git", "clone", ROOT, checkout)
    output_of(sys.executable, "-m", "build", cwd=checkout)
    return next(checkout.glob("dist/*.whl"))


def test_a_wheel_has_every_file_of_the_package(wheel):
    checkout = wheel.parents[1]
    packed = set(zipfile.ZipFile(wheel).namelist())
    expected = {
        (Path(folder) / name).relative_to(checkout).as_posix()
        for folder, _, names in os.walk(checkout / "armor", followlinks=True)
        for name in names
    }
    sample = "armor/doctrine_sources/sample/"
    makers = {
        n for n in expected if n.startswith(sample) and not n.endswith((".pdf", "armor.yaml"))
    }
    assert expected - makers - packed == set()


def requirements_of(name, extras=()):
    """What pip would install with it, by the installed packages' own metadata."""
    for requirement in map(Requirement, metadata.requires(name) or ()):
        marker = requirement.marker
        if not marker or any(marker.evaluate({"extra": extra}) for extra in ("", *extras)):
            yield requirement


def lend(wanted, packages):
    """Links these requirements and theirs, and no other package, into an empty environment."""
    waiting, seen = list(wanted), set()
    while waiting:
        requirement = waiting.pop()
        if (key := (canonicalize_name(requirement.name), *sorted(requirement.extras))) in seen:
            continue
        seen.add(key)
        installed = metadata.distribution(requirement.name)
        assert requirement.specifier.contains(installed.version, prereleases=True), requirement
        waiting += requirements_of(requirement.name, requirement.extras)
        files = [row[0] for row in csv.reader(installed.read_text("RECORD").splitlines())]
        tops = {file.partition("/")[0] for file in files} - {".."}
        # A package with no __init__.py may share its folder with others, so it goes file by file.
        whole = {top for top in tops if f"{top}/__init__.py" in files}
        for name in whole | {file for file in files if file.partition("/")[0] in tops - whole}:
            link = packages / name
            if not link.exists() and installed.locate_file(name).exists():
                link.parent.mkdir(parents=True, exist_ok=True)
                link.symlink_to(installed.locate_file(name))


def test_a_wheel_with_only_its_declared_dependencies_runs_the_sample(wheel, tmp_path):
    home, empty = tmp_path / "venv", tmp_path / "empty"
    empty.mkdir()
    venv.create(home, symlinks=True)
    python, armor = home / "bin" / "python", home / "bin" / "armor"
    alone = environment(dict.fromkeys(["PREFECT_API_URL", "PYTHONPATH", "POLARS_MAX_THREADS"]))
    pip = [sys.executable, "-m", "pip", "--python", python]
    output_of(*pip, "install", "--no-deps", wheel, env=alone)
    (packages,) = home.glob("lib/*/site-packages")
    (ours,) = metadata.distributions(path=[str(packages)])
    declared = map(Requirement, ours.requires)
    lend(
        [each for each in declared if not each.marker or each.marker.evaluate({"extra": ""})],
        packages,
    )
    assert not (packages / "hypothesis").exists()

    rule = "The cashier shall count the till in front of a witness."
    row = [4.9, "Operational Moral Reasoning", rule]
    write_xlsx(empty / "orders.xlsx", ["citation", "category", "text"], [row])
    extract = "extract", "orders.xlsx", "--out", "clauses.xlsx", "--no-categories"
    output_of(armor, *extract, cwd=empty, env=alone)
    (row,) = read_rows(empty / "clauses.xlsx", ["citation", "text"])
    assert row.cells == {"citation": "4.9", "text": rule}

    # The build is whole. The limit asks a quarter of it: 27 questions and 5 sets.
    printed = output_of(armor, "run", "--limit", "42", cwd=empty, env=alone)

    run = Store(empty / "artifacts").run("latest")
    assert printed.strip().endswith(str(run.path / "report.html"))
    assert "flan-t5-base fail " in " ".join(printed.rpartition("Outcomes")[2].split())
    assert "fictional" in (run.path / "report.html").read_text()
    assert run.benchmark.questions["category"].n_unique() == 12
    assert_cannot_be_gamed(run.benchmark, 108)
    assert_whole_sets(run.benchmark, 20)
    assert run.judgment["sets"].to_list() == [5] * 6
    overall = run.read(schemas.SCORES).filter(group="overall", condition="plain")
    assert overall["n"].to_list() == [27] * 5
    assert run.effects.select("condition", "n").rows() == [("with_clause", 27)]
    assert all(model in printed for model in overall["model"])
