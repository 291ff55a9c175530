#include "table.hpp"

#include "entries.hpp"
#include "memory.hpp"

#include <algorithm>
#include <limits>

namespace {

using Fields = std::vector<std::string_view>;

// Without the empty ones at the end, which a spreadsheet leaves.
Fields SplitFields(std::string_view line) {
  const char separator = line.find(';') != line.npos ? ';' : line.find(',') != line.npos ? ',' : ' ';
  Fields fields;
  while (!line.empty()) {
    const std::size_t end = std::min(line.find(separator), line.size());
    std::string_view field = separator == ' ' ? TakeWord(&line) : Trimmed(line.substr(0, end));
    if (separator != ' ') line.remove_prefix(std::min(end + 1, line.size()));
    if (field.size() >= 2 && field.front() == '"' && field.back() == '"') field = field.substr(1, field.size() - 2);
    fields.push_back(field);
  }
  while (!fields.empty() && fields.back().empty()) fields.pop_back();
  return fields;
}

// A column without a name is pandas's index, which must not pass for numbers.
bool IsHeading(const Fields &fields) {
  const auto is_name = [](std::string_view field) {
    return !field.empty() && std::string_view("+-.(0123456789").find(field.front()) == field.npos && !AsNumber(field);
  };
  return std::all_of(fields.begin(), fields.end(), is_name);
}

// Whether the line reads as one number, with a comma in it, as well as it reads as several.
bool MayBeOneNumber(std::string_view line) {
  std::string number(line);
  const std::size_t comma = number.find(',');
  if (comma == number.npos || number.find_first_of("0123456789", comma) != comma + 1) return false;
  number[comma] = '.';
  return AsNumber(number).has_value();
}

} // namespace

Triplets ReadTable(LineReader &lines) {
  constexpr std::size_t kEntriesPerLook = 1 << 20; // at the memory, as no header tells the size
  Triplets table;
  bool is_ambiguous = true;
  for (std::string_view line; !(line = lines.NextData()).empty();) {
    line = Trimmed(line.substr(0, line.find('#')));
    const Fields fields = SplitFields(line);
    if (table.rows == 0 ? IsHeading(fields) : fields.empty()) continue;
    if (table.rows == 0) table.cols = PetscInt(fields.size());
    if (PetscInt(fields.size()) != table.cols)
      throw BadEntry("there are " + std::to_string(fields.size()) + " columns, and " + std::to_string(table.cols) +
                     " above; write numbers like 1.5e-3");
    if (table.rows == std::numeric_limits<PetscInt>::max()) throw BadEntry("the rows are past this PETSc's limit");
    for (PetscInt j = 0; j < table.cols; ++j) {
      if (table.value.size() % kEntriesPerLook == 0)
        RequireMemory("the table", 3.0 * double(table.value.size()) * Triplets::kEntryBytes);
      table.Add(table.rows, j, AsScalar(ParseNumber(fields[j])));
    }
    ++table.rows;
    is_ambiguous = is_ambiguous && MayBeOneNumber(line);
  }
  if (table.rows == 0) throw std::runtime_error("it holds no numbers");
  if (is_ambiguous)
    throw std::runtime_error("its commas may be decimal or may part columns; write 1.5 for one number, or 1 5 for two");
  return table;
}
