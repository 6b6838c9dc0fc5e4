// A service that answers queries about synthetic salaries on several threads, within one budget.
//
//   optnoise ledger init budget.db --epsilon 1
//   printf 'count 0.25\nmean 0.5\nsum 0.5\n' | query_service budget.db
//
// A request is a line with a statistic and the epsilon to spend on it. Each answer starts with its
// request's number, since answers come in any order. The workers share the rows and the ledger
// with no lock of their own, and several such processes may share one ledger file.
#include <optnoise/lib/support/status.h>
#include <optnoise/optnoise.h>

#include <cstdint>
#include <iostream>
#include <mutex>
#include <optional>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

namespace {

constexpr int kWorkers = 4;
constexpr double kHighestSalary = 200'000;  // A public bound, never read from the rows.

struct Employee {
  std::string id;
  double salary;
};

std::vector<Employee> SyntheticEmployees() {
  std::vector<Employee> employees(5'000);
  for (size_t i = 0; i < employees.size(); ++i) {
    employees[i] = {std::to_string(i), 30'000 + 1'000 * static_cast<double>(i % 100)};
  }
  return employees;
}

absl::StatusOr<optnoise::Query> ParseQuery(const std::string& request) {
  std::string statistic, epsilon, rest;
  std::istringstream(request) >> statistic >> epsilon >> rest;
  if (epsilon.empty() || !rest.empty()) {
    return absl::InvalidArgumentError("a request is a statistic and an epsilon");
  }
  OPTNOISE_ASSIGN_OR_RETURN(const optnoise::Budget cost, optnoise::Budget::Parse(epsilon));
  const optnoise::BoundedColumn salary = {"salary", 0, kHighestSalary};
  const auto& amount = cost.epsilon;
  if (statistic == "count") return optnoise::Query::Create({.epsilon = amount, .count = true});
  if (statistic == "sum") return optnoise::Query::Create({.epsilon = amount, .sums = {salary}});
  if (statistic == "mean") return optnoise::Query::Create({.epsilon = amount, .means = {salary}});
  return absl::InvalidArgumentError("the statistic must be count, sum or mean");
}

absl::StatusOr<optnoise::Figure> Answer(const std::string& request,
                                        const std::vector<Employee>& employees,
                                        const optnoise::Ledger& ledger) {
  OPTNOISE_ASSIGN_OR_RETURN(const optnoise::Query query, ParseQuery(request));
  OPTNOISE_ASSIGN_OR_RETURN(optnoise::Accumulator rows, query.NewAccumulator());
  for (const Employee& employee : employees) {
    OPTNOISE_RETURN_IF_ERROR(
        rows.Add({.person = employee.id, .values = {&employee.salary, query.columns().size()}}));
  }
  OPTNOISE_ASSIGN_OR_RETURN(optnoise::PartialResult totals, rows.Finish());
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
  if (argc != 2) {
    std::cerr << "usage: query_service LEDGER < REQUESTS\n";
    return 2;
  }
  const absl::StatusOr<optnoise::Ledger> ledger = optnoise::Ledger::Open(argv[1]);
  if (!ledger.ok()) {
    std::cerr << ledger.status().message() << "\n";
    return 2;
  }
  const std::vector<Employee> employees = SyntheticEmployees();
  Connection connection;
  std::vector<std::thread> workers(kWorkers);
  for (std::thread& worker : workers) {
    worker = std::thread([&] {
      while (const std::optional<Connection::Request> request = connection.Receive()) {
        connection.Send(request->number, Answer(request->text, employees, *ledger));
      }
    });
  }
  for (std::thread& worker : workers) worker.join();
}
