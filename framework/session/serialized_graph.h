// The serialized graph, whose schema is schema/graph.capnp. decode_graph() is in <tilecheck/session.h>.
#pragma once

#include <tilecheck/report.h>

namespace tilecheck {

std::string encode_graph(const Report& report);

}  // namespace tilecheck
