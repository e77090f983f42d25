#include "core/tree.h"

#include <tilecheck/error.h>

#include <algorithm>
#include <cmath>

#include "core/text.h"

namespace tilecheck {
namespace {

const char* name_of(FieldKind kind) {
  constexpr const char* kNames[] = {"null",     "true or false", "an integer", "a number",
                                    "a string", "a list",        "an object"};
  return kNames[static_cast<int>(kind)];
}

}  // namespace

std::size_t Tree::next(std::size_t index) const {
  return entries_[index].kind >= FieldKind::kArray ? entries_[index].end : index + 1;
}

FieldKind Field::kind() const { return tree_->entries_[index_].kind; }

void Field::require(FieldKind expected) const {
  if (kind() == expected) return;
  const std::string found = kind() == FieldKind::kString ? "the string " + quote(as_string())
                            : is_number()                ? str_cat(as_number())
                                                         : name_of(kind());
  fail(str_cat("expected ", name_of(expected), ", found ", found));
}

bool Field::as_bool() const {
  require(FieldKind::kBool);
  return tree_->entries_[index_].integer != 0;
}

std::int64_t Field::as_integer() const {
  if (kind() == FieldKind::kReal) {
    const double value = as_number();
    if (std::abs(value) < 9e18 && value == std::floor(value)) return static_cast<std::int64_t>(value);
  }
  require(FieldKind::kInteger);
  return tree_->entries_[index_].integer;
}

double Field::as_number() const {
  if (kind() == FieldKind::kInteger) return static_cast<double>(tree_->entries_[index_].integer);
  require(FieldKind::kReal);
  return tree_->entries_[index_].real;
}

std::string_view Field::as_string() const {
  require(FieldKind::kString);
  const Tree::Entry& entry = tree_->entries_[index_];
  return {tree_->strings_.data() + entry.offset, entry.length};
}

std::vector<std::int64_t> Field::as_integers() const {
  std::vector<std::int64_t> values;
  for (const Field& item : items()) values.push_back(item.as_integer());
  return values;
}

std::vector<double> Field::as_numbers() const {
  std::vector<double> values;
  for (const Field& item : items()) values.push_back(item.as_number());
  return values;
}

std::vector<std::string> Field::as_strings() const {
  std::vector<std::string> values;
  for (const Field& item : items()) values.emplace_back(item.as_string());
  return values;
}

std::vector<Field> Field::items() const {
  require(FieldKind::kArray);
  std::vector<Field> fields;
  for (std::size_t at = index_ + 1; at < tree_->next(index_); at = tree_->next(at)) fields.push_back({*tree_, at});
  return fields;
}

std::vector<std::pair<std::string_view, Field>> Field::members() const {
  require(FieldKind::kObject);
  std::vector<std::pair<std::string_view, Field>> fields;
  for (std::size_t at = index_ + 1; at < tree_->next(index_); at = tree_->next(at + 1))
    fields.emplace_back(Field(*tree_, at).as_string(), Field(*tree_, at + 1));
  return fields;
}

std::optional<Field> Field::find(std::string_view key) const {
  require(FieldKind::kObject);
  for (std::size_t at = index_ + 1; at < tree_->next(index_); at = tree_->next(at + 1))
    if (const Field value(*tree_, at + 1); Field(*tree_, at).as_string() == key && !value.is_null()) return value;
  return std::nullopt;
}

Field Field::operator[](std::string_view key) const {
  if (const auto field = find(key)) return *field;
  fail(str_cat("\"", key, "\" is missing"), "add it");
}

void Field::allow_only(const std::vector<std::string>& keys) const {
  std::vector<std::string_view> seen;
  for (const auto& [key, value] : members()) {
    if (std::ranges::find(keys, key) == keys.end()) value.fail("unknown key " + quote(key), suggest(key, keys));
    if (std::ranges::find(seen, key) != seen.end()) value.fail(quote(key) + " is given twice", "keep one");
    seen.push_back(key);
  }
}

std::string Field::location() const {
  std::string path;
  for (std::size_t parent = 0; parent != index_;) {
    const bool object = tree_->entries_[parent].kind == FieldKind::kObject;
    const std::size_t key_entries = object ? 1 : 0;
    std::size_t child = parent + 1 + key_entries, position = 0;
    for (; tree_->next(child) <= index_; ++position) child = tree_->next(child) + key_entries;
    path += object ? str_cat("/", Field(*tree_, child - 1).as_string()) : str_cat("/", position);
    parent = child;
  }
  return path.empty() ? tree_->origin_ : tree_->origin_ + ": " + path;
}

void Field::fail(std::string what, std::string fix) const {
  throw InputError({.where = location(), .what = std::move(what), .fix = std::move(fix)});
}

}  // namespace tilecheck
