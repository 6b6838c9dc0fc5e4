// The whole public interface of optnoise.
#pragma once

#include "optnoise/lib/noise/distributions.h"
#include "optnoise/lib/numbers/exact_value.h"
#include "optnoise/lib/random/insecure_bits.h"
#include "optnoise/mechanisms/mechanism.h"
#include "optnoise/optimizer/least_epsilon.h"
