// The two rules by which a ledger adds up charges, and why they hold under adaptive choice.
//
// A total (E, D) becomes an allowance, and a charge is refused if it would take any sum past it.
// So the sums stay within the allowance on every path, whatever the answers were. Composing the
// releases' privacy curves until they cross (E, D) would give more, but is valid only for releases
// that were fixed in advance.
//
// Fix two neighbouring data sets. Given the answers so far, a release that is charged delta_i is a
// post-processing of this one: with chance delta_i it says outright which data set it ran on, and
// otherwise it runs a mechanism with no delta, which is
//   - randomized response at epsilon_i, if it is (epsilon_i, delta_i)-DP (Kairouz, Oh and
//     Viswanath), or
//   - a draw from N(0, 1) or N(mu_i, 1), if it is mu_i-GDP composed with (0, delta_i)-DP. That is
//     what this form of Budget means. Randomized response is itself a post-processing of such a
//     draw, at the mu of Budget::AsGaussian.
// The analyst's choices and the post-processing are the same functions under both data sets.
//
// Let P0 and Q0 be the laws of the whole transcript when nothing is ever said outright, and suppose
// that this pair is (E, D0)-DP. Let P and Q be the true laws, and let the deltas add up to at most
// D1 on every path. A transcript t in which nothing was said outright has the weight
// w(t) = product of (1 - delta_i(t)) under both, since each delta_i is a function of the earlier
// answers alone, and 1 - D1 <= w(t) <= 1. All other transcripts have the mass 1 - E_P0[w] <= D1.
// For a set S of transcripts, w 1_S is a randomized test, to which the bound for P0 and Q0 applies:
//
//   P(S) <= D1 + E_P0[w 1_S] <= D1 + e^E E_Q0[w 1_S] + D0 <= e^E Q(S) + D0 + D1.
//
// The epsilon rule: the privacy loss of every transcript of P0 and Q0 is at most the sum of the
// epsilons, so D0 = 0 and D1 = D.
//
// The Gaussian rule: if the mu_i^2 add up to at most mu^2, then P0 and Q0 are mu-GDP (Smith and
// Thakurta). The draws are, up to scale, the increments over times mu_i^2 of one Brownian motion
// with drift 0 or 1, and its value at time mu^2 is sufficient for the drift. The allowance sets D1
// aside, and takes a mu for which mu-GDP is (E, D - D1)-DP.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <optional>

#include "optnoise/lib/privacy/budget.h"
#include "optnoise/lib/privacy/guarantee.h"

namespace optnoise::internal {

// The allowance under the rule that gives each of `releases` counts the least variance. Its form
// says which rule that is.
Budget ChooseAllowance(const Budget& total, int64_t releases);

// What a release takes from the allowance. It keeps both its `cost` and its `guarantee`.
absl::StatusOr<Budget> CostUnderRule(const Budget& allowance, const Budget& cost,
                                     const std::optional<Guarantee>& guarantee);

// ResourceExhausted if the cost, in the allowance's form, is more than is left.
absl::Status CheckAffordable(const Budget& allowance, const Budget& used, const Budget& cost);

// An epsilon and a delta, within the total, that a ledger with the allowance `used` would keep.
absl::StatusOr<Budget> AmountsTo(const Budget& total, const Budget& allowance, const Budget& used);

}  // namespace optnoise::internal
