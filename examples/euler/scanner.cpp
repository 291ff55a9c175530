#include "scanner.hpp"

#include <cctype>

Scanner::Scanner(const std::string &path) : source_(OpenPlainOrGzipped(path)), buffer_(1 << 16) {
  Advance();
  for (const int mark : {0xEF, 0xBB, 0xBF}) // of the byte order
    if (next_ == mark) Advance();
}

void Scanner::Advance() {
  const int last = next_;
  if (rest_.empty()) rest_ = {buffer_.data(), source_(buffer_.data(), buffer_.size())};
  next_ = rest_.empty() ? EOF : static_cast<unsigned char>(rest_.front());
  line_ += last == '\n' || (last == '\r' && next_ != '\n');
  if (next_ == EOF) return;
  rest_.remove_prefix(1);
  ++bytes_;
}

int Scanner::Peek() {
  while (std::isspace(next_)) Advance();
  return next_;
}

char Scanner::Take() {
  if (next_ == EOF) Fail("the file is truncated");
  const auto taken = char(next_);
  Advance();
  return taken;
}

std::string Scanner::Word() {
  std::string word;
  for (Peek(); next_ != EOF && !std::isspace(next_) && next_ != '(' && next_ != ')'; word += Take())
    if (word.size() == kLongestName) Fail("a word has at most ", kLongestName, " bytes");
  return word;
}

std::string Scanner::RestOfLine() {
  std::string rest;
  for (; next_ != '\n' && next_ != '\r'; rest += Take())
    if (rest.size() > kLongestName + 3) Fail("a name has at most ", kLongestName, " bytes"); // with a blank and quotes
  if (Take() == '\r' && next_ == '\n') Advance();
  return rest;
}

void Scanner::SkipPast(std::string_view text) {
  for (std::size_t matched = 0; matched < text.size();) {
    const char taken = Take();
    matched = taken == text[matched] ? matched + 1 : taken == text[0];
  }
}

void NumberedPoints::Add(std::int64_t number, Point point, PetscReal z) {
  if (!indices_.emplace(number, PetscInt(points_.size())).second) Fail("point number ", number, " appears twice");
  if (points_.empty()) first_z_ = z;
  points_.push_back(point);
  depth_ = std::max(depth_, std::fabs(z - first_z_));
  width_ = std::max(width_, Length(point - points_[0]));
}

PetscInt NumberedPoints::IndexOf(std::int64_t number) const {
  const auto found = indices_.find(number);
  if (found == indices_.end()) Fail("point number ", number, " is out of range: no point has it");
  return found->second;
}

std::vector<Point> NumberedPoints::Take() {
  if (depth_ > 1e-5 * width_) Fail("the mesh is not two-dimensional: z varies by ", depth_);
  return std::move(points_);
}
