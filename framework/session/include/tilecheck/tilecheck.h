// The whole library, apart from what needs GoogleTest: that is <tilecheck/testing.h>.
#pragma once

#include <tilecheck/builder.h>
#include <tilecheck/device.h>
#include <tilecheck/error.h>
#include <tilecheck/interrupt.h>
#include <tilecheck/model.h>
#include <tilecheck/options.h>
#include <tilecheck/plugin.h>
#include <tilecheck/report.h>
#include <tilecheck/report_builder.h>
#include <tilecheck/session.h>
#include <tilecheck/tensor.h>
#include <tilecheck/units.h>
#include <tilecheck/verify.h>
#include <tilecheck/version.h>
