// The filters that select ops, and the errors that keep one from selecting too few unnoticed.
#include <algorithm>
#include <set>

#include "core/text.h"
#include "report/ops.h"

namespace tilecheck {
namespace {

// The type may be given with its domain, as in "com.microsoft.Attention".
bool op_has_type(const OpRecord& op, std::string_view glob) {
  return name_matches(glob, op.type) || (!op.domain.empty() && name_matches(glob, str_cat(op.domain, ".", op.type)));
}

bool op_is_in_module(const OpRecord& op, std::string_view glob) {
  const auto matches = [&](const std::string& module) { return in_module(module, glob); };
  return matches(op.module) || std::ranges::any_of(op.other_modules, matches);
}

std::vector<std::string> values_of(const std::vector<OpRecord>& ops, std::string OpRecord::* property) {
  std::set<std::string> values;
  for (const OpRecord& op : ops)
    if (!(op.*property).empty()) values.insert(op.*property);
  return {values.begin(), values.end()};
}

void require_recorded(const MetricRequest& request, const std::vector<OpRecord>& ops, std::string OpRecord::* property,
                      const char* question, const char* fix) {
  if (values_of(ops, property).empty())
    request.fail(str_cat("the report (", device_label(request.report.device), ") does not say ", question), fix);
}

// An op of which it is not known might be one that the filter is after. One that only holds others computes nothing.
void require_known_of_each(const MetricRequest& request, const std::vector<OpRecord>& ops,
                           const OpSelection& candidates, std::string OpRecord::* property, const char* question) {
  std::set<std::string_view> parents;
  for (const OpRecord& op : ops) parents.insert(op.parent);
  for (const OpRecord* op : candidates)
    if ((op->*property).empty() && !parents.contains(op->name))
      request.fail(str_cat("the report (", device_label(request.report.device), ") does not say ", question, " op ",
                           quote(op->name), " (", op->type, ") computes"),
                   "select ops that have one, with [op=...] or [type=...]");
}

void require_known_dtype(const MetricRequest& request, const std::vector<OpRecord>& ops, const std::string& glob) {
  std::vector<std::string> known = values_of(ops, &OpRecord::dtype);
  for (int type = 0; type <= static_cast<int>(DataType::kFloat4E2M1); ++type)
    known.push_back(to_string(static_cast<DataType>(type)));
  if (std::ranges::none_of(known, [&](const std::string& dtype) { return name_matches(glob, dtype); }))
    request.fail("there is no data type " + quote(glob), "write it in full, as in float32, bfloat16 or int8");
}

// A compiler may have any device, so only a near miss of the two that ops fall back to is known to be a mistake.
void refuse_misspelt_device(const MetricRequest& request, const std::vector<OpRecord>& ops, const std::string& glob) {
  const std::string wanted = to_lower(glob);
  const auto is_there = [&](const OpRecord& op) { return name_matches(wanted, to_lower(op.device)); };
  std::string letters = wanted;
  std::erase_if(letters, [](char c) { return c < 'a' || c > 'z'; });
  const bool is_accelerator = letters.size() == 3 && letters.ends_with("pu") && letters != "cpu";  // As gpu* or npu1.
  if (is_accelerator || std::ranges::any_of(ops, is_there)) return;
  for (const char* device : {"cpu", "eager"})
    if (!name_matches(wanted, device) && is_one_slip_from(letters, device))
      request.fail("there is no device " + quote(glob), str_cat("did you mean ", quote(device), "?"));
}

// Why a filter matched nothing, if the reason is not that there is no such op.
void require_answerable(const MetricRequest& request, const std::vector<OpRecord>& ops, const Filter& filter) {
  if (filter.key == "type") require_op_type(request.report, filter.value, to_string(request.query));
  if (filter.key == "dtype") require_known_dtype(request, ops, filter.value);
  if (filter.key == "device") refuse_misspelt_device(request, ops, filter.value);
  if (filter.key == "module")
    require_recorded(request, ops, &OpRecord::module, "what modules its ops are in",
                     "filter by op=NAME, or export the model with its module names");
  if (filter.key == "kernel")
    require_recorded(request, ops, &OpRecord::kernel, "what kernels its ops use", "filter by op=NAME or type=TYPE");
}

PatternFinder& pattern_finder() {
  static PatternFinder finder;
  return finder;
}

// Whether an op is at the root of a pattern.
auto pattern_test(const MetricRequest& request, const std::vector<OpRecord>& ops) {
  std::map<std::string, std::set<const OpRecord*>> roots;
  for (const Filter& filter : request.query.filters)
    if (filter.key == "pattern") {
      const OpSelection found = pattern_finder()(request.report, ops, filter.value);
      roots[filter.value] = {found.begin(), found.end()};
    }
  return [roots](const OpRecord& op, const std::string& pattern) { return roots.at(pattern).contains(&op); };
}

}  // namespace

PatternFinderRegistration::PatternFinderRegistration(PatternFinder finder) { pattern_finder() = std::move(finder); }

std::vector<std::string> op_filter_keys(const std::vector<std::string>& others) {
  std::vector<std::string> keys{"op", "type", "module", "dtype", "kernel", "device", "pattern"};
  keys.insert(keys.end(), others.begin(), others.end());
  return keys;
}

bool selects_ops(const Query& query) {
  return std::ranges::any_of(op_filter_keys(), [&](const std::string& key) { return query.mentions(key); });
}

std::vector<const OpRecord*> select_ops(const MetricRequest& request, const std::vector<OpRecord>& ops,
                                        IfNone if_none) {
  const Query& query = request.query;
  OpSelection selected;
  for (const OpRecord& op : ops) selected.push_back(&op);
  if (!selects_ops(query)) return selected;

  const auto keep = [&](const char* key, const auto& matches) {
    if (!query.mentions(key)) return;
    std::erase_if(selected, [&](const OpRecord* op) {
      return !query.admits(key, [&](const std::string& value) { return matches(*op, value); });
    });
  };
  keep("op", op_has_name);
  keep("type", op_has_type);
  keep("module", op_is_in_module);
  keep("kernel", [](const OpRecord& op, auto& glob) { return !op.kernel.empty() && name_matches(glob, op.kernel); });
  keep("pattern", pattern_test(request, ops));
  if (query.mentions("device")) {
    require_recorded(request, ops, &OpRecord::device, "on what devices its ops run", "drop the filter");
    require_known_of_each(request, ops, selected, &OpRecord::device, "on what device");
  }
  keep("device", [](const OpRecord& op, auto& glob) {
    return !op.device.empty() && name_matches(to_lower(glob), to_lower(op.device));
  });
  if (query.mentions("dtype")) require_known_of_each(request, ops, selected, &OpRecord::dtype, "in what type");
  keep("dtype", [](const OpRecord& op, auto& glob) { return !op.dtype.empty() && name_matches(glob, op.dtype); });
  for (const Filter& filter : query.filters)
    if (filter.is_negated || selected.empty()) require_answerable(request, ops, filter);
  if (!selected.empty() || if_none == IfNone::kEmpty) return selected;

  const std::vector<std::string> modules = values_of(ops, &OpRecord::module);
  if (const auto module = query.filter("module");
      module && std::ranges::none_of(ops, [&](const OpRecord& op) { return op_is_in_module(op, *module); }))
    request.fail("no op matches the filter", suggest(*module, modules));
  const auto name = query.filter("op");
  const bool is_one_name =
      name && !query.filter("type") && !query.filter("module") && name->find('*') == std::string::npos;
  request.fail("no op matches the filter",
               is_one_name ? suggest(*name, op_names(ops)) : "`tilecheck show --format csv` lists the ops");
}

}  // namespace tilecheck
