#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "inventor_cuda/scenes/GraphFold.h"

/// Beyond these a scene would crash or hang Coin. docs/scenes.md lists them for users.
namespace inventor_cuda::scene_limits {

/// Coin recurses once a level when it reads, traverses, notifies and deletes.
inline constexpr int depth = 1000;
/// Nodes that one traversal meets, counting each use of a shared one.
inline constexpr int visits = 100'000'000;
/// Notifications that one engine gets for a change, since Coin sends one along each path that leads to the engine.
inline constexpr int notices = 100'000;
/// Steps along ROUTEs, when each is connected and each of their fields changes once.
inline constexpr int routeSteps = 5'000'000;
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

namespace inventor_cuda {

/// Coin allocates for a count of values, or for an image's size, before it reads any of them.
class PromisedValues {
 public:
  void enterFile(std::size_t unpackedBytes);

  /// Coin reads an image's sides as shorts, and then its number of components as an integer.
  void noteShort(short number) { shorts_ = {number, shorts_[0], shorts_[1]}; }
  /// Throws if the integer, which the code at `reader` has asked for, promises more than any of the files can hold.
  void checkInteger(int number, const void* reader);

 private:
  std::size_t mostBytes_ = 0;
  std::array<short, 3> shorts_{};  ///< The latest first.
};

}  // namespace inventor_cuda

class SbName;
class SoInput;
class SoProto;

namespace inventor_cuda {

/// Coin copies a PROTO's body for each use as it reads. So one that uses itself overflows the stack, and those that use
/// each other twice fill the memory.
class ProtoSizes {
 public:
  /// Call this for each name that is read.
  void countWord(const SoInput& in);
  /// Call this for the name before each opening brace. Throws an Error if Coin must not make that node.
  void checkUse(SoInput& in, const SbName& className);

 private:
  std::vector<const SoProto*> unfinished_;  ///< The innermost last.
  std::unordered_map<const SoProto*, double> words_;
};

/// Coin passes a change along every chain of ROUTEs that has no field twice, and twelve fields that all lead to each
/// other have 100 million such chains. This counts them as the ROUTEs are read.
class Routes {
 public:
  /// A name that is defined again stands for another node.
  void noteDefinition(const std::string& node) { ++definitions_[node]; }
  /// The ends are as in the file: node.field. Throws an Error if connecting them would pass a limit.
  void add(const std::string& from, const std::string& to);
  /// Call this when all is read. Throws an Error if later changes of the fields would pass a limit.
  void checkAll();

 private:
  struct Field {
    std::string name;
    std::set<int> targets;
    bool isInChain = false;
  };

  int numberOf(const std::string& end);
  void countChainsFrom(int start);

  std::map<std::string, int> definitions_;
  std::map<std::tuple<std::string, int, std::string>, int> numbers_;
  std::vector<Field> fields_;
  std::int64_t allChains_ = 0;
};

/// Holds objects to the limits of depth, visits and notices. It remembers those that have passed.
class SceneSize {
 public:
  SceneSize();
  SceneSize(const SceneSize&) = delete;
  SceneSize& operator=(const SceneSize&) = delete;

  /// Throws an Error if the object, or one that it leads to, exceeds a limit or holds itself.
  void check(SoFieldContainer& object) { depths_.add(object); }

 private:
  GraphFold visits_;
  GraphFold notices_;
  GraphFold depths_;
};

}  // namespace inventor_cuda
