#include "lines.hpp"

#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <memory>
#include <stdexcept>

namespace {

constexpr std::size_t kMegabyte = 1 << 20;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

constexpr auto kIsBlank = [](char c) { return c == ' ' || c == '\t'; };
constexpr auto kIsBreak = [](char c) { return c == '\n' || c == '\r'; };

} // namespace

ByteSource OpenPlainOrGzipped(const std::string &path) {
  gzFile opened = gzopen(path.c_str(), "rb"); // zlib reads plain files as they are
  if (!opened) throw std::runtime_error(std::strerror(errno));
  return [file = std::shared_ptr<gzFile_s>(opened, gzclose)](char *buffer, std::size_t size) {
    const std::size_t count = gzfread(buffer, 1, size, file.get());
    int status = Z_OK;
    gzerror(file.get(), &status);
    if (status == Z_ERRNO) throw std::runtime_error(std::strerror(errno));
    if (status != Z_OK) throw std::runtime_error("the compressed data are truncated or damaged");
    return count;
  };
}

LineReader::LineReader(ByteSource source, std::size_t megabytes)
    : source_(std::move(source)), longest_line_(megabytes * kMegabyte), buffer_(kMegabyte + 1) {
  Refill();
  if (rest_.substr(0, kByteOrderMark.size()) == kByteOrderMark) rest_.remove_prefix(kByteOrderMark.size());
}

// Moves the rest to the buffer's start, and tells whether more could be read behind it.
bool LineReader::Refill() {
  const std::size_t kept = rest_.size();
  if (kept > longest_line_)
    throw std::runtime_error("line " + std::to_string(number()) + " is longer than " +
                             std::to_string(longest_line_ / kMegabyte) + " MB");
  if (kept > 0) std::memmove(buffer_.data(), rest_.data(), kept);
  if (kept == buffer_.size()) buffer_.resize(std::min(2 * kept, longest_line_ + 1));
  const std::size_t count = source_(buffer_.data() + kept, buffer_.size() - kept);
  if (std::memchr(buffer_.data() + kept, 0, count))
    throw std::runtime_error("not ASCII or UTF-8 text, plain or gzipped");
  rest_ = {buffer_.data(), kept + count};
  return count > 0;
}

std::string_view LineReader::Next() {
  char previous = 0;
  do {
    for (; !rest_.empty() && (kIsBreak(rest_.front()) || kIsBlank(rest_.front())); rest_.remove_prefix(1)) {
      breaks_ += rest_.front() == '\r' || (rest_.front() == '\n' && previous != '\r');
      previous = rest_.front();
    }
  } while (rest_.empty() && Refill());

  std::size_t length = 0;
  do length = std::find_if(rest_.begin() + length, rest_.end(), kIsBreak) - rest_.begin();
  while (length == rest_.size() && Refill());
  const std::string_view line = rest_.substr(0, length);
  rest_.remove_prefix(length);
  return Trimmed(line);
}

std::string_view LineReader::NextData() {
  std::string_view line = Next();
  while (!line.empty() && line.front() == '%') line = Next();
  return Trimmed(line.substr(0, line.find('%')));
}

std::string_view Trimmed(std::string_view text) {
  while (!text.empty() && kIsBlank(text.front())) text.remove_prefix(1);
  while (!text.empty() && kIsBlank(text.back())) text.remove_suffix(1);
  return text;
}

std::string_view TakeWord(std::string_view *text) {
  *text = Trimmed(*text);
  const std::string_view word = text->substr(0, std::find_if(text->begin(), text->end(), kIsBlank) - text->begin());
  text->remove_prefix(word.size());
  return word;
}

std::string Quoted(std::string_view text) { return "'" + std::string(text.substr(0, 40)) + "'"; }
