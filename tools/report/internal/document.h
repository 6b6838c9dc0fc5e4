// An HTML document that loads nothing and runs no script. Its styles are scoped to the class
// "optnoise", so a notebook can show it inline.
#pragma once

#include <string>
#include <string_view>

namespace optnoise::internal {

// The text is escaped.
std::string Element(std::string_view tag, const std::string& text);

// The title is text, and also the heading. The body is markup, and may use the classes "advice",
// "plots", "figures", "best" and "note".
std::string Document(const std::string& title, std::string_view body,
                     std::string_view more_styles = "");

}  // namespace optnoise::internal
