// The fuzzers' properties, compiled here too so that every build can replay what they found.
#include "optnoise/tools/fuzz/properties/event.cc"
#include "optnoise/tools/fuzz/properties/loss.cc"
#include "optnoise/tools/fuzz/properties/partial.cc"
#include "optnoise/tools/fuzz/properties/plan.cc"
#include "optnoise/tools/fuzz/properties/table.cc"
