#include "history/store/batch.h"

#include <algorithm>

#include "core/text.h"

namespace tilecheck::history {
namespace {

constexpr std::size_t kValuesPerStatement = 2000;

std::string placeholders(std::size_t count) { return "(" + join(std::vector<char>(count, '?'), ",") + ")"; }

}  // namespace

Batch::Batch(Connection& connection, std::string start, std::string end)
    : connection_(connection), start_(std::move(start)), end_(std::move(end)) {}

void Batch::add(SqlValues row) {
  columns_ = row.size();
  std::ranges::move(row, std::back_inserter(values_));
  if (values_.size() >= kValuesPerStatement) send();
}

void Batch::send() {
  if (values_.empty()) return;
  const std::vector<std::string> rows(values_.size() / columns_, placeholders(columns_));
  connection_.execute(str_cat(start_, " ", join(rows, ","), " ", end_), values_);
  values_.clear();
}

void query_each(Connection& connection, const std::string& start, const std::vector<std::string>& texts,
                const RowVisitor& visit) {
  SqlValues part;
  for (const std::string& text : texts) {
    part.emplace_back(text);
    if (part.size() < kValuesPerStatement && &text != &texts.back()) continue;
    connection.query(start + " IN " + placeholders(part.size()), part, visit);
    part.clear();
  }
}

}  // namespace tilecheck::history
