// The library's errors become the classes of the same names in tilecheck._errors.
#include <tilecheck/session.h>

#include "support.h"

namespace tilecheck::python {
namespace {

template <class... Extras>
void set_error(const char* class_name, const Error& error, const Extras&... extras) {
  const nb::object type = nb::module_::import_("tilecheck._errors").attr(class_name);
  PyErr_SetObject(type.ptr(), type(to_str(error.what()), extras...).ptr());
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const OutOfMemoryError& error) {
    const nb::object native = nb::cast(error.report(), nb::rv_policy::copy);
    set_error("OutOfMemoryError", error, nb::module_::import_("tilecheck._report").attr("Report")(native));
  } catch (const UnsupportedError& error) {
    set_error("UnsupportedError", error);
  } catch (const CompileError& error) {
    set_error("CompileError", error);
  } catch (const NotPreparedError& error) {
    set_error("NotPreparedError", error);
  } catch (const InputError& error) {
    set_error("InputError", error);
  } catch (const DeviceUnavailableError& error) {
    set_error("DeviceUnavailableError", error);
  } catch (const DeviceError& error) {
    set_error("DeviceError", error);
  } catch (const InternalError& error) {
    set_error("InternalError", error);
  } catch (const Error& error) {
    set_error("Error", error);
  }
}

}  // namespace

void bind_errors() { nb::register_exception_translator(translate); }

}  // namespace tilecheck::python
