#include "base/rounding.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>

namespace ifc {
namespace {

constexpr std::size_t kLags = 4;
constexpr std::size_t kBlockCode = 1 + kLags;
/// A double holds every whole number up to here.
constexpr double kMaxWhole = 0x1p53;

/// In two's complement, so that a damaged file's sums wrap and do not overflow.
using Wholes = std::vector<std::uint64_t>;

std::uint64_t zigzag(std::uint64_t whole) { return (whole << 1U) ^ (0 - (whole >> 63U)); }

template <class Value>
double stored_value(const StoredTensor& tensor, std::size_t index) {
  Value value{};
  std::memcpy(&value, &tensor.bytes[index * sizeof value], sizeof value);
  return value;
}

std::size_t bits_of_differences(const Wholes& wholes, std::size_t lag) {
  std::size_t bits = 0;
  for (std::size_t i = 0; i < wholes.size(); ++i) {
    const std::uint64_t before = lag > 0 && i >= lag ? wholes[i - lag] : 0;
    bits += static_cast<std::size_t>(std::bit_width(zigzag(wholes[i] - before)));
  }
  return bits;
}

/// Takes differences at the lag that saves most, and returns it; or 0 if none saves any.
std::size_t take_best_differences(Wholes& wholes, const std::vector<std::size_t>& lags) {
  std::size_t best = 0;
  std::size_t fewest = bits_of_differences(wholes, 0);
  for (const std::size_t lag : lags) {
    const std::size_t bits = bits_of_differences(wholes, lag);
    if (bits < fewest) best = lag;
    fewest = std::min(fewest, bits);
  }
  for (std::size_t i = wholes.size(); best > 0 && i-- > best;) wholes[i] -= wholes[i - best];
  return best;
}

void append_numbers(const Wholes& wholes, std::vector<std::byte>& bytes) {
  for (const std::uint64_t whole : wholes) {
    std::uint64_t rest = zigzag(whole);
    for (; rest >= 0x80; rest >>= 7U) bytes.push_back(static_cast<std::byte>(rest | 0x80U));
    bytes.push_back(static_cast<std::byte>(rest));
  }
}

// A page's first picture waits for the three loops below. A browser optimises WebAssembly only
// between calls, and a build for size leaves iterators as calls: hence no inlining, and pointers.

/// Takes them off the front of `bytes`.
[[gnu::noinline]] bool take_numbers(std::span<const std::byte>& bytes, Wholes& wholes) {
  const std::byte *at = bytes.data(), *last = at + bytes.size();
  for (std::uint64_t *whole = wholes.data(), *end = whole + wholes.size(); whole != end; ++whole) {
    std::uint64_t sum = 0;
    for (unsigned shift = 0, more = 1; more != 0; shift += 7) {
      if (at == last || shift > 63) return false;
      const auto byte = static_cast<unsigned>(*at++);
      sum |= std::uint64_t{byte & 0x7FU} << shift;
      more = byte >> 7U;
    }
    *whole = (sum >> 1U) ^ (0 - (sum & 1U));
  }
  bytes = {at, last};
  return true;
}

[[gnu::noinline]] void add_back(std::uint64_t* wholes, std::size_t count, std::size_t lag) {
  for (std::size_t i = lag; lag > 0 && i < count; ++i) wholes[i] += wholes[i - lag];
}

[[gnu::noinline]] char* put_values(const Wholes& wholes, double scale, bool squared,
                                   TensorType type, char* place) {
  const std::size_t size = value_size(type);
  for (const auto *whole = wholes.data(), *end = whole + wholes.size(); whole != end; ++whole) {
    const double root = static_cast<double>(static_cast<std::int64_t>(*whole)) / scale;
    const double value = squared ? root * root : root;
    const auto narrow = static_cast<float>(value);
    if (type == TensorType::f64)
      std::memcpy(place, &value, sizeof value);
    else if (type == TensorType::f32)
      std::memcpy(place, &narrow, sizeof narrow);
    else
      std::memcpy(place, whole, sizeof(std::uint32_t));
    place += size;
  }
  return place;
}

}  // namespace

double value_at(const StoredTensor& tensor, std::size_t index) {
  if (tensor.type == TensorType::f64) return stored_value<double>(tensor, index);
  if (tensor.type == TensorType::f32) return stored_value<float>(tensor, index);
  return stored_value<std::uint32_t>(tensor, index);
}

RoundedTensor round_tensor(const StoredTensor& tensor, const Rounding& rounding) {
  RoundedTensor result;
  result.code = {static_cast<double>(tensor.type), rounding.squared ? 1.0 : 0.0,
                 static_cast<double>(tensor.shape.size())};
  for (const std::size_t length : tensor.shape) result.code.push_back(static_cast<double>(length));
  Wholes wholes(tensor.bytes.size() / value_size(tensor.type) / rounding.scales.size());
  std::size_t next = 0;
  for (const double scale : rounding.scales) {
    for (std::uint64_t& whole : wholes) {
      const double value = value_at(tensor, next++);
      const double nearest = std::nearbyint(scale * (rounding.squared ? std::sqrt(value) : value));
      if (!(std::abs(nearest) < kMaxWhole && scale > 0)) return {};
      whole = static_cast<std::uint64_t>(static_cast<std::int64_t>(nearest));
    }
    result.code.push_back(scale);
    for (std::size_t k = 0; k < kLags; ++k) {
      const bool done = k > 0 && result.code.back() == 0;
      result.code.push_back(
          done ? 0 : static_cast<double>(take_best_differences(wholes, rounding.lags)));
    }
    append_numbers(wholes, result.numbers);
  }
  // The checksum takes every tensor in whole words.
  result.numbers.resize((result.numbers.size() + 3) / 4 * 4);
  return result;
}

bool restore_tensor(StoredTensor& tensor, std::span<const double> code, std::string& storage) {
  // Each value takes a byte or more, so no count exceeds theirs.
  std::span<const std::byte> numbers = tensor.bytes;
  const auto most = static_cast<double>(numbers.size());
  bool fits = true;
  const auto count_at = [&](std::size_t place, double limit) -> std::size_t {
    fits = fits && place < code.size() && code[place] >= 0 && code[place] <= limit;
    return fits ? static_cast<std::size_t>(code[place]) : 0;
  };
  tensor.type = static_cast<TensorType>(count_at(0, 2));
  const bool squared = count_at(1, 1) == 1;
  tensor.shape = TensorShape(count_at(2, 2));
  std::size_t place = 3;
  std::size_t count = 1;
  for (std::size_t& length : tensor.shape) {
    count *= length =
        count_at(place++, most / static_cast<double>(std::max<std::size_t>(count, 1)));
  }
  const std::size_t blocks = fits ? (code.size() - place) / kBlockCode : 0;
  if (blocks == 0 || count % blocks != 0) return false;

  storage.assign(count * value_size(tensor.type), 0);
  char* next = storage.data();
  Wholes wholes(count / blocks);
  for (; place + kBlockCode <= code.size(); place += kBlockCode) {
    if (!take_numbers(numbers, wholes)) return false;
    for (std::size_t k = 1; k <= kLags; ++k)
      add_back(wholes.data(), wholes.size(), count_at(place + k, most));
    next = put_values(wholes, code[place], squared, tensor.type, next);
  }
  tensor.bytes = std::as_bytes(std::span(storage));
  return fits && numbers.size() < 4;
}

}  // namespace ifc
