#include "inventor_cuda/drawing/TerrainShaders.h"

#include "interop/gl/Gl.h"

#include <fmt/format.h>

#include "algorithms/terrain/PatchTree.h"

namespace inventor_cuda {
namespace {

static_assert(algorithms::patchCells == 16);

constexpr const char* vertexStart = R"(
layout(location = 0) in vec2 corner;
layout(location = 6) in vec4 piece;  // A Patch's x, y, stride and coarserSides.
layout(location = 7) in vec3 skirt;   // Its skirtSide, skirtDrop and skirtReach.
uniform sampler2D levels;
uniform mat4 toEye, toObject, toTexture;  // From places less the pivot, which lies near the eye.
uniform vec2 first, last, pivot;
uniform float away;  // The way that skirts hang, in levels.
out vec2 texel;
out vec3 eye;
out float isSkirt;
void main() {
  vec2 at = corner;
  vec3 hem = vec3(0.0);
  int wall = int(skirt.x), coarser = int(piece.w);
#ifdef SKIRTS
  if (wall != 0) {
    vec2 outwards = vec2(wall == 2, wall == 8) - vec2(wall == 1, wall == 4);
    if ((wall < 4 ? at.x : at.y) > 0.0) hem = vec3(outwards * skirt.z, away * skirt.y);
    float side = (wall & 5) != 0 ? 0.0 : 16.0;
    at = wall < 4 ? vec2(side, at.y) : vec2(at.x, side);
  }
#endif
  isSkirt = float(wall != 0);
  int sides = coarser & (int(at.x == 0.0) + 2 * int(at.x == 16.0) + 4 * int(at.y == 0.0) + 8 * int(at.y == 16.0));
  at -= mod(at, 2.0) * vec2((sides & 12) != 0, (sides & 3) != 0);
  at = min(piece.xy + at * piece.z, last);
  texel = (first + at + 0.5) / vec2(textureSize(levels, 0));
  vec4 place = vec4(vec3(at - pivot, texelFetch(levels, ivec2(first + ceil(at)), 0).r) + hem, 1.0);
  vec4 inEye = toEye * place;
  eye = inEye.xyz;
  gl_ClipVertex = inEye;
  gl_Position = gl_ProjectionMatrix * inEye;
)";

constexpr const char* fragmentStart = R"(
uniform sampler2D normals, colors;
uniform sampler2D image0, image1, image2, image3, image4, image5, image6, image7;
uniform mat3 normalsToEye;
uniform vec4 tint;
uniform bool isSeenFromBelow;
in vec2 texel;
in vec3 eye;
in float isSkirt;
out vec4 color;
void main() {
  // Holes have no share in a mean.
  vec4 found = texture(normals, texel);
  float perShare = 1.0 / max(found.a, 0.002);
  color = tint;
)";

/// A mipmap's mean normal is not normalised: being shorter, it takes as much light as the normals that it replaces.
constexpr const char* lightingStart = R"(
  vec3 normal = normalsToEye * ((found.xyz * 255.0 - 128.0) * (perShare / 127.0));
  vec3 sum = gl_FrontMaterial.emission.rgb + gl_FrontMaterial.ambient.rgb * gl_LightModel.ambient.rgb;
  vec3 way;
  float share, facing;
)";

std::string glslOf(const algorithms::Appearance::Lamp& lamp, bool isShiny) {
  const std::string light = fmt::format("gl_LightSource[{}].", lamp.index);
  std::string text = fmt::format("way = normalize({}position.xyz); share = 1.0;\n", light);
  if (lamp.isLocal) {
    text = fmt::format(
        "way = {0}position.xyz / {0}position.w - eye; share = length(way); way /= share;\n"
        "share = 1.0 / ({0}constantAttenuation + share * ({0}linearAttenuation + share * {0}quadraticAttenuation));\n",
        light);
  }
  if (lamp.isSpot) {
    text += fmt::format(
        "facing = -dot(way, normalize({0}spotDirection));\n"
        "share *= facing < {0}spotCosCutoff ? 0.0 : pow(max(facing, 1e-30), {0}spotExponent);\n",
        light);
  }
  text += fmt::format(
      "facing = max(dot(normal, way), 0.0);\n"
      "sum += share * ({0}ambient.rgb * gl_FrontMaterial.ambient.rgb + facing * {0}diffuse.rgb * color.rgb);\n",
      light);
  if (!isShiny) return text;
  return text +
         fmt::format(
             "if (facing > 0.0) sum += share * {}specular.rgb * gl_FrontMaterial.specular.rgb * "
             "pow(max(dot(normalize(normal), normalize(way + vec3(0, 0, 1))), 1e-30), gl_FrontMaterial.shininess);\n",
             light);
}

std::string fogGlsl() {
  const GLint mode = glInteger(GL_FOG_MODE);
  const char* const clearness = mode == GL_LINEAR ? "(gl_Fog.end - abs(eye.z)) * gl_Fog.scale"
                                : mode == GL_EXP  ? "exp(-gl_Fog.density * abs(eye.z))"
                                                  : "exp(-pow(gl_Fog.density * abs(eye.z), 2.0))";
  return fmt::format("color.rgb = mix(gl_Fog.color.rgb, color.rgb, clamp({}, 0.0, 1.0));\n", clearness);
}

}  // namespace

