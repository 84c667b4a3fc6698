#include "algorithms/source/Prelude.h"

namespace inventor_cuda::algorithms::source {

const char* const commonPrelude = R"(
#ifdef __CUDACC_RTC__
#define INFINITY __int_as_float(0x7f800000)
#define NAN __int_as_float(0x7fffffff)
#define FLT_MAX 3.402823466e+38f
#define FLT_EPSILON 1.192092896e-07f
#define IVC_INLINE __forceinline__
#else
#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#define IVC_INLINE inline __attribute__((always_inline))
#endif

namespace ivc {
struct Array { void* data; long long nx, ny, nz; };

inline void report(Fault* fault, int array, long long index, long long size, long long x, long long y, long long z) {
#ifdef __CUDACC_RTC__
  if (atomicExch(&fault->isSet, 1) != 0) return;
#else
  if (__atomic_exchange_n(&fault->isSet, 1, __ATOMIC_RELAXED) != 0) return;
#endif
  fault->array = array;
  fault->index = index;
  fault->size = size;
  fault->x = x;
  fault->y = y;
  fault->z = z;
}
}
)";

const char* const mathPrelude = R"(
#ifndef __CUDACC_RTC__
#define IVC_TYPES(S) \
  struct S##2 { S x, y; }; struct S##3 { S x, y, z; }; struct S##4 { S x, y, z, w; }; \
  inline S##2 make_##S##2(S x, S y) { return {x, y}; } \
  inline S##3 make_##S##3(S x, S y, S z) { return {x, y, z}; } \
  inline S##4 make_##S##4(S x, S y, S z, S w) { return {x, y, z, w}; }
IVC_TYPES(float) IVC_TYPES(double) IVC_TYPES(int)
inline float rsqrtf(float a) { return 1 / sqrtf(a); }
inline float rsqrt(float a) { return 1 / sqrtf(a); }
inline double rsqrt(double a) { return 1 / sqrt(a); }
#endif

// As in CUDA, NaN loses. The unary plus keeps these to numbers.
template <class A, class B> IVC_INLINE auto min(A a, B b) -> decltype(+a + +b) { return b < a || a != a ? +b : +a; }
template <class A, class B> IVC_INLINE auto max(A a, B b) -> decltype(+a + +b) { return b > a || a != a ? +b : +a; }
template <class A, class B, class C> IVC_INLINE auto clamp(A a, B low, C high) { return min(max(a, low), high); }
template <class A, class B, class C> IVC_INLINE auto mix(A a, B b, C share) { return a + (b - a) * share; }
template <class A> IVC_INLINE auto fract(A a) { return a - floor(a); }
template <class A, class B, class C> IVC_INLINE auto smoothstep(A low, B high, C a) {
  const auto t = clamp((a - low) / (1.0f * high - low), 0.0f, 1.0f);
  return t * t * (3 - 2 * t);
}

#define IVC_EACH2(A, op, B) {A(x) op B(x), A(y) op B(y)}
#define IVC_EACH3(A, op, B) {A(x) op B(x), A(y) op B(y), A(z) op B(z)}
#define IVC_EACH4(A, op, B) {A(x) op B(x), A(y) op B(y), A(z) op B(z), A(w) op B(w)}
#define IVC_EACH2_OF(f, A) {f(A(x)), f(A(y))}
#define IVC_EACH3_OF(f, A) {f(A(x)), f(A(y)), f(A(z))}
#define IVC_EACH4_OF(f, A) {f(A(x)), f(A(y)), f(A(z)), f(A(w))}
#define IVC_PARTS(part) a.part, b.part
#define IVC_PART_A(part) a.part
#define IVC_PART_B(part) b.part
#define IVC_WHOLE_A(part) a
#define IVC_WHOLE_B(part) b
#define IVC_OPERATOR(V, S, EACH, op) \
  IVC_INLINE V operator op(V a, V b) { return EACH(IVC_PART_A, op, IVC_PART_B); } \
  IVC_INLINE V operator op(V a, S b) { return EACH(IVC_PART_A, op, IVC_WHOLE_B); } \
  IVC_INLINE V operator op(S a, V b) { return EACH(IVC_WHOLE_A, op, IVC_PART_B); } \
  IVC_INLINE V& operator op##=(V& a, V b) { return a = a op b; } \
  IVC_INLINE V& operator op##=(V& a, S b) { return a = a op b; }
