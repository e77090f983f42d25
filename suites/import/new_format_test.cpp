// A format that is known only to this file: adding one edits no other. docs/architecture.md shows it.
#include <tilecheck/report_builder.h>

#include "core/files.h"
#include "core/text.h"
#include "core/text_file.h"
#include "import/importer.h"
#include "support/support.h"

namespace tilecheck::suite {
namespace {

Report read_toy_table(const SourceFiles& files, const OpenOptions& /*options*/) {
  const CsvTable table = parse_csv(read_text_file(files.paths.front()), files.name);
  ReportBuilder report("toy", Figures::kSimulated);
  for (const CsvRow& row : std::span(table.rows).subspan(1)) {
    const auto cycles = row.cells.size() == 3 ? parse_integer(row.cells[2]) : std::nullopt;
    if (!cycles) throw InputError({str_cat(files.name, ":", row.line), "expected a layer, a type and cycles"});
    report.add_op({.name = row.cells[0], .type = row.cells[1], .cycles = Cycles{*cycles}});
  }
  return report.build();
}

const ImporterRegistration kToyTable({
    .name = "toy",
    .summary = "the toy compiler's table of layers",
    .recognises = [](const FileStart& file) { return file.text.starts_with("toy layer,type,cycles"); },
    .read = read_toy_table,
});

const ImporterRegistration kToyRival({
    .name = "toy-rival",
    .recognises = [](const FileStart& file) { return file.text.ends_with(",404"); },
    .refusal = {.what = "is a rival's"},
});

TEST(NewFormat, IsRecognisedListedAndRead) {
  const TemporaryFolder folder;
  write_file(folder / "t", "\xEF\xBB\xBFtoy layer,type,cycles\r\na,Conv,30\r\nb,Relu,4\r\n");
  EXPECT_EQ(open(folder / "t").metric("cycles.total"), 34);
  EXPECT_THAT(file_formats(), ::testing::Contains(::testing::Field(&FileFormat::name, "toy")));
}

TEST(NewFormat, TwoThatClaimOneFileAreAnErrorUntilOneIsNamed) {
  const TemporaryFolder folder;
  write_file(folder / "t", "toy layer,type,cycles\na,Conv,404\n");
  EXPECT_THAT([&] { open(folder / "t"); }, Refuses("looks like both toy and toy-rival"));
  EXPECT_EQ(open(folder / "t", {.format = "toy"}).metric("cycles.total"), 404);
}

}  // namespace
}  // namespace tilecheck::suite
