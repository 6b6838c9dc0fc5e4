// Pairs of distributions with every outcome listed: the brute force that the accountant must match.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

namespace optnoise {

struct Outcomes {
  struct Chances {
    double p;
    double q;
  };
  std::vector<Chances> all = {{1, 1}};

  // Noise with this density, and the same moved by `shift` cells, on cells of width 1 / per_unit.
  static Outcomes OfNoise(const std::function<double(double)>& density, int per_unit, int reach,
                          int shift) {
    std::vector<double> masses;
    double total = 0;
    for (int i = -reach * per_unit; i < reach * per_unit; ++i) {
      total += masses.emplace_back(density(std::abs((i + 0.5) / per_unit)));
    }
    Outcomes pair = {std::vector<Chances>(masses.size() + shift)};
    for (size_t i = 0; i < masses.size(); ++i)
      pair.all[i].p = pair.all[i + shift].q = masses[i] / total;
    return pair.Merged();
  }

  // Sorted by likelihood ratio, with equal ratios joined.
  Outcomes Merged() const {
    Outcomes sorted = *this;
    std::erase_if(sorted.all, [](const Chances& c) { return c.p == 0 && c.q == 0; });
    std::sort(sorted.all.begin(), sorted.all.end(),
              [](const Chances& a, const Chances& b) { return a.p / a.q > b.p / b.q; });
    Outcomes merged = {{sorted.all[0]}};
    for (size_t i = 1; i < sorted.all.size(); ++i) {
      const auto [p, q] = sorted.all[i];
      Chances& last = merged.all.back();
      if (last.p * q > p * last.q * (1 + 1e-11)) {
        merged.all.push_back({p, q});
      } else {
        last = {last.p + p, last.q + q};
      }
    }
    return merged;
  }

  // Joined into so many equal ranges of loss. Outcomes too rare to matter are left out.
  Outcomes Binned(size_t bins) const {
    std::vector<Chances> kept = all;
    std::erase_if(kept, [](const Chances& c) { return !(c.p + c.q > 1e-14); });
    double reach = 1e-9;
    for (const auto [p, q] : kept) {
      if (p > 0 && q > 0) reach = std::max(reach, std::abs(std::log(p / q)));
    }
    Outcomes binned = {std::vector<Chances>(bins + 3)};  // The ends hold infinite losses.
    const auto count = static_cast<double>(bins);
    for (const auto [p, q] : kept) {
      const double place = 1.5 + (std::log(p / q) / reach + 1) / 2 * count;
      Chances& bin = binned.all[static_cast<size_t>(std::clamp(place, 0.0, count + 2))];
      bin = {bin.p + p, bin.q + q};
    }
    return binned.Merged();
  }

  Outcomes operator*(const Outcomes& other) const {
    Outcomes product = {std::vector<Chances>()};
    for (const Chances& a : all) {
      for (const Chances& b : other.all) product.all.push_back({a.p * b.p, a.q * b.q});
    }
    return product.Merged();
  }

  Outcomes Sampled(double rate) const {
    Outcomes mixed = *this;
    for (Chances& c : mixed.all) c.p = rate * c.p + (1 - rate) * c.q;
    return mixed;
  }

  Outcomes Swapped() const {
    Outcomes swapped = *this;
    for (Chances& c : swapped.all) std::swap(c.p, c.q);
    return swapped.Merged();
  }

  // In the worse of the two directions.
  double Delta(double epsilon) const {
    const double ratio = std::exp(epsilon);
    double forward = 0;
    double backward = 0;
    for (const auto [p, q] : all) {
      forward += std::max(p - ratio * q, 0.0);
      backward += std::max(q - ratio * p, 0.0);
    }
    return std::max(forward, backward);
  }

  double Power(double false_alarm) const {
    double worst = 0;
    for (const Outcomes& pair : {Merged(), Swapped()}) {
      double left = false_alarm;
      double power = 0;
      for (const auto [p, q] : pair.all) {
        power += q <= left ? p : p * left / q;
        left = std::max(left - q, 0.0);
      }
      worst = std::max(worst, power);
    }
    return worst;
  }

  double Renyi(double order) const {
    double forward = 0;
    double backward = 0;
    for (const auto [p, q] : all) {
      forward += std::pow(p, order) * std::pow(q, 1 - order);
      backward += std::pow(q, order) * std::pow(p, 1 - order);
    }
    return std::max(std::log(forward) / (order - 1), std::log(backward) / (order - 1));
  }
};

}  // namespace optnoise
