"""GPU compute nodes for the Coin3D scene graph, with NumPy, CuPy and PyTorch arrays going in and out uncopied."""

import atexit

from . import _native, nodes
from ._devices import Counters, Device, counters, default_device, devices, set_device, set_memory_limit
from ._native import Error
from ._node import Description, Mesh, Node, Statistics, from_array, from_pivy
from ._plugins import load_plugin
from ._scenes import Pick, Renderer, load, render, scene_for, set_time
from ._viewer import Window, show

atexit.register(_native.stop_other_threads)

__version__ = _native.version()
__all__ = [
    "Counters",
    "Description",
    "Device",
    "Error",
    "Mesh",
    "Node",
    "Pick",
    "Renderer",
    "Statistics",
    "Window",
    "counters",
    "default_device",
    "devices",
    "from_array",
    "from_pivy",
    "load",
    "load_plugin",
    "nodes",
    "render",
    "scene_for",
    "set_device",
    "set_memory_limit",
    "set_time",
    "show",
]
