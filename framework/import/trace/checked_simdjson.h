// simdjson, as every file of this folder must include it.
#pragma once

// A window may end inside an event, so simdjson must not trust its brackets to balance.
#define SIMDJSON_CHECK_EOF 1
#include <simdjson.h>
