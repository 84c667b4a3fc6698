// Two SoQt viewers of one scene, and a slider that sets its filter's cutoff.
#include <Inventor/Qt/SoQt.h>
#include <Inventor/Qt/viewers/SoQtExaminerViewer.h>
#include <Inventor/actions/SoGLRenderAction.h>
#include <Inventor/misc/SoContextHandler.h>
#include <inventor_cuda/SoCuda.h>
#include <inventor_cuda/SoCudaFftFilter.h>
#include <inventor_cuda/SoCudaNoise.h>
#include <inventor_cuda/SoCudaVolume.h>

#include <QGridLayout>
#include <QShortcut>
#include <QSlider>
#include <QTimer>
#include <QWidget>
#include <memory>

namespace {

struct Viewer : SoQtExaminerViewer {
  using SoQtExaminerViewer::SoQtExaminerViewer;

  void endContext() {
    glLockNormal();
    SoContextHandler::destructingContext(getGLRenderAction()->getCacheContext());
    glUnlockNormal();
  }
};

std::unique_ptr<Viewer> addViewer(QGridLayout& layout, int column, SoNode* scene) {
  auto* pane = new QWidget;
  layout.addWidget(pane, 0, column);
  auto viewer = std::make_unique<Viewer>(pane);
  viewer->setDecoration(FALSE);
  viewer->setSceneGraph(scene);
  return viewer;
}

}  // namespace

int main(int argc, char** argv) {
  QWidget* window = SoQt::init(argc, argv, "Two views");
  SoCuda::init();

  auto* noise = new SoCudaNoise;
  noise->dimensions.setValue(64, 64, 64);
  auto* filter = new SoCudaFftFilter;
  filter->input = noise;
  filter->cutoff = 0.02F;
  auto* volume = new SoCudaVolume;
  volume->input = filter;
  volume->mode = SoCudaVolume::MAXIMUM;

  auto* layout = new QGridLayout(window);
  auto* slider = new QSlider(Qt::Horizontal);
  slider->setRange(1, 20);
  slider->setValue(2);
  layout->addWidget(slider, 1, 0, 1, 2);
  QObject::connect(slider, &QSlider::valueChanged,
                   [=](int percent) { filter->cutoff = static_cast<float>(percent) / 100; });
  const QShortcut quit(QKeySequence("Ctrl+Q"), window, SLOT(close()));

  const auto left = addViewer(*layout, 0, volume);
  const auto right = addViewer(*layout, 1, volume);
  window->setWindowTitle("Two views");
  window->resize(800, 440);
  SoQt::show(window);
  // Software OpenGL learns a window's size only from its first frame.
  QTimer::singleShot(200, [=] { volume->touch(); });
  SoQt::mainLoop();
  // The viewers share one cache context, and SoQt does not tell Coin of its end.
  right->endContext();
}
