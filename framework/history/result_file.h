// A file of results, which may be gzipped.
#pragma once

#include <string>

namespace tilecheck::history {

// "a/night.csv.gz" gives "a/night.csv". Any other path stays as it is.
std::string without_gzip_extension(const std::string& path);

// Its inflated and normalised text.
std::string read_result_text(const std::string& path);

}  // namespace tilecheck::history
