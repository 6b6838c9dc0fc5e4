// Helpers for tests of functions that return absl::Status or absl::StatusOr.
#pragma once

#include <absl/status/statusor.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace optnoise {

// The value; an error fails the test at once, with its message.
template <class T>
T Must(absl::StatusOr<T> result) {
  if (!result.ok()) throw std::runtime_error(result.status().ToString());
  return *std::move(result);
}
inline void Must(const absl::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.ToString());
}

inline absl::Status StatusOf(const absl::Status& status) { return status; }
template <class T>
absl::Status StatusOf(const absl::StatusOr<T>& result) {
  return result.status();
}

// EXPECT_TRUE(FailsWith(MakeLaplace({}), "epsilon"));
template <class Result>
testing::AssertionResult FailsWith(const Result& result, const std::string& words) {
  const absl::Status status = StatusOf(result);
  if (!status.ok() && std::string(status.message()).find(words) != std::string::npos) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "expected an error with '" << words << "', got " << status;
}

}  // namespace optnoise
