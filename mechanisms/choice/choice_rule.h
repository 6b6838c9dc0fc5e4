// How a private choice turns scores into chances.
#pragma once

namespace optnoise {

// A candidate's weight is exp(rate * score), and the guarantee sets the rate.
enum class ChoiceRule {
  // Visits the candidates in random order, and stops at each with its weight over the greatest
  // (McKenna and Sheldon). At the same epsilon its expected score is never the lower of the two.
  kPermuteAndFlip,
  // Chances in proportion to the weights (McSherry and Talwar). It has bounded range, so many
  // choices cost less together.
  kExponential,
};

}  // namespace optnoise
