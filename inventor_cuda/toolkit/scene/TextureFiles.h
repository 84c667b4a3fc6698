#pragma once

namespace inventor_cuda::toolkit {

/// Lets Texture2 and VRML's ImageTexture read PNG, JPEG and TIFF files, for which Coin would need the simage library.
void readTexturesThroughOurFormats();

/// Coin reads a VRML texture only after a frame has wanted it. Returns whether there was one to read.
bool readDelayedTextures();

}  // namespace inventor_cuda::toolkit
