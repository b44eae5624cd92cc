#include "transform/transform.hpp"

#include <algorithm>
#include <array>

namespace ifc {

std::span<const Transforms::Kind> Transforms::kinds() {
#define IFC_LIST_TRANSFORM(name) Kind{#name, load_##name},
  static constexpr std::array kKinds{IFC_TRANSFORMS(IFC_LIST_TRANSFORM)};
#undef IFC_LIST_TRANSFORM
  return kKinds;
}

Transforms Transforms::stated_by(const ModelInfo& info) {
  Transforms result{{make_logarithm(info), make_bounds(info, false), make_derived(info.derived),
                     make_bounds(info, true)}};
  std::erase(result.list, nullptr);
  return result;
}

Transforms Transforms::load(const PartReader& file, const ModelInfo& info, const Encoding& encoding,
                            std::span<const Kind> kinds) {
  constexpr std::size_t kMaxCount = 16;
  Transforms result;
  result.list.resize(file.count(file.numbers<1>("count")[0], 0, kMaxCount, "count"));
  for (std::size_t k = 0; k < result.list.size(); ++k) {
    const PartReader own = file.part(k);
    std::shared_ptr<const Transform>& transform = result.list[k];
    for (const Kind& kind : kinds) {
      if (own.has(kind.name)) transform = kind.load(own.part(kind.name), info, encoding);
    }
    own.require(transform && (k == 0 || transform->is_pointwise()), "kind");
  }
  return result;
}

void Transforms::save(const PartWriter& file) const {
  file.numbers("count", {static_cast<double>(list.size())});
  for (std::size_t k = 0; k < list.size(); ++k) {
    file.part(k).numbers(list[k]->kind(), {1});
    list[k]->save(file.part(k).part(list[k]->kind()));
  }
}

Transforms Transforms::select(const Selection& kept) const {
  Transforms result;
  for (const auto& transform : list) {
    if (auto own = transform->select(kept)) result.list.push_back(std::move(own));
  }
  return result;
}

Effect Transforms::effect(std::size_t channel, double spacing) const {
  Effect largest = Effect::none;
  for (const auto& transform : list)
    largest = std::max(largest, transform->effect(channel, spacing));
  return largest;
}

}  // namespace ifc
