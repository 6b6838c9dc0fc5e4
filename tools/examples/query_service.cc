// A service that answers queries about synthetic salaries on several threads, within one budget.
//
//   optnoise ledger init budget.db --epsilon 1
//   printf 'count 0.25\nmean 0.5\nsum 0.5\n' | query_service budget.db
//
// A second argument names a CSV file with the columns id and salary, in place of the synthetic
// rows. A request is a line with a statistic and the epsilon to spend on it. Each answer starts
// with its request's number, since answers come in any order. The workers share the ledger with no
// lock of their own, and several such processes may share one ledger file.
#include <optnoise/lib/support/status.h>
#include <optnoise/optnoise.h>

#include <cstdint>
#include <iostream>
#include <mutex>
#include <optional>
#include <sstream>
#include <string>
#include <thread>
#include <utility>
#include <vector>

namespace {

constexpr int kWorkers = 4;
constexpr double kHighestSalary = 200'000;  // A public bound, never read from the rows.

// The payroll system quotes every cell that needs it.
constexpr optnoise::TableFormat kFormat = {.multiline = optnoise::Multiline::kYes};

absl::StatusOr<optnoise::CsvSource> OpenSalaries(const std::string& path) {
  if (!path.empty()) return optnoise::CsvSource::FromFile(path, kFormat);
  std::string text = "id,salary\n";
  for (int id = 0; id < 5'000; ++id)
    text += optnoise::Concat(id, ',', 30'000 + id % 100 * 1'000, '\n');
  return optnoise::CsvSource::FromText(std::move(text), kFormat);
}

absl::StatusOr<optnoise::Query> ParseQuery(const std::string& request) {
  std::string statistic, epsilon, rest;
  std::istringstream(request) >> statistic >> epsilon >> rest;
  if (epsilon.empty() || !rest.empty()) {
    return absl::InvalidArgumentError("a request is a statistic and an epsilon");
  }
  OPTNOISE_ASSIGN_OR_RETURN(const optnoise::Budget cost, optnoise::Budget::Parse(epsilon));
  // Whoever asks sees our errors, so no row may cause one.
  optnoise::QuerySpec spec = {.epsilon = cost.epsilon,
                              .count = statistic == "count",
                              .rows_per_group = 1,
                              .person = "id",
                              .bad_cells = optnoise::BadCells::kSkip};
  const optnoise::BoundedColumn salary = {"salary", 0, kHighestSalary};
  if (statistic == "sum") {
    spec.sums = {salary};
  } else if (statistic == "mean") {
    spec.means = {salary};
  } else if (!spec.count) {
    return absl::InvalidArgumentError("the statistic must be count, sum or mean");
  }
  return optnoise::Query::Create(std::move(spec));
}

absl::StatusOr<optnoise::Figure> Answer(const std::string& request, const std::string& path,
                                        const optnoise::Ledger& ledger) {
  OPTNOISE_ASSIGN_OR_RETURN(const optnoise::Query query, ParseQuery(request));
  OPTNOISE_ASSIGN_OR_RETURN(optnoise::CsvSource salaries, OpenSalaries(path));
  OPTNOISE_ASSIGN_OR_RETURN(optnoise::PartialResult totals, query.Read(salaries));
  // The figure exists for us only once its cost is on disk.
  OPTNOISE_ASSIGN_OR_RETURN(const optnoise::ReleasedTable table,
                            query.Release(std::move(totals), ledger, request));
  return table.front().figures.front();
}

// Stands in for the network: requests on standard input, and answers on standard output.
class Connection {
 public:
  struct Request {
    int64_t number;
    std::string text;
  };

  Connection() { std::cin.tie(nullptr); }  // Reading would flush the output without its lock.

  std::optional<Request> Receive() {
    const std::lock_guard lock(input_);
    std::string text;
    if (!std::getline(std::cin, text)) return std::nullopt;
    return Request{++received_, text};
  }

  void Send(int64_t number, const absl::StatusOr<optnoise::Figure>& figure) {
    const std::lock_guard lock(output_);
    if (figure.ok()) {
      std::cout << optnoise::Concat(number, " ok ", figure->value, " (95%: ", figure->low, " to ",
                                    figure->high, ")");
    } else {
      std::cout << number << (absl::IsResourceExhausted(figure.status()) ? " refused " : " error ")
                << figure.status().message();
    }
    std::cout << std::endl;
  }

 private:
  std::mutex input_;
  std::mutex output_;
  int64_t received_ = 0;
};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2 && argc != 3) {
    std::cerr << "usage: query_service LEDGER [TABLE] < REQUESTS\n";
    return 2;
  }
  const absl::StatusOr<optnoise::Ledger> ledger = optnoise::Ledger::Open(argv[1]);
  if (!ledger.ok()) {
    std::cerr << ledger.status().message() << "\n";
    return 2;
  }
  const std::string path = argc == 3 ? argv[2] : "";
  Connection connection;
  std::vector<std::thread> workers(kWorkers);
  for (std::thread& worker : workers) {
    worker = std::thread([&] {
      while (const std::optional<Connection::Request> request = connection.Receive()) {
        connection.Send(request->number, Answer(request->text, path, *ledger));
      }
    });
  }
  for (std::thread& worker : workers) worker.join();
}
