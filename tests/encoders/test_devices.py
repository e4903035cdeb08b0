"""The choice of a device, on simulated hardware."""

import torch

from tellword.encoders import devices


def test_a_gpu_is_picked_when_present(monkeypatch):
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 0)
    assert (devices.pick_device(), devices.pick_device("cpu")) == ("mps", "cpu")
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    assert (devices.pick_device(), devices.pick_device("cuda:1")) == ("cuda", "cuda:1")
