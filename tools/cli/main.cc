#include <csignal>

#include "optnoise/tools/cli/run.h"

int main(int argc, char** argv) {
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on file size is then reported as a full disk is.
  return optnoise::cli::Run(argc, argv);
}
