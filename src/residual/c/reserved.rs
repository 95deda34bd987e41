//! The names that emitted C cannot define.

use hashbrown::HashSet;
use std::sync::LazyLock;

/// The keywords of C and C++, what `math.h`, `stdint.h` and `stdlib.h` declare with all of glibc's extensions on, and
/// the functions that GCC knows with no header.
const WORDS: &str = "\
    a64l abort abs alignas aligned_alloc alignof alloca and and_eq arc4random arc4random_buf arc4random_uniform asm \
    at_quick_exit atexit atof atoi atol atoll auto bcmp bcopy be16toh be32toh be64toh bitand bitor blkcnt64_t \
    blkcnt_t blksize_t bool break bsearch bzero caddr_t calloc canonicalize_file_name case catch char char16_t \
    char8_t class clearenv clock_t clockid_t co_await co_return co_yield comparison_fn_t compl concept const \
    const_cast consteval constexpr constinit continue daddl daddr_t dcgettext ddivl decltype default delete dev_t \
    dfmal dgettext div div_t dmull do double drand48 drand48_r dsqrtl dsubl dynamic_cast ecvt ecvt_r else enum \
    erand48 erand48_r errno execl execle execlp execv execve execvp exit explicit export extern fadd faddl false \
    fcvt fcvt_r fd_mask fd_set fdiv fdivl feclearexcept fegetenv fegetexceptflag fegetround feholdexcept \
    feraiseexcept fesetenv fesetexceptflag fesetround fetestexcept feupdateenv ffma ffmal ffs ffsimax ffsl ffsll \
    float fmul fmull for fork fpclassify fprintf fprintf_unlocked fputc fputc_unlocked fputs fputs_unlocked free \
    friend fsblkcnt64_t fsblkcnt_t fscanf fsfilcnt64_t fsfilcnt_t fsid_t fsqrt fsqrtl fsub fsubl fwrite \
    fwrite_unlocked gamma_r gammaf_r gammal_r gcvt getenv getloadavg getpt getsubopt gettext gid_t goto grantpt \
    htobe16 htobe32 htobe64 htole16 htole32 htole64 id_t if imaxabs index initstate initstate_r inline ino64_t ino_t \
    int isalnum isalpha isascii isblank iscanonical iscntrl isdigit iseqsig isfinite isgraph isgreater \
    isgreaterequal isless islessequal islessgreater islower isnormal isprint ispunct issignaling isspace issubnormal \
    isunordered isupper iswalnum iswalpha iswblank iswcntrl iswdigit iswgraph iswlower iswprint iswpunct iswspace \
    iswupper iswxdigit isxdigit iszero jrand48 jrand48_r key_t l64a labs lcong48 lcong48_r ldiv ldiv_t le16toh \
    le32toh le64toh lgamma_r lgammaf128_r lgammaf32_r lgammaf32x_r lgammaf64_r lgammaf64x_r lgammaf_r lgammal_r \
    linux llabs lldiv lldiv_t locale_t loff_t long lrand48 lrand48_r main malloc math_errhandling mblen mbstowcs \
    mbtowc memchr memcmp memcpy memmove mempcpy memset mkdtemp mkostemp mkostemp64 mkostemps mkostemps64 mkstemp \
    mkstemp64 mkstemps mkstemps64 mktemp mode_t mrand48 mrand48_r mutable namespace new nlink_t noexcept not not_eq \
    nrand48 nrand48_r nullptr off64_t off_t on_exit operator or or_eq pid_t posix_memalign posix_openpt pow10f \
    pow10l printf printf_unlocked private protected pselect pthread_attr_t pthread_barrier_t pthread_barrierattr_t \
    pthread_cond_t pthread_condattr_t pthread_key_t pthread_mutex_t pthread_mutexattr_t pthread_once_t \
    pthread_rwlock_t pthread_rwlockattr_t pthread_spinlock_t pthread_t ptsname ptsname_r public putc putc_unlocked \
    putchar putchar_unlocked putenv puts puts_unlocked qecvt qecvt_r qfcvt qfcvt_r qgcvt qsort qsort_r quad_t \
    quick_exit rand rand_r random random_r realloc reallocarray realpath register register_t reinterpret_cast \
    requires restrict return rindex rpmatch scanf secure_getenv seed48 seed48_r select setenv setstate setstate_r \
    short signbit signbitd128 signbitd32 signbitd64 signbitf signbitl signed signgam sigset_t sizeof snprintf \
    sprintf srand srand48 srand48_r srandom srandom_r sscanf ssize_t static static_assert static_cast std stpcpy \
    stpncpy strcasecmp strcat strchr strcmp strcpy strcspn strdup strfmon strfromd strfromf strfromf128 strfromf32 \
    strfromf32x strfromf64 strfromf64x strfroml strftime strlen strncasecmp strncat strncmp strncpy strndup strnlen \
    strpbrk strrchr strspn strstr strtod strtod_l strtof strtof128 strtof128_l strtof32 strtof32_l strtof32x \
    strtof32x_l strtof64 strtof64_l strtof64x strtof64x_l strtof_l strtol strtol_l strtold strtold_l strtoll \
    strtoll_l strtoq strtoul strtoul_l strtoull strtoull_l strtouq struct suseconds_t switch system template this \
    thread_local throw time_t timer_t toascii tolower toupper towlower towupper true try typedef typeid typename \
    typeof u_char u_int u_int16_t u_int32_t u_int64_t u_int8_t u_long u_quad_t u_short uid_t uint ulong union unix \
    unlockpt unsetenv unsigned useconds_t ushort using valloc vfprintf vfscanf virtual void volatile vprintf vscanf \
    vsnprintf vsprintf vsscanf wchar_t wcstombs wctomb while xor xor_eq";
