#pragma once

namespace viewer {

/// Lets the stock Texture2 read PNG files, for which Coin would need the simage library.
void readTexturesThroughOurFormats();

}  // namespace viewer
