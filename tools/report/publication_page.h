// The report that goes out with a publication's tables, as one HTML page that loads nothing and
// runs no script. It is made from the plan and the released figures alone, so it costs no privacy.
#pragma once

#include <absl/status/statusor.h>

#include <string>

#include "optnoise/mechanisms/publication/publication.h"

namespace optnoise {

// `published` is what `publication` released.
absl::StatusOr<std::string> PublicationPage(const Publication& publication,
                                            const PublishedTables& published);

}  // namespace optnoise
