"""Documents to clauses: speed against pypdf's plain text, and growth with their size.

python benchmarks/extraction.py FOLDER_OF_PDFS [--pages 400] [--repeats 3]
"""

import argparse
import multiprocessing
import resource
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle
from pathlib import Path
from statistics import mean

import pypdf
import pypdfium2

from armor.config import Source
from armor.doctrine.extraction import extract_clauses

GROWTH = 10


def to_clauses(path: Path) -> object:
    """Without OCR, which pypdf does not do and `scans.py` measures."""
    return extract_clauses(Source(id="benchmark", path=path, ocr=False))


def to_plain_text(path: Path) -> object:
    return [page.extract_text() for page in pypdf.PdfReader(path).pages]


def cpu_seconds(read: Callable[[Path], object], path: Path) -> float:
    start = time.process_time()
    read(path)
    return time.process_time() - start


def compare_with_pypdf(files: list[Path], repeats: int) -> None:
    """The two take turns on each file, so that a busy moment costs both alike."""
    ours = theirs = 0.0
    for file in files:
        turns = [
            (cpu_seconds(to_clauses, file), cpu_seconds(to_plain_text, file))
            for _ in range(repeats)
        ]
        ours += min(turn[0] for turn in turns)
        theirs += min(turn[1] for turn in turns)
    print(f"{len(files)} PDFs: clauses {ours:.2f} s, pypdf's extract_text {theirs:.2f} s")
    print(f"  {theirs / ours:.1f} times as fast (target: at least 2.5)")


def bind(files: list[Path], pages: int, path: Path) -> Path:
    """One PDF of so many pages, from the files over and over."""
    with pypdfium2.PdfDocument.new() as volume:
        for file in cycle(files):
            with pypdfium2.PdfDocument(file) as part:
                volume.import_pages(part, list(range(min(len(part), pages - len(volume)))))
            if len(volume) == pages:
                break
        volume.save(path)
    return path


def seconds_and_peak(path: Path) -> tuple[float, float]:
    seconds = cpu_seconds(to_clauses, path)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return seconds, peak / 1e6 if sys.platform == "darwin" else peak * 1024 / 1e6


def measure_growth(files: list[Path], pages: int) -> None:
    # A fresh process for each step, so that each has a peak of its own.
    spawn = multiprocessing.get_context("spawn")
    times = []
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, spawn, max_tasks_per_child=1) as pool,
    ):
        for count in (pages, GROWTH * pages):
            volume = pool.submit(bind, files, count, Path(folder) / f"{count}.pdf").result()
            seconds, megabytes = pool.submit(seconds_and_peak, volume).result()
            print(f"{count:,} pages: {seconds:.1f} s, peak memory {megabytes:.0f} MB")
            times.append(seconds)
    print(f"  {times[1] / times[0]:.1f} times as long (target: at most 12, in under 1,000 MB)")


def marked_up(path: Path, sections: int) -> Path:
    """A Word, HTML or XML file of so many sections, each with ten rules."""
    whole, head, rule = {
        ".html": ("<html>{}</html>", "<h2>{}</h2>", "<p>{}</p>"),
        ".xml": ("<DIV8>{}</DIV8>", "<HEAD>{}</HEAD>", "<P>{}</P>"),
        ".docx": ("<document><body>{}</body></document>", *["<p><r><t>{}</t></r></p>"] * 2),
    }[path.suffix]
    text = whole.format(
        "".join(
            head.format(f"Article {n}")
            + "".join(rule.format(f"({m}) A guard shall lock gate {n}.") for m in range(1, 11))
            for n in range(1, sections + 1)
        )
    )
    if path.suffix != ".docx":
        path.write_text(text)
        return path
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("_rels/.rels", '<R><R Type="officeDocument" Target="main.xml"/></R>')
        archive.writestr("main.xml", text)
    return path


def measure_other_formats(sections: int, repeats: int) -> None:
    """The small file is read ten times, or one pass of the garbage collector would decide."""
    with tempfile.TemporaryDirectory() as folder:
        for suffix in (".docx", ".html", ".xml"):
            small, large = (
                marked_up(Path(folder, f"{count}{suffix}"), count)
                for count in (sections, GROWTH * sections)
            )
            turns = [
                (
                    mean(cpu_seconds(to_clauses, small) for _ in range(GROWTH)),
                    cpu_seconds(to_clauses, large),
                )
                for _ in range(repeats)
            ]
            tenth, whole = map(min, zip(*turns, strict=True))
            print(f"{suffix}: {whole:.1f} s, {whole / tenth:.1f} times as long as a tenth of it")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--pages", type=int, default=400, help="of the smaller volume")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    files = sorted(arguments.folder.resolve().glob("*.pdf"))
    if not files:
        parser.error(f"{arguments.folder} holds no PDF")
    compare_with_pypdf(files, arguments.repeats)
    measure_growth(files, arguments.pages)
    measure_other_formats(arguments.pages, arguments.repeats)


if __name__ == "__main__":
    main()
