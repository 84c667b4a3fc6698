#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <tuple>
#include <type_traits>

#include "interop/Error.h"

/// What a ChildProcess and its program agree on.
namespace inventor_cuda {

/// The descriptors that the program starts with.
enum ChildDescriptor { CHILD_SOCKET = 3, CHILD_FILE, CHILD_MEMORY, CHILD_DESCRIPTOR_END };

/// The size of the shared memory through which the samples are passed.
inline constexpr std::size_t childMemoryBytes = 16 << 20;

/// Precedes the bytes of each message on the socket.
struct ChildHeader {
  std::uint32_t bytes = 0;
  std::uint32_t isError = 0;  ///< If set, the bytes are the error's text.
};

/// A request or an answer: numbers, strings, vectors, and structures whose members() ties these together.
struct ChildMessage {
  template <class... Values>
  static ChildMessage of(Values... values) {
    ChildMessage message;
    (message.add(values), ...);
    return message;
  }

  /// Throws if the bytes run out, since a child that has read a damaged file may send anything.
  template <class Value>
  Value take() {
    Value value{};
    if constexpr (isPlain<Value>) {
      if (bytes.size() - taken < sizeof(value)) throw Error("the file is damaged, and its reader talks nonsense");
      std::memcpy(&value, bytes.data() + taken, sizeof(value));
      taken += sizeof(value);
    } else if constexpr (requires { value.members(); }) {
      std::apply([&]<class... Members>(Members&... members) { ((members = take<Members>()), ...); }, value.members());
    } else {
      for (auto left = take<std::size_t>(); left > 0; --left) value.push_back(take<typename Value::value_type>());
    }
    return value;
  }

  std::string bytes;
  std::size_t taken = 0;

 private:
  template <class Value>
  static constexpr bool isPlain = std::is_trivial_v<Value>;

  template <class Value>
  void add(Value& value) {
    if constexpr (isPlain<Value>) {
      bytes.append(reinterpret_cast<const char*>(&value), sizeof(value));
    } else if constexpr (requires { value.members(); }) {
      std::apply([&](auto&... members) { (add(members), ...); }, value.members());
    } else {
      const std::size_t count = value.size();
      add(count);
      for (auto& item : value) add(item);
    }
  }
};

}  // namespace inventor_cuda
