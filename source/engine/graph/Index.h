// Indices with types of their own, and the tables and ranges that go with them.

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

/// An index into one kind of thing, which Tag names. It reads as a number, but
/// neither a number nor another kind of index passes for it.
template <typename Tag> class Index {
public:
  constexpr Index() = default;
  template <typename Integer, IfInteger<Integer> = 0>
  constexpr explicit Index(Integer Number)
      : Number(static_cast<uint32_t>(Number)) {}

  /// Stands for no index, and comes after all of them.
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

/// The indices from First up to, but without, End.
template <typename Key, int Stride = 1> class IndexRange {
public:
  struct Iterator {
    using iterator_category = std::forward_iterator_tag;
    using value_type = Key;
    using difference_type = std::ptrdiff_t;
    using pointer = const Key *;
    using reference = Key;

    Key operator*() const { return At; }
    Iterator &operator++() {
      At = At + Stride;
      return *this;
    }
    bool operator==(const Iterator &Other) const { return At == Other.At; }
    bool operator!=(const Iterator &Other) const { return At != Other.At; }

    Key At;
  };

  IndexRange(Key First, Key End) : First(First), End(End) {}
  /// The first Count indices.
  explicit IndexRange(size_t Count) : End(Count) {}

  Iterator begin() const { return {First}; }
  Iterator end() const { return {End}; }
  IndexRange withoutFirst() const { return {First + Stride, End}; }
  IndexRange<Key, -Stride> backwards() const {
    return {End - Stride, First - Stride};
  }

private:
  Key First;
  Key End;
};

/// A vector that takes only one kind of index.
template <typename Key, typename T> class Table {
public:
  Table() = default;
  explicit Table(size_t Size, const T &Each = T()) : Items(Size, Each) {}

  decltype(auto) operator[](Key At) {
    assert(At < Items.size());
    return Items[At];
  }
  decltype(auto) operator[](Key At) const {
    assert(At < Items.size());
    return Items[At];
  }

  size_t size() const { return Items.size(); }
  IndexRange<Key> keys() const { return IndexRange<Key>(size()); }
  /// The index that the next item will get.
  Key nextKey() const { return Key(size()); }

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

/// A view of consecutive items that live elsewhere.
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
  const T &operator[](size_t At) const {
    assert(At < size());
    return First[At];
  }

private:
  const T *First;
  const T *End;
};

} // namespace structurize

#endif
