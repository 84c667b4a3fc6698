#include "interop/gl/ScreenLayer.h"

#include "interop/gl/Bindings.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "interop/Tally.h"

namespace inventor_cuda {
namespace {

/// The formats to try, the likeliest first. A blit needs the frame's own format, but OpenGL reports only bit counts.
std::vector<GLenum> formatsFor(int depthBits, bool hasStencil) {
  if (depthBits <= 16) return {GL_DEPTH_COMPONENT16};
  std::vector<GLenum> formats{GL_DEPTH_COMPONENT24, GL_DEPTH24_STENCIL8};
  if (depthBits > 24) formats = {GL_DEPTH_COMPONENT32F, GL_DEPTH32F_STENCIL8, GL_DEPTH_COMPONENT32};
  if (hasStencil) std::swap(formats[0], formats[1]);
  return formats;
}

void makeStorage(GLenum format, int samples, int width, int height) {
  if (samples > 0) return glTexImage2DMultisample(GL_TEXTURE_2D_MULTISAMPLE, samples, format, width, height, GL_TRUE);
  const bool hasStencil = format == GL_DEPTH24_STENCIL8 || format == GL_DEPTH32F_STENCIL8;
  const PackedPixels packing;
  glTexImage2D(GL_TEXTURE_2D, 0, static_cast<GLint>(format), width, height, 0,
               hasStencil ? GL_DEPTH_STENCIL : GL_DEPTH_COMPONENT, hasStencil ? GL_UNSIGNED_INT_24_8 : GL_FLOAT,
               nullptr);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
}

}  // namespace

DepthCopy::~DepthCopy() { glDeleteTextures(1, &texture_); }

unsigned DepthCopy::target() const { return samples_ > 0 ? GL_TEXTURE_2D_MULTISAMPLE : GL_TEXTURE_2D; }

void DepthCopy::take(const ScreenRegion& rectangle, int width, int height) {
  const int depthBits = glInteger(GL_DEPTH_BITS);
  const int stencilBits = glInteger(GL_STENCIL_BITS);
  const int samples = glInteger(GL_SAMPLES);
  const std::array wanted{depthBits, stencilBits, samples, width, height};
  if (wanted == madeFor_) return blit(rectangle);

  madeFor_ = {};
  for (const int kept : {GLEW_VERSION_3_2 ? samples : 0, 0}) {
    for (const GLenum format : formatsFor(depthBits, stencilBits > 0)) {
      if (!tryFormat(format, kept, width, height, rectangle)) continue;
      madeFor_ = wanted;
      return tally(&Counters::allocations);
    }
  }
  throw Error(fmt::format("{} refuses to copy a depth buffer of {} bits and {} x {} pixels", glRendererName(),
                          depthBits, width, height));
}

bool DepthCopy::tryFormat(unsigned format, int samples, int width, int height, const ScreenRegion& rectangle) {
  // A texture keeps the target that it was first bound to.
  glDeleteTextures(1, &texture_);
  texture_ = newTextureName();
  samples_ = samples;
  const TextureBinding binding(0, texture_, target());
  clearGlErrors();
  makeStorage(format, samples, width, height);
  blit(rectangle);
  const bool works = glGetError() == GL_NO_ERROR;
  clearGlErrors();
  return works;
}

void DepthCopy::blit(const ScreenRegion& rectangle) const {
  const ScratchFramebuffer copy;
  copy.useNoColors();
  glFramebufferTexture2D(GL_DRAW_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, target(), texture_, 0);
  glBlitFramebuffer(rectangle.x, rectangle.y, rectangle.x + rectangle.width, rectangle.y + rectangle.height, 0, 0,
                    rectangle.width, rectangle.height, GL_DEPTH_BUFFER_BIT, GL_NEAREST);
}

namespace {

constexpr std::size_t pixelBytes = 8;

}  // namespace

void SharedPixels::reserve(int width, int height) {
  if (width <= heldWidth_ && height <= heldHeight_) return;
  width = std::max(width, heldWidth_);
  height = std::max(height, heldHeight_);
  requireTextureFits(width, height);
  unregister();
  heldWidth_ = heldHeight_ = 0;
  const TextureEdit edit(name());
  clearGlErrors();
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RG32UI, width, height, 0, GL_RG_INTEGER, GL_UNSIGNED_INT, nullptr);
  checkGlStorage(pixelBytes * width * height);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
  heldWidth_ = width;
  heldHeight_ = height;
  tally(&Counters::allocations);
}