TerrainShaders::TerrainShaders(const algorithms::Appearance& appearance, int units, bool hasColors, bool hasSkirts)
    : vertex(fmt::format("{}{}", hasSkirts ? "#define SKIRTS" : "", vertexStart)), fragment(fragmentStart) {
  if (hasColors) fragment += "color *= min(texture(colors, texel) * perShare, 1.0);\n";
  if (appearance.isLit) {
    fragment += lightingStart;
    if (appearance.lightsBack) fragment += "if (isSkirt > 0.5 ? isSeenFromBelow : !gl_FrontFacing) normal = -normal;\n";
    for (int index = 0; index < appearance.lampCount; ++index)
      fragment += glslOf(appearance.lamps.at(index), appearance.isShiny);
    fragment += "color.rgb = clamp(sum, 0.0, 1.0);\n";
  }
  const GLint active = units > 0 ? glInteger(GL_ACTIVE_TEXTURE) : 0;
  for (int unit = 0; unit < units; ++unit) addTexture(unit);
  if (units > 0) glActiveTexture(active);
  if (glIsOn(GL_FOG)) fragment += fogGlsl();
  vertex += '}';
  fragment += '}';
}

void TerrainShaders::addTexture(int unit) {
  isExact &= unit < LEVEL_UNIT;
  if (unit >= LEVEL_UNIT) return;
  glActiveTexture(GL_TEXTURE0 + unit);
  isExact &= !glIsOn(GL_TEXTURE_3D) && !glIsOn(GL_TEXTURE_CUBE_MAP) && !glIsOn(GL_TEXTURE_RECTANGLE);
  if (!glIsOn(GL_TEXTURE_2D)) return;

  const std::string index = fmt::format("[{}]", unit);
  const std::string coordinates = "gl_TexCoord" + index;
  vertex += coordinates + " = toTexture * place;\n";
  for (int part = 0; part < 4; ++part) {
    if (!glIsOn(GL_TEXTURE_GEN_S + part)) continue;
    GLint mode = 0;
    glGetTexGeniv(GL_S + part, GL_TEXTURE_GEN_MODE, &mode);
    isExact &= mode == GL_OBJECT_LINEAR || mode == GL_EYE_LINEAR;
    vertex += fmt::format("{}[{}] = dot({}{}{});\n", coordinates, part,
                          mode == GL_EYE_LINEAR ? "inEye, gl_EyePlane" : "toObject * place, gl_ObjectPlane",
                          "STRQ"[part], index);
  }
  vertex += fmt::format("{} = gl_TextureMatrix{} * {};\n", coordinates, index, coordinates);

  GLint mode = 0;
  GLint alphaBits = 0;
  glGetTexEnviv(GL_TEXTURE_ENV, GL_TEXTURE_ENV_MODE, &mode);
  glGetTexLevelParameteriv(GL_TEXTURE_2D, 0, GL_TEXTURE_ALPHA_SIZE, &alphaBits);
  isExact &= mode == GL_MODULATE || mode == GL_DECAL || mode == GL_BLEND || mode == GL_REPLACE;
  fragment += fmt::format("found = textureProj(image{}, {});\n{}", unit, coordinates,
                          mode == GL_DECAL   ? "color.rgb = mix(color.rgb, found.rgb, found.a);\n"
                          : mode == GL_BLEND ? "color = vec4(mix(color.rgb, gl_TextureEnvColor" + index +
                                                   ".rgb, found.rgb), color.a * found.a);\n"
                          : mode != GL_REPLACE ? "color *= found;\n"
                          : alphaBits > 0      ? "color = found;\n"
                                               : "color.rgb = found.rgb;\n");
}

}  // namespace inventor_cuda
