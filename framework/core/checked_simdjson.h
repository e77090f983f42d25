// simdjson, as every file of ours must include it.
#pragma once

// A file or a window on it may end anywhere, so simdjson must not trust its brackets to balance.
#define SIMDJSON_CHECK_EOF 1
#include <simdjson.h>
