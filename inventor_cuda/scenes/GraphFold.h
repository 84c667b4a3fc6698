#pragma once

#include <functional>
#include <unordered_map>
#include <utility>
#include <vector>

class SoFieldContainer;

namespace inventor_cuda {

/// Computes a number for each object of a graph, from the numbers of the objects that it leads to. It visits each
/// object once, and does not recurse.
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
    /// Is called for a link back to an object that is still being visited. Such a link is ignored.
    std::function<void(const SoFieldContainer& object)> noticeCycle;
  };

  explicit GraphFold(Rules rules) : rules_(std::move(rules)) {}

  void add(SoFieldContainer& root);

 private:
  Rules rules_;
  std::unordered_map<const SoFieldContainer*, double> values_;
};

/// Functions for Rules::linksFrom. allLinksFrom() gives the children, the nodes in fields and the sources of
/// connections, and may include nulls.
GraphFold::Objects childrenOf(const SoFieldContainer& object);
GraphFold::Objects allLinksFrom(const SoFieldContainer& object);

}  // namespace inventor_cuda