#define IVC_VECTOR(V, S, EACH, products) \
  IVC_OPERATOR(V, S, EACH, +) IVC_OPERATOR(V, S, EACH, -) IVC_OPERATOR(V, S, EACH, *) IVC_OPERATOR(V, S, EACH, /) \
  IVC_INLINE V floor(V a) { return EACH##_OF(floor, IVC_PART_A); } \
  IVC_INLINE V abs(V a) { return EACH##_OF(fabs, IVC_PART_A); } \
  IVC_INLINE V min(V a, V b) { return EACH##_OF(min, IVC_PARTS); } \
  IVC_INLINE V max(V a, V b) { return EACH##_OF(max, IVC_PARTS); } \
  IVC_INLINE V min(V a, S b) { return min(a, V{} + b); } \
  IVC_INLINE V max(V a, S b) { return max(a, V{} + b); } \
  IVC_INLINE V operator-(V a) { return a * S(-1); } \
  IVC_INLINE S dot(V a, V b) { return products; } \
  IVC_INLINE S length(V a) { return sqrt(dot(a, a)); } \
  IVC_INLINE V normalize(V a) { return a * rsqrt(dot(a, a)); }
#define IVC_VECTORS(S) \
  IVC_VECTOR(S##2, S, IVC_EACH2, a.x * b.x + a.y * b.y) \
  IVC_VECTOR(S##3, S, IVC_EACH3, a.x * b.x + a.y * b.y + a.z * b.z) \
  IVC_VECTOR(S##4, S, IVC_EACH4, a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w) \
  IVC_INLINE S##3 cross(S##3 a, S##3 b) { return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x}; }
IVC_VECTORS(float) IVC_VECTORS(double)

#define IVC_COMPLEX(C, S) \
  struct alignas(2 * sizeof(S)) C { \
    IVC_INLINE C(S re = 0, S im = 0) : re(re), im(im) {} \
    S re, im; \
  }; \
  IVC_INLINE C operator+(C a, C b) { return {a.re + b.re, a.im + b.im}; } \
  IVC_INLINE C operator-(C a, C b) { return {a.re - b.re, a.im - b.im}; } \
  IVC_INLINE C operator-(C a) { return {-a.re, -a.im}; } \
  IVC_INLINE C operator*(C a, C b) { return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re}; } \
  IVC_INLINE C operator*(C a, S b) { return {a.re * b, a.im * b}; } \
  IVC_INLINE C operator*(S a, C b) { return b * a; } \
  IVC_INLINE C operator/(C a, S b) { return {a.re / b, a.im / b}; } \
  IVC_INLINE C conj(C a) { return {a.re, -a.im}; } \
  IVC_INLINE C operator/(C a, C b) { return a * conj(b) / (b.re * b.re + b.im * b.im); } \
  IVC_INLINE S abs(C a) { return hypot(a.re, a.im); } \
  IVC_INLINE S arg(C a) { return atan2(a.im, a.re); } \
  IVC_INLINE C exp(C a) { return C(cos(a.im), sin(a.im)) * exp(a.re); } \
  template <class B> IVC_INLINE C& operator+=(C& a, B b) { return a = a + b; } \
  template <class B> IVC_INLINE C& operator-=(C& a, B b) { return a = a - b; } \
  template <class B> IVC_INLINE C& operator*=(C& a, B b) { return a = a * b; } \
  template <class B> IVC_INLINE C& operator/=(C& a, B b) { return a = a / b; }
IVC_COMPLEX(cfloat, float) IVC_COMPLEX(cdouble, double)

namespace ivc {
// Every real seed gives other numbers, however close it is to another.
template <class T> IVC_INLINE unsigned long long wordOf(T number) {
  if (number == T((long long)number)) return (long long)number;
  union { double real; unsigned long long bits; } both = {double(number)};
  return both.bits;
}
// SplitMix64, at a place in the sequence that the seed chooses.
IVC_INLINE float draw(unsigned long long place, unsigned long long seed) {
  unsigned long long bits = (place + 1) * 0x9e3779b97f4a7c15ull + seed * 0xd1342543de82ef95ull;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9ull;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111ebull;
  return float(unsigned((bits ^ bits >> 31) >> 40)) / 16777216;
}
}
template <class P, class S = int> IVC_INLINE float uniform(P place, S seed = 0) {
  return ivc::draw(ivc::wordOf(place), ivc::wordOf(seed));
}
template <class P, class S = int> IVC_INLINE float gaussian(P place, S seed = 0) {
  const auto draw = [&](unsigned long long which) { return ivc::draw(ivc::wordOf(place), ivc::wordOf(seed) + (which << 40)); };
  return sqrtf(-2 * logf(1 - draw(1))) * cosf(6.2831853f * draw(2));
}
)";

const char* const inputPrelude = R"(
namespace ivc {
template <class Stored, class Real> IVC_INLINE Stored saturated(Real value) {
  constexpr long long low = Stored(-1) < 0 ? -(1ll << (8 * sizeof(Stored) - 1)) : 0;
  constexpr long long high = low + (1ll << 8 * sizeof(Stored)) - 1;
  return value != value ? Stored(0) : Stored(clamp(rint(value), Real(low), Real(high)));
}

// Samples that lie in memory as they are worked with.
template <class V, class R> struct Plain {
  using Value = V;
  using Real = R;
  static IVC_INLINE V load(const void* data, Index sample) { return static_cast<const V*>(data)[sample]; }
  static IVC_INLINE void store(void* data, Index sample, V value) { static_cast<V*>(data)[sample] = value; }
};

// Integers that are worked with as reals.
template <class V, class R, class Stored, int parts> struct Widened {
  using Value = V;
  using Real = R;
  static IVC_INLINE V load(const void* data, Index sample) {
    const Stored* const at = static_cast<const Stored*>(data) + sample * parts;
    if constexpr (parts == 1) return R(at[0]);
    else if constexpr (parts == 2) return {R(at[0]), R(at[1])};
    else if constexpr (parts == 3) return {R(at[0]), R(at[1]), R(at[2])};
    else return {R(at[0]), R(at[1]), R(at[2]), R(at[3])};
  }
  static IVC_INLINE void store(void* data, Index sample, V value) {
    Stored* const at = static_cast<Stored*>(data) + sample * parts;
    if constexpr (parts == 1) at[0] = saturated<Stored>(value);
    if constexpr (parts > 1) at[0] = saturated<Stored>(value.x), at[1] = saturated<Stored>(value.y);
    if constexpr (parts > 2) at[2] = saturated<Stored>(value.z);
    if constexpr (parts > 3) at[3] = saturated<Stored>(value.w);
  }
};

template <class T> constexpr bool isWhole = T(0.5) == 0;
#define IVC_WHOLE(...) static_assert(__VA_ARGS__, "an index is an integer: convert it with int(), or interpolate with sample")

template <class Format, bool isFullSize> struct Input {
  using Value = typename Format::Value;
  using Real = typename Format::Real;

  IVC_INLINE Input(const Array& array, const Array& result, int number, Fault* fault, Index x, Index y, Index z)
      : nx(isFullSize ? result.nx : array.nx),
        ny(isFullSize ? result.ny : array.ny),
        nz(isFullSize ? result.nz : array.nz),
        count(nx * ny * nz),
        data_(array.data),
        number_(number),
        fault_(fault),
        x_(x),
        y_(y),
        z_(z) {}

  IVC_INLINE Value operator[](long long sample) const {
    if (!isChecked || (sample >= 0 && sample < count)) return Format::load(data_, Index(sample));
    report(fault_, number_, sample, count, x_, y_, z_);
    return Value{};
  }

  template <class X = int, class Y = int, class Z = int>
  IVC_INLINE Value operator()(X dx = 0, Y dy = 0, Z dz = 0) const {
    IVC_WHOLE(isWhole<X> && isWhole<Y> && isWhole<Z>);
    return fetch(step(x_, dx, nx), step(y_, dy, ny), step(z_, dz, nz));
  }

  template <class X>
  IVC_INLINE Value at(X x) const {
    return fetch(inside(x, nx), step(y_, 0, ny), step(z_, 0, nz));
  }
  template <class X, class Y>
  IVC_INLINE Value at(X x, Y y) const {
    return fetch(inside(x, nx), inside(y, ny), step(z_, 0, nz));
  }
  template <class X, class Y, class Z>
  IVC_INLINE Value at(X x, Y y, Z z) const {
    return fetch(inside(x, nx), inside(y, ny), inside(z, nz));
  }

  IVC_INLINE const Input& array() const { return *this; }

  IVC_INLINE auto sample(Real x) const {
    return between(x, [&](Index i) { return at(i); });
  }
  IVC_INLINE auto sample(Real x, Real y) const {
    return between(y, [&](Index j) { return between(x, [&](Index i) { return at(i, j); }); });
  }
  IVC_INLINE auto sample(Real x, Real y, Real z) const {
    return between(z, [&](Index k) {
      return between(y, [&](Index j) { return between(x, [&](Index i) { return at(i, j, k); }); });
    });
  }

  const Index nx, ny, nz, count;

 private:
  template <class Place>
  static IVC_INLINE Index inside(Place given, Index length) {
    IVC_WHOLE(isWhole<Place>);
    const Index place = given;
    return boundary == Boundary::NEAREST ? min(max(place, Index(0)), length - 1) : resolve(place, length, boundary);
  }
  // An axis of length 1 stretches.
  static IVC_INLINE Index step(Index place, Index by, Index length) {
    return isFullSize && by == 0 ? place : inside((!isFullSize && length == 1 ? 0 : place) + by, length);
  }
  IVC_INLINE Value fetch(Index x, Index y, Index z) const {
    if (boundary == Boundary::ZERO && (x | y | z) < 0) return Value{};
    return Format::load(data_, (z * ny + y) * nx + x);
  }
  template <class At>
  static IVC_INLINE auto between(Real place, At at) {
    constexpr Real reach = sizeof(Index) > 4 ? 1e18 : 1e9;
    const Real below = floor(clamp(place, -reach, reach));
    return at(Index(below)) * (1 - (place - below)) + at(Index(below) + 1) * (place - below);
  }

  const void* data_;
  int number_;
  Fault* fault_;
  Index x_, y_, z_;
};
}
)";

const char* const pointerPrelude = R"(
namespace ivc {
// A parameter may point to the array's numbers or to its samples.
template <class Element, class Sample> struct ArrayOf {
  operator Element*() const { return static_cast<Element*>(array.data); }
  operator Sample*() const { return static_cast<Sample*>(array.data); }
  Array array;
  int sampleBytes, number;
  Fault* fault;
};
struct NoVector;

// Takes the place of a pointer among the parameters while accesses are checked.
template <class T> struct Checked {
  template <class Element, class Sample> Checked(const ArrayOf<Element, Sample>& of)
      : data(of), size(of.array.nx * of.array.ny * of.array.nz * of.sampleBytes / sizeof(T)), number(of.number), fault(of.fault) {}

  T* place(long long index) const {
    index += offset;
    if (index >= 0 && index < size) return data + index;
    report(fault, number, index, size, blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
           blockIdx.z * blockDim.z + threadIdx.z);
    return reinterpret_cast<T*>(fault->sink);
  }
  template <class I> T& operator[](I index) const { return *place(index); }
  T& operator*() const { return *place(0); }
  T* operator->() const { return place(0); }
  operator T*() const { return place(0); }
  template <class I> Checked& operator+=(I by) { return offset += by, *this; }
  template <class I> Checked& operator-=(I by) { return offset -= by, *this; }
  template <class I> Checked operator+(I by) const { return Checked(*this) += by; }
  template <class I> Checked operator-(I by) const { return Checked(*this) -= by; }
  Checked& operator++() { return *this += 1; }
  Checked operator++(int) { return (*this += 1) - 1; }

  T* data;
  long long size, offset = 0;
  int number;
  Fault* fault;
};
}
)";

}  // namespace inventor_cuda::algorithms::source
