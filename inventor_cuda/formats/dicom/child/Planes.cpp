#include "inventor_cuda/formats/dicom/child/Planes.h"

#include <fmt/format.h>
#include <gdcmUIDs.h>

#include "inventor_cuda/formats/dicom/child/Elements.h"
#include "inventor_cuda/formats/dicom/child/Pixels.h"
#include "inventor_cuda/formats/io/ByteOrder.h"

namespace inventor_cuda::dicom {
namespace {

enum Tag : std::uint32_t {
  STORED_CLASS = 0x0002'0002,
  IMAGE_TYPE = 0x0008'0008,
  INSTANCE_UID = 0x0008'0018,
  MODALITY = 0x0008'0060,
  CODE_VALUE = 0x0008'0100,
  FRAME_TYPE = 0x0008'9007,
  COMPLEX_PART = 0x0008'9208,
  SEQUENCE_NAME = 0x0018'0024,
  SLICE_THICKNESS = 0x0018'0050,
  ECHO_NUMBER = 0x0018'0086,
  SLICE_SPACING = 0x0018'0088,
  TRIGGER_TIME = 0x0018'1060,
  IMAGER_SPACING = 0x0018'1164,
  CONVOLUTION_KERNEL = 0x0018'1210,
  PULSE_SEQUENCE_NAME = 0x0018'9005,
  GRADIENTS = 0x0018'9076,
  ECHO_TIME = 0x0018'9082,
  B_VALUE = 0x0018'9087,
  GRADIENT_DIRECTION = 0x0018'9089,
  STUDY_UID = 0x0020'000d,
  SERIES_UID = 0x0020'000e,
  SERIES_NUMBER = 0x0020'0011,
  ACQUISITION_NUMBER = 0x0020'0012,
  INSTANCE_NUMBER = 0x0020'0013,
  POSITION = 0x0020'0032,
  ORIENTATION = 0x0020'0037,
  TEMPORAL_IDENTIFIER = 0x0020'0100,
  SLICE_LOCATION = 0x0020'1041,
  TEMPORAL_INDEX = 0x0020'9128,
  TRIGGER_DELAY = 0x0020'9153,
  PIXEL_SPACING = 0x0028'0030,
  ASPECT_RATIO = 0x0028'0034,
  WINDOW_CENTER = 0x0028'1050,
  WINDOW_WIDTH = 0x0028'1051,
  INTERCEPT = 0x0028'1052,
  SLOPE = 0x0028'1053,
  RESCALE_TYPE = 0x0028'1054,
  REAL_UNITS = 0x0040'08ea,
  REAL_MAPPINGS = 0x0040'9096,
  REAL_INTERCEPT = 0x0040'9224,
  REAL_SLOPE = 0x0040'9225,
  DETECTORS = 0x0054'0022,
  BEAT_OF_FRAMES = 0x0054'0060,
  SLOT_OF_FRAMES = 0x0054'0070,
  SLICE_OF_FRAMES = 0x0054'0080,
  PET_UNITS = 0x0054'1001,
  SEGMENT_NUMBER = 0x0062'000b,
  DOSE_UNITS = 0x3004'0002,
  DOSE_OFFSETS = 0x3004'000c,
  DOSE_SCALING = 0x3004'000e,
  SHARED_GROUPS = 0x5200'9229,
  FRAME_GROUPS = 0x5200'9230,
};

/// The functional groups that are read: of a frame's content, place, direction, measures, window, scale, echo, type,
/// segment, diffusion, heartbeat and quantities.
constexpr std::array<std::uint32_t, 12> groupTags{0x0020'9111, 0x0020'9113, 0x0020'9116, 0x0028'9110,
                                                  0x0028'9132, 0x0028'9145, 0x0018'9114, 0x0018'9226,
                                                  0x0062'000a, 0x0018'9117, 0x0018'9118, REAL_MAPPINGS};

/// 0 if the maker has no block in that group.
std::uint32_t privateTag(const gdcm::DataSet& set, std::uint32_t group, std::string_view maker, std::uint32_t element) {
  for (std::uint32_t block = 0x10; block < 0x20; ++block) {
    if (textIn(set, group << 16 | block) == maker) return group << 16 | block << 8 | element;
  }
  return 0;
}

/// An enhanced file has in functional groups what a classic file has at the top level.
void flattenInto(gdcm::DataSet& flat, const gdcm::DataSet& groups) {
  const auto add = [&](std::uint32_t tag) {
    const gdcm::DataSet group = firstItemIn(groups, tag);
    for (const gdcm::DataElement& element : group.GetDES()) {
      if (element.GetTag().GetGroup() >= 8 && (element.GetTag().GetGroup() == 0x2005 || tag >> 16 != 0x2005))
        flat.Replace(element);
    }
  };
  std::ranges::for_each(groupTags, add);
  if (const std::uint32_t tag = privateTag(groups, 0x2005, "Philips MR Imaging DD 005", 0x0f)) add(tag);
}

/// Returns whether the set gives a place in the patient.
bool locate(Plane& plane, const gdcm::DataSet& set) {
  std::vector<double> spacing{1, 1};
  for (const Tag tag : {ASPECT_RATIO, IMAGER_SPACING, PIXEL_SPACING}) {
    const std::vector<double> given = numbersIn(set, tag);
    if (given.size() == 2 && given[0] > 0 && given[1] > 0)
      spacing = tag == ASPECT_RATIO ? std::vector{given[0] / given[1], 1.0} : given;
  }
  const std::vector<double> corner = numbersIn(set, POSITION);
  const std::vector<double> ways = numbersIn(set, ORIENTATION);
  if (corner.size() == 3 && ways.size() == 6) {
    plane.corner = {corner[0], corner[1], corner[2]};
    plane.alongRow = Vector{ways[0], ways[1], ways[2]} * spacing[1];
    plane.alongColumn = Vector{ways[3], ways[4], ways[5]} * spacing[0];
    if (std::isfinite(plane.normal().x)) return true;
  }
  plane.corner = {};
  plane.alongRow = {spacing[1], 0, 0};
  plane.alongColumn = {0, spacing[0], 0};
  return false;
}

/// A parametric map has no rescaling, and gives its physical values by a real-world value mapping instead.
void mapToQuantities(Plane& plane, const gdcm::DataSet& set) {
  const double slope = numberIn(set, REAL_SLOPE, 0);
  if (!std::isnormal(slope) || plane.slope != 1 || plane.intercept != 0) return;
  plane.slope = slope;
  plane.intercept = numberIn(set, REAL_INTERCEPT, 0);
  for (double* end : {&plane.windowLow, &plane.windowHigh}) *end = *end * slope + plane.intercept;
  if (const std::string unit = textIn(firstItemIn(set, REAL_UNITS), CODE_VALUE); !unit.empty())
    plane.unit = unit == "1" ? "" : unit;
}

void setTimes(Plane& plane, const gdcm::DataSet& set) {
  plane.time = numberIn(set, TEMPORAL_INDEX, numberIn(set, TEMPORAL_IDENTIFIER, 0));
  try {
    std::vector<double> way = numbersIn(set, GRADIENT_DIRECTION);
    if (way.empty()) way = numbersIn(firstItemIn(set, GRADIENTS), GRADIENT_DIRECTION);
    plane.diffusion = {numberIn(set, B_VALUE, 0)};
    if (way.size() == 3) std::ranges::copy(way, plane.diffusion.begin() + 1);
    std::ranges::replace_if(plane.diffusion, [](double number) { return !std::isfinite(number); }, 0);
    const double delay = numberIn(set, TRIGGER_DELAY, numberIn(set, TRIGGER_TIME, 0));
    plane.delay = std::isfinite(delay) ? delay : 0;
  } catch (const Error&) {
    // The instance numbers then give the order.
    plane.diffusion = {};
  }
}

void setQuantities(Plane& plane, const gdcm::DataSet& set, const std::string& modality, bool isRescaled) {
  if (isRescaled) {
    plane.slope = numberIn(set, modality == "RTDOSE" ? DOSE_SCALING : SLOPE, 1);
    plane.intercept = numberIn(set, INTERCEPT, 0);
    if (plane.slope == 0) plane.slope = 1;
  }
  try {
    const double width = std::max(numberIn(set, WINDOW_WIDTH, 0), 0.0);
    plane.windowLow = numberIn(set, WINDOW_CENTER, 0) - width / 2;
    plane.windowHigh = plane.windowLow + width;
  } catch (const Error&) {
    // Ignore a damaged window, since the samples do not depend on it.
    plane.windowLow = plane.windowHigh = 0;
  }
  plane.unit = textIn(set, modality == "PT" ? PET_UNITS : modality == "RTDOSE" ? DOSE_UNITS : RESCALE_TYPE);
  if (modality == "CT" && plane.unit.empty() && !bytesIn(set, INTERCEPT).empty()) plane.unit = "HU";
  if (plane.unit == "US" || plane.unit == "normalized") plane.unit.clear();

  // Philips rescales each image for display. Its private scale and offset give values that compare between scans.
  const std::uint32_t tag = privateTag(set, 0x2005, "Philips MR Imaging DD 001", 0x0d);
  const double scale = tag != 0 && isRescaled ? numberIn(set, tag + 1, 0, gdcm::VR::FL) : 0;
  if (!std::isnormal(scale)) {
    if (isRescaled && modality != "CT" && modality != "PT") mapToQuantities(plane, set);
    return;
  }
  const double offset = numberIn(set, tag, 0, gdcm::VR::FL);
  for (double* end : {&plane.windowLow, &plane.windowHigh})
    *end = ((*end - plane.intercept) / plane.slope - offset) / scale;
  if (std::abs(plane.slope * scale - 1) > 1e-3) plane.unit.clear();
  plane.slope = 1 / scale;
  plane.intercept = -offset / scale;
}

std::string kindOf(const gdcm::DataSet& set) {
  const std::string type = textIn(set, bytesIn(set, FRAME_TYPE).empty() ? IMAGE_TYPE : FRAME_TYPE);
  return fmt::format("{} {} {} {:g} {:g}", type, textIn(set, COMPLEX_PART), textIn(set, ECHO_NUMBER),
                     numberIn(set, ECHO_TIME, 0), numberIn(set, SEGMENT_NUMBER, 0));
}

/// The series description is left out: people type patients' names into it, in too many spellings to filter.
std::string nameOfSeries(const gdcm::DataSet& set) {
  std::string name = textIn(set, MODALITY);
  for (const Tag tag : {SEQUENCE_NAME, PULSE_SEQUENCE_NAME, CONVOLUTION_KERNEL}) {
    const std::string text = textIn(set, tag);
    if (!text.empty()) name += ' ' + text.substr(0, text.find('\\'));
  }
  return name;
}

/// Whether the file's SOP class requires pixels.
bool isOfImageClass(const gdcm::File& file) {
  gdcm::UIDs known;
  const std::string uid = textIn(file.GetHeader(), STORED_CLASS);
  return known.SetFromUID(uid.c_str()) && std::string_view(known.GetName()).find("Image Storage") != std::string::npos;
}

/// The elements that apply to all frames.
gdcm::DataSet sharedElementsOf(const gdcm::DataSet& set) {
  gdcm::DataSet shared = set;
  const gdcm::DataSet mapping = firstItemIn(set, REAL_MAPPINGS);
  for (const gdcm::DataElement& element : mapping.GetDES()) shared.Replace(element);
  flattenInto(shared, firstItemIn(set, SHARED_GROUPS));
  const gdcm::DataSet detector = firstItemIn(set, DETECTORS);
  for (const Tag tag : {POSITION, ORIENTATION}) {
    if (!bytesIn(detector, tag).empty()) shared.Replace(detector.GetDataElement(gdcm::Tag(tag)));
  }
  return shared;
}

/// Gives the last plane a depth if it has no place, and returns the step from one frame to the next.
double stack(Header& header, const gdcm::DataSet& set, bool isPlaced, bool isSlice) {
  const double given = numberIn(set, SLICE_SPACING, numberIn(set, SLICE_THICKNESS, 0));
  const double step = given != 0 ? given : 1;
  header.thickness = std::abs(given);
  if (!isPlaced) {
    header.place = isSlice ? Header::STACK : Header::NONE;
    header.planes.back().corner.z = isSlice ? numberIn(set, SLICE_LOCATION, header.number * step) : 0;
  }
  return step;
}

/// Reads Siemens's private CSA header, a list of named entries whose items are text. GDCM's reader aborts too easily.
std::vector<double> csaNumbers(const gdcm::DataSet& set, std::string_view name) {
  const std::uint32_t tag = privateTag(set, 0x0029, "SIEMENS CSA HEADER", 0x10);
  const HeaderBytes csa{tag != 0 ? bytesIn(set, tag) : ""};
  std::vector<double> numbers;
  if (!csa.bytes.starts_with("SV10")) return numbers;
  std::size_t at = 16;
  for (auto entries = csa.at<std::uint32_t>(8); entries > 0 && numbers.empty(); --entries) {
    auto items = csa.at<std::uint32_t>(at + 76);
    const bool isWanted = holdsAt(csa.bytes, at, name) && csa.bytes[at + name.size()] == 0;
    for (at += 84; items > 0; --items) {
      const std::size_t length = csa.at<std::uint32_t>(at + 4);
      const std::string_view text = csa.bytes.substr(std::min(at + 16, csa.bytes.size()), length);
      const std::optional<double> number = parseExactly<double>(trimmed(text.substr(0, text.find('\0'))));
      if (isWanted && number) numbers.push_back(*number);
      at += 16 + (length + 3) / 4 * 4;
    }
  }
  return numbers;
}

/// Siemens puts the slices of a volume side by side in one frame, and positions that frame as if it were one slice.
void splitMosaic(Header& header, const gdcm::DataSet& set) {
  std::vector<double> count = csaNumbers(set, "NumberOfImagesInMosaic");
  if (const std::uint32_t own = privateTag(set, 0x0019, "SIEMENS MR HEADER", 0x0a); count.empty() && own != 0)
    count = numbersIn(set, own, gdcm::VR::US);
  const std::vector<double> way = csaNumbers(set, "SliceNormalVector");
  const bool isPlaced = !count.empty() && way.size() >= 3 && count[0] >= 1 && count[0] <= 4096 && header.thickness > 0;
  if (!isPlaced) throw Error("it is a Siemens mosaic without the private header that places its slices");

  const auto across = static_cast<std::int64_t>(std::ceil(std::sqrt(count[0])));
  header.width = header.frameWidth / across;
  header.height = header.frameHeight / across;
  Plane plane = header.planes[0];
  const Vector first = plane.corner + plane.alongRow * (static_cast<double>(header.frameWidth - header.width) / 2) +
                       plane.alongColumn * (static_cast<double>(header.frameHeight - header.height) / 2);
  plane.time = header.number;
  header.planes.clear();
  for (std::int64_t tile = 0; tile < static_cast<std::int64_t>(count[0]); ++tile) {
    plane.left = tile % across * header.width;
    plane.top = tile / across * header.height;
    plane.corner = first + Vector{way[0], way[1], way[2]} * (static_cast<double>(tile) * header.thickness);
    header.planes.push_back(plane);
  }
}

}  // namespace

Header headerOf(const gdcm::File& file) try {
  const gdcm::DataSet& set = file.GetDataSet();
  const Pixels pixels(file);
  Header header{textIn(set, STUDY_UID),           textIn(set, SERIES_UID),
                textIn(set, INSTANCE_UID),        nameOfSeries(set),
                numberIn(set, SERIES_NUMBER, 0),  numberIn(set, ACQUISITION_NUMBER, 0),
                numberIn(set, INSTANCE_NUMBER, 0)};
  pixels.describe(header);
  if (header.width * header.height == 0) {
    if (set.IsEmpty() || isOfImageClass(file)) throw Error("the file is truncated: its header ends before the image");
    return header;
  }
  constexpr std::int64_t mostFrames = 1 << 19;
  if (pixels.frameCount() > mostFrames) throw Error(fmt::format("it has more than {} frames", mostFrames));

  const std::string modality = textIn(set, MODALITY);
  header.isMask = modality == "SEG" ? 1 : 0;
  const gdcm::DataSet shared = sharedElementsOf(set);
  const std::vector<gdcm::DataSet> groups = itemsIn(set, FRAME_GROUPS);
  const std::vector<double> offsets = numbersIn(set, DOSE_OFFSETS);
  // Nuclear medicine lists what each frame is, counting from 1.
  const std::vector<double> beats = numbersIn(set, BEAT_OF_FRAMES);
  const std::vector<double> slots = numbersIn(set, SLOT_OF_FRAMES);
  const std::vector<double> slices = numbersIn(set, SLICE_OF_FRAMES);
  const bool isTomogram = modality == "CT" || modality == "MR" || modality == "PT" || modality == "RTDOSE" ||
                          !slices.empty() || textIn(set, IMAGE_TYPE).find("RECON TOMO") != std::string::npos;
  header.place = Header::PATIENT;
  for (std::int64_t frame = 0; frame < pixels.frameCount(); ++frame) {
    gdcm::DataSet own = shared;
    if (frame < std::ssize(groups)) flattenInto(own, groups[frame]);
    Plane& plane = header.planes.emplace_back(frame);
    const bool isPlaced = locate(plane, own);
    setQuantities(plane, own, modality, !pixels.hasTable() && header.components == 1);
    header.hasSpacing = static_cast<int>(!bytesIn(own, PIXEL_SPACING).empty() || !bytesIn(own, IMAGER_SPACING).empty());
    plane.kind = kindOf(own);
    setTimes(plane, own);
    const auto ofFrame = [&](const std::vector<double>& numbers, double otherwise) {
      return frame < std::ssize(numbers) ? numbers[frame] - 1 : otherwise;
    };
    plane.time += ofFrame(beats, 0) * 65536 + ofFrame(slots, 0);
    const bool isSlice = isTomogram || !bytesIn(own, SLICE_LOCATION).empty();
    const double step = stack(header, own, isPlaced, isSlice);
    const double depth =
        isSlice && (groups.empty() || !isPlaced) ? ofFrame(slices, static_cast<double>(frame)) * step : 0;
    plane.corner = plane.corner + plane.normal() * (frame < std::ssize(offsets) ? offsets[frame] - offsets[0] : depth);
  }
  if (textIn(set, IMAGE_TYPE).find("MOSAIC") != std::string::npos && pixels.frameCount() == 1) splitMosaic(header, set);
  return header;
} catch (const Error& error) {
  return {.series = textIn(file.GetDataSet(), SERIES_UID), .refusal = error.what()};
}

}  // namespace inventor_cuda::dicom
