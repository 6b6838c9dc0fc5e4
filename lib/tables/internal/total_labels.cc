#include "optnoise/lib/tables/internal/total_labels.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>

#include <algorithm>
#include <bitset>
#include <optional>
#include <string>

#include "optnoise/lib/support/internal/text.h"

namespace optnoise::internal {
namespace {

constexpr size_t kMostTotalLabelBytes = 80;

// Without case, ornaments, or a remark in brackets at the end.
std::string BareLabel(std::string_view text) {
  std::string label = FoldText(text);
  if (const size_t remark = label.find_first_of("(["); remark != 0) {
    label.resize(std::min(remark, label.size()));
  }
  const auto is_ornament = [](char c) {
    return std::string_view(":.*-_").find(c) != std::string_view::npos;
  };
  std::replace_if(label.begin(), label.end(), is_ornament, ' ');
  absl::RemoveExtraAsciiWhitespace(&label);
  if (!IsAscii(label)) std::erase(label, ' ');  // Chinese and Japanese labels are often spaced out.
  return label;
}

const absl::flat_hash_set<std::string>& TotalLabels() {
  static const auto* const labels = [] {
    auto* const bare = new absl::flat_hash_set<std::string>;
    for (const char* label :
         {// English
          "total", "totals", "grand total", "subtotal", "sub-total", "sum", "sum total", "all",
          "overall", "overall total", "total all",
          // German and Dutch
          "gesamt", "insgesamt", "summe", "gesamtsumme", "gesamtergebnis", "zwischensumme",
          "zusammen", "alle", "totaal", "eindtotaal", "subtotaal",
          // French, Spanish, Portuguese, Italian and Romanian
          "totaux", "total général", "total general", "sous-total", "somme", "ensemble", "tous",
          "toutes", "totales", "suma", "suma total", "todos", "todas", "total geral", "totais",
          "soma", "totale", "totali", "totale complessivo", "totale generale", "somma", "tutti",
          // The Nordic languages
          "totalt", "summa", "totalsumma", "i alt", "hovedtotal", "yhteensä", "kaikki yhteensä",
          // Central and eastern Europe, Greek and Turkish
          "razem", "ogółem", "łącznie", "suma końcowa", "celkem", "celkový součet", "celkom",
          "spolu", "összesen", "végösszeg", "ukupno", "skupaj", "итого", "всего", "общий итог",
          "всього", "усього", "разом", "общо", "σύνολο", "γενικό σύνολο", "toplam", "genel toplam",
          // Chinese and Japanese
          "合计", "总计", "小计", "总数", "总和", "共计", "全部", "合計", "總計", "総計", "小計",
          "總數", "総数", "總和", "総合計", "全体", "計"}) {
      bare->insert(BareLabel(label));
    }
    return bare;
  }();
  return *labels;
}

// A number for three ASCII letters that no accent follows, which folding only puts in lower case.
constexpr size_t kOpenings = 1 << 15;
std::optional<size_t> OpeningOf(std::string_view text) {
  if (text.size() < 3 || (text.size() > 3 && (text[3] & 0x80) != 0)) return std::nullopt;
  size_t opening = 0;
  for (const char letter : text.substr(0, 3)) {
    if (!absl::ascii_isalpha(letter)) return std::nullopt;
    opening = opening * 32 + (letter & 31);
  }
  return opening;
}

// This rules out most texts without the cost of folding them.
bool MayOpenLabel(std::string_view text) {
  static const auto openings = [] {
    std::bitset<kOpenings> used;
    for (const std::string& label : TotalLabels()) {
      if (const auto opening = OpeningOf(label.substr(0, 3))) used.set(*opening);
    }
    return used;
  }();
  const std::optional<size_t> opening = OpeningOf(text);
  return !opening || openings[*opening];
}

}  // namespace

bool IsTotalLabel(std::string_view text) {
  if (text.empty() || text.size() > kMostTotalLabelBytes || absl::ascii_isdigit(text.front()) ||
      absl::ascii_isdigit(text.back())) {
    return false;
  }
  return MayOpenLabel(text) && TotalLabels().contains(BareLabel(text));
}

}  // namespace optnoise::internal
