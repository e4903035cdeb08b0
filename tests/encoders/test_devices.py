"""The choice of a device, on simulated hardware."""

import torch

from tellword.encoders import devices


def test_a_gpu_is_picked_when_present(monkeypatch):
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 0)
    assert (devices.pick_device(), devices.pick_device("cpu")) == ("mps", "cpu")
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)  # The driver is too old.
    assert devices.pick_device() == "mps"
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    assert (devices.pick_device(), devices.pick_device("cuda:1")) == ("cuda", "cuda:1")


def test_bf16_is_judged_on_the_named_card(monkeypatch):
    cards = {"cuda:0": (9, 0), "cuda:1": (7, 5)}
    monkeypatch.setattr(torch.cuda, "get_device_capability", cards.get)
    assert [devices.has_bf16(card) for card in cards] == [True, False]


def test_cuda_is_asked_to_repeat_itself_and_then_left_as_it_was(monkeypatch):
    monkeypatch.setenv("CUBLAS_WORKSPACE_CONFIG", ":16:8")
    with devices.repeatable("cuda:1"):
        assert torch.are_deterministic_algorithms_enabled()
    assert not torch.are_deterministic_algorithms_enabled()
