#include "matrix_market.hpp"

#include <fast_matrix_market/fast_matrix_market.hpp>
#include <zlib.h>

#include <array>
#include <complex>
#include <cstring>
#include <fstream>
#include <limits>
#include <memory>

namespace fmm = fast_matrix_market;

namespace {

// zlib reads plain files as they are.
class GzipBuffer : public std::streambuf {
public:
  explicit GzipBuffer(const std::string &path) : file_(gzopen(path.c_str(), "rb"), gzclose) {
    if (!file_) throw std::runtime_error(std::strerror(errno));
  }

  // The reader insists on the banner's usual spelling, as the first thing in the file.
  void NormaliseBanner() {
    const std::string &banner = fmm::kMatrixMarketBanner;
    sgetc();
    char *const start = std::find_if(gptr(), egptr(), [](char c) { return !std::strchr("\xEF\xBB\xBF \t\r\n", c); });
    if (egptr() - start < std::ptrdiff_t(banner.size()) || strncasecmp(start, banner.c_str(), banner.size()) != 0)
      return;
    std::copy(banner.begin(), banner.end(), start);
    setg(eback(), start, egptr());
  }

protected:
  int_type underflow() override {
    const int count = gzread(file_.get(), bytes_.data(), unsigned(bytes_.size()));
    int status = Z_OK;
    gzerror(file_.get(), &status);
    if (status == Z_ERRNO) throw std::runtime_error(std::strerror(errno));
    if (status != Z_OK) throw std::runtime_error("the gzip data is truncated or damaged");
    setg(bytes_.data(), bytes_.data(), bytes_.data() + count);
    return count > 0 ? traits_type::to_int_type(bytes_[0]) : traits_type::eof();
  }

private:
  std::unique_ptr<gzFile_s, decltype(&gzclose)> file_;
  std::array<char, 1 << 16> bytes_{};
};

// The reader ignores whatever follows a value, so that 1,5 or 1D-3 would silently become 1. This value type, made of
// one or two numbers, does not.
template <int Parts>
struct StrictValue {
  std::array<double, 2> part{};
};

template <int Parts>
const char *read_value(const char *at, const char *end, StrictValue<Parts> &value, const fmm::read_options &options) {
  const char *const first = at;
  for (int k = 0; k < Parts; ++k) {
    at = fmm::skip_spaces(at);
    if (*at == '\n') throw fmm::invalid_mm("a value is missing");
    at = fmm::read_value(at, end, value.part[k], options);
    if (!std::isfinite(PetscReal(value.part[k]))) throw fmm::invalid_mm("the value is not finite");
  }
  const char *const next = fmm::skip_spaces(at);
  if (next == end || *next == '\n' || *next == '%') return at;
  throw fmm::invalid_mm("cannot read '" + std::string(first, std::min<std::size_t>(std::strcspn(first, "\r\n"), 60)) +
                        "' as one " + (Parts == 1 ? "real" : "complex") + " value; write numbers like 1.5e-3");
}

// The reader's own expansion of symmetry is switched off, but must compile.
template <int Parts>
StrictValue<Parts> negate(StrictValue<Parts> value) {
  return {{-value.part[0], -value.part[1]}};
}

template <int Parts>
class Collector {
public:
  using coordinate_type = std::int64_t;
  using value_type = StrictValue<Parts>;
  static constexpr int flags = fmm::kAppending;

  Collector(const fmm::matrix_market_header &header, Triplets &triplets) : header_(header), triplets_(triplets) {}

  void handle(std::int64_t i, std::int64_t j, fmm::pattern_placeholder_type) { handle(i, j, value_type{{1, 0}}); }
  void handle(std::int64_t i, std::int64_t j, value_type read) {
    ++count_;
#ifdef PETSC_USE_COMPLEX
    const PetscScalar value(read.part[0], read.part[1]);
#else
    const PetscScalar value = read.part[0];
#endif
    if (header_.format == fmm::array && i != j && value == PetscScalar(0)) return;
    triplets_.Add(PetscInt(i), PetscInt(j), value);
    if (header_.symmetry == fmm::general || i == j) return;
    has_triangle_[i < j] = true;
    if (has_triangle_[0] && has_triangle_[1])
      throw fmm::invalid_mm("entries lie in both triangles; store one, or declare the matrix general");
    triplets_.Add(PetscInt(j), PetscInt(i), fmm::get_symmetric_value<PetscScalar>(value, header_.symmetry));
  }
  Collector get_chunk_handler(std::int64_t) { return *this; }

  std::int64_t count() const { return count_; }

private:
  const fmm::matrix_market_header &header_;
  Triplets &triplets_;
  std::int64_t count_ = 0;
  std::array<bool, 2> has_triangle_{};
};

template <int Parts>
void ReadBody(std::istream &stream, const fmm::matrix_market_header &header, Triplets &triplets) {
  fmm::read_options options;
  options.generalize_symmetry = false;
  options.parallel_ok = false;
  Collector<Parts> collector(header, triplets);
  fmm::read_matrix_market_body_no_adapters(stream, header, collector, options);

  if (header.format != fmm::array || header.symmetry == fmm::general) return; // the reader has counted these
  const std::int64_t expected = header.nrows * (header.nrows + (header.symmetry == fmm::skew_symmetric ? -1 : 1)) / 2;
  if (collector.count() != expected)
    throw std::runtime_error("found " + std::to_string(collector.count()) + " values, but the triangle needs " +
                             std::to_string(expected) + "; is the file truncated?");
}

} // namespace

Triplets ReadMatrixMarket(const std::string &path) {
  GzipBuffer buffer(path);
  buffer.NormaliseBanner();
  std::istream stream(&buffer);
  stream.exceptions(std::ios::badbit);
  fmm::matrix_market_header header;
  fmm::read_header(stream, header);

  constexpr std::int64_t kLargest = std::numeric_limits<PetscInt>::max();
  if (std::max({header.nrows, header.ncols, header.nnz}) > kLargest)
    throw std::runtime_error(std::to_string(header.nrows) + " x " + std::to_string(header.ncols) + " with " +
                             std::to_string(header.nnz) + " entries is past this PETSc's limit of " +
                             std::to_string(kLargest));
  if (header.symmetry != fmm::general && header.nrows != header.ncols)
    throw std::runtime_error("a matrix with symmetry must be square");
  if (header.field == fmm::complex && !PetscDefined(USE_COMPLEX))
    throw std::runtime_error("the values are complex, but this PETSc was built for real numbers");

  Triplets triplets;
  triplets.rows = PetscInt(header.nrows);
  triplets.cols = PetscInt(header.ncols);
  if (header.field == fmm::complex) ReadBody<2>(stream, header, triplets);
  else ReadBody<1>(stream, header, triplets);
  return triplets;
}

void WriteMatrixMarket(const std::string &path, const std::vector<PetscScalar> &vector) {
  std::ofstream stream(path);
  fmm::write_options options;
  options.precision = std::numeric_limits<PetscReal>::max_digits10;
  if (stream) fmm::write_matrix_market_array(stream, {std::int64_t(vector.size()), 1}, vector, fmm::col_major, options);
  stream.close();
  if (!stream) throw std::runtime_error(std::strerror(errno));
}
