"""A window that knows only Pivy. As a program it draws a scene file, and prints the middle pixel."""

import ctypes
import ctypes.util
import sys
from typing import Any

from pivy import coin  # type: ignore[import-not-found, unused-ignore]

GL_RGB, GL_UNSIGNED_BYTE = 0x1907, 0x1401


class Window:
    def __init__(self) -> None:
        glfw = ctypes.CDLL("libglfw.so.3")
        glfw.glfwCreateWindow.restype = ctypes.c_void_p
        glfw.glfwInit()
        glfw.glfwMakeContextCurrent(ctypes.c_void_p(glfw.glfwCreateWindow(16, 16, b"Pivy", None, None)))
        self.action = coin.SoGLRenderAction(coin.SbViewportRegion(16, 16))
        self.action.setCacheContext(coin.SoGLCacheContextElement.getUniqueCacheContext())

    def middle_of(self, scene: Any) -> list[int]:
        self.action.apply(scene)
        pixel = ctypes.create_string_buffer(4)
        ctypes.CDLL("libGL.so.1").glReadPixels(8, 8, 1, 1, GL_RGB, GL_UNSIGNED_BYTE, pixel)
        return list(pixel.raw[:3])


if __name__ == "__main__":
    ctypes.CDLL(ctypes.util.find_library("Coin"), ctypes.RTLD_GLOBAL)
    source = coin.SoInput()
    source.openFile(sys.argv[1])
    print(Window().middle_of(coin.SoDB.readAll(source)))
