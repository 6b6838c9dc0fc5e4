// The only file that includes nlohmann-json, which is slow to compile.
#include <cmath>
#include <nlohmann/json.hpp>

#include "optnoise/tools/cli/output/report.h"

namespace optnoise::cli {
namespace {

using Json = nlohmann::ordered_json;

Json JsonOf(const Report& value) {
  switch (value.kind()) {
    case Report::Kind::kText:
      return value.text();
    case Report::Kind::kNumber:
      if (std::isinf(value.number())) return value.number() > 0 ? "inf" : "-inf";
      return value.number();
    case Report::Kind::kInteger:
      return value.integer();
    case Report::Kind::kTruth:
      return value.integer() != 0;
    case Report::Kind::kList: {
      Json list = Json::array();
      for (const Report& item : value.items()) list.push_back(JsonOf(item));
      return list;
    }
    case Report::Kind::kObject:
      break;
  }
  Json::object_t object;
  object.reserve(value.keys().size());
  for (size_t i = 0; i < value.keys().size(); ++i) {
    object.emplace_back(value.keys()[i], JsonOf(value.items()[i]));  // Without a linear search.
  }
  return object;
}

}  // namespace

std::string Report::ToJson() const {
  return JsonOf(*this).dump(2, ' ', false, Json::error_handler_t::replace);
}

}  // namespace optnoise::cli
