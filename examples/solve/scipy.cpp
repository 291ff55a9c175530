#include "scipy.hpp"

#include "entries.hpp"
#include "lines.hpp"

#include <algorithm>

namespace {

void Require(bool holds, const std::string &name) {
  if (!holds)
    throw std::runtime_error("the sparse matrix's array '" + name + "' is missing, or does not fit the others");
}

class SparseReader {
public:
  explicit SparseReader(const std::map<std::string, NpyArray> &arrays)
      : arrays_(arrays), data_(Array("data")), rows_(Extent(0)), cols_(Extent(1)),
        entries_(rows_, cols_, std::int64_t(data_.size())) {}

  Triplets Read() {
    const std::string format = Array("format").text();
    if (format == "csr" || format == "csc" || format == "bsr") ReadCompressed(format == "csc");
    else if (format == "coo") ReadCoordinates();
    else if (format == "dia") ReadDiagonals();
    else throw std::runtime_error("SciPy's format " + Quoted(format) + " is unknown");
    Triplets triplets = entries_.Release();
    if (format == "bsr" && data_.shape().size() == 3 && data_.shape()[1] == data_.shape()[2])
      triplets.block = PetscInt(data_.shape()[1]);
    return triplets;
  }

private:
  const NpyArray &Array(const std::string &name) const {
    const auto found = arrays_.find(name);
    Require(found != arrays_.end(), name);
    return found->second;
  }

  // All of an array's entries, which must lie from `least` to below `end`.
  std::vector<std::int64_t> Integers(const std::string &name, std::size_t count, double least, double end) const {
    const NpyArray &array = Array(name);
    Require(array.size() == count, name);
    std::vector<std::int64_t> integers(count);
    for (std::size_t k = 0; k < count; ++k) {
      const double value = array[k].real();
      if (!(value >= least && value < end && value == std::floor(value)))
        throw std::runtime_error("entry " + std::to_string(k) + " of the array '" + name + "' is out of bounds");
      integers[k] = std::int64_t(value);
    }
    return integers;
  }

  std::int64_t Extent(int axis) const { return Integers("shape", 2, 0, 0x1p53)[axis]; }

  void Add(std::int64_t i, std::int64_t j, std::size_t position) {
    entries_.Add(PetscInt(i), PetscInt(j), AsScalar(data_[position]));
  }

  // By rows, columns or rows of blocks. A block is stored by rows.
  void ReadCompressed(bool by_columns) {
    const bool has_blocks = data_.shape().size() == 3 && !by_columns;
    const std::int64_t height = has_blocks ? data_.shape()[1] : 1, width = has_blocks ? data_.shape()[2] : 1;
    Require(height > 0 && width > 0 && rows_ % height == 0 && cols_ % width == 0, "data");
    const std::int64_t lines = by_columns ? cols_ : rows_ / height, across = by_columns ? rows_ : cols_ / width;
    const std::size_t count = data_.size() / height / width;
    const auto start = Integers("indptr", lines + 1, 0, double(count) + 1),
               index = Integers("indices", count, 0, double(across));
    Require(start.front() == 0 && std::is_sorted(start.begin(), start.end()), "indptr");
    for (std::int64_t line = 0; line < lines; ++line)
      for (std::int64_t k = start[line]; k < start[line + 1]; ++k) {
        const std::int64_t i = by_columns ? index[k] : line, j = by_columns ? line : index[k];
        for (std::int64_t place = 0; place < height * width; ++place)
          Add(i * height + place / width, j * width + place % width, k * height * width + place);
      }
  }

  void ReadCoordinates() {
    const auto row = Integers("row", data_.size(), 0, double(rows_)),
               col = Integers("col", data_.size(), 0, double(cols_));
    for (std::size_t k = 0; k < data_.size(); ++k) Add(row[k], col[k], k);
  }

  // Each diagonal is indexed by the column, and its zeros are padding.
  void ReadDiagonals() {
    Require(data_.shape().size() == 2, "data");
    const std::int64_t length = data_.shape()[1];
    const auto offsets = Integers("offsets", data_.shape()[0], -0x1p53, 0x1p53);
    for (std::size_t d = 0; d < offsets.size(); ++d)
      for (std::int64_t j = std::max<std::int64_t>(0, offsets[d]); j < std::min({length, cols_, rows_ + offsets[d]});
           ++j)
        entries_.AddOfArray(PetscInt(j - offsets[d]), PetscInt(j), AsScalar(data_[d * length + j]));
  }

  const std::map<std::string, NpyArray> &arrays_;
  const NpyArray &data_;
  std::int64_t rows_, cols_;
  EntryList entries_;
};

} // namespace

Triplets FromDenseArray(const NpyArray &array) {
  const std::vector<std::int64_t> &shape = array.shape();
  if (shape.empty() || shape.size() > 2)
    throw std::runtime_error("the array has " + std::to_string(shape.size()) + " axes, but needs 1 or 2");
  const std::int64_t cols = shape.size() == 2 ? shape[1] : 1;
  EntryList entries(shape[0], cols, std::int64_t(array.size()));
  for (std::size_t k = 0; k < array.size(); ++k)
    entries.AddOfArray(PetscInt(k / cols), PetscInt(k % cols), AsScalar(array[k]));
  return entries.Release();
}

Triplets FromArrays(const std::map<std::string, NpyArray> &arrays) {
  if (arrays.size() == 1) return FromDenseArray(arrays.begin()->second);
  if (!arrays.count("format"))
    throw std::runtime_error("it holds several arrays; save a matrix by scipy.sparse.save_npz(), and a vector alone");
  return SparseReader(arrays).Read();
}
