"""Writes the reference pages from the code. Run it with `make reference`."""

import ast
import inspect
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import typer
from pydantic import BaseModel
from pydantic.fields import FieldInfo

from armor import schemas
from armor.cli import app
from armor.config import Config, ModelEntry, Price, Source
from armor.config.conditions import ConditionEntry
from armor.config.criteria import Criterion
from armor.config.settings import Dedup, Overlap, Override, Prompts, Schedule

FOLDER = Path(__file__).parent
MARK = "<!-- What follows is written by `make reference`. -->"

_SECTIONS: dict[str, type[BaseModel]] = {
    "Top-level keys": Config,
    "An entry of `sources`": Source,
    "A model entry": ModelEntry,
    "An entry of `conditions`": ConditionEntry,
    "An entry of `acceptance`": Criterion,
    "`price`": Price,
    "An entry of `overrides`": Override,
    "`prompts`": Prompts,
    "`dedup`": Dedup,
    "`review_overlap`": Overlap,
    "`schedule`": Schedule,
}


def pages() -> dict[Path, str]:
    """Each page as it should be: its own introduction, then the generated part."""
    generated = {
        "commands.md": _commands(),
        "configuration.md": _configuration(),
        "tables.md": _tables(),
    }
    return {
        FOLDER / name: "\n\n".join([_introduction(FOLDER / name), MARK, *blocks]) + "\n"
        for name, blocks in generated.items()
    }


def _introduction(page: Path) -> str:
    return page.read_text(encoding="utf-8").partition(MARK)[0].strip()


def _commands() -> Iterator[str]:
    commands = dict(_leaves(typer.main.get_command(app), "armor"))
    uses = Counter(argument for command in commands.values() for argument in _arguments(command))
    shared: dict[str, str] = {}
    for (usage, meaning), count in uses.most_common():
        if count > 1:
            shared.setdefault(usage, meaning)
    yield "## Shared arguments"
    yield _list(sorted(shared.items()))
    for name, command in commands.items():
        arguments = _arguments(command)
        common = [usage for usage, meaning in arguments if shared.get(usage) == meaning]
        yield f"## {name}"
        yield f"{command.help} Takes {', '.join(common)}." if common else command.help
        if own := [argument for argument in arguments if argument[0] not in common]:
            yield _list(own)


def _leaves(group: Any, prefix: str) -> Iterator[tuple[str, Any]]:
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from _leaves(command, f"{prefix} {name}")
        else:
            yield f"{prefix} {name}", command


def _arguments(command: Any) -> list[tuple[str, str]]:
    own = [p for p in command.params if not {"--config", "--json"} & set(p.opts)]
    return [(_usage(p), p.help or "") for p in own]


def _usage(parameter: Any) -> str:
    value = parameter.metavar or parameter.name.upper()
    if parameter.param_type_name == "argument":
        return f"`{value}`"
    flags = " / ".join([*parameter.opts, *parameter.secondary_opts])
    usage = f"`{flags}`" if parameter.is_flag else f"`{flags} {value}`"
    return f"{usage} (required)" if parameter.required else usage


def _configuration() -> Iterator[str]:
    for title, section in _SECTIONS.items():
        yield f"## {title}"
        docstrings = dict(_docstrings(section))
        yield _list(
            (f"`{key}`{_default(field)}", docstrings.get(key, ""))
            for key, field in section.model_fields.items()
        )


def _docstrings(section: type[BaseModel]) -> Iterator[tuple[str, str]]:
    """Of its keys. Pydantic could read them, but would do so at the start of every command."""
    (definition,) = ast.parse(inspect.getsource(section)).body
    for statements in pairwise(ast.iter_child_nodes(definition)):
        match statements:
            case ast.AnnAssign(ast.Name(key)), ast.Expr(ast.Constant(str(text))):
                yield key, inspect.cleandoc(text)


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return " (required)"
    if field.default_factory or field.default in (None, ""):
        return ""
    return " (`" + json.dumps(field.default, default=str).strip('"') + "`)"


def _tables() -> Iterator[str]:
    """Each column is described in the first table that has it with that type and meaning."""
    first_in: dict[tuple[str, str, str], str] = {}
    for schema in (
        *schemas.BENCHMARK_TABLES,
        schemas.CHANGES,
        *schemas.RUN_TABLES,
        schemas.FINDINGS,
    ):
        labels: dict[tuple[bool, str], list[str]] = defaultdict(list)
        for name, column in schema.columns.items():
            label = f"`{name}`?" if column.nullable else f"`{name}`"
            kind = str(column.dtype).partition("(time")[0]
            table = first_in.setdefault((name, kind, column.description), str(schema.name))
            if table == schema.name:
                typed = label if kind == "String" else f"{label} ({kind})"
                labels[False, column.description].append(typed)
            else:
                labels[True, f"As in [{table}](#{table})."].append(label)
        yield f"## {schema.name}"
        yield str(schema.description)
        own_first = sorted(labels, key=lambda key: key[0])
        yield _list((", ".join(labels[key]), key[1]) for key in own_first)


def _list(entries: Iterable[tuple[str, str]]) -> str:
    return "\n".join(f"- {name}: {' '.join(meaning.split())}" for name, meaning in entries)


if __name__ == "__main__":
    for page, text in pages().items():
        page.write_text(text, encoding="utf-8")
