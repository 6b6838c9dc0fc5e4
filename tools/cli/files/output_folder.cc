#include "optnoise/tools/cli/files/output_folder.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <system_error>

#include "optnoise/lib/support/status.h"
#include "optnoise/tools/cli/files/file.h"

namespace optnoise::cli {
namespace {

File OpenFolder(const std::filesystem::path& path, const std::string& name) {
  return {open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC), name};
}

}  // namespace

absl::StatusOr<OutputFolder> OutputFolder::Open(const std::string& path) {
  if (path.empty() || path == "-") return Invalid("the output needs the name of a folder");
  std::error_code missing;
  std::filesystem::path target = std::filesystem::canonical(path, missing);
  if (missing) target = FollowLinks(path.substr(0, path.find_last_not_of('/') + 1));
  OutputFolder folder(path, std::move(target));
  // This draft is only a trial. One that waited through the long work would outlive a kill.
  OPTNOISE_RETURN_IF_ERROR(folder.MakeDraft().status());
  return folder;
}

absl::StatusOr<Draft> OutputFolder::MakeDraft() const {
  const FileFacts facts = FactsOf(target_, -1);
  if (!facts && errno != ENOENT) return CannotWrite(name_);
  std::error_code error;
  if (facts && !(S_ISDIR(facts->st_mode) && std::filesystem::is_empty(target_, error))) {
    return Invalid(name_, " already exists and is not an empty folder; name a new one");
  }
  const auto irreplaceable = [&] {
    return Invalid("the folder ", name_, " cannot be replaced in one step; name a new one in it");
  };
  // A shell that stood in a replaced folder would go on seeing it empty.
  if (!CanBeReplaced(target_) || SameFile(facts, FactsOf(".", -1))) return irreplaceable();
  const std::filesystem::path path = DraftPath(target_);
  if (mkdir(path.c_str(), ACCESSPERMS) != 0) return facts ? irreplaceable() : CannotWrite(name_);
  Draft draft(new std::filesystem::path(path));
  if (facts && !CopyAccess(target_, OpenFolder(path, name_).descriptor())) return irreplaceable();
  return draft;
}

absl::Status OutputFolder::Commit() {
  OPTNOISE_ASSIGN_OR_RETURN(Draft draft, MakeDraft());
  // Each file is opened twice, since there may be more of them than a process may hold open.
  const auto open_file = [&](const std::string& name, int flags) -> absl::StatusOr<File> {
    const std::string shown = std::filesystem::path(name_) / name;
    const int descriptor =
        open((*draft / name).c_str(), O_WRONLY | O_CLOEXEC | flags, kNewFileMode);
    if (descriptor < 0) return CannotWrite(shown);
    return File(descriptor, shown);
  };
  for (const auto& [name, content] : files_) {
    if (name.find('/') != std::string::npos) return Invalid("'", name, "' is a path, not a name");
    OPTNOISE_ASSIGN_OR_RETURN(const File file, open_file(name, O_CREAT | O_EXCL));
    OPTNOISE_RETURN_IF_ERROR(file.Reserve(std::ssize(content)));
  }
  if (hook_) OPTNOISE_RETURN_IF_ERROR(hook_());
  for (const auto& [name, content] : files_) {
    OPTNOISE_ASSIGN_OR_RETURN(File file, open_file(name, 0));
    OPTNOISE_RETURN_IF_ERROR(file.Write(content));
    OPTNOISE_RETURN_IF_ERROR(file.Sync());
    OPTNOISE_RETURN_IF_ERROR(file.Close());
  }
  OPTNOISE_RETURN_IF_ERROR(OpenFolder(*draft, name_).Sync());
  return PutInPlace(std::move(draft), target_);
}

}  // namespace optnoise::cli
