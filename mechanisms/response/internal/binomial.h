// Exact confidence limits for a rate.
#pragma once

namespace optnoise::internal {

// Clopper and Pearson's upper limit: the rate at which `count` or fewer has a chance of `tail`.
// Unlike a normal interval it holds for rare categories. It holds for fixed answers too, since a
// sum of unequal coins has thinner tails than the binomial of the same mean (Hoeffding 1956).
double HighestRate(double count, double reports, double tail);

}  // namespace optnoise::internal
