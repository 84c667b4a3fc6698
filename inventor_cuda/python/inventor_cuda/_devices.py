"""Where nodes compute, and what that has cost."""

from __future__ import annotations

from typing import Literal, NamedTuple

from . import _native

KINDS = ("auto", "cuda", "cpu")


class Device(NamedTuple):
    name: str
    cuda_index: int
    """It is -1 for the CPU."""
    total_memory: int


class Counters(NamedTuple):
    """Totals since the process started, but for bytes_held. Subtract two readings to see what a step has cost."""

    bytes_to_device: int
    bytes_to_host: int
    hand_overs: int
    staged_hand_overs: int
    evaluations: int
    allocations: int
    bytes_held: int


def devices() -> list[Device]:
    """The CUDA devices by their index, then the CPU."""
    return [Device(*device) for device in _native.devices()]


def default_device() -> Device:
    return Device(*_native.default_device())


def set_device(device: Literal["auto", "cuda", "cpu"] | int) -> None:
    """Chooses the device of nodes that have not yet run. A number is a CUDA device."""
    if isinstance(device, int) and 0 <= device < 2**31:
        _native.set_device(KINDS.index("cuda"), device)
    elif device in KINDS:
        _native.set_device(KINDS.index(device), -1)
    else:
        raise ValueError(f'a device is "auto", "cuda", "cpu" or the index of a GPU, and not {device!r}')


def set_memory_limit(size: int) -> None:
    """The most bytes to hold on each device, or 0 for 80% of what is free. What does not fit is computed in tiles."""
    _native.set_memory_limit(size)


def counters() -> Counters:
    return Counters(*_native.counters())
