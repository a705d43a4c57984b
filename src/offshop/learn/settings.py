"""The settings that every algorithm shares. Each algorithm's own are in its file."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from offshop.data.transitions import Process
from offshop.policy.episodes import WINDOW
from offshop.shop import Criterion
from offshop.support.limits import MAX_SEED

Rate = Annotated[float, Field(gt=0, le=1)]
Weight = Annotated[float, Field(ge=0, le=1e6)]
Count = Annotated[int, Field(ge=1, le=10**6)]
Width = Annotated[int, Field(ge=2, le=4096)]


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    algorithm: str = "cdqac"
    encoder: str = "compact"
    objective: Criterion = "makespan"
    seed: int = Field(0, ge=0, le=MAX_SEED)
    updates: int = Field(8_000, ge=1, le=10**9)
    batch: int = Field(256, ge=1, le=65_536)
    optimiser: Literal["adam", "soap"] = "adam"
    decay: bool = True  # rates rise over 100 updates, and fall to nothing over the second half of the run
    threads: int = Field(1, ge=1, le=1024)  # of torch; the last digits of a result depend on it
    start_from: str | None = None  # a policy whose weights the actor starts with

    window: float = Field(WINDOW, ge=0, le=1)  # 0 is non-delay
    potential: Literal["shop-bound", "job-bound", "partial-makespan"] = "shop-bound"
    discount: Rate = 1.0  # for each decision, in offline targets
    reward: Literal["dense", "final", "sign", "early-endings"] = "dense"

    hidden: tuple[Width, ...] = (64, 64)  # of the actor
    critic_hidden: tuple[Width, ...] = (64,)
    critic_width: Width = 64  # of the compact critic's embeddings
    temperature: float = Field(1.0, gt=0, le=100)  # for sampling from the finished policy

    # Shops for validation, for online play, and for fresh data where none is given.
    generator: str = "mix"
    jobs: Count | None = None
    machines: Count | None = None
    shops: Count = 4000
    schedules: Count = 3
    validation_shops: Count = 300
    validation_size: tuple[Count, Count] | None = None  # jobs and machines, where they differ from the above
    validate_every: int = Field(1000, ge=1)
    keep: Literal["best", "last"] = "best"  # which validated actor becomes the policy

    @property
    def process(self) -> Process:
        return Process(self.objective, self.window, "tardiness" if self.objective == "tardiness" else self.potential)


FOR_TARDINESS: dict[str, Any] = {"generator": "plant", "shops": 3000, "validation_shops": 150}
FOR_DAN: dict[str, Any] = {
    "window": 0,
    "potential": "job-bound",
    "critic_hidden": (64, 64),
    "generator": "sd1",
    "jobs": 10,
    "machines": 5,
    "shops": 500,
    "schedules": 100,
    "validation_shops": 100,
}
PAPER: dict[str, Any] = FOR_DAN | {"encoder": "dan", "updates": 200_000, "decay": False}
