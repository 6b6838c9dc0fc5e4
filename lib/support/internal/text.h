// Compares text as its readers do. Both functions take any bytes, and ignore the host's locale.
#pragma once

#include <string>
#include <string_view>

namespace optnoise::internal {

// Longer text is normalised in pieces, so two encodings of it can differ at a cut.
inline constexpr size_t kMostNormalizedBytes = 512;

bool IsAscii(std::string_view text);
bool IsUtf8(std::string_view text);
std::string_view TrimSpaces(std::string_view text);  // Those of ASCII.

// One encoding for each text, so that an accent is joined to its letter (Unicode's NFC). Text that
// is not UTF-8 stays as it is.
std::string NormalizeText(std::string_view text);

// One spelling for texts that differ only in encoding, letter case, width or ligatures, invisible
// characters (Unicode's NFKC_Casefold) or surrounding spaces. Text that is not UTF-8 loses only its
// ASCII capitals and surrounding spaces.
std::string FoldText(std::string_view text);

}  // namespace optnoise::internal
