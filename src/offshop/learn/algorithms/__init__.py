"""The algorithms by name. Each is one file, with its config and its update."""

from offshop.learn.algorithm import Algorithm
from offshop.learn.algorithms.bc import Bc
from offshop.learn.algorithms.cdqac import Cdqac
from offshop.learn.algorithms.iql import Iql
from offshop.learn.algorithms.ppo import Ppo
from offshop.learn.algorithms.qrdqn import QrDqn
from offshop.learn.algorithms.reinforce import Reinforce
from offshop.learn.algorithms.sac import Sac
from offshop.learn.algorithms.td3_awr import Td3Awr

ALGORITHMS: dict[str, type[Algorithm]] = {
    "cdqac": Cdqac,
    "bc": Bc,
    "iql": Iql,
    "td3-awr": Td3Awr,
    "offline-ld-qrdqn": QrDqn,
    "offline-ld-sac": Sac,
    "ppo": Ppo,
    "reinforce": Reinforce,
}
