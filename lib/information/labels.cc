#include "optnoise/lib/information/labels.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <boost/locale/utf.hpp>
#include <clocale>
#include <cwctype>
#include <iterator>

namespace optnoise {
namespace {

absl::string_view TrimLabel(std::string_view text) {
  return absl::StripAsciiWhitespace({text.data(), text.size()});
}

// Bytes that are not UTF-8 stay as they are, and so does all but ASCII on a system with no
// Unicode tables. The host's locale has no say.
std::string FoldCase(absl::string_view text) {
  const auto ascii = [](unsigned char byte) { return byte < 0x80; };
  if (std::all_of(text.begin(), text.end(), ascii)) return absl::AsciiStrToLower(text);
  static const locale_t kUnicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  using Utf8 = boost::locale::utf::utf_traits<char>;
  std::string folded;
  for (const char* next = text.begin(); next != text.end();) {
    const boost::locale::utf::code_point letter = Utf8::decode(next, text.end());
    if (!boost::locale::utf::is_valid_codepoint(letter) || kUnicode == nullptr) {
      return absl::AsciiStrToLower(text);
    }
    // Through the capital, which the two forms of sigma share.
    Utf8::encode(towlower_l(towupper_l(letter, kUnicode), kUnicode), std::back_inserter(folded));
  }
  return folded;
}

}  // namespace

struct Labels::Query {
  Query(const Labels& owner, std::string_view text)
      : labels(owner),
        trimmed(TrimLabel(text)),
        key(Key(trimmed)),
        hash(static_cast<uint32_t>(absl::Hash<std::string>()(key))) {}

  std::string Key(absl::string_view name) const {
    return labels.case_ == Case::kIgnore ? FoldCase(name) : std::string(name);
  }

  const Labels& labels;
  absl::string_view trimmed;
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
  merged_case_ = merged_case_ || names_[entry->number] != query.trimmed;
  return entry->number;
}

std::optional<int32_t> Labels::Find(std::string_view text) const {
  const auto entry = entries_.find(Query(*this, text));
  if (entry == entries_.end()) return std::nullopt;
  return entry->number;
}

}  // namespace optnoise
