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

std::string Labels::Key(absl::string_view trimmed) const {
  return case_ == Case::kIgnore ? FoldCase(trimmed) : std::string(trimmed);
}

int32_t Labels::Add(std::string_view text) {
  const absl::string_view trimmed = TrimLabel(text);
  const auto [entry, added] = numbers_.try_emplace(Key(trimmed), names_.size());
  if (added) {
    names_.emplace_back(trimmed);
  } else if (!merged_case_) {
    merged_case_ = names_[entry->second] != trimmed;
  }
  return entry->second;
}

std::optional<int32_t> Labels::Find(std::string_view text) const {
  const auto entry = numbers_.find(Key(TrimLabel(text)));
  if (entry == numbers_.end()) return std::nullopt;
  return entry->second;
}

}  // namespace optnoise
