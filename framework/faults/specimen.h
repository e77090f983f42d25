// A case that is ready to be judged: as a file for the device, and as a graph for our interpreter.
#pragma once

#include <tilecheck/options.h>

#include "faults/case_onnx.h"
#include "passes/extensions.h"

namespace tilecheck::faults {

struct Specimen {
  Case source;
  Model model;
  std::shared_ptr<const Graph> graph;

  std::vector<Tensor> inputs_in_order() const;
};

// Makes specimens, with the user's custom ops and bounds. It must outlive them.
class Loader {
 public:
  explicit Loader(const Options& options) : options_(options), extensions_(options.plugins, options.extensions) {}

  const Extensions& extensions() const { return extensions_; }

  // The user's model, with its open dimensions bound. Inputs that are not given are seeded random.
  Case read(const Model& model, Tensors inputs) const;
  // These throw InputError for a case that is not valid, or that we do not support.
  Specimen load(Case source) const;
  TrueValues true_values(const Case& source) const;

 private:
  Graph import_case(const Case& source, Names extra_outputs) const;

  Options options_;
  Extensions extensions_;
};

// The user's options, without those that name something which this case no longer has.
Options options_for(const Case& source, Options options);

}  // namespace tilecheck::faults
