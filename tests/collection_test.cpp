#include "collection.hpp"

#include "patterns.hpp"

namespace slant::test {
namespace {

TEST_F(Collection, ProductsMatchInEveryFormat) {
  for (const std::string &path : CollectionFiles()) {
    SCOPED_TRACE(path);
    const Matrix stock = Loaded(path, MATAIJ);
    for (const MatType type : {MATDIAADAPTIVE, MATBDIA}) ExpectSameInEveryFormat(Converted(stock, type), stock);
  }
}

} // namespace
} // namespace slant::test
