"""Keywords as the command line's flags, so that each setting is defined, checked and documented once."""

import difflib
import functools
import os
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import TypeAlias

from pitside import _native
from pitside.errors import BadInput, keyword_of

Value: TypeAlias = str | float | bool | Decimal | timedelta | datetime | os.PathLike[str]
Venues: TypeAlias = Mapping[str, Mapping[str, Value | Sequence[Value] | None]]
"""For each venue's name, its own flags."""
Option: TypeAlias = Value | Sequence[Value] | Venues | None
"""A flag's value. A list gives the flag several times, and None leaves it out."""


def text_of(value: object) -> str:
    if isinstance(value, timedelta):
        return f"{value // timedelta(microseconds=1)}us"
    if isinstance(value, datetime):
        return (value.astimezone(UTC).replace(tzinfo=None) if value.tzinfo else value).isoformat() + "Z"
    if isinstance(value, bool):
        return str(value).lower()
    return os.fspath(value) if isinstance(value, os.PathLike) else str(value)


def encoded(words: Sequence[str]) -> list[bytes]:
    for word in words:
        if "\0" in word:
            raise BadInput(f"{word!r} holds a null character")
    return [os.fsencode(word) for word in words]


def venue_flags(venues: Venues) -> list[str]:
    flags = []
    for name, settings in venues.items():
        if not isinstance(settings, Mapping) or not settings:
            raise BadInput(f"the venue {name!r} needs a dict of settings, such as {{'market': 'BTCUSDT'}}")
        for key, given in settings.items():
            values = given if isinstance(given, list | tuple) else [given]
            flags += [f"--at={name}.{key}={text_of(value)}" for value in values if value is not None]
    return flags


def flags_for(flag: str, given: Option, takes_value: bool) -> list[str]:
    if given is None:
        return []
    if flag == "--venues" and isinstance(given, Mapping):
        return venue_flags(given)
    if not takes_value:
        if not isinstance(given, bool):
            raise BadInput(f"`{keyword_of(flag)}` takes True or False, not {given!r}")
        return [flag] * given
    if isinstance(given, bool):
        return [flag, "on" if given else "off"]
    values = given if isinstance(given, list | tuple) else [given]
    texts = [text_of(value) for value in values]
    if "" in texts:
        raise BadInput(f"`{keyword_of(flag)}` cannot be empty")
    return [f"{flag}={text}" for text in texts]


@functools.cache
def keywords_of(kind: str) -> dict[str, tuple[str, bool]]:
    """For `data`, `backtest` or `trade`: each keyword's flag, and whether that takes a value."""
    flags = _native.flags_of(kind)
    own = {"--strategy", "--set", "--print-params"}
    return {keyword_of(flag): (flag, flags[flag]) for flag in flags.keys() - own}


def to_flags(kind: str, options: Mapping[str, Option]) -> list[str]:
    known = keywords_of(kind)
    flags = []
    for name, given in options.items():
        if name not in known:
            near = difflib.get_close_matches(name, known, 1)
            hint = f"did you mean {near[0]!r}?" if near else "there are: " + ", ".join(sorted(known))
            advice = "" if kind == "data" else f" (a strategy's own goes in params={{{name!r}: ...}})"
            raise BadInput(f"there is no setting {name!r}{advice}; {hint}")
        flag, takes_value = known[name]
        flags += flags_for(flag, given, takes_value)
    return flags
