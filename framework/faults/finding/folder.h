// The files of a finding.
#pragma once

#include "faults/finding/record.h"
#include "faults/judge.h"

namespace tilecheck::faults {

inline constexpr const char* kModelFile = "model.onnx";
inline constexpr const char* kRecordFile = "finding.json";
inline constexpr const char* kInputsFolder = "inputs";

// All that a record says of a failure, but its folder and its pass.
Record record_of(const Specimen& specimen, const Failure& failure, Seconds limit);
// Adds the device, its options and its versions.
void describe_device(const Suspect& suspect, const Bench& bench, const Case& source, Record& record);
// Python that defines run(), for repro.py. Without a bench, it runs the record's check.
std::string runner_for(const Bench* bench);

void write_model_and_inputs(const Specimen& specimen, const std::string& folder);
// Puts a whole new folder in the place of the record's.
void write_finding(const Record& record, const Specimen& specimen, const Failure& failure, const std::string& runner);
std::string bug_report(const Record& record, const Specimen& specimen, const Failure& failure);

}  // namespace tilecheck::faults
