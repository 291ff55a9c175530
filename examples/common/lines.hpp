// Streams a text file, plain or gzipped, in bounded memory. Everything here throws the cause of a failure.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

// Fills as much of a buffer as it can, and gives the count of bytes.
using ByteSource = std::function<std::size_t(char *buffer, std::size_t size)>;

// The file may be a pipe.
ByteSource OpenPlainOrGzipped(const std::string &path);

// Lines may end in LF, CRLF or CR, and a byte-order mark may precede the first.
class LineReader {
public:
  // A longer line than that is an error.
  explicit LineReader(ByteSource source, std::size_t megabytes = 1);
  explicit LineReader(const std::string &path, std::size_t megabytes = 1)
      : LineReader(OpenPlainOrGzipped(path), megabytes) {}

  // Gives the next line that is not blank, trimmed. It lasts until the next call, and is empty at the file's end.
  std::string_view Next();
  // The same without remarks, which run from a % to the line's end.
  std::string_view NextData();
  // Of the last line given, from 1.
  std::int64_t number() const { return breaks_ + 1; }

private:
  bool Refill();

  ByteSource source_;
  std::size_t longest_line_;
  std::vector<char> buffer_;
  std::string_view rest_; // of the buffer
  std::int64_t breaks_ = 0;
};

std::string_view Trimmed(std::string_view text);

// Removes and gives the first word, which is empty if there is none.
std::string_view TakeWord(std::string_view *text);

// The start of `text` in quotes, for a message.
std::string Quoted(std::string_view text);
