#include "optnoise/tools/cli/options/command.h"

namespace optnoise::cli {

// One line for each command, in the order of the help: COMMAND(AddCommand) stands for the function
// `Command AddCommand()`, which a file of this folder defines.
// clang-format off
#define OPTNOISE_COMMANDS(COMMAND) \
  COMMAND(AddCommand) \
  COMMAND(ReleaseCommand) \
  COMMAND(PublishCommand) \
  COMMAND(LedgerCommand) \
  COMMAND(OptimizeCommand) \
  COMMAND(CompareCommand) \
  COMMAND(SampleCommand) \
  COMMAND(AccountCommand) \
  COMMAND(RespondCommand) \
  COMMAND(EstimateCommand) \
  COMMAND(LeakageCommand) \
  COMMAND(FunnelCommand) \
  COMMAND(AuditCommand) \
  /* end of the list */
// clang-format on

#define OPTNOISE_DECLARE_COMMAND(name) Command name();
OPTNOISE_COMMANDS(OPTNOISE_DECLARE_COMMAND)

#define OPTNOISE_LIST_COMMAND(name) name(),
std::vector<Command> AllCommands() { return {OPTNOISE_COMMANDS(OPTNOISE_LIST_COMMAND)}; }

}  // namespace optnoise::cli
