"""Learn to schedule a factory from schedules alone."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from offshop.benchmarking import bench as bench
    from offshop.data.collect import collect as collect
    from offshop.data.dataset import Dataset as Dataset
    from offshop.data.generators import generate as generate
    from offshop.formats import check as check
    from offshop.formats import read as read
    from offshop.inspecting import inspect as inspect
    from offshop.learn.train import train as train
    from offshop.logs import backtest as backtest
    from offshop.logs import history as history
    from offshop.plan import Plan as Plan
    from offshop.planning import replan as replan
    from offshop.planning.comparing import compare as compare
    from offshop.planning.promising import promise as promise
    from offshop.policy.policy import Policy as Policy
    from offshop.report.explaining import explain as explain
    from offshop.shop import InputError as InputError
    from offshop.shop import OffshopError as OffshopError
    from offshop.shop import Shop as Shop
    from offshop.solving import Options as Options
    from offshop.solving import Result as Result
    from offshop.solving import solve as solve
    from offshop.solving import solve_shop as solve_shop
    from offshop.studies import study as study

# Each name loads its module on first use, so that a call pays only for what it needs.
_MODULES = {
    "Dataset": "data.dataset",
    "InputError": "shop",
    "OffshopError": "shop",
    "Options": "solving",
    "Plan": "plan",
    "Policy": "policy.policy",
    "Result": "solving",
    "Shop": "shop",
    "backtest": "logs",
    "bench": "benchmarking",
    "check": "formats",
    "collect": "data.collect",
    "compare": "planning.comparing",
    "explain": "report.explaining",
    "generate": "data.generators",
    "history": "logs",
    "inspect": "inspecting",
    "promise": "planning.promising",
    "read": "formats",
    "replan": "planning",
    "solve": "solving",
    "solve_shop": "solving",
    "study": "studies",
    "train": "learn.train",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'offshop' has no attribute {name!r}")
    return getattr(import_module(f"offshop.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
