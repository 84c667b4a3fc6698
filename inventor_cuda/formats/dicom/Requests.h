#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "algorithms/mesh/Vectors.h"
#include "interop/ElementType.h"

/// What the library asks of the program read-dicom. No answer has anything that names a patient.
namespace inventor_cuda::dicom {

enum class Request {
  DESCRIBE,  ///< Takes a path, and gives a Header.
  READ,      ///< Takes a path, a frame, the frame's size, an offset and a count. Puts those bytes into shared memory.
};

/// In millimetres, towards the patient's left, back and head.
using Vector = algorithms::Double3;

/// One slice: a frame, or a tile of Siemens's mosaic.
struct Plane {
  auto members() {
    return std::tie(frame, left, top, corner, alongRow, alongColumn, slope, intercept, windowLow, windowHigh, time,
                    delay, diffusion, kind, unit);
  }

  Vector normal() const { return cross(alongRow, alongColumn) * (1 / lengthOf(cross(alongRow, alongColumn))); }

  std::int64_t frame = 0;
  std::int64_t left = 0;
  std::int64_t top = 0;
  Vector corner{};  ///< The middle of its first pixel.
  /// From one pixel to the next.
  Vector alongRow{};
  Vector alongColumn{};
  double slope = 1;
  double intercept = 0;
  /// The two are equal if there is no window.
  double windowLow = 0;
  double windowHigh = 0;
  double time = 0;                    ///< The number of its volume, if the file gives one.
  double delay = 0;                   ///< The trigger delay after the heartbeat.
  std::array<double, 4> diffusion{};  ///< The b-value, and its direction.
  /// Distinguishes what one series measures at one position, such as echoes, or magnitude and phase.
  std::string kind;
  std::string unit;
};

struct Header {
  enum Place : int {
    PATIENT,  ///< The planes have positions in the patient.
    STACK,    ///< The planes have only a depth, along z.
    NONE,     ///< The file is a picture or a movie, and no part of a volume.
  };

  auto members() {
    return std::tie(study, series, instance, name, seriesNumber, acquisition, number, place, frameWidth, frameHeight,
                    width, height, components, type, least, most, thickness, hasSpacing, isInverted, isMask, planes,
                    refusal);
  }

  std::string study;
  std::string series;
  std::string instance;
  std::string name;  ///< The series' name, made only from what the scanner writes, never from typed text.
  double seriesNumber = 0;
  double acquisition = 0;
  double number = 0;
  Place place = NONE;
  std::int64_t frameWidth = 0;
  std::int64_t frameHeight = 0;
  std::int64_t width = 0;  ///< Of a plane.
  std::int64_t height = 0;
  /// These four describe the samples that READ gives. Three components are red, green and blue.
  int components = 1;
  ElementType type = ElementType::UINT8;
  double least = 0;
  double most = 0;
  double thickness = 0;  ///< The distance between slices, or 0 if the file gives none.
  int hasSpacing = 0;    ///< Whether the file gives a pixel spacing.
  int isInverted = 0;
  int isMask = 0;
  std::vector<Plane> planes;  ///< None for a report or the like.
  std::string refusal;        ///< Why the file is not read. Only `series` is set then.
};

}  // namespace inventor_cuda::dicom
