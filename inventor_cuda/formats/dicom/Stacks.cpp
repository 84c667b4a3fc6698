#include "inventor_cuda/formats/dicom/Stacks.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "inventor_cuda/formats/images/Orientation.h"
#include "inventor_cuda/formats/io/Decoders.h"
#include "inventor_cuda/formats/io/Words.h"

namespace inventor_cuda::dicom {
namespace {

using Frames = std::vector<std::vector<Slice>>;

bool runAlike(const Plane& a, const Plane& b) {
  const auto isNear = [](const Vector& one, const Vector& other) {
    return lengthOf(one - other) < 1e-3 * lengthOf(one);
  };
  return isNear(a.alongRow, b.alongRow) && isNear(a.alongColumn, b.alongColumn);
}

/// The slices of each depth, in the order in which they were taken.
Frames byDepth(std::vector<Slice> slices) {
  const double room = lengthOf(slices[0].plane->alongRow) / 50;
  std::ranges::stable_sort(slices, {}, &Slice::depth);
  Frames places;
  for (const Slice& slice : slices) {
    if (places.empty() || slice.depth - places.back().back().depth > room) places.emplace_back();
    places.back().push_back(slice);
  }
  for (std::vector<Slice>& place : places) {
    std::ranges::stable_sort(place, {}, [](const Slice& slice) {
      return std::tuple(slice.plane->time, slice.file->header.acquisition, slice.file->header.number,
                        slice.plane->frame);
    });
  }
  return places;
}

template <class Key>
Frames groupedBy(const std::vector<Slice>& slices, const Key& keyOf) {
  std::map<double, std::vector<Slice>> groups;
  for (const Slice& slice : slices) groups[keyOf(slice)].push_back(slice);
  Frames frames;
  for (auto& [key, group] : groups) {
    std::ranges::stable_sort(group, {}, &Slice::depth);
    frames.push_back(std::move(group));
  }
  return frames;
}

void addPlanes(const File& file, std::vector<Stack>& stacks) {
  for (const Plane& plane : file.header.planes) {
    auto stack = std::ranges::find_if(stacks, [&](const Stack& one) {
      return one.slices[0].plane->kind == plane.kind && runAlike(*one.slices[0].plane, plane);
    });
    if (stack == stacks.end()) stack = stacks.emplace(stack);
    const Plane& first = stack->slices.empty() ? plane : *stack->slices[0].plane;
    stack->slices.push_back({&file, &plane, dot(plane.corner, first.normal())});
  }
}

/// Some scanners number their files at random. If the order of the key differs between positions, sort by the key.
template <class Key>
bool alignBy(Frames& places, const Key& keyOf) {
  const auto ranksIn = [&](const std::vector<Slice>& place) {
    std::vector<std::size_t> ranks(place.size());
    std::iota(ranks.begin(), ranks.end(), 0);
    std::ranges::stable_sort(ranks, {}, [&](std::size_t index) { return keyOf(place[index]); });
    return ranks;
  };
  if (std::ranges::all_of(places,
                          [&, first = ranksIn(places[0])](const auto& place) { return ranksIn(place) == first; }))
    return false;
  for (std::vector<Slice>& place : places) std::ranges::stable_sort(place, {}, keyOf);
  return true;
}

void alignVolumes(Frames& places, FileFacts& facts) {
  const auto diffusionOf = [](const Slice& slice) {
    return std::tuple(slice.file->header.acquisition, slice.plane->diffusion);
  };
  const auto phaseOf = [&](const Slice& slice) { return std::pair(diffusionOf(slice), slice.plane->delay); };
  // A delay that repeats or only jitters is no phase of the heartbeat.
  const auto spansBeat = [](const std::vector<Slice>& place) {
    const Frames phases = groupedBy(place, [](const Slice& slice) { return slice.plane->delay; });
    return phases.size() == place.size() && phases.back()[0].plane->delay > 2 * phases[0][0].plane->delay;
  };
  if (std::ranges::all_of(places, spansBeat) ? alignBy(places, phaseOf) : alignBy(places, diffusionOf))
    facts.notices.emplace_back(
        "its instance numbers mix its volumes, so they are in the order of their diffusion and trigger time");
}

/// Splits slices into volumes when their files do not say which volume they belong to.
Frames splitRepeats(const std::vector<Slice>& slices, FileFacts& facts) {
  Frames places = byDepth(slices);
  const auto sizeOf = [](const std::vector<Slice>& place) { return place.size(); };
  const std::size_t count = std::ranges::max(places, {}, sizeOf).size();
  const bool areStrays = count > 1 && 2 * std::ranges::count(places, 1, sizeOf) > std::ssize(places);
  if (areStrays || count * places.size() == slices.size()) {
    if (!areStrays) alignVolumes(places, facts);
    Frames frames(areStrays ? 1 : count);
    for (const std::vector<Slice>& place : places) {
      for (std::size_t frame = 0; frame < frames.size(); ++frame) frames[frame].push_back(place[frame]);
    }
    if (areStrays)
      facts.notices.push_back(
          fmt::format("{} slices repeat the places of others, and were left out", slices.size() - places.size()));
    return frames;
  }
  // Some slices are missing. Going by the order would put the later slices at those positions into the wrong volumes.
  const auto numberOf = [](const Slice& slice) { return slice.file->header.number; };
  for (const Frames& frames :
       {groupedBy(slices, [](const Slice& slice) { return slice.file->header.acquisition; }),
        groupedBy(
            slices,
            [&](const Slice& slice) { return std::floor((numberOf(slice) - 1) / static_cast<double>(places.size())); }),
        groupedBy(slices,
                  [&](const Slice& slice) { return std::fmod(numberOf(slice) - 1, static_cast<double>(count)); })}) {
    const auto hasNoRepeat = [](const std::vector<Slice>& frame) { return byDepth(frame).size() == frame.size(); };
    if (frames.size() == count && std::ranges::all_of(frames, hasNoRepeat)) return frames;
  }
  throw Error(
      fmt::format("its {} slices lie in {} places, and nothing tells which volume each is of; are files missing?",
                  slices.size(), places.size()));
}

/// Whether two acquisitions cover the same depths twice. Two that fill each other's gaps make one volume.
bool scansAgain(const std::vector<Slice>& a, const std::vector<Slice>& b) {
  if (a.size() < 2 || b.size() < 2) return false;
  const double step =
      (a.back().depth - a[0].depth) / static_cast<double>(std::max<std::size_t>(byDepth(a).size() - 1, 1));
  const double thickness = a[0].file->header.thickness;
  return std::min(a.back().depth, b.back().depth) - std::max(a[0].depth, b[0].depth) > 0.25 * step &&
         (thickness == 0 || step < 1.5 * thickness);
}

/// The smallest gap that occurs repeatedly, so that thin slices among thick ones lose nothing.
double stepOf(const std::vector<Slice>& slices) {
  std::vector<double> gaps;
  for (std::size_t index = 1; index < slices.size(); ++index)
    gaps.push_back(slices[index].depth - slices[index - 1].depth);
  std::ranges::sort(gaps);
  const Header& header = slices[0].file->header;
  const auto isOnGrid = [&](const Slice& slice) {
    return std::abs(std::remainder(slice.depth - slices[0].depth, header.thickness)) < 0.1 * header.thickness;
  };
  // A mask leaves out its empty slices.
  if (header.isMask && header.thickness > 0 && gaps[0] > header.thickness / 2 && std::ranges::all_of(slices, isOnGrid))
    return header.thickness;
  const auto repeated =
      header.isMask ? gaps.begin() : std::ranges::adjacent_find(gaps, [](double a, double b) { return b < 1.03 * a; });
  if (repeated == gaps.end()) return gaps[(gaps.size() - 1) / 2];
  // Positions are rounded, so only the mean of such gaps is exact.
  const auto last = std::upper_bound(repeated, gaps.end(), 1.06 * *repeated);
  return std::reduce(repeated, last) / static_cast<double>(last - repeated);
}

/// Returns the step from one slice of the grid to the next.
Vector blendEvenly(const std::vector<Slice>& slices, Grid& grid) {
  const Plane& first = *slices[0].plane;
  const Vector way = slices.back().plane->corner - first.corner;
  const double span = slices.back().depth - slices[0].depth;
  double worst = 0;
  for (std::size_t index = 0; index < slices.size(); ++index) {
    const double share = (slices[index].depth - slices[0].depth) / span;
    worst = std::max(worst, std::abs(share * static_cast<double>(slices.size() - 1) - static_cast<double>(index)));
    if (lengthOf(slices[index].plane->corner - first.corner - way * share) > lengthOf(first.alongRow) / 2) {
      throw Error(fmt::format("its slices lie along no one line: {} is moved to the side",
                              inQuotes(slices[index].file->path.filename().string())));
    }
  }
  // Files round their positions.
  constexpr double rounding = 0.03;
  const bool isMask = slices[0].file->header.isMask != 0;
  const double steps = worst < rounding && !isMask ? static_cast<double>(slices.size() - 1)
                                                   : std::max(std::round(span / stepOf(slices)), 1.0);
  if (steps > 16 * static_cast<double>(slices.size()) + 1024)
    throw Error(fmt::format("its {} slices are too unevenly spread over {:g} mm for one grid", slices.size(), span));
  const double step = span / steps;
  const Slice* near = slices.data();
  for (int index = 0; index <= static_cast<int>(steps); ++index) {
    const double depth = slices[0].depth + index * step;
    while (near + 1 < &slices.back() && near[1].depth <= depth) ++near;
    const Slice* const nearest = depth - near->depth < near[1].depth - depth ? near : near + 1;
    const bool isMet = std::abs(depth - nearest->depth) < (isMask ? 0.5 : rounding) * step;
    grid.isEven &= isMet || isMask;
    grid.blends.push_back(isMet    ? Blend{nearest}
                          : isMask ? Blend{}
                                   : Blend{near, near + 1, (depth - near->depth) / (near[1].depth - near->depth)});
  }
  // No slice of a mask is in two blends, so a count tells whether one was left out.
  if (isMask && std::ranges::count_if(grid.blends, &Blend::near) < std::ssize(slices))
    throw Error("the slices of its segmentation are too unevenly spaced for one grid");
  return way * (1 / steps);
}

}  // namespace

std::vector<Stack> stacksOf(const std::vector<File>& files) {
  std::map<std::tuple<double, std::string, double, std::string>, std::vector<Stack>> series;
  std::set<std::string> seen;
  for (const File& file : files) {
    const Header& header = file.header;
    if (header.planes.empty()) continue;
    // Some programs give all files of a series one identifier.
    const Vector& corner = header.planes[0].corner;
    const std::string identity = fmt::format("{} {} {:g} {:g} {:g} {:g} {:g}", header.series, header.instance,
                                             header.number, header.planes[0].time, corner.x, corner.y, corner.z);
    if (!seen.insert(identity).second && !header.instance.empty()) continue;
    const bool isAlone = header.place == Header::NONE;
    const std::string shape = fmt::format("{} {} {} {} {}", header.width, header.height, header.components,
                                          static_cast<int>(header.place), isAlone ? file.path.string() : "");
    std::vector<Stack>& stacks = series[{header.seriesNumber, header.series, isAlone ? header.number : 0, shape}];
    addPlanes(file, stacks);
  }

  std::vector<Stack> all;
  std::map<std::string, int> uses;
  for (auto& [key, stacks] : series) {
    // Sort by instance number, so that the stacks' names do not depend on the file names.
    std::ranges::stable_sort(stacks, {}, [](const Stack& stack) {
      const auto orderOf = [](const Slice& slice) { return std::pair(slice.file->header.number, slice.plane->frame); };
      return orderOf(std::ranges::min(stack.slices, {}, orderOf));
    });
    for (Stack& stack : stacks) {
      const Header& header = stack.header();
      stack.name =
          fmt::format("{} {}{}{}x{}x{}", exactText(header.seriesNumber), printable(toUtf8(header.name)),
                      stack.isLocalizer() ? " localizer " : " ", header.width, header.height, stack.slices.size());
      if (const int use = ++uses[stack.name]; use > 1) stack.name += fmt::format(" ({})", use);
      all.push_back(std::move(stack));
    }
  }
  return all;
}

Frames framesOf(const Stack& stack, FileFacts& facts) {
  // Group by time first, since the volumes may have moved against each other.
  Frames times = groupedBy(stack.slices, [](const Slice& slice) { return slice.plane->time; });
  const bool areVolumes = times.size() > 1 && times[0].size() > 1 && times[0].back().depth > times[1][0].depth &&
                          times[1].back().depth > times[0][0].depth;
  if (!areVolumes) {
    times = groupedBy(stack.slices, [](const Slice& slice) { return slice.file->header.acquisition; });
    if (std::ranges::adjacent_find(times, scansAgain) == times.end()) return splitRepeats(stack.slices, facts);
  }
  Frames frames;
  for (const std::vector<Slice>& time : times) std::ranges::move(splitRepeats(time, facts), std::back_inserter(frames));
  return frames;
}

Grid gridOf(const std::vector<Slice>& slices) {
  const Plane& first = *slices[0].plane;
  const Header& header = slices[0].file->header;
  Grid grid;
  if (slices.size() == 1) grid.blends = {{slices.data()}};
  const Vector step =
      slices.size() > 1 ? blendEvenly(slices, grid) : first.normal() * (header.thickness > 0 ? header.thickness : 1);
  const std::array columns{first.alongRow, first.alongColumn, step, first.corner};
  for (int column = 0; column < 4; ++column) {
    // Converts from LPS to RAS. Subtracting from 0 avoids a negative zero.
    grid.matrix[0][column] = 0 - columns[column].x;
    grid.matrix[1][column] = 0 - columns[column].y;
    grid.matrix[2][column] = columns[column].z;
  }
  if (header.place != Header::PATIENT)
    grid.matrix = uprightMatrix({header.width, header.height, 1}, 1, {first.alongRow.x, first.alongColumn.y, step.z});
  return grid;
}

}  // namespace inventor_cuda::dicom
