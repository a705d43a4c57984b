"""Production logs: from bookings to tables and training data, and whether learning from them helps."""

from offshop.logs.backtesting import Backtest, backtest
from offshop.logs.importing import History, history

__all__ = ["Backtest", "History", "backtest", "history"]
