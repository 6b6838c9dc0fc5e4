// The whole public interface of optnoise.
#pragma once

#include "optnoise/lib/numbers/exact_value.h"
