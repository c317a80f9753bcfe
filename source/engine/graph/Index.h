// Strongly typed indices, and the tables and ranges that go with them. The
// engine numbers many kinds of things (nodes, cycles, blocks of the output),
// and these types make it a compile error to use one kind for another.

#ifndef STRUCTURIZE_ENGINE_GRAPH_INDEX_H
#define STRUCTURIZE_ENGINE_GRAPH_INDEX_H

#include <cassert>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <type_traits>
#include <utility>
#include <vector>

namespace structurize {

template <typename T>
using IfInteger = std::enable_if_t<std::is_integral_v<T>, int>;

/// An index into one kind of thing, which Tag names. It converts to an integer
/// implicitly, but neither an integer nor another kind of index converts to it.
/// The default value is index 0, not none().
template <typename Tag> class Index {
public:
  constexpr Index() = default;
  template <typename Integer, IfInteger<Integer> = 0>
  constexpr explicit Index(Integer Number)
      : Number(static_cast<uint32_t>(Number)) {}

  /// The value that stands for no index. It is greater than every index.
  static constexpr Index none() { return Index(UINT32_MAX); }
  constexpr bool isNone() const { return Number == UINT32_MAX; }

  constexpr operator uint32_t() const { return Number; }

  constexpr Index &operator++() { return *this = *this + 1; }
  constexpr Index &operator--() { return *this = *this - 1; }
  template <typename Integer, IfInteger<Integer> = 0>
  constexpr Index operator+(Integer Distance) const {
    return Index(Number + Distance);
  }
  template <typename Integer, IfInteger<Integer> = 0>
  constexpr Index operator-(Integer Distance) const {
    return Index(Number - Distance);
  }

private:
  uint32_t Number = 0;
};

// Without these, indices of different kinds would compare as integers.
template <typename A, typename B>
using IfDifferent = std::enable_if_t<!std::is_same_v<A, B>, bool>;
template <typename A, typename B>
IfDifferent<A, B> operator==(Index<A>, Index<B>) = delete;
template <typename A, typename B>
IfDifferent<A, B> operator!=(Index<A>, Index<B>) = delete;
template <typename A, typename B>
IfDifferent<A, B> operator<(Index<A>, Index<B>) = delete;
template <typename A, typename B>
IfDifferent<A, B> operator<=(Index<A>, Index<B>) = delete;
template <typename A, typename B>
IfDifferent<A, B> operator>(Index<A>, Index<B>) = delete;
template <typename A, typename B>
IfDifferent<A, B> operator>=(Index<A>, Index<B>) = delete;

/// The half-open range of indices [First, End), for use in a for loop. Stride
/// is -1 in a range that runs backwards.
template <typename Key, int Stride = 1> class IndexRange {
public:
  struct Iterator {
    using iterator_category = std::forward_iterator_tag;
    using value_type = Key;
    using difference_type = std::ptrdiff_t;
    using pointer = const Key *;
    using reference = Key;

    Key operator*() const { return Position; }
    Iterator &operator++() {
      Position = Position + Stride;
      return *this;
    }
    bool operator==(const Iterator &Other) const {
      return Position == Other.Position;
    }
    bool operator!=(const Iterator &Other) const {
      return Position != Other.Position;
    }

    Key Position;
  };

  IndexRange(Key First, Key End) : First(First), End(End) {}
  /// The range [0, Count).
  explicit IndexRange(size_t Count) : End(Count) {}

  Iterator begin() const { return {First}; }
  Iterator end() const { return {End}; }
  /// The range must not be empty. This is how loops skip the root of a tree.
  IndexRange withoutFirst() const { return {First + Stride, End}; }
  IndexRange<Key, -Stride> backwards() const {
    return {End - Stride, First - Stride};
  }

private:
  Key First;
  Key End;
};

/// A vector that can be subscripted only with indices of the type Key.
template <typename Key, typename T> class Table {
public:
  Table() = default;
  explicit Table(size_t Size, const T &Initial = T()) : Items(Size, Initial) {}

  decltype(auto) operator[](Key Position) {
    assert(Position < Items.size() && "the index must be in the table");
    return Items[Position];
  }
  decltype(auto) operator[](Key Position) const {
    assert(Position < Items.size() && "the index must be in the table");
    return Items[Position];
  }

  size_t size() const { return Items.size(); }
  IndexRange<Key> keys() const { return IndexRange<Key>(size()); }
  /// The index that the next item will get.
  Key nextKey() const { return Key(size()); }

  /// Appends an item, and returns its index.
  Key add(T Item = T()) {
    Items.push_back(std::move(Item));
    return nextKey() - 1;
  }
  void reserve(size_t Size) { Items.reserve(Size); }
  void resize(size_t Size) { Items.resize(Size); }

  auto begin() { return Items.begin(); }
  auto end() { return Items.end(); }
  auto begin() const { return Items.begin(); }
  auto end() const { return Items.end(); }

private:
  std::vector<T> Items;
};

/// A read-only view of an array that it does not own, like llvm::ArrayRef.
template <typename T> class Span {
public:
  Span(const T *First, const T *End) : First(First), End(End) {}
  Span(const std::vector<T> &Items)
      : Span(Items.data(), Items.data() + Items.size()) {}

  const T *begin() const { return First; }
  const T *end() const { return End; }
  const T *data() const { return First; }
  size_t size() const { return End - First; }
  bool empty() const { return First == End; }
  const T &operator[](size_t Position) const {
    assert(Position < size() && "the index must be in the span");
    return First[Position];
  }

private:
  const T *First;
  const T *End;
};

} // namespace structurize

#endif
