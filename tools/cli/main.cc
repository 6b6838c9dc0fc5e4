#include <csignal>

#include "optnoise/tools/cli/files/file.h"
#include "optnoise/tools/cli/run.h"

int main(int argc, char** argv) {
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on file size is then reported as a full disk is.
  optnoise::cli::HoldClosedStreams();
  return optnoise::cli::Run(argc, argv);
}
