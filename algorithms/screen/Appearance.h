#pragma once

#include "algorithms/core/QuickMath.h"
#include "algorithms/screen/Viewpoint.h"

namespace inventor_cuda::algorithms {

/// A surface's material and lights, as OpenGL has them. Places and directions are in eye space.
struct Appearance {
  struct Lamp {
    int index;  ///< The number of the OpenGL light.
    bool isLocal;
    Float3 position;  ///< The position, or the unit direction to a light that is not local.
    Float3 ambient;   ///< This and `specular` are already multiplied by the material's colours.
    Float3 diffuse;
    Float3 specular;
    Float3 attenuation;  ///< Constant, linear and quadratic.
    bool isSpot;
    Float3 spotDirection;
    float spotCosine;
    float spotExponent;
  };

  /// OpenGL's colour of a vertex.
  PORTABLE Float3 lit(Float3 place, Float3 normal, Float3 diffuse) const {
    const auto unit = [](Float3 way) { return way * quickInverseRoot(greaterOf(dot(way, way), 1e-30F)); };
    normal = unit(normal);
    Float3 sum = glow;
    NO_UNROLL
    for (int index = 0; index < lampCount; ++index) {
      const Lamp& lamp = lamps[index];
      Float3 toLamp = lamp.position;
      float share = 1;
      if (lamp.isLocal) {
        const float distance = lengthOf(lamp.position - place);
        toLamp = (lamp.position - place) * (1 / distance);
        share = 1 / dot(lamp.attenuation, Float3{1, distance, distance * distance});
      }
      if (lamp.isSpot) {
        const float cosine = -dot(toLamp, lamp.spotDirection);
        share *= cosine < lamp.spotCosine ? 0 : quickPower(cosine, lamp.spotExponent);
      }
      const float facing = dot(normal, toLamp);
      Float3 own = lamp.ambient + lamp.diffuse * diffuse * greaterOf(facing, 0.0F);
      if (isShiny && facing > 0)
        own = own + lamp.specular * quickPower(dot(normal, unit(toLamp + Float3{0, 0, 1})), shininess);
      sum = sum + own * share;
    }
    return {clamped(sum.x, 0.0F, 1.0F), clamped(sum.y, 0.0F, 1.0F), clamped(sum.z, 0.0F, 1.0F)};
  }

  Float3 color{};  ///< For vertices that have none.
  float opacity = 1;
  bool isLit = false;
  bool isShiny = false;
  bool lightsBack = false;
  bool isFrontClockwise = false;
  bool cullsFront = false;
  bool cullsBack = false;
  Float3 glow{};  ///< The emissive colour plus the reflected global ambient light.
  float shininess = 0;
  int lampCount = 0;
  std::array<Lamp, maxLights> lamps{};
};

}  // namespace inventor_cuda::algorithms
