#pragma once

#include "algorithms/core/Words.h"

/// Union-find, for any number of threads at once. A root is its own parent, and the least node of what has been joined.
namespace inventor_cuda::algorithms {

/// Also shortens the path, for later searches.
PORTABLE std::uint32_t rootOf(std::uint32_t* parents, std::uint32_t node) {
  for (std::uint32_t parent = peek(parents[node]); parent != node;) {
    const std::uint32_t next = peek(parents[parent]);
    if (next != parent) poke(parents[node], next);
    node = parent;
    parent = next;
  }
  return node;
}

PORTABLE void joinTrees(std::uint32_t* parents, std::uint32_t a, std::uint32_t b) {
  for (;;) {
    const std::uint32_t one = rootOf(parents, a);
    const std::uint32_t other = rootOf(parents, b);
    a = greaterOf(one, other);
    b = lesserOf(one, other);
    if (a == b || replaceIfEqual(parents[a], a, b) == a) return;
  }
}

}  // namespace inventor_cuda::algorithms
