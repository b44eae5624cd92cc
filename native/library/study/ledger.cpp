#include "study/ledger.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <map>
#include <set>

#include "base/message.hpp"
#include "base/text.hpp"
#include "formats/names.hpp"
#include "formats/numbers.hpp"
#include "formats/ranges.hpp"
#include "study/budget.hpp"

namespace ifc {

std::string RunOrder::fill(const std::string& pattern) const {
  std::string text;
  for (std::size_t k = 0; k < pattern.size(); ++k) {
    const char letter = pattern[k];
    const bool is_doubled = (letter == '{' || letter == '}') && pattern[k + 1] == letter;
    const std::size_t end = letter == '{' && !is_doubled ? pattern.find('}', k) : pattern.npos;
    const std::string name = end == pattern.npos ? "" : pattern.substr(k + 1, end - k - 1);
    const auto place = name.empty() ? std::nullopt : find_names({name}, names, "the table")[0];
    // Other braces are the program's own, as in JSON or a shell's ${HOME}.
    const bool is_word = !name.empty() && (k == 0 || pattern[k - 1] != '$') &&
                         std::all_of(name.begin(), name.end(), [](unsigned char own) {
                           return std::isalnum(own) != 0 || own == '_';
                         });
    if (!place && !is_word) {
      text += letter;
      k += is_doubled ? 1 : 0;
      continue;
    }
    if (name == "run" || (name == "result" && !result.empty())) {
      text += name == "run" ? id : result.string();
    } else if (place || name == "mesh") {
      text += place ? cells[*place] : exact_text(label);
    } else {
      fail(in_quotes(pattern), " has {", name, "}, but there are only {run}, {mesh}, {result} and ",
           "the columns ", listed(names), ". Write a brace of its own twice");
    }
    k = end;
  }
  return text;
}

namespace native {
namespace {

namespace fs = std::filesystem;
using formats::RunState;

/// Whether its cells can name files, and tell the runs apart.
bool holds_ids(const formats::RunSheet& table, std::size_t column) {
  std::set<std::string_view> seen;
  return !formats::contains(table.columns.inputs, column) &&
         std::all_of(table.rows.begin(), table.rows.end(), [&](const formats::Row* row) {
           const std::string_view id = row->cell(column);
           return id.empty() ||
                  (id.find_first_of("/\\*") == id.npos && id != ".." && seen.insert(id).second);
         });
}

std::string id_heading_of(const formats::RunSheet& table) {
  const Names& names = table.columns.names;
  for (const char* wanted : {"run", "run_id", "job_id", "eval_id"}) {
    const auto place = find_names({wanted}, names, table.sheet.source())[0];
    if (place ? holds_ids(table, *place) : std::string_view(wanted) != "run")
      return place ? names[*place] : wanted;
  }
  fail(table.sheet.source(), " needs a column run_id that tells its runs apart");
}

bool has_result(const fs::path& file) {
  DiskStorage storage(nullptr);
  return !formats::lacks_run(storage, file.string());
}

void prepare_files(const RunOrder& order) {
  const std::string whole = order.result.string();
  for (const fs::path& file : {order.log, fs::path(whole.substr(0, whole.find('*')))}) {
    std::error_code error;
    if (file.has_parent_path()) fs::create_directories(file.parent_path(), error);
    if (error) fail("cannot make the folder ", file.parent_path().string(), ": ", error.message());
  }
  // What an earlier try left must not pass for this one's.
  if (fs::is_regular_file(order.result)) fs::remove(order.result);
  if (!std::ofstream(order.log))
    fail("cannot write ", order.log.string(), ": ", std::strerror(errno));
}

/// A failure then says nothing of the run.
void require_room(const fs::path& file) {
  constexpr std::uintmax_t kLeastBytes = 1U << 16U;
  std::error_code error;
  const fs::path folder = fs::absolute(file).parent_path();
  const std::uintmax_t free = fs::space(folder, error).available;
  if (!error && free < kLeastBytes) fail("the disk of ", folder.string(), " is full");
}

}  // namespace

Ledger::Ledger(TableFile& table, std::string result)
    : table_(table), result_(std::move(result)), id_heading_(id_heading_of(table.sheet())) {}

std::optional<std::size_t> Ledger::id_column() const {
  const Names& names = table_.sheet().columns.names;
  const auto found = std::find(names.begin(), names.end(), id_heading_);
  if (found == names.end()) return {};
  return found - names.begin();
}

std::string Ledger::id_of(std::size_t run) const {
  const std::optional<std::size_t> column = id_column();
  return std::string(column ? table_.sheet().rows[run]->cell(*column) : "");
}

double Ledger::seconds_in_cost() const {
  const formats::RunColumns& columns = table_.sheet().columns;
  return seconds_in(columns.cost ? unit_in(columns.names[*columns.cost]) : "").value_or(1);
}

std::vector<std::size_t> Ledger::waiting(const std::vector<RunOrder>& running) const {
  const auto& runs = table_.sheet().runs;
  std::map<double, double> counts, before;
  for (const auto& run : runs) ++counts[run.label];
  std::vector<std::pair<double, std::size_t>> shares;
  for (std::size_t n = 0; n < runs.size(); ++n) {
    const double share = before[runs[n].label]++ / counts[runs[n].label];
    if (runs[n].state != RunState::pending) continue;
    const auto is_this = [id = id_of(n)](const RunOrder& order) { return order.id == id; };
    if (std::none_of(running.begin(), running.end(), is_this)) shares.emplace_back(share, n);
  }
  std::sort(shares.begin(), shares.end());
  std::vector<std::size_t> places;
  places.reserve(shares.size());
  for (const auto& [share, n] : shares) places.push_back(n);
  return places;
}

RunOrder Ledger::order_of(const TableDraft& draft, std::size_t run, std::string id) const {
  const formats::RunColumns& columns = table_.sheet().columns;
  const formats::Shape numeric = columns.numeric();
  RunOrder order{.id = std::move(id), .x = {}};
  for (std::size_t k = 0; k < columns.names.size(); ++k) {
    if (formats::is_statement(columns.names[k])) continue;
    std::string cell(formats::without_guard(draft.cell(run, k)));
    const auto number = formats::parse_number(cell, draft.decimal_mark());
    const bool is_plain = formats::parse_plain_number(cell) == number;
    if (number && !is_plain && !cell.empty() && formats::contains(numeric, k))
      cell = exact_text(*number);
    if (k == numeric[0]) order.label = number.value_or(0);
    order.names.push_back(columns.names[k]);
    order.cells.push_back(std::move(cell));
  }
  const fs::path table(table_.path());
  order.log = table.parent_path() / (table.stem().string() + "-logs") / (order.id + ".log");
  const std::string own(formats::without_guard(columns.file ? draft.cell(run, *columns.file) : ""));
  const bool is_running = columns.status && draft.cell(run, *columns.status) == "running";
  if (!own.empty() && (result_.empty() || is_running)) {
    order.result = formats::resolve(table_.path(), own);
    return order;
  }
  if (result_.empty()) fail("say where each run's file goes, such as --result 'runs/{run}.vtu'");
  RunOrder as_names = order;
  for (std::string& cell : as_names.cells) {
    std::replace_if(
        cell.begin(), cell.end(), [](char own) { return own == '/' || own == '\\' || own == '*'; },
        '_');
    if (cell == "..") cell = "__";
  }
  order.result = as_names.fill(result_);
  return order;
}

std::vector<RunOrder> Ledger::left_running() const {
  const formats::RunSheet& sheet = table_.sheet();
  const TableDraft draft(sheet);
  std::vector<RunOrder> orders;
  for (std::size_t n = 0; n < sheet.runs.size() && sheet.columns.status; ++n) {
    if (draft.cell(n, *sheet.columns.status) == "running" && !id_of(n).empty())
      orders.push_back(order_of(draft, n, id_of(n)));
  }
  return orders;
}

bool Ledger::is_taken(const RunOrder& order) const {
  return fs::exists(order.log) ||
         (result_.find("{run}") != std::string::npos && has_result(order.result));
}

RunOrder Ledger::begin(TableDraft& draft, std::size_t run) {
  const formats::RunColumns& columns = table_.sheet().columns;
  const std::size_t ids = draft.column(id_heading_);
  double last = 0;
  for (std::size_t n = 0; n < draft.runs(); ++n)
    last = std::max(last, std::floor(formats::parse_number(draft.cell(n, ids)).value_or(0)));
  const bool is_new = draft.cell(run, ids).empty();
  RunOrder order = order_of(draft, run, is_new ? exact_text(++last) : draft.cell(run, ids));
  while (is_new && is_taken(order)) order = order_of(draft, run, exact_text(++last));
  const std::string cell = table_.cell_of(order.result);
  for (std::size_t n = 0; n < draft.runs() && columns.file; ++n) {
    if (n != run && formats::without_guard(draft.cell(n, *columns.file)) == cell)
      fail("two runs would both write ", order.result.string(), ": put {run} in --result");
  }
  if (has_result(order.result) && !fs::exists(order.log)) {
    fail(order.result.string(), " exists, but no run of ", table_.path(), " made it. Name it as ",
         "that run's file, delete it, or choose another --result");
  }
  draft.set(run, ids, order.id);
  draft.set(run, columns.status ? *columns.status : draft.column("status"), "running");
  if (columns.file) draft.set(run, *columns.file, cell);
  if (!columns.cost) draft.column("cost");
  prepare_files(order);
  table_.save(draft);
  order.x = table_.sheet().runs[run].x;
  return order;
}

void Ledger::take_result(TableDraft& draft, std::size_t run, const fs::path& file) const {
  const formats::RunColumns& columns = table_.sheet().columns;
  const Dataset result = table_.read_result(run, file);
  if (columns.file) return draft.set(run, *columns.file, table_.cell_of(file));
  const Level& level = result.levels[0];
  const std::size_t count = result.channel_count() * level.grid.nodes();
  if (count != columns.outputs.size())
    fail(file.string(), " has ", count, " values, but the table has ", columns.outputs.size(),
         " outputs");
  const auto places = match_names(formats::names_at(columns.names, columns.outputs),
                                  result.channels, file.string());
  for (std::size_t k = 0; k < count; ++k)
    draft.set(run, columns.outputs[k], level.value(places ? (*places)[k] : k));
}

void Ledger::record(const std::vector<RunOrder>& orders, std::vector<RunOutcome>& outcomes) {
  table_.refresh();
  const formats::RunSheet& sheet = table_.sheet();
  TableDraft draft(sheet);
  const std::size_t status = sheet.columns.status ? *sheet.columns.status : draft.column("status");
  for (std::size_t k = 0; k < orders.size(); ++k) {
    RunOutcome& outcome = outcomes[k];
    std::size_t run = 0;
    while (run < sheet.runs.size() && id_of(run) != outcome.id) ++run;
    // Its user has deleted the row.
    if (run == sheet.runs.size()) continue;
    try {
      if (outcome.kind == RunOutcome::done)
        take_result(draft, run, outcome.result.empty() ? orders[k].result : outcome.result);
    } catch (const Error& fault) {
      outcome.kind = RunOutcome::failed;
      outcome.reason = fault.what();
    }
    try {
      if (outcome.kind == RunOutcome::failed) require_room(orders[k].result);
    } catch (const Error& fault) {
      outcome.kind = RunOutcome::interrupted;
      outcome.reason = fault.what();
    }
    constexpr std::size_t kMaxReason = 200;
    draft.set(run, status,
              outcome.kind == RunOutcome::done ? "done"
              : outcome.kind == RunOutcome::failed
                  ? "failed: " + printable(outcome.reason.substr(0, kMaxReason))
                  : "pending");
    if (outcome.kind != RunOutcome::done && sheet.columns.file && !result_.empty())
      draft.set(run, *sheet.columns.file, "");
    if (outcome.kind != RunOutcome::interrupted && sheet.columns.cost) {
      const double cost = std::max(outcome.seconds, 1e-6) / seconds_in_cost();
      draft.set(run, *sheet.columns.cost, to_digits(cost, 4));
    }
  }
  table_.save(draft);
}

void Ledger::retry() {
  const formats::RunSheet& sheet = table_.sheet();
  TableDraft draft(sheet);
  for (std::size_t n = 0; n < sheet.runs.size() && sheet.columns.status; ++n) {
    if (sheet.runs[n].state == RunState::failed) draft.set(n, *sheet.columns.status, "pending");
  }
  table_.save(draft);
}

}  // namespace native
}  // namespace ifc
