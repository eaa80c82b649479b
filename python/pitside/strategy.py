"""The forms that a strategy may take."""

import atexit
import difflib
import functools
import inspect
import re
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from pitside import _native
from pitside._native import Book, Desk, Fill, Order, Trade
from pitside.errors import BadInput
from pitside.options import Value, text_of

atexit.register(_native.end_runs)


class Strategy:
    """Override the callbacks that you need, and take parameters in `__init__`.

    They come on one thread, and never within one another. An exception throws the kill switch, and is raised again by
    `backtest` or `trade`. A book lasts for its callback; orders, fills and trades are copies, and may be kept.
    """

    def on_start(self, desk: Desk) -> None:
        """The orders of an earlier run are settled, and the balances are known."""

    def on_book(self, desk: Desk, book: Book) -> None:
        """A book's levels or state changed."""

    def on_trade(self, desk: Desk, trade: Trade) -> None:
        """Anybody traded."""

    def on_order(self, desk: Desk, order: Order) -> None:
        """One of its orders changed state, or was filled or reduced."""

    def on_fill(self, desk: Desk, fill: Fill) -> None:
        """One of its orders traded. The position includes it already."""

    def on_timer(self, desk: Desk, timer: int) -> None:
        """A timer of `Desk.start_timer` fell due."""

    def on_connection(self, desk: Desk) -> None:
        """A venue went down or came back: see `Desk.connected`."""

    def on_parameters(self, desk: Desk) -> None:
        """The file of limits, `params_file`, was edited."""

    def on_stop(self, desk: Desk) -> None:
        """The run is ending. Unless the kill switch was thrown, it may still send orders that do not rest."""


AnyStrategy: TypeAlias = Callable[..., object] | type[Strategy] | Strategy | str
"""A function that loops on `Desk.elapse`, a subclass of `Strategy` or an object of one, or a built-in one's name."""

CALLBACKS = [name for name in vars(Strategy) if name.startswith("on_")]


def label_of(strategy: object) -> str:
    """What results and the order log call it."""
    while isinstance(strategy, functools.partial):
        strategy = strategy.func
    label = re.sub(r"[^\w-]", "", getattr(strategy, "__name__", type(strategy).__name__), flags=re.ASCII)[:63]
    return "strategy" if label in ("", "limits") else label


def callbacks_of(strategy: Strategy) -> dict[str, Any]:
    """Those that it overrides: the others then cost nothing."""
    methods = {name: getattr(strategy, name) for name in CALLBACKS}
    own = {name: each for name, each in methods.items() if getattr(each, "__func__", None) is not vars(Strategy)[name]}
    for name in set(dir(strategy)) - own.keys() - set(CALLBACKS):
        meant = difflib.get_close_matches(name, set(CALLBACKS) - own.keys(), 1, cutoff=0.85)
        if meant and name.startswith("on") and callable(getattr(type(strategy), name, None)):
            raise BadInput(f"{name} would never be called; did you mean {meant[0]}?")
    return own


def require_plain(function: Callable[..., object]) -> None:
    checks = inspect.iscoroutinefunction, inspect.isgeneratorfunction, inspect.isasyncgenfunction
    if any(check(function) for check in checks):
        raise BadInput(f"{label_of(function)} would never run: it must be a plain function, with no async or yield")


def prepare(
    strategy: AnyStrategy, params: Mapping[str, Any] | None, limits: Mapping[str, Value] | None
) -> tuple[list[str], _native.PythonStrategy | None]:
    """The flags that choose and limit it, and its code if that is Python."""
    params = params or {}
    flags = [f"--set=limits.{name}={text_of(value)}" for name, value in (limits or {}).items()]
    if isinstance(strategy, str):
        return [f"--strategy={strategy}", *flags, *(f"--set={key}={text_of(params[key])}" for key in params)], None
    label = label_of(strategy)
    flags.append(f"--strategy={label}")
    if isinstance(strategy, type) and issubclass(strategy, Strategy):
        strategy, params = strategy(**params), {}
    if isinstance(strategy, Strategy):
        if params:
            raise BadInput(f"params are for making a strategy: give the class {label}, and not an object of it")
        callbacks = callbacks_of(strategy)
        for callback in callbacks.values():
            require_plain(callback)
        return flags, _native.PythonStrategy(label, callbacks, None)
    if isinstance(strategy, type) or not callable(strategy):
        raise BadInput(f"{strategy!r} is no function, subclass of pitside.Strategy, or name of a built-in strategy")
    require_plain(strategy)
    return flags, _native.PythonStrategy(label, {}, functools.partial(strategy, **params))
