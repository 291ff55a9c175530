#include "archive.hpp"

#ifndef SLANT_HAVE_LIBARCHIVE

void ForEachMember(const std::string &path, const MemberVisitor &visit) { visit("", OpenPlainOrGzipped(path)); }

#else

#include <archive.h>
#include <archive_entry.h>

#include <exception>
#include <memory>
#include <stdexcept>

namespace {

class Archive {
public:
  // gzip is left to zlib, as libarchive does not test its checksum.
  explicit Archive(const std::string &path) : file_(OpenPlainOrGzipped(path)) {
    if (!archive_) throw std::bad_alloc();
    for (const auto support : {archive_read_support_filter_bzip2, archive_read_support_filter_xz,
                               archive_read_support_format_tar, archive_read_support_format_zip_streamable,
                               archive_read_support_format_empty, archive_read_support_format_raw})
      Check(support(archive_.get()));
    Check(archive_read_open(archive_.get(), this, nullptr, Refill, nullptr));
  }

  void ForEachMember(const MemberVisitor &visit) {
    const ByteSource bytes = [this](char *buffer, std::size_t size) { return Read(buffer, size); };
    archive_entry *entry;
    while (Check(archive_read_next_header(archive_.get(), &entry)) != ARCHIVE_EOF) {
      const char *const name = archive_entry_pathname(entry);
      if (archive_format(archive_.get()) == ARCHIVE_FORMAT_RAW) visit("", bytes);
      else if (name && *name && archive_entry_filetype(entry) == AE_IFREG) visit(name, bytes);
    }
    if (archive_format(archive_.get()) == ARCHIVE_FORMAT_EMPTY) visit("", file_);
    while (file_(buffer_.data(), buffer_.size()) > 0) continue; // to the checksum
  }

private:
  static la_ssize_t Refill(archive *, void *context, const void **block) {
    Archive &self = *static_cast<Archive *>(context);
    *block = self.buffer_.data();
    try {
      return la_ssize_t(self.file_(self.buffer_.data(), self.buffer_.size()));
    } catch (...) {
      self.failure_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  [[noreturn]] void Fail() const {
    if (failure_) std::rethrow_exception(failure_);
    const char *const cause = archive_error_string(archive_.get());
    throw std::runtime_error(std::string("cannot unpack it: ") + (cause ? cause : "it is truncated or damaged"));
  }

  // A warning is about a name's encoding or a file's attributes.
  int Check(int status) const {
    if (failure_ || status < ARCHIVE_WARN || status == ARCHIVE_RETRY) Fail();
    return status;
  }

  std::size_t Read(char *buffer, std::size_t size) {
    std::size_t total = 0;
    for (la_ssize_t count = 1; count > 0 && total < size; total += count)
      if ((count = archive_read_data(archive_.get(), buffer + total, size - total)) < 0 || failure_) Fail();
    return total;
  }

  ByteSource file_;
  std::vector<char> buffer_ = std::vector<char>(1 << 16);
  std::exception_ptr failure_; // which must not pass through libarchive
  std::unique_ptr<archive, int (*)(archive *)> archive_{archive_read_new(), archive_read_free};
};

} // namespace

void ForEachMember(const std::string &path, const MemberVisitor &visit) { Archive(path).ForEachMember(visit); }

#endif
