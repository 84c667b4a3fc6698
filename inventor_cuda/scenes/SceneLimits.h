#pragma once

#include <cstddef>

/// Beyond these a scene would crash or hang Coin. docs/scenes.md lists them for users.
namespace inventor_cuda::scene_limits {

/// Coin recurses once a level when it reads, traverses, notifies and deletes.
inline constexpr int depth = 1000;
/// Nodes that one traversal meets, counting each use of a shared one.
inline constexpr int visits = 100'000'000;
/// Times that one engine hears of a change, since Coin tells it once for each way that leads there.
inline constexpr int notices = 100'000;
/// Words that the uses of other PROTOs add to one PROTO.
inline constexpr int protoWords = 200'000;
inline constexpr int includedFiles = 100'000;
/// Coin 4.0.0 copies a number into 512 bytes of stack. The largest double has 309 digits.
inline constexpr int numberLength = 400;
/// Coin keeps names in blocks of 64 KiB, and overruns one with a longer name.
inline constexpr int nameLength = 10'000;
/// The Calculator engine recurses once for each term. SoCudaCalculator allows as many characters.
inline constexpr int expressionLength = 20'000;

/// A compressed file may unpack to this much, and to `packingRatio` times its own size more.
inline constexpr std::size_t freelyUnpackedBytes = 64 << 20;
inline constexpr std::size_t packingRatio = 100;

}  // namespace inventor_cuda::scene_limits
