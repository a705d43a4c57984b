import pytest
import torch
import torch._dynamo  # loaded by any optimiser, and only while torch's functions are its own

import offshop


@pytest.mark.parametrize("algorithm", ["cdqac", "ppo"])
def test_training_on_the_cpu_leaves_a_gpu_alone(monkeypatch, algorithm):
    """Torch is told that there is a GPU, and each call that would start it or seed it fails."""

    def started(*_, **__):
        pytest.fail("CUDA was touched")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.accelerator, "current_accelerator", lambda *_, **__: torch.device("cuda"))
    monkeypatch.setattr(torch.accelerator, "current_stream", started)
    for name in ("_lazy_init", "get_rng_state", "manual_seed", "manual_seed_all", "is_current_stream_capturing"):
        monkeypatch.setattr(torch.cuda, name, started)
    small = {"updates": 2, "jobs": 3, "machines": 2, "shops": 4, "validation_shops": 2, "batch": 8}
    assert offshop.train(algorithm=algorithm, device="cpu", **small).training["device"] == "cpu"
