// A new folder that the driver can see: on this machine or, through put, get and remove requests, on its own.
#pragma once

#include "device/driver/connection.h"

namespace tilecheck::driver {

class SharedFolder {
 public:
  SharedFolder(Connection& connection, const std::string& name);

  const std::string& path() const { return path_; }  // As the driver sees it.
  // These give the path that the driver sees.
  std::string put(const std::string& name, std::string_view bytes);
  std::string put_model(const Model& model);  // With its external weights. A file that the driver can see stays put.
  // From a path of the driver's, or a name in this folder. Throws InputError.
  Tensor get_tensor(const std::string& name);
  void remove();

 private:
  bool is_remote() const { return !connection_.description().folder.empty(); }

  Connection& connection_;
  std::string path_;
};

}  // namespace tilecheck::driver
