/* The dialect of kernels/common, in CUDA. kernels/opencl/prelude.cl has the same names, and explains them.
 * No toolkit header is used: NVRTC often comes without them. */

typedef unsigned short ushort;
typedef unsigned int uint;
#define ulong unsigned long long

#define NVIDIA __CUDA_ARCH__

/* RESIDENT groups must fit on a compute unit at once, which bounds a thread's registers. */
#ifdef RESIDENT
#define KERNEL extern "C" __global__ void __launch_bounds__(GROUP, RESIDENT)
#else
#define KERNEL extern "C" __global__ void __launch_bounds__(GROUP)
#endif
#define FUNCTION static __device__ __forceinline__
#define GLOBAL
#define LOCAL
#define SHARED __shared__
#define RESTRICT __restrict__
#define BARRIER() __syncthreads()
#define GROUPS gridDim.x
#define GROUP_ID blockIdx.x
#define LOCAL_ID threadIdx.x

#define atomic_add atomicAdd
#define as_uint __float_as_uint
#define as_float __uint_as_float

#ifndef WIDTH
#define WIDTH 1
#endif

template <typename T> struct alignas(sizeof(T) * WIDTH) Wide {
    T lane[WIDTH];
};

#define BY_LANE(T, expression)                                                                               \
    {                                                                                                        \
        Wide<T> result;                                                                                      \
        _Pragma("unroll") for (int i = 0; i < WIDTH; i++) result.lane[i] = expression;                       \
        return result;                                                                                       \
    }
#define OPERATOR(sign)                                                                                       \
    template <typename T> FUNCTION Wide<T> operator sign(Wide<T> a, Wide<T> b)                               \
        BY_LANE(T, a.lane[i] sign b.lane[i])                                                                 \
    template <typename T> FUNCTION Wide<T> operator sign(Wide<T> a, T b) BY_LANE(T, a.lane[i] sign b)

// clang-format off
OPERATOR(+) OPERATOR(*) OPERATOR(^) OPERATOR(&) OPERATOR(>>)

typedef Wide<float> floatN;
typedef Wide<uint> uintN;
typedef Wide<double> doubleN;

template <typename T> FUNCTION Wide<T> spread(T value) BY_LANE(T, value)
template <typename T> FUNCTION Wide<T> fma(Wide<T> a, Wide<T> b, Wide<T> c)
    BY_LANE(T, fma(a.lane[i], b.lane[i], c.lane[i]))
FUNCTION floatN as_floatN(uintN a) BY_LANE(float, as_float(a.lane[i]))
FUNCTION uintN as_uintN(floatN a) BY_LANE(uint, as_uint(a.lane[i]))
// clang-format on

#define SPREAD(type, value) spread(value)
#define FLOAT4 make_float4

#define IMAGE ulong
FUNCTION uintN READ_PIXEL(IMAGE image, int x, int y) {
    uintN pixel = {};
#if WIDTH == 4
    asm volatile("tex.2d.v4.u32.s32 {%0, %1, %2, %3}, [%4, {%5, %6}];"
                 : "=r"(pixel.lane[0]), "=r"(pixel.lane[1]), "=r"(pixel.lane[2]), "=r"(pixel.lane[3])
                 : "l"(image), "r"(x), "r"(y));
#endif
    return pixel;
}

/* The rest is for kernels/cuda alone. */

FUNCTION uint shared_address(const void *pointer) { return (uint)__cvta_generic_to_shared(pointer); }

#if NVIDIA >= 800
FUNCTION uint pair_of_bf16(float low, float high) {
    uint pair;
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
    return pair;
}
#endif

/* From Hopper on, a launch may set itself up while the one before it ends. Such a kernel calls this before it touches
 * what that one writes: it waits for that launch, and allows the next one to start early in turn. */
FUNCTION void follow_previous_launch() {
#if NVIDIA >= 900
    asm volatile("griddepcontrol.launch_dependents; griddepcontrol.wait;" ::: "memory");
#endif
}
