#include "optnoise/lib/information/labels.h"

#include "optnoise/lib/support/internal/text.h"

namespace optnoise {

using internal::FoldText;
using internal::NormalizeText;
using internal::TrimSpaces;

struct Labels::Query {
  Query(const Labels& owner, std::string_view text)
      : labels(owner),
        trimmed(TrimSpaces(text)),
        key(Key(trimmed)),
        hash(static_cast<uint32_t>(absl::Hash<std::string>()(key))) {}

  std::string Key(std::string_view name) const {
    return labels.case_ == Case::kIgnore ? FoldText(name) : NormalizeText(name);
  }

  const Labels& labels;
  std::string_view trimmed;
  std::string key;
  uint32_t hash;
};

size_t Labels::Hash::operator()(const Query& query) const { return (*this)(Entry{query.hash, 0}); }

bool Labels::Equal::operator()(const Entry& entry, const Query& query) const {
  if (entry.hash != query.hash) return false;
  const std::string& name = query.labels.names_[entry.number];
  return name == query.trimmed || query.Key(name) == query.key;
}

int32_t Labels::Add(std::string_view text) {
  const Query query(*this, text);
  const auto entry = entries_.lazy_emplace(query, [&](const auto& construct) {
    construct(Entry{query.hash, static_cast<int32_t>(names_.size())});
    names_.emplace_back(query.trimmed);
  });
  if (const std::string& name = names_[entry->number]; !merged_case_ && name != query.trimmed) {
    merged_case_ = NormalizeText(name) != NormalizeText(query.trimmed);
  }
  return entry->number;
}

std::optional<int32_t> Labels::Find(std::string_view text) const {
  const auto entry = entries_.find(Query(*this, text));
  if (entry == entries_.end()) return std::nullopt;
  return entry->number;
}

}  // namespace optnoise
