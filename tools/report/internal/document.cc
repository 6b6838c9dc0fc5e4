#include "optnoise/tools/report/internal/document.h"

#include "optnoise/lib/support/status.h"
#include "optnoise/tools/report/internal/markup.h"

namespace optnoise::internal {
namespace {

constexpr std::string_view kPageHead = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<link rel="icon" href="data:,">
<style>
.optnoise { max-width: 62rem; margin: auto; padding: .5rem; font: 16px/1.5 system-ui, sans-serif;
            overflow-wrap: anywhere }
.optnoise h1 { font-size: 1.7rem; line-height: 1.2 }
.optnoise h2 { font-size: 1.25rem; margin-top: 2.2rem; border-bottom: 1px solid #8885 }
.optnoise .advice { padding: .1rem 1rem; border-left: 4px solid #159a62; background: #159a621a }
.optnoise .plots { display: grid; gap: 1.5rem 2rem; margin: 1.5rem 0; align-items: start;
                   grid-template-columns: repeat(auto-fit, minmax(min(22rem, 100%), 1fr)) }
.optnoise svg { width: 100%; max-width: 32rem; height: auto }
.optnoise .figures { overflow-x: auto }
.optnoise table { width: 100%; border-collapse: collapse; overflow-wrap: normal;
                  font-variant-numeric: tabular-nums }
.optnoise th, .optnoise td { padding: .3rem .5rem; border-bottom: 1px solid #8884; text-align: right }
.optnoise td { white-space: nowrap }
.optnoise th { vertical-align: bottom }
.optnoise th:first-child { text-align: left }
.optnoise tbody th { font-weight: inherit }
.optnoise .best { font-weight: 600; background: #159a621a }
.optnoise .note { font-size: .9rem; opacity: .8 }
@media (max-width: 30rem) {
  .optnoise table { font-size: .8rem }
  .optnoise th, .optnoise td { padding: .3rem .2rem }
}
)";

}  // namespace

std::string Element(std::string_view tag, const std::string& text) {
  return Concat("<", tag, ">", EscapeMarkup(text), "</", tag, ">");
}

std::string Document(const std::string& title, std::string_view body,
                     std::string_view more_styles) {
  return Concat(kPageHead, more_styles, "</style>\n", Element("title", title),
                "\n<main class='optnoise'>\n", Element("h1", title), body, "</main>\n</html>\n");
}

}  // namespace optnoise::internal
