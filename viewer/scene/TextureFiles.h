#pragma once

namespace viewer {

/// Lets Texture2 and VRML's ImageTexture read PNG, JPEG and TIFF files, for which Coin would need the simage library.
void readTexturesThroughOurFormats();

}  // namespace viewer
