#pragma once

#include <functional>
#include <unordered_map>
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

/// The same objects, each before those that it leads to. Released in that order, none deletes a long chain.
GraphFold::Objects holdersFirst(const GraphFold::Objects& objects);

}  // namespace inventor_cuda
