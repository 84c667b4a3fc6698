#pragma once

#include <Inventor/fields/SoSFNode.h>
#include <Inventor/fields/SoSFString.h>
#include <inventor_cuda/DeviceProperties.h>
#include <inventor_cuda/ErrorSource.h>
#include <inventor_cuda/Evaluation.h>
#include <inventor_cuda/ExactField.h>
#include <inventor_cuda/Fields.h>
#include <inventor_cuda/SceneFileIo.h>
#include <inventor_cuda/Statistics.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

/// A node that has an array, which is a function of its fields and inputs. It runs when its output is asked
/// for and a value upstream has changed. It needs no window, traversal or OpenGL context.
///
/// The getters evaluate if need be, and give nothing or false if the node has failed.
class INVENTOR_CUDA_API SoCudaNode : public inventor_cuda::SceneFileIo<SoNode>, public inventor_cuda::ErrorSource {
  SO_NODE_ABSTRACT_HEADER(SoCudaNode);

 public:
  /// The values of `type` fields, which are those of inventor_cuda::ElementType.
  enum Type { UINT8, INT8, UINT16, INT16, UINT32, INT32, FLOAT, DOUBLE, COMPLEX_FLOAT, COMPLEX_DOUBLE };
  /// The values of `meaning`. inventor_cuda::Meaning describes them.
  enum MeaningChoice { AUTO, VALUES, COLORS, CHANNELS, VECTORS, LABELS, TABLE };

  static void initClass();

  SoSFNode context;
  inventor_cuda::ExactMatrix matrix;
  SoSFEnum meaning;
  SoSFString lengthUnit;

  /// It computes nothing, unless the layout depends on the data or on a node that fills its output itself.
  std::optional<inventor_cuda::Layout> getLayout();

  /// The whole array, which must fit the budget. Valid until this node runs again. The values are ready in the order of
  /// getStream().
  std::optional<inventor_cuda::ConstArrayView> getOutput();

  /// Like getOutput(), but the array stays valid and unchanged for as long as it is held: the node's later runs take
  /// other memory. Only a buffer object's array shows later writes. Any thread may release the pointer, which waits for
  /// all work on the device.
  std::shared_ptr<const inventor_cuda::ConstArrayView> holdOutput();

  std::optional<inventor_cuda::Stream> getStream();
  std::optional<inventor_cuda::DeviceProperties> getDevice();
  /// The bytes of the device's budget that new work can take, once all that can be computed again is freed.
  std::size_t getFreeBudget();

  /// This and the next two work in tiles where the array does not fit the budget.
  std::optional<inventor_cuda::Statistics> getStatistics();

  /// Copies the whole output, which must fit into `capacity` bytes.
  bool copyToHost(void* host, std::size_t capacity);

  struct HostCopy {
    inventor_cuda::Layout layout;
    std::vector<std::byte> bytes;
  };
  /// What shapes would draw under an SoCuda::Preview. Nothing if they would draw the output itself.
  std::optional<HostCopy> copyPreview();
  /// A coarse level, for the range and the histogram of an array that is far larger than the budget. Returns nothing
  /// for a smaller array, whose own samples are quick enough to read.
  std::optional<HostCopy> copyOverview();

  /// Writes the output as SoCuda::writeArray() does, but never overwrites a file that its scene reads.
  bool save(const std::string& filename);

  std::optional<inventor_cuda::NodeError> getError() override;

  /// Makes touch() try a failed node again.
  void notify(SoNotList* list) override;

  SbBool affectsState() const override { return FALSE; }

 protected:
  using Evaluation = inventor_cuda::Evaluation;

  SoCudaNode();
  ~SoCudaNode() override;

  /// Either describes the inputs and applies an operation, or gets the inputs whole and fills the output. Throw a
  /// std::exception to fail.
  virtual void compute(Evaluation& run) const = 0;

  /// True if the output also depends on something outside the scene, so that touch() must run the node again.
  virtual bool readsOutsideData() const { return false; }

  /// Frees what a node holds besides its states. SoCudaMonitor::releaseMemory() calls it.
  virtual void releaseMemory() {}

  /// Makes the node run again when next asked. It notifies nobody.
  void invalidate();

  /// Returns `layout` with the fields `matrix`, `meaning` and `lengthUnit` applied. Throws a FieldError.
  inventor_cuda::Layout withOwnFields(inventor_cuda::Layout layout) const;

 private:
  friend class inventor_cuda::Memo;

  /// The node fails if the work throws.
  bool use(const std::function<void(const inventor_cuda::dataflow::Step&)>& work);
  /// Like use(), but an Error that does not come from a step is only posted, and the node does not fail.
  bool useOnHost(const std::function<void(const inventor_cuda::dataflow::Step&)>& work);

  std::unique_ptr<inventor_cuda::Memo> memo_;
};
