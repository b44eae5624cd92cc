#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "ifc/error.hpp"
#include "ifc/formats.hpp"

namespace ifc::formats {

/// What the columns of a study's files are for. Each question has one answer for all the files: if
/// a later file overturns one, the study is read again.
class StudyRoles {
 public:
  explicit StudyRoles(ModelColumns model = {}) : model_(std::move(model)) {}

  /// Empty unless the study is a test set.
  [[nodiscard]] const ModelColumns& model() const { return model_; }

  /// The answer of the file whose evidence has weighed most.
  bool decide(const std::string& question, bool answer, std::size_t weight) {
    Verdict& verdict = verdicts_.try_emplace(question, Verdict{answer, weight}).first->second;
    if (weight > verdict.weight) {
      is_revised_ = is_revised_ || answer != verdict.answer;
      verdict = {answer, weight};
    }
    return verdict.answer;
  }

  /// One file can refute a claim, but none can prove it.
  bool holds_in_all(const std::string& claim, bool holds_here) {
    return decide(claim, holds_here, holds_here ? 0 : SIZE_MAX);
  }

  /// Calls `read` until no answer changes on the way, which is nearly always once.
  template <class Read>
  Dataset settle(const Read& read) {
    for (;; is_revised_ = false) {
      try {
        Dataset dataset = read();
        if (!is_revised_) return dataset;
      } catch (const Error&) {
        if (!is_revised_) throw;
      }
    }
  }

 private:
  struct Verdict {
    bool answer;
    std::size_t weight;
  };

  ModelColumns model_;
  std::map<std::string, Verdict> verdicts_;
  bool is_revised_ = false;
};

}  // namespace ifc::formats
