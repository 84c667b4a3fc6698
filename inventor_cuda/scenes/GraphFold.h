#pragma once

#include <functional>
#include <unordered_map>
#include <utility>
#include <vector>

class SoFieldContainer;

namespace inventor_cuda {

/// A number for each object of a graph, from those of the objects that it leads to. It visits each once, and does not
/// recurse.
class GraphFold {
 public:
  using Objects = std::vector<SoFieldContainer*>;
  struct Below {
    double sum = 0;
    double most = 0;
  };
  struct Rules {
    Objects (*linksFrom)(const SoFieldContainer& object);
    std::function<double(SoFieldContainer& object, Below below)> valueOf;
    /// Is told of a link back to an object whose value waits for this one. Such a link counts for nothing.
    std::function<void(const SoFieldContainer& object)> noticeCycle;
  };

  explicit GraphFold(Rules rules) : rules_(std::move(rules)) {}

  void add(SoFieldContainer& root);

 private:
  Rules rules_;
  std::unordered_map<const SoFieldContainer*, double> values_;
};

/// Links for it. The second has the children, the nodes in fields and the sources of connections, and may hold nulls.
GraphFold::Objects childrenOf(const SoFieldContainer& object);
GraphFold::Objects allLinksFrom(const SoFieldContainer& object);

}  // namespace inventor_cuda
