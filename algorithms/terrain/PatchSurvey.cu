#include "algorithms/core/ForEach.h"
#include "algorithms/core/QuickMath.h"
#include "algorithms/terrain/PatchTree.h"

namespace inventor_cuda::algorithms {
namespace {

constexpr int verticesOfChildren = 2 * patchCells + 1;

/// A thread takes a column of one node's vertices, so that a warp reads rows.
struct SurveyColumn {
  PORTABLE void operator()(std::int64_t thread, std::int64_t row, std::int64_t /*z*/) const {
    const int column = static_cast<int>(thread) / verticesOfChildren;
    const int step = static_cast<int>(thread) % verticesOfChildren;
    const auto along = [&](int node, int vertex, int last) {
      return lesserOf((2 * patchCells * node + vertex) * stride, last);
    };
    const auto shareOf = [](int place, int from, int to) {
      return to > from ? quickQuotient(static_cast<float>(place - from), static_cast<float>(to - from)) : 0;
    };
    const int x = along(column, step, lastX);
    const int left = along(column, step & ~1, lastX);
    const int right = along(column, step + (step & 1), lastX);
    const float across = shareOf(x, left, right);
    float low = INFINITY;
    float high = -INFINITY;
    float error = 0;
    bool hasHole = false;
    NO_UNROLL
    for (int vertex = 0; vertex < verticesOfChildren; ++vertex) {
      const int y = along(static_cast<int>(row), vertex, lastY);
      const float level = levels.at(x, y);
      hasHole |= std::isnan(level);
      low = quickLesser(low, level);
      high = quickGreater(high, level);
      const int bottom = along(static_cast<int>(row), vertex & ~1, lastY);
      const int top = along(static_cast<int>(row), vertex + (vertex & 1), lastY);
      const float up = shareOf(y, bottom, top);
      // The diagonal rises to the right. Only the cells at the far sides are not square.
      const float first = levels.at(left, bottom);
      float coarse = first + (levels.at(right, top) - first) * lesserOf(across, up);
      if (across != up)
        coarse += (levels.at(across > up ? right : left, across > up ? bottom : top) - first) * std::abs(across - up);
      error = quickGreater(error, std::abs(level - coarse));
    }
    PatchSurvey& survey = surveys[row * columns + column];
    const auto raise = [](std::uint32_t& word, std::uint32_t value) {
      if (value > peek(word)) raiseAtomically(word, value);
    };
    raise(survey.negatedLow, PatchSurvey::wordOf(-low));
    raise(survey.high, PatchSurvey::wordOf(high));
    raise(survey.error, PatchSurvey::wordOf(error));
    if (hasHole) poke(survey.hasHole, 1);
  }

  LevelsOfHeights levels;
  int stride;  ///< The stride of the node's children.
  int lastX;
  int lastY;
  int columns;
  PatchSurvey* surveys;
};

}  // namespace

void surveyPatches(Stream stream, const Heights& heights, int level, int columns, int rows, PatchSurvey* surveys) {
  const auto& [first, size] = heights.vertices;
  forEach(stream, {std::int64_t{columns} * verticesOfChildren, rows, 1},
          SurveyColumn{LevelsOfHeights(heights, first), 1 << (level - 1), static_cast<int>(size[0] - 1),
                       static_cast<int>(size[1] - 1), columns, surveys});
}

}  // namespace inventor_cuda::algorithms
