// What the parts of the extension module share.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>
#include <tilecheck/interrupt.h>

#include <string_view>

namespace tilecheck::python {

namespace nb = nanobind;
using Path = std::filesystem::path;

// Runs a long call while other Python threads go on. Ctrl-C ends it with the exception of Python's signal handler.
template <class Call>
auto without_gil(const Call& call) {
  try {
    const nb::gil_scoped_release released;
    const InterruptScope scope([] {
      const nb::gil_scoped_acquire acquired;
      return PyErr_CheckSignals() != 0;
    });
    return call();
  } catch (const Interrupted&) {
    throw nb::python_error();
  }
}

// A message may quote a file's name, which need not be UTF-8.
inline nb::str to_str(std::string_view text) {
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size is passed too.
  return nb::steal<nb::str>(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "backslashreplace"));
}

inline nb::bytes to_bytes(std::string_view bytes) { return nb::bytes(bytes.data(), bytes.size()); }

void bind_errors();
void bind_tensors(nb::module_& module);
void bind_reports(nb::module_& module);
void bind_checks(nb::module_& module);
void bind_sessions(nb::module_& module);
void bind_faults(nb::module_& module);
void bind_history(nb::module_& module);

}  // namespace tilecheck::python
