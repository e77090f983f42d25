#include <limits>

#include "core/text.h"
#include "report/codec.h"
#include "report/fields.h"
#include "report/timeline/codec.h"

namespace tilecheck {
namespace {

template <class T>
void read(const Field& field, T& value);

struct FieldReader {
  const Field& object;

  template <class T>
  void required(const char* key, T& member, const char* /*meaning*/) {
    read(object[key], member);
  }
  template <class T>
  void optional(const char* key, T& member, const char* /*meaning*/) {
    if (const auto field = object.find(key)) read(*field, member);
  }
};

// Every integer in a report counts something.
std::int64_t read_count(const Field& field, std::int64_t most) {
  const std::int64_t count = field.as_integer();
  if (count < 0 || count > most) field.fail(str_cat("expected an integer from 0 to ", most, ", found ", count));
  return count;
}

template <class T>
void read(const Field& field, T& value) {
  if constexpr (std::is_same_v<T, bool>) {
    value = field.as_bool();
  } else if constexpr (std::is_integral_v<T>) {
    value = static_cast<T>(read_count(field, std::numeric_limits<T>::max()));
  } else if constexpr (std::is_floating_point_v<T>) {
    value = field.as_number();
  } else if constexpr (std::is_same_v<T, std::string>) {
    value = field.as_string();
  } else if constexpr (std::is_enum_v<T>) {
    const auto words = words_of(value);
    for (std::size_t i = 0; i < words.size(); ++i) {
      value = static_cast<T>(i);
      if (field.as_string() == words[i]) return;
    }
    field.fail("unknown value " + quote(field.as_string()), "use one of " + join(words, ", "));
  } else if constexpr (IsQuantity<T>) {
    value = T{read_count(field, kMaxCount)};
  } else if constexpr (IsOptional<T>) {
    read(field, value.emplace());
  } else if constexpr (IsMap<T>) {
    for (const auto& [key, item] : field.members()) read(item, value[std::string(key)]);
  } else if constexpr (IsList<T>) {
    for (const Field& item : field.items()) read(item, value.emplace_back());
  } else {
    FieldReader reader{field};
    fields(reader, value);
  }
}

}  // namespace

ReportData decode_report(const Field& root) {
  const auto format = root.kind() == FieldKind::kObject ? root.find("format") : std::nullopt;
  if (!format || format->kind() != FieldKind::kString || format->as_string() != kReportFormat)
    root.fail("is not a tilecheck report", str_cat("a report is an object with \"format\": \"", kReportFormat, "\""));
  if (const Field version = root["version"]; version.as_integer() < 1 || version.as_integer() > kReportVersion)
    version.fail(str_cat("this tilecheck reads reports up to version ", kReportVersion, ", not ", version.as_integer()),
                 "upgrade tilecheck");
  ReportData report;
  read(root, report);
  if (const auto timeline = root.find("timeline"))
    report.timeline = std::make_shared<Timeline>(decode_timeline(*timeline));
  return report;
}

RunRecord decode_run(const Field& run) {
  RunRecord record;
  read(run, record);
  return record;
}

bool looks_like_cbor(std::string_view bytes) {
  const unsigned first = bytes.empty() ? 0 : static_cast<unsigned char>(bytes[0]);
  return (first >= 0xA0 && first <= 0xBF) || bytes.starts_with("\xD9\xD9\xF7");  // A map, or the self-describing tag.
}

}  // namespace tilecheck
