"""An exchange for a bot's tests, a matching core for simulations, and strategies that run in a backtest or live."""

import importlib
from typing import TYPE_CHECKING

from pitside._native import (
    AccountPosition,
    Balance,
    Book,
    Desk,
    Fill,
    Instrument,
    MarginBalance,
    Order,
    Position,
    Trade,
)
from pitside._native import version as __version__
from pitside.errors import BadInput, Error, OutOfScope, Refused, RunFailed

if TYPE_CHECKING:
    from pitside.backtesting import Grid, Result, Run, backtest, grid
    from pitside.dataset import Dataset
    from pitside.exchange import Batch, Exchange
    from pitside.sandbox import Sandbox
    from pitside.strategy import Strategy
    from pitside.table import Table
    from pitside.trading import trade

__all__ = [
    "AccountPosition", "BadInput", "Balance", "Batch", "Book", "Dataset", "Desk", "Error", "Exchange", "Fill", "Grid",
    "Instrument", "MarginBalance", "Order", "OutOfScope", "Position", "Refused", "Result", "Run", "RunFailed",
    "Sandbox", "Strategy", "Table", "Trade", "__version__", "backtest", "grid", "trade",
]  # fmt: skip

if not TYPE_CHECKING:
    # The command and the pytest plugin import this package too, and should not wait for NumPy.
    def __getattr__(name):
        if name in __all__:
            for part in "sandbox", "strategy", "trading", "table", "exchange", "dataset", "backtesting":
                if value := getattr(importlib.import_module(f"pitside.{part}"), name, None):
                    globals()[name] = value
                    return value
        raise AttributeError(f"module 'pitside' has no attribute {name!r}")

    def __dir__():
        return __all__
