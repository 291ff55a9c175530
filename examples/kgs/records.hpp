// The container of a checkpoint: named records of bytes, behind a format version and under a checksum.
// docs/slant-kgs.md defines it. Everything here throws the cause of a failure.
#pragma once

#include <cstdint>
#include <map>
#include <ostream>
#include <string>
#include <vector>

class Records {
public:
  static Records Read(const std::string &path);
  void Write(std::ostream &file) const;

  void SetText(const std::string &name, std::string text) { records_[name] = std::move(text); }
  void SetNumbers(const std::string &name, const std::vector<double> &numbers);

  bool Has(const std::string &name) const { return records_.count(name) > 0; }
  const std::string &Text(const std::string &name) const;
  // All are finite.
  std::vector<double> Numbers(const std::string &name) const;
  std::vector<double> Numbers(const std::string &name, std::size_t count) const;

private:
  std::map<std::string, std::string> records_;
};

[[noreturn]] void ThrowDamaged(const std::string &detail);

// A number of a record that counts something.
std::int64_t AsCount(double number, std::int64_t most);
