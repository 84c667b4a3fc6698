#pragma once

#include <inventor_cuda/Operation.h>

#include <array>

#include "interop/Buffer.h"

/// Ways between a device and the host that take a bounded amount of the host's memory.
namespace inventor_cuda::dataflow {

/// Fills a tile's output from the host a run at a time. On a GPU the next run is read while the last one travels.
class Upload {
 public:
  using Read = std::function<void(const Box& box, void* host)>;

  ~Upload();
  void fill(const Tile& tile, const Read& read, bool isPiecewise = true);

 private:
  struct Stage {
    Buffer memory{MemoryKind::PINNED};
    std::unique_ptr<Event> arrival;
  };

  std::array<Stage, 2> stages_;
  std::size_t next_ = 0;
};

class Download {
 public:
  /// In the order of the part's memory.
  void forEachRun(Stream stream, const Part& part, const std::function<void(const Part&)>& visit);

 private:
  Buffer memory_{MemoryKind::PINNED};
};

/// An array in a temporary file. As an operation it reads that.
class Spill final : public Operation {
 public:
  /// Throws if the disk has too little room.
  explicit Spill(const Layout& layout);
  Spill(const Spill&) = delete;
  ~Spill() override;

  void write(Stream stream, const Part& part);
  /// For UINT32: the part's zeros leave what is there, which at first is 0.
  void overlay(Stream stream, const Part& part);

  Reach reach() const override { return Reach::none(); }
  void run(const Tile& tile) const override;

 private:
  /// Calls `move` as pread() or pwrite() for each run that the box has in the file.
  template <class Move, class Byte>
  void moveBox(const Box& box, Byte* memory, const Move& move) const;

  Layout layout_;
  int file_;
  Download download_;
};

}  // namespace inventor_cuda::dataflow
