// The whole public interface of optnoise.
#pragma once

#include "optnoise/lib/information/channel.h"
#include "optnoise/lib/information/event_leakage.h"
#include "optnoise/lib/information/funnel.h"
#include "optnoise/lib/information/joint_table.h"
#include "optnoise/lib/information/labels.h"
#include "optnoise/lib/information/noise_leakage.h"
#include "optnoise/lib/noise/distributions.h"
#include "optnoise/lib/numbers/exact_value.h"
#include "optnoise/lib/random/insecure_bits.h"
#include "optnoise/mechanisms/mechanism.h"
#include "optnoise/mechanisms/response/categories.h"
#include "optnoise/mechanisms/response/estimation.h"
#include "optnoise/mechanisms/response/randomized_response.h"
#include "optnoise/optimizer/least_epsilon.h"
