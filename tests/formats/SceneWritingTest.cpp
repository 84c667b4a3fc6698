#include <Inventor/actions/SoGetBoundingBoxAction.h>
#include <Inventor/nodes/SoCone.h>
#include <Inventor/nodes/SoInfo.h>
#include <Inventor/nodes/SoOrthographicCamera.h>
#include <Inventor/nodes/SoSeparator.h>
#include <inventor_cuda/SoCuda.h>

#include "tests/support/Arrays.h"
#include "tests/support/Messages.h"
#include "tests/support/TempFolder.h"

using namespace test;

namespace {

const std::string crate = "PROTO Crate [ field SFVec3f size 1 1 1 ] { Shape { geometry Box { size IS size } } }\n";

}  // namespace

TEST_CASE("a scene with a PROTO opens again after it was saved") {
  const TempFolder folder;
  folder.write("parts.wrl", vrmlHeader + crate);
  const std::string declaration =
      GENERATE(true, false) ? crate : R"(EXTERNPROTO Crate [ field SFVec3f size ] "parts.wrl#Crate" )";
  const Ref<SoSeparator> root(
      SoCuda::readScene(folder.write("a.wrl", vrmlHeader + declaration + "DEF one Crate { size 7 1 1 }")));
  REQUIRE(root);
  root->insertChild(new SoOrthographicCamera, 0);
  Messages messages;
  REQUIRE(SoCuda::writeScene(folder / "saved.iv", *root));
  // Coin miscounts a PROTO's nodes as it writes them, and says so.
  for (const std::string& message : messages.takeAll()) CHECK_THAT(message, mentions("SoWriterefCounter"));

  const Ref<SoSeparator> again(SoCuda::readScene(folder / "saved.iv"));
  REQUIRE(again);
  SoGetBoundingBoxAction bounds(SbViewportRegion(1, 1));
  bounds.apply(again.get());
  CHECK(bounds.getBoundingBox().getSize()[0] == 7);
}

TEST_CASE("a PROTO beside a node that VRML would take for another is refused, and the old file stays") {
  const TempFolder folder;
  const Ref<SoSeparator> root(SoCuda::readScene(folder.write("a.wrl", vrmlHeader + crate + "Crate { }")));
  root->addChild(new SoCone);
  Messages messages;
  CHECK_FALSE(SoCuda::writeScene(folder.write("saved.iv", "old"), *root));
  const std::vector<std::string> all = messages.takeAll();
  CHECK_THAT(all.at(all.size() - 1), mentions("PROTO Crate and a Cone"));
  CHECK(readFile(folder / "saved.iv") == "old");
}

TEST_CASE("the word PROTO in a name or a string does not make a scene VRML") {
  const TempFolder folder;
  const Ref<SoInfo> info(new SoInfo);
  info->setName("PROTO");
  info->string = "a PROTO Crate";
  REQUIRE(SoCuda::writeScene(folder / "saved.iv", *info));
  CHECK(readFile(folder / "saved.iv").starts_with("#Inventor V2.1 ascii"));
}
