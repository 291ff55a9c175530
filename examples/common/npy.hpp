// NumPy's .npy arrays, in format versions 1 to 3 of numpy.lib.format. Everything here throws the cause of a failure.
#pragma once

#include <complex>
#include <cstdint>
#include <istream>
#include <string>
#include <vector>

class NpyArray {
public:
  // Reads a whole file of Booleans, integers, real or complex numbers, or text.
  explicit NpyArray(std::istream &file);

  const std::vector<std::int64_t> &shape() const { return shape_; }
  std::size_t size() const { return bytes_.size() / width_; }

  // The last index runs fastest through the positions, whatever the file's order.
  std::complex<double> operator[](std::size_t position) const;
  // Of an array of ASCII text.
  std::string text() const;

private:
  void ParseHeader(const std::string &header);
  std::size_t StoredAt(std::size_t position) const;
  double Real(std::size_t offset, std::size_t width) const;

  std::vector<std::int64_t> shape_;
  std::string bytes_;
  std::size_t width_ = 1; // bytes of an item
  char kind_ = 0;
  bool has_fortran_order_ = false, is_big_endian_ = false;
};
