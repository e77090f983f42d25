#include "report/codec.h"
#include "report/fields.h"
#include "report/timeline/codec.h"

namespace tilecheck {
namespace {

template <class T>
void describe(TreeWriter& out);

struct PropertyWriter {
  TreeWriter& out;
  std::vector<std::string> required_keys{};

  template <class T>
  void required(const char* key, const T& member, const char* meaning) {
    required_keys.emplace_back(key);
    optional(key, member, meaning);
  }
  template <class T>
  void optional(const char* key, const T& /*member*/, const char* meaning) {
    describe<T>(out.key(key).begin_object().field("description", meaning));
    out.end();
  }
};

// Writes the keywords of a type into the open object.
template <class T>
void describe(TreeWriter& out) {
  if constexpr (std::is_same_v<T, bool>) {
    out.field("type", "boolean");
  } else if constexpr (std::is_integral_v<T> || IsQuantity<T>) {
    out.field("type", "integer").field("minimum", 0);
  } else if constexpr (std::is_floating_point_v<T>) {
    out.field("type", "number");
  } else if constexpr (std::is_same_v<T, std::string>) {
    out.field("type", "string");
  } else if constexpr (std::is_enum_v<T>) {
    out.key("enum").list(words_of(T{}));
  } else if constexpr (IsOptional<T>) {
    describe<typename T::value_type>(out);
  } else if constexpr (IsMap<T>) {
    describe<typename T::mapped_type>(out.field("type", "object").key("additionalProperties").begin_object());
    out.end();
  } else if constexpr (IsList<T>) {
    describe<typename T::value_type>(out.field("type", "array").key("items").begin_object());
    out.end();
  } else {
    PropertyWriter properties{out.field("type", "object").key("properties").begin_object()};
    if constexpr (std::is_same_v<T, ReportData>) {
      out.key("format").begin_object().field("const", kReportFormat).end();
      out.key("version").begin_object().field("const", kReportVersion).end();
      properties.required_keys = {"format", "version"};
    }
    const T record{};
    fields(properties, record);
    if constexpr (std::is_same_v<T, ReportData>) {
      describe_timeline(out.key("timeline").begin_object());
      out.end();
    }
    out.end().key("required").list(properties.required_keys);
  }
}

}  // namespace

std::string report_schema() {
  TreeWriter out(TreeFormat::kJson);
  out.begin_object().field("$schema", "https://json-schema.org/draft/2020-12/schema");
  describe<ReportData>(out.field("title", "tilecheck report"));
  return out.end().take();
}

}  // namespace tilecheck
