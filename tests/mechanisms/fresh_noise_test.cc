// Noise never repeats across threads or forks, and there is none without entropy.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <dlfcn.h>
#include <openssl/rand.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <set>
#include <thread>

#include "optnoise/mechanisms/additive/mechanism.h"
#include "optnoise/tests/support/status.h"

namespace optnoise {
namespace {

// Four values hold over 80 bits, so a chance repeat among a few thousand runs is below 1e-15.
using Four = std::array<double, 4>;
using Draws = std::array<double, 600>;

const Request kUnitRequest = {.epsilon = 1, .sensitivity = Sensitivity::OneValue(1)};

void DrawBothWays(const Mechanism<double>& mechanism, Draws& draws) {
  for (size_t i = 0; i < 300; ++i) draws[i] = Must(mechanism.AddNoise(0.0));
  Must(mechanism.AddNoise(absl::MakeSpan(draws).subspan(300)));
}

void ExpectNoRepeatedRun(absl::Span<const Draws> all) {
  std::set<Four> seen;
  for (const Draws& draws : all) {
    for (size_t i = 0; i + 4 <= draws.size(); ++i) {
      ASSERT_TRUE(seen.insert({draws[i], draws[i + 1], draws[i + 2], draws[i + 3]}).second);
    }
  }
}

TEST(FreshNoise, AcrossThreads) {
  const Mechanism<double> mechanism = Must(MakeStaircase(kUnitRequest));
  std::vector<Draws> all(4);
  std::vector<std::thread> threads;
  threads.reserve(all.size());
  for (Draws& draws : all) threads.emplace_back([&] { DrawBothWays(mechanism, draws); });
  for (std::thread& thread : threads) thread.join();
  ExpectNoRepeatedRun(all);
}

TEST(FreshNoise, AcrossForks) {
  const Mechanism<double> mechanism = Must(MakeLaplace(kUnitRequest));
  auto* all = static_cast<Draws*>(
      mmap(nullptr, 4 * sizeof(Draws), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  DrawBothWays(mechanism, all[0]);  // Leaves both bits and variates waiting.
  for (const int index : {1, 2}) {
    const pid_t child = fork();
    if (child == 0) {
      DrawBothWays(mechanism, all[index]);
      _exit(0);
    }
    int status = -1;
    waitpid(child, &status, 0);
    ASSERT_EQ(status, 0);
  }
  DrawBothWays(mechanism, all[3]);
  ExpectNoRepeatedRun({all, 4});
  munmap(all, 4 * sizeof(Draws));
}

TEST(FreshNoise, AcrossMechanismsThatTakeTurns) {
  std::vector<Mechanism<double>> mechanisms(33, Must(MakeLaplace(kUnitRequest)));
  for (Mechanism<double>& mechanism : mechanisms) mechanism = Must(MakeLaplace(kUnitRequest));
  std::vector<Draws> all(mechanisms.size());
  for (size_t i = 0; i < Draws().size(); ++i) {
    for (size_t m = 0; m < all.size(); ++m) all[m][i] = Must(mechanisms[m].AddNoise(0.0));
  }
  ExpectNoRepeatedRun(all);
}

// Integer variates are a million times too small for reals. Seven real draws all stay below 1e-3
// with a chance of 1e-21.
TEST(FreshNoise, AcrossCopiesOfTheLibrary) {
  const std::string copy = testing::TempDir() + "optnoise_plugin_" + std::to_string(getpid());
  std::filesystem::copy_file(OPTNOISE_PLUGIN, copy);
  const auto load = [](const char* path) {
    return reinterpret_cast<double (*)(bool)>(dlsym(dlopen(path, RTLD_NOW), "NoiseSize"));
  };
  const auto first = load(OPTNOISE_PLUGIN);
  const auto second = load(copy.c_str());
  std::filesystem::remove(copy);
  ASSERT_TRUE(first != nullptr && second != nullptr);
  first(true);
  EXPECT_GT(second(false), 1e-3);
}

TEST(FreshNoise, AThreadOutlivesThePluginThatItUsed) {
  double size = 0;
  std::thread([&size] {
    void* plugin = dlopen(OPTNOISE_HIDDEN_PLUGIN, RTLD_NOW);
    ASSERT_NE(plugin, nullptr);
    size = reinterpret_cast<double (*)(bool)>(dlsym(plugin, "NoiseSize"))(false);
    ASSERT_EQ(dlclose(plugin), 0);
  }).join();
  EXPECT_GT(size, 1e-3);
}

// As in two children for which OpenSSL has not noticed the fork.
TEST(FreshNoise, WhenOpenSslRepeatsItself) {
  const Mechanism<double> mechanism = Must(MakeLaplace(kUnitRequest));
  RAND_METHOD stuck{};
  stuck.bytes = [](unsigned char* bytes, int count) {
    std::fill_n(bytes, count, 7);
    return 1;
  };
  RAND_set_rand_method(&stuck);
  std::vector<Draws> all(2);
  for (Draws& draws : all) std::thread([&] { DrawBothWays(mechanism, draws); }).join();
  RAND_set_rand_method(nullptr);
  ExpectNoRepeatedRun(all);
}

TEST(FreshNoise, SeededBitsNeverReachSecureCalls) {
  class Halves final : public BitSource {
    absl::Status Fill(absl::Span<uint64_t> words) override {
      std::fill(words.begin(), words.end(), uint64_t{1} << 62);
      return absl::OkStatus();
    }
  } bits;
  const Mechanism<double> mechanism = Must(MakeLaplace(kUnitRequest));
  double seeded = 0;
  Must(mechanism.InsecureAddNoise({&seeded, 1}, bits));
  Four secure{};
  Must(mechanism.AddNoise(absl::MakeSpan(secure)));
  EXPECT_NE(secure, (Four{seeded, seeded, seeded, seeded}));
}

TEST(FreshNoise, NoEntropyMeansNoRelease) {
  const Mechanism<double> mechanism = Must(MakeLaplace(kUnitRequest));
  RAND_METHOD failing{};
  failing.bytes = [](unsigned char*, int) { return 0; };
  RAND_set_rand_method(&failing);
  std::thread([&] {
    Four values = {1, 2, 3, 4};
    EXPECT_TRUE(FailsWith(mechanism.AddNoise(absl::MakeSpan(values)), "entropy"));
    EXPECT_EQ(values, (Four{1, 2, 3, 4}));
    EXPECT_TRUE(FailsWith(mechanism.AddNoise(1.0), "entropy"));
  }).join();
  RAND_set_rand_method(nullptr);
}

}  // namespace
}  // namespace optnoise