void SharedPixels::use(int columns, int rows) {
  columns_ = columns;
  rows_ = rows;
}

std::size_t SharedPixels::usedBytes() const { return pixelBytes * columns_ * rows_; }

std::size_t SharedPixels::heldBytes() const { return pixelBytes * heldWidth_ * heldHeight_; }

void SharedPixels::upload(const void* host) {
  const TextureEdit edit(name());
  glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, columns_, rows_, GL_RG_INTEGER, GL_UNSIGNED_INT, host);
}

void SharedPixels::download(void* host) {
  const ScratchFramebuffer source;
  glFramebufferTexture2D(GL_DRAW_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, name(), 0);
  source.readToo();
  const PackedPixels packing;
  glReadPixels(0, 0, columns_, rows_, GL_RG_INTEGER, GL_UNSIGNED_INT, host);
  tally(&Counters::bytesToHost, static_cast<std::int64_t>(usedBytes()));
}

namespace {

constexpr const char* singleSample = R"(
uniform sampler2D depths;
float depthAt(ivec2 pixel, int which) { return texelFetch(depths, pixel, 0).r; }
)";

constexpr const char* manySamples = R"(
uniform sampler2DMS depths;
float depthAt(ivec2 pixel, int which) { return texelFetch(depths, pixel, which).r; }
)";

constexpr const char* readDepthsMain = R"(
uniform int samples, stride, width, height;
out uvec2 words;
out float split;
void main() {
  ivec2 first = ivec2(gl_FragCoord.xy) * stride;
  ivec2 end = min(first + stride, ivec2(width, height));
  float least = 1.0;
  float most = 0.0;
  for (int y = first.y; y < end.y; ++y) {
    for (int x = first.x; x < end.x; ++x) {
      for (int which = 0; which < samples; ++which) {
        float depth = depthAt(ivec2(x, y), which);
        least = min(least, depth);
        most = max(most, depth);
      }
    }
  }
  words = uvec2(vec2(least, most) * 16777216.0);
  split = (least + most) / 2.0;
})";

constexpr const char* showing = R"(
uniform usampler2D pixels;
uniform sampler2D splits;
uniform int left, bottom, stride, isFar, rows;
out vec4 color;
ivec2 block() { return ivec2((gl_FragCoord.xy - vec2(left, bottom)) / float(stride)); }
void show(uint word) {
  if (word == 0u) discard;
  color = vec4((uvec4(word) >> uvec4(0, 8, 16, 24)) & 255u) / 255.0;
}
)";

constexpr const char* plainColorsMain = "void main() { show(texelFetch(pixels, block(), 0).y); }";

constexpr const char* splitColorsMain = R"(
void main() {
  uvec2 words = texelFetch(pixels, block(), 0).xy;
  show(isFar != 0 ? words.y : words.x);
  gl_FragDepth = texelFetch(splits, block(), 0).r;
})";

constexpr const char* fragmentsMain = R"(
void main() {
  ivec2 texel = ivec2(gl_FragCoord.xy) - ivec2(left, bottom);
#ifdef SAMPLES
  texel = texel * ivec2(2, rows) + ivec2(gl_SampleID & 1, gl_SampleID >> 1);
#endif
  uvec2 words = texelFetch(pixels, texel, 0).xy;
  show(words.y);
  gl_FragDepth = float(words.x) / 16777216.0;
})";

const PixelProgram& programIn(std::optional<PixelProgram>& slot, const char* main, const char* start = "") {
  if (!slot) slot.emplace(130, std::string(start) + showing + main, std::initializer_list<const char*>{"color"});
  return *slot;
}

}  // namespace

ScreenLayer::~ScreenLayer() { glDeleteTextures(1, &splits_); }

void ScreenLayer::begin(const ScreenRegion& region, int samples) {
  const GlViewport viewport = glViewportNow();
  const int across = std::min(samples, 2);
  pixels_.reserve(viewport[2] * across, viewport[3] * samples / across);
  pixels_.use(region.columns() * across, region.rows() * samples / across);
  samples_ = samples;
  rectangle_ = {viewport[0] + region.x, viewport[1] + region.y, region.width, region.height, region.stride};
  hasTwoDepths_ = false;
}

