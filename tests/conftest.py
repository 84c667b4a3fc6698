"""Tests against other programs and libraries. They run the ivcuda that IVCUDA names, else the build's."""

import functools
import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

PROGRAM = os.environ.get("IVCUDA", Path(__file__).parents[1] / "build/bin/ivcuda")


def pytest_generate_tests(metafunc):
    """A test that has the fixture `device` runs on each that is there."""
    if "device" in metafunc.fixturenames:
        metafunc.parametrize("device", devices())


@functools.cache
def devices():
    listed = json.loads(subprocess.check_output([PROGRAM, "devices", "--json"]))["devices"]
    found = [str(device.get("index", "cpu")) for device in listed]
    assert len(found) > 1 or os.environ.get("INVENTOR_CUDA_REQUIRE_GPU") != "1"
    return found


class Ivcuda:
    """Keeps the last run's --print line as `facts`, and its messages."""

    def __init__(self, folder):
        self.folder = folder
        self.device = "cpu"

    def run(self, source, *arguments, **fields):
        settings = [word for name, value in fields.items() for word in ("--set", f"data.{name}={value}")]
        command = [PROGRAM, "run", source, "--device", self.device, "--print", "data", *settings, *arguments]
        done = subprocess.run(command, capture_output=True, text=True, check=False, timeout=120)
        self.messages = done.stderr
        self.facts = json.loads(done.stdout) if done.returncode == 0 else None
        return done.returncode

    def call(self, *arguments):
        done = subprocess.run(
            [PROGRAM, *arguments],
            capture_output=True,
            text=True,
            check=False,
            timeout=120,
            cwd=self.folder,
            env={**os.environ, "INVENTOR_CUDA_DEVICE": self.device},
        )
        self.messages, self.output = done.stderr, done.stdout
        return done.returncode

    def info(self, source, **fields):
        settings = [word for name, value in fields.items() for word in ("--set", f"data.{name}={value}")]
        assert self.call("info", source, *settings) == 0, self.messages
        return json.loads(self.output)

    def scene(self, text, name="scene.iv"):
        (self.folder / name).write_text("#Inventor V2.1 ascii\n" + text)
        return self.folder / name

    def render(self, source, *arguments):
        command = [PROGRAM, "render", source, "--device", self.device, "-o", self.folder / "picture.png", *arguments]
        subprocess.run(command, check=True, timeout=120)
        return self.folder / "picture.png"

    def convert(self, source, name, node="data", **fields):
        assert self.run(source, "--save", f"{node}={self.folder / name}", **fields) == 0, self.messages
        return self.folder / name

    def read(self, source, **fields):
        return np.load(self.convert(source, "read.npy", **fields))

    def refusal(self, source, **fields):
        assert self.run(source, **fields) == 1
        assert self.messages.count("\n") == 1
        assert Path(source).name in self.messages
        return self.messages


@pytest.fixture
def ivcuda(tmp_path):
    return Ivcuda(tmp_path)


@pytest.fixture
def compute(ivcuda, tmp_path, device):
    """Runs a node of a class, with its fields as scene text, and its inputs as arrays that have the fields `place`."""
    ivcuda.device = device

    def run(node, fields="", place="", **arrays):
        for name, array in arrays.items():
            np.save(tmp_path / f"{name}.npy", array)
            fields += f' {name} SoCudaFile {{ filename "{name}.npy" components 1 {place} }}'
        return ivcuda.read(ivcuda.scene(f"DEF data SoCuda{node} {{ {fields} }}\n"))

    return run


@pytest.fixture
def noise():
    def make(shape, dtype):
        random = np.random.default_rng(1)
        if np.issubdtype(dtype, np.integer):
            limits = np.iinfo(dtype)
            return random.integers(max(limits.min, -(2**52)), min(limits.max, 2**52), shape).astype(dtype)
        values = random.normal(size=shape)
        return (values + 1j * values[::-1] if np.issubdtype(dtype, np.complexfloating) else values).astype(dtype)

    return make
