// The whole command line as a function.
#pragma once

namespace optnoise::cli {

// Returns the exit status: 0 done, 2 bad arguments or input, 3 refused by the budget, 1 otherwise.
int Run(int argc, const char* const* argv);

}  // namespace optnoise::cli
