"""Users' CSV, TSV and xlsx tables: read as people save them, written so that no cell can run."""

import csv
import re
import unicodedata
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from rapidfuzz.distance import OSA

from armor.errors import InputError
from armor.files import check_file, replacing
from armor.tabular.grids import HEADER_ROWS, MAX_MEGABYTES, Sheet, ways_to_separate
from armor.terminal import log

# Leading apostrophes are escaped too, so that the escape can be undone exactly.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[-=+@＝＋－＠])")
_XLSX_CELL_LENGTH = 32_767


@dataclass(frozen=True)
class SheetRow:
    number: int
    """As the user's spreadsheet numbers it."""
    cells: dict[str, str]
    """Every column that was asked for; "" where the cell is blank or the file lacks the column."""
    place: str = ""
    """To open an error with: 'book.xlsx: sheet "Rules", row 7'."""
    sheet: str | None = None
    """Named only where several sheets were read."""


def read_rows(
    path: Path,
    required: Sequence[str],
    optional: Sequence[str] = (),
    aliases: Mapping[str, Sequence[str]] | None = None,
    *,
    verbatim: Sequence[str] = (),
    roughly: Sequence[str] = (),
    encoding: str | None = None,
    hidden_too: bool = False,
) -> list[SheetRow]:
    """The rows under the header that names the `required` columns, from each sheet that has one.

    `aliases` gives a column's other names, best first. Names match whatever their case, spacing
    and punctuation. Cells are trimmed and their accents composed, but for the `verbatim` columns.
    A workbook's cell whose text is in doubt is refused, but for the columns read `roughly`.
    `hidden_too` is for decisions and replies, whose rows a filter hides while people work.
    """
    names = {name: [name, *(aliases or {}).get(name, ())] for name in (*required, *optional)}
    keys = {name: [*map(name_key, known)] for name, known in names.items()}
    columns = _Columns(required, keys, verbatim, roughly, hidden_too)
    check_file(path, MAX_MEGABYTES)
    if path.suffix.lower() in (".xlsx", ".xlsm", ".xls") or zipfile.is_zipfile(path):
        tables = _workbook_tables(path, columns)
    else:
        tables = [_text_table(path, columns, encoding)]
    return [
        row
        for sheet, header in tables
        for row in _rows(path, sheet, header, columns, one_of_many=len(tables) > 1)
    ]


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Text that a spreadsheet would run gets an apostrophe, which `read_rows` takes off."""
    # Without the byte-order mark, Excel reads UTF-8 as a local code page.
    with replacing(path) as partial, partial.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(_escaped, header))
        writer.writerows(map(_escaped, row) for row in rows)


def write_xlsx(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Text is stored as text, never as a formula or a link."""
    from armor.tabular.workbooks import new_workbook

    with new_workbook(path) as workbook:
        sheet = workbook.add_worksheet()
        sheet.freeze_panes(1, 0)
        for index, row in enumerate([header, *rows]):
            for column, value in enumerate(row):
                write = sheet.write_string if isinstance(value, str) else sheet.write
                if write(index, column, value):
                    raise InputError(
                        f"{path}: row {index + 1} does not fit a workbook, whose cells hold "
                        f"{_XLSX_CELL_LENGTH:,} characters. Write CSV instead."
                    )


