#include "field_files.hpp"

#include "npy.hpp"
#include "output.hpp"
#include "paths.hpp"

#include <cerrno>
#include <cstring>
#include <fstream>

namespace {

using Shape = std::vector<std::int64_t>;

std::string Listed(const Shape &numbers) {
  std::string text;
  for (const std::int64_t number : numbers) text += (text.empty() ? "" : ",") + std::to_string(number);
  return text;
}

// Without the axes of length 1, such as a column's second.
Shape GridShape(const NpyArray &array) {
  Shape shape = array.shape();
  shape.erase(std::remove(shape.begin(), shape.end(), 1), shape.end());
  if (shape.empty() || shape.size() > 3 || *std::min_element(shape.begin(), shape.end()) < 3)
    throw std::runtime_error("a field needs 1 to 3 axes of at least 3 points, not the shape (" + Listed(array.shape()) +
                             ")");
  return shape;
}

WholeField Arrange(const NpyArray &array, const Shape &shape, int parts) {
  constexpr double kRounding = 1e-6; // the imaginary share that a real field may keep, as from a Fourier transform
  WholeField field(parts * array.size());
  Shape at(shape.size());
  double largest = 0, imaginary = 0;
  for (std::size_t point = 0; point < array.size(); ++point) {
    std::size_t rest = point, last_fastest = 0;
    for (std::size_t axis = 0; axis < shape.size(); rest /= shape[axis++]) {
      at[axis] = std::int64_t(rest % shape[axis]);
      last_fastest = last_fastest * shape[axis] + at[axis];
    }
    const std::complex<double> value = array[last_fastest];
    if (!std::isfinite(value.real()) || !std::isfinite(value.imag()))
      throw std::runtime_error("the value at [" + Listed(at) + "] is not finite");
    field[parts * point] = value.real();
    if (parts == 2) field[2 * point + 1] = value.imag();
    largest = std::max(largest, std::abs(value.real()));
    imaginary = std::max(imaginary, std::abs(value.imag()));
  }
  if (parts == 1 && imaginary > kRounding * largest) throw std::runtime_error("the field must be real");
  return field;
}

} // namespace

PetscErrorCode FieldFiles::SetFromOptions() {
  PetscFunctionBeginUser;
  for (Field &field : fields_) PetscCall(GetInputPath(field.option, "an initial field", &field.path));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode FieldFiles::Read(Presets *presets) {
  std::string sizes;

  PetscFunctionBeginUser;
  for (Field &field : fields_) {
    if (field.path.empty()) continue;
    PetscCall(OnFirstRank(field.path, [&] {
      std::ifstream file(field.path, std::ios::binary);
      if (!file) throw std::runtime_error(std::strerror(errno));
      const NpyArray array(file);
      const Shape shape = GridShape(array);
      if (!sizes.empty() && sizes != Listed(shape))
        throw std::runtime_error("the shape is (" + Listed(shape) + "), but that of " + presets->file + " is (" +
                                 sizes + ")");
      sizes = Listed(shape);
      field.values = Arrange(array, shape, field.parts);
    }));
    PetscCall(ShareFromFirstRank(&sizes));
    const std::string dim = std::to_string(std::count(sizes.begin(), sizes.end(), ',') + 1);
    *presets = {field.path, {{"-case", "file"}, {"-dim", dim}, {"-n", sizes}}};
  }
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode FieldFiles::MoveInto(State &state) {
  const std::array<Vec, 3> targets{state.psi, state.phi, state.rise};

  PetscFunctionBeginUser;
  for (std::size_t k = 0; k < fields_.size(); ++k) {
    if (fields_[k].path.empty()) PetscCall(VecZeroEntries(targets[k]));
    else PetscCall(state.partition.Scatter(std::exchange(fields_[k].values, {}), fields_[k].parts, targets[k]));
  }
  PetscFunctionReturn(kSuccess);
}
