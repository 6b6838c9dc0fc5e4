// How much more an attacker knows about a secret S after seeing releases Z, beyond what A told
// them.
//
// These are averages over a prior, in bits. They analyse a release and do not protect one: figures
// computed from private rows are not private.
#pragma once

#include <vector>

namespace optnoise {

struct Leakage {
  double entropy = 0;             // H(S | A)
  double remaining_entropy = 0;   // H(S | A, Z)
  double mutual_information = 0;  // I(S; Z | A)
  // The chain rule: what each release adds to those before it. They sum to mutual_information.
  std::vector<double> steps;
  double prior_guess_success = 0;  // The chance that the best single guess is right, given A,
  double best_guess_success = 0;   // and given A and Z.
  double min_entropy_leakage = 0;  // log2 of their ratio.
  double fano_error = 0;           // See FanoError and SimpleFanoError.
  double simple_fano_error = 0;
  // Above 0 where outputs were pooled, which can only lose information: mutual_information is then
  // a lower bound, and the truth is within about this many bits.
  double pooling_error = 0;
};

}  // namespace optnoise