def write_form(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A new sheet for people to fill in."""
    if not (write := {".xlsx": write_xlsx, ".csv": write_csv}.get(path.suffix.lower())):
        raise InputError(f"{path}: must end in .xlsx or .csv.")
    if path.exists():
        raise InputError(f"{path}: exists, and may hold someone's work. Name another file.")
    try:
        write(path, header, rows)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}.") from error


@dataclass(frozen=True)
class _Header:
    index: int
    names: list[str]
    found: list[str]
    missing: list[str]

    @property
    def fit(self) -> tuple[int, int]:
        return -len(self.missing), len(self.found)


@dataclass(frozen=True)
class _Columns:
    required: Sequence[str]
    keys: Mapping[str, Sequence[str]]
    verbatim: Sequence[str]
    roughly: Sequence[str]
    hidden_too: bool

    def header(self, rows: Sequence[list[str]]) -> _Header:
        """The row that names most of the columns: a title or export details may stand above it."""
        top = [(index, row) for index, row in enumerate(rows[:HEADER_ROWS]) if any(row)]
        headers = [self._as_header(index, row) for index, row in top or [(0, [])]]
        return max(headers, key=lambda header: header.fit)

    def positions(self, header: _Header, place: str) -> dict[str, int]:
        keys = [name_key(name) for name in header.names]
        positions = {}
        for column in header.found:
            key = next(key for key in self.keys[column] if key in keys)
            positions[column] = keys.index(key)
            if keys.count(key) > 1:
                name = header.names[positions[column]].strip()
                raise InputError(f'{place}: two columns are called "{name}". Rename one.')
        return positions

    def misspelt(self, header: _Header) -> Iterator[tuple[str, str]]:
        """Each name that is not read, and is one slip away from a column that the header lacks."""
        known = {key for keys in self.keys.values() for key in keys}
        lacking = [column for column in self.keys if column not in header.found]
        for name in header.names:
            if len(key := name_key(name)) > 3 and key not in known:
                near = (c for c in lacking if OSA.distance(key, name_key(c), score_cutoff=1) == 1)
                if column := next(near, None):
                    yield name.strip(), column

    def _as_header(self, index: int, row: list[str]) -> _Header:
        keys = {name_key(cell) for cell in row}
        found = [column for column, known in self.keys.items() if keys.intersection(known)]
        return _Header(index, row, found, [name for name in self.required if name not in found])


def _text_table(path: Path, columns: _Columns, encoding: str | None) -> tuple[Sheet, _Header]:
    ways = [(way, columns.header(way.top())) for way in ways_to_separate(path, encoding)]
    way, header = max(ways, key=lambda pair: (pair[1].fit, len(pair[1].names)))
    if header.missing:
        raise InputError(_lacks_columns(path, None, header))
    return way.sheet(header.index), header


def _workbook_tables(path: Path, columns: _Columns) -> list[tuple[Sheet, _Header]]:
    from armor.tabular.workbooks import visible_sheets

    tables = [(sheet, columns.header(sheet.rows)) for sheet in visible_sheets(path)]
    if not tables:
        raise InputError(f"{path}: has no visible sheet.")
    if all(header.missing for _, header in tables):
        sheet, header = max(tables, key=lambda table: table[1].fit)
        raise InputError(_lacks_columns(path, sheet.name, header))
    for sheet, header in tables:
        if header.missing and len(header.found) > 1:
            log.warning("%s The sheet is left out.", _lacks_columns(path, sheet.name, header))
    return [(sheet, header) for sheet, header in tables if not header.missing]


def _rows(
    path: Path,
    sheet: Sheet,
    header: _Header,
    columns: _Columns,
    *,
    one_of_many: bool,
) -> Iterator[SheetRow]:
    place = _place(path, sheet.name, header.index + 1)
    positions = columns.positions(header, place)
    for name, column in columns.misspelt(header):
        log.warning('%s: the column "%s" is not read. Did you mean "%s"?', place, name, column)
    # A workbook has no separator to go astray.
    width = len(header.names) if sheet.name is None else max(map(len, sheet.rows))
    hidden = []
    for index, row in enumerate(sheet.rows[header.index + 1 :], header.index + 1):
        place = _place(path, sheet.name, index + 1)
        if any(map(str.strip, row[width:])):
            raise InputError(
                f"{place}: has {len(row)} cells, and the header has {width}. "
                "Put quotation marks around a cell that holds the separator."
            )
        own = [(index, position) for position in positions.values()]
        # Files that were joined repeat their header.
        if row == header.names or not any(sheet.text(*c).strip() or c in sheet.faults for c in own):
            continue
        if index in sheet.hidden and not columns.hidden_too:
            hidden.append(index + 1)
            continue
        cells = dict.fromkeys(columns.keys, "")
        for column, position in positions.items():
            cell = sheet.origin(index, position)
            if cell in sheet.faults and column not in columns.roughly:
                raise InputError(f"{place}: {sheet.faults[cell]}")
            text = _unescaped(sheet.text(*cell))
            cells[column] = text if column in columns.verbatim else tidy(text)
        if any(map(str.strip, cells.values())):
            yield SheetRow(index + 1, cells, place, sheet.name if one_of_many else None)
    if hidden:
        log.warning(
            '%s: sheet "%s": hidden rows that are left out: %d, from row %d. To have them read, '
            "show them or clear the filter.",
            *(path, sheet.name, len(hidden), hidden[0]),
        )


def _lacks_columns(path: Path, sheet: str | None, header: _Header) -> str:
    missing = " or ".join(f'"{name}"' for name in header.missing)
    seen = ", ".join(repr(name.strip()[:30]) for name in header.names[:12] if name.strip())
    return (
        f"{_place(path, sheet, header.index + 1)}: no column is called {missing}; this row has "
        f"{seen or 'nothing'}. Name the columns in a row above the data."
    )


def _place(path: Path, sheet: str | None, number: int) -> str:
    return f'{path}: sheet "{sheet}", row {number}' if sheet else f"{path}: row {number}"


def name_key(name: str) -> str:
    """What is left of a column's name without its case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def tidy(text: str) -> str:
    return unicodedata.normalize("NFC", re.sub(r"\r\n?", "\n", text.replace("\0", ""))).strip()


def _escaped(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def _unescaped(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text