/// Each of these also comes with the suffix of a floating type.
const MATH: &str = "\
    acos acosh asin asinh atan atan2 atanh cabs cacos cacosh canonicalize carg casin casinh catan catanh cbrt ccos \
    ccosh ceil cexp cimag clog clog10 conj copysign cos cosh cpow cproj creal csin csinh csqrt ctan ctanh drem erf \
    erfc exp exp10 exp2 expm1 fabs fdim finite floor fma fmax fmaximum fmaximum_mag fmaximum_mag_num fmaximum_num \
    fmaxmag fmin fminimum fminimum_mag fminimum_mag_num fminimum_num fminmag fmod frexp fromfp fromfpx gamma \
    getpayload hypot ilogb isinf isnan j0 j1 jn ldexp lgamma llogb llrint llround log log10 log1p log2 logb lrint \
    lround modf nan nearbyint nextafter nextdown nexttoward nextup pow remainder remquo rint round roundeven scalb \
    scalbln scalbn setpayload setpayloadsig significand sin sincos sinh sqrt tan tanh tgamma totalorder \
    totalordermag trunc ufromfp ufromfpx y0 y1 yn";
const FLOATING_SUFFIXES: &str = "f l f16 f32 f64 f128 f32x f64x d32 d64 d128";
/// These round to a narrower type, whose suffix comes before them.
const NARROWING: &str = "add sub mul div fma sqrt";

pub fn is_reserved(name: &str) -> bool {
    static NAMES: LazyLock<HashSet<String>> = LazyLock::new(|| {
        let narrowing = FLOATING_SUFFIXES.split(' ').filter(|to| to.len() > 1);
        let narrowing = narrowing.flat_map(|to| NARROWING.split(' ').map(move |operation| format!("{to}{operation}")));
        let suffixed = |stem: String| FLOATING_SUFFIXES.split(' ').map(move |suffix| format!("{stem}{suffix}"));
        let math = MATH.split(' ').map(String::from);
        WORDS.split(' ').map(String::from).chain(math.clone()).chain(math.chain(narrowing).flat_map(suffixed)).collect()
    });
    let is_type =
        name.ends_with("_t") && ["int", "uint", "size", "float", "double"].iter().any(|kind| name.starts_with(kind));
    is_type || NAMES.contains(name)
}
