#include "results/svg.hpp"

#include <doctest/doctest.h>

namespace mallownet::svg {
namespace {

TEST_CASE("an axis has round ticks, whichever way it runs") {
  CHECK(PlotAxis{1, 4, 480}.ticks() == std::vector<double>{1, 2, 3, 4});
  CHECK(PlotAxis{-143, -158, 100}.ticks() == std::vector<double>{-155, -150, -145});
  CHECK(PlotAxis{0, 1000, 100}.ticks() == std::vector<double>{0, 500, 1000});
  CHECK(PlotAxis{10, 0, 100}(8) == 20);
}

TEST_CASE("a picture grows to hold its parts, and never shrinks") {
  Picture page{100, 10};
  page.place({20, 30}, 5, 40);
  CHECK(page.width == 100);
  CHECK(page.height == 70 + margin);
}

}  // namespace
}  // namespace mallownet::svg