bool ScreenLayer::readDepths() {
  if (glIsEnabled(GL_DEPTH_TEST) == GL_FALSE || glInteger(GL_DEPTH_BITS) == 0) return false;
  copyDepths(true);
  return true;
}

void ScreenLayer::rereadDepths() {
  if (hasTwoDepths_) copyDepths(false);
}

void ScreenLayer::copyDepths(bool writesPixels) {
  const FlatDrawing flat;
  glDisable(GL_SCISSOR_TEST);
  glDisable(GL_BLEND);
  glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
  glDepthMask(GL_TRUE);
  DepthCopy& depths = depths_ ? *depths_ : depths_.emplace();
  depths.take(rectangle_, pixels_.heldWidth(), pixels_.heldHeight());

  const bool hasSamples = depths.samples() > 0;
  std::optional<PixelProgram>& reader = depthReaders_[hasSamples ? 1 : 0];
  if (!reader) {
    reader.emplace(hasSamples ? 150 : 130, std::string(hasSamples ? manySamples : singleSample) + readDepthsMain,
                   std::initializer_list<const char*>{"words", "split"});
  }
  hasTwoDepths_ = hasSamples || rectangle_.stride > 1;
  if (hasTwoDepths_) reserveSplits();
  const ScratchFramebuffer target;
  glFramebufferTexture2D(GL_DRAW_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, pixels_.name(), 0);
  if (hasTwoDepths_) glFramebufferTexture2D(GL_DRAW_FRAMEBUFFER, GL_COLOR_ATTACHMENT1, GL_TEXTURE_2D, splits_, 0);
  const std::array<GLenum, 2> attachments{writesPixels ? GL_COLOR_ATTACHMENT0 : GLenum{GL_NONE}, GL_COLOR_ATTACHMENT1};
  glDrawBuffers(hasTwoDepths_ ? 2 : 1, attachments.data());
  const TextureBinding source(0, depths.name(), depths.target());
  reader->run(0, 0, rectangle_.columns(), rectangle_.rows(),
              {{"samples", hasSamples ? depths.samples() : 1},
               {"stride", rectangle_.stride},
               {"width", rectangle_.width},
               {"height", rectangle_.height}});
}

void ScreenLayer::reserveSplits() {
  const std::array size{pixels_.heldWidth(), pixels_.heldHeight()};
  if (size == splitsSize_) return;
  if (splits_ == 0) splits_ = newTextureName();
  const TextureEdit edit(splits_);
  clearGlErrors();
  glTexImage2D(GL_TEXTURE_2D, 0, GL_R32F, size[0], size[1], 0, GL_RED, GL_FLOAT, nullptr);
  checkGlStorage(sizeof(float) * size[0] * size[1]);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
  splitsSize_ = size;
  tally(&Counters::allocations);
}

void ScreenLayer::showColors() {
  const FlatDrawing flat;
  glEnable(GL_BLEND);
  if (!hasTwoDepths_) {
    glDisable(GL_DEPTH_TEST);
    return run(programIn(plainColors_, plainColorsMain), true);
  }
  const TextureBinding splits(1, splits_);
  glDepthMask(GL_FALSE);
  for (const bool isFar : {false, true}) {
    glDepthFunc(isFar ? GL_LESS : GL_GEQUAL);
    run(programIn(splitColors_, splitColorsMain), isFar);
  }
}

void ScreenLayer::showFragments(bool isOpaque) {
  const FlatDrawing flat;
  isOpaque ? glDisable(GL_BLEND) : glEnable(GL_BLEND);
  constexpr const char* forSamples = "#extension GL_ARB_sample_shading : require\n#define SAMPLES";
  run(samples_ > 1 ? programIn(sampleFragments_, fragmentsMain, forSamples) : programIn(fragments_, fragmentsMain),
      false);
}

void ScreenLayer::run(const PixelProgram& program, bool isFar) const {
  const TextureBinding source(0, pixels_.name());
  glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
  program.run(rectangle_.x, rectangle_.y, rectangle_.width, rectangle_.height,
              {{"splits", 1},
               {"left", rectangle_.x},
               {"bottom", rectangle_.y},
               {"stride", rectangle_.stride},
               {"rows", samples_ / 2},
               {"isFar", isFar ? 1 : 0}});
}

}  // namespace inventor_cuda
