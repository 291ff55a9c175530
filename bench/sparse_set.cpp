// Prints a LIBSVM file that resembles a collection of texts in two classes.
//
//   sparse-set ENTRIES FEATURES
//
// Lengths are log-normal, words follow the Zipf-Mandelbrot law, and an example holds their tf-idf weights with a norm
// of one. A hidden linear model gives the odds of its label.
#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <numeric>
#include <random>
#include <string>
#include <vector>

namespace {

constexpr double kMedianLength = 90, kSpreadOfLogLength = 0.7;
constexpr double kMandelbrotShift = 2.7;
constexpr double kSpreadOfMargins = 5; // the hidden model then mislabels a tenth of the examples

struct Word {
  double idf, hidden_weight;
};

class Corpus {
public:
  explicit Corpus(int features) : words_(features), index_of_rank_(features) {
    std::iota(index_of_rank_.begin(), index_of_rank_.end(), 0);
    std::shuffle(index_of_rank_.begin(), index_of_rank_.end(), random_);
    for (int rank = 0; rank < features; ++rank)
      words_[index_of_rank_[rank]] = {std::log(kMandelbrotShift + rank), kSpreadOfMargins * normal_(random_)};
  }

  // Gives the count of its entries.
  std::size_t PrintExample(std::ostream &stream) {
    const std::vector<int> text = DrawText();
    std::vector<std::pair<int, double>> entries;
    for (const int word : text) {
      if (entries.empty() || entries.back().first != word) entries.emplace_back(word, 0);
      entries.back().second += words_[word].idf;
    }
    double square = 0, margin = 0;
    for (const auto &[word, value] : entries) square += value * value, margin += value * words_[word].hidden_weight;
    const double norm = std::sqrt(square);

    std::string line = uniform_(random_) * (1 + std::exp(-margin / norm)) < 1 ? "+1" : "-1";
    for (const auto &[word, value] : entries) {
      std::array<char, 32> digits{};
      const char *const end = std::to_chars(digits.begin(), digits.end(), float(value / norm)).ptr;
      line.append(" ").append(std::to_string(word + 1)).append(":").append(digits.data(), end - digits.data());
    }
    stream << line << '\n';
    return entries.size();
  }

private:
  // Its words, sorted.
  std::vector<int> DrawText() {
    const double log_range = std::log1p(double(words_.size()) / kMandelbrotShift);
    std::vector<int> text(std::size_t(std::ceil(kMedianLength * std::exp(kSpreadOfLogLength * normal_(random_)))));
    for (int &word : text) {
      const auto rank = std::size_t(kMandelbrotShift * (std::exp(log_range * uniform_(random_)) - 1));
      word = index_of_rank_[std::min(rank, words_.size() - 1)];
    }
    std::sort(text.begin(), text.end());
    return text;
  }

  std::mt19937_64 random_;
  std::normal_distribution<double> normal_;
  std::uniform_real_distribution<double> uniform_;
  std::vector<Word> words_;
  std::vector<int> index_of_rank_;
};

} // namespace

int main(int argc, char **argv) {
  const double entries = argc == 3 ? std::atof(argv[1]) : 0, features = argc == 3 ? std::atof(argv[2]) : 0;
  if (!(entries >= 1 && features >= 1 && features <= 1e9)) {
    std::cerr << "usage: sparse-set ENTRIES FEATURES, with 1 to 1e9 features\n";
    return 1;
  }
  Corpus corpus{int(features)};
  for (double printed = 0; printed < entries && std::cout;) printed += double(corpus.PrintExample(std::cout));
  return std::cout.flush() ? 0 : 1;
}
