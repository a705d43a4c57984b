import os

import pytest

from offshop import OffshopError
from offshop.support.parallel import finished


def test_a_killed_worker_process_gets_a_message():
    with pytest.raises(OffshopError, match="a worker process was killed"):
        list(finished(os._exit, [1, 1], workers=2, processes=True))
