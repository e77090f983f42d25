// The one registry of file formats. A format is a file of its own that defines an ImporterRegistration.
#pragma once

#include <tilecheck/open.h>

namespace tilecheck {

// What an importer sees of a file in order to claim it.
struct FileStart {
  std::string_view bytes;  // The first 64 KiB, inflated. All of a JSON or CBOR file that nobody claimed by its start.
  std::string_view text;   // The same as UTF-8, without a byte-order mark or leading space.

  bool is_json() const { return text.starts_with('{') || text.starts_with('[') || text.starts_with('/'); }
  // A log may start with '[' or '/', so this is not the opposite of is_json().
  bool may_be_log() const { return !text.starts_with('{') && text.find('\0') == std::string_view::npos; }
  // Whether it is JSON that has this key or string.
  bool has_json_string(std::string_view word) const;
};

// What an importer is to read.
struct SourceFiles {
  std::string name;                    // The file or folder, as the user named it.
  std::vector<std::string> paths;      // Regular files. There is just one unless the importer combines files.
  std::vector<std::string> unclaimed;  // The files of a folder that are in no known format.
};

struct FormatImporter {
  std::string name;
  std::string summary;
  // Wants positive evidence. If two importers claim a file, one must refine the other.
  std::function<bool(const FileStart&)> recognises;
  std::string refines{};
  // Such as ".onnx". They count only if no importer claims the content, so that this one can say what is wrong with it.
  std::vector<std::string> extensions{};

  std::function<Report(const SourceFiles&, const OpenOptions&)> read{};
  // For what can be compiled or run.
  std::function<Session(const std::string& path, const OpenOptions&)> open_session{};
  // In place of `read`, for a file that people give by mistake: what it is, and what to do.
  Problem refusal{};

  bool combines_files = false;  // It makes one report of a folder, or of several files.
  bool inflates = false;        // It reads gzip itself. Other importers are given an inflated copy.
  bool joins_parts = false;     // The files that it combines tell of one compilation, and are not the ranks of a job.
};

struct ImporterRegistration {
  explicit ImporterRegistration(FormatImporter importer);
};

// By name.
const std::vector<FormatImporter>& importers();

}  // namespace tilecheck
