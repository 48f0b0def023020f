"""Writes reference.md from the commands' options and the public functions' docstrings."""

import inspect
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import profhmm
from profhmm.cli.main import app

PAGE = Path(__file__).with_suffix(".md")


def _command(name: str, command: Any) -> Iterator[str]:
    arguments = [p.metavar for p in command.params if p.param_type_name == "argument"]
    yield f"### profhmm {' '.join([name, *arguments])}\n\n{command.help}\n"
    yield "| argument | meaning |\n| --- | --- |"
    for option in command.params:
        flags = [*option.opts, *option.secondary_opts] if option.param_type_name == "option" else []
        usage = f"{', '.join(flags)} {option.metavar or ''}".strip().replace("|", "\\|")
        meaning = option.help or ""
        if flags and option.show_default:
            meaning += f" [default: {option.default}]"
        if flags and option.required:
            meaning += " [required]"
        yield f"| `{usage}` | {meaning.strip()} |"
    yield ""


def _signature(name: str, function: Any) -> str:
    parameters = [
        p.replace(annotation=p.empty)
        for p in inspect.signature(function).parameters.values()
        if p.name not in ("self", "progress")
    ]
    return f"`{name}{inspect.Signature(parameters)}`"


def _public(name: str, value: Any) -> Iterator[str]:
    yield f"### profhmm.{name}\n"
    if inspect.isfunction(value) or name == "HMM":
        yield f"{_signature(name, value)}\n"
    yield f"{inspect.getdoc(value)}\n"
    if name == "HMM":
        for method_name, method in inspect.getmembers(value, inspect.isroutine):
            if not method_name.startswith("_"):
                text = " ".join((inspect.getdoc(method) or "").split())
                yield f"- {_signature(method_name, method)} {text}".rstrip()
        yield ""


def page() -> str:
    lines = ["# Reference\n", "`python -m docs.reference` writes this page.\n", "## Commands\n"]
    for name, command in app.commands.items():
        lines += () if command.hidden else _command(name, command)
    lines.append("## Python\n")
    lines.append(
        "A function that takes `cpu`, other than those of `HMM`, also takes `progress`, a function "
        "that is told the fraction done. [Results](objects.md) lists the attributes of what they "
        "return.\n"
    )
    for name in sorted(profhmm.__all__, key=str.lower):
        lines += _public(name, getattr(profhmm, name))
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
