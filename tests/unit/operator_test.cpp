// Operators, preconditioners and sums, against plain loops on the host.
#include "sample.hpp"

#include "core/error.hpp"
#include "core/vectors.hpp"
#include "mat/operator.hpp"
#include "pc/lusgs/gauss_seidel.hpp"
#include "pc/parilut/factorization.hpp"

#ifdef SLANT_HAVE_CUDA
#include "core/device.hpp"
#endif

namespace slant::test {
namespace {

void expect_right_in_every_format(const Sample &sample, int block, bool with_transposes) {
  for (const Format format : {Format::Auto, Format::Dia, Format::Indexed, Format::Sliced, Format::Csr}) {
    SCOPED_TRACE(std::string(name_of(format)) + ", " + std::to_string(sample.rows) + " rows in blocks of " +
                 std::to_string(block));
    for (const Operation operation : {Operation::Plain, Operation::Transposed, Operation::Hermitian})
      if (with_transposes || operation == Operation::Plain)
        expect_right_products(sample, *make_operator(exec, operation, sample.view(), {format, block}), operation);
    if (with_transposes) expect_right_dense_product(sample, *make_operator(exec, sample.view(), {format, block}));
  }
}

TEST(Operators, ScaleAddWeighAndMeasureInEveryFormat) {
  for (const auto &[rows, cols] : {std::pair{0, 0}, {0, 5}, {1, 1}, {33, 33}, {1025, 700}, {700, 5003}})
    for (const int block : {1, 3, 9})
      for (const auto extra : {Sample::kNothing, Sample::kScattered, Sample::kLongRow})
        expect_right_in_every_format({rows, cols, block, extra}, block, true);
}

TEST(Operators, DoSoWhereTheGpuIsFull) {
  if (!exec.on_device()) GTEST_SKIP() << "only the GPU has separate kernels for large matrices";
  for (const int block : {1, 2, 3})
    for (const auto extra : {Sample::kNothing, Sample::kScattered})
      expect_right_in_every_format({270001, 270001, block, extra}, block, false);
}

TEST(Operators, OwnTheirValuesAndTakeNewOnes) {
  Sample sample(500, 400, 1, Sample::kScattered);
  for (const Format format : {Format::Auto, Format::Csr}) {
    const auto matrix = make_operator(exec, sample.view(), {format});
    for (Scalar &value : sample.value) value = value * value;
    matrix->update(sample.view().with_values(Buffer<Scalar>(exec, sample.value).data()));
    EXPECT_GT(matrix->bytes(), Count(sample.value.size() * sizeof(Scalar) / 2));
    expect_right_products(sample, *matrix, Operation::Plain);
  }
}

TEST(Buffers, RunningOutOfMemoryStatesTheSizeAndLeavesTheExecutorUsable) {
  try {
    (void)Buffer<char>(exec, 32'000'000'000'000);
    ADD_FAILURE() << "no error";
  } catch (const Error &error) {
    EXPECT_EQ(error.cause(), Error::Cause::OutOfMemory);
    EXPECT_EQ(error.what(), std::string("cannot allocate 32000000000000 bytes of ") +
                                (exec.on_device() ? "GPU" : "host") + " memory");
  }
  EXPECT_EQ(largest_magnitude(exec, 3, Buffer<Scalar>(exec, Values{1, -3, 2}).data()), 3);
}

TEST(Buffers, AScanRefusesATotalThatWouldWrapAround) {
  constexpr Count kLists = 1 << 16;
  const auto total_of = [](CsrIndex length) {
    return exec.exclusive_scan(Buffer<CsrIndex>(exec, std::vector<CsrIndex>(kLists + 1, length)).data(), kLists);
  };
  constexpr CsrIndex kLongest = std::numeric_limits<CsrIndex>::max() / kLists;
  EXPECT_EQ(total_of(kLongest), kLongest * kLists);
  EXPECT_THROW(total_of(kLongest + 1), Error);
  EXPECT_THROW(total_of(2 * kLongest + 3), Error); // which would look like a small one
}

TEST(Vectors, InvertADiagonalAndNoticeAConstant) {
  Values values(3000, Scalar(-4));
  EXPECT_EQ(invert_diagonal(exec, 3000, Buffer<Scalar>(exec, values).data(), true, 1), Scalar(0.25));
  values.back() = 0;
  Buffer<Scalar> inverse(exec, values);
  EXPECT_FALSE(invert_diagonal(exec, 3000, inverse.data(), false, 1));
  EXPECT_EQ(inverse.to_host().front(), Scalar(-0.25));
  EXPECT_EQ(inverse.to_host().back(), Scalar(1));
}

std::vector<std::unique_ptr<Preconditioner>> preconditioners_for(const Csr &matrix) {
  GaussSeidelSettings domains;
  domains.domain_size = 64;
  std::vector<std::unique_ptr<Preconditioner>> all;
  all.push_back(std::make_unique<GaussSeidel>(exec, matrix, domains));
  all.push_back(std::make_unique<Factorization>(exec, matrix, FactorizationSettings{}, [](Phase, bool) {}));
  for (const auto &preconditioner : all) EXPECT_FALSE(preconditioner->update(matrix));
  return all;
}

// x += M^-1 (b - A x)
void smooth(Preconditioner &preconditioner, Operator &matrix, const Scalar *b, Buffer<Scalar> &x, Scalar *scratch) {
  if (Triangles *const triangles = preconditioner.smoothing_triangles()) return triangles->smooth(b, x.data(), scratch);
  matrix.apply({x.data(), b, scratch, -1});
  preconditioner.apply(Operation::Plain, scratch, scratch);
  multiply_by_identity(exec, x.size(), {scratch, x.data(), x.data()});
}

TEST(Preconditioners, SmoothTowardsTheSolutionWithoutAllocating) {
  const Sample sample(5000, 5000, 1, Sample::kScattered);
  const auto matrix = make_operator(exec, sample.view(), {});
  const Values solution = noise_vector(sample.rows, 1);
  const Buffer<Scalar> b(exec, sample.times(Operation::Plain, solution));
  Buffer<Scalar> x(exec, sample.rows), scratch(exec, sample.rows);
  for (const auto &preconditioner : preconditioners_for(sample.view())) {
    const Count allocations = memory_use().allocations;
    preconditioner->apply(Operation::Plain, b.data(), x.data());
    EXPECT_LT(distance(x.to_host(), solution), 0.05);
    for (int step = 0; step < 12; ++step) smooth(*preconditioner, *matrix, b.data(), x, scratch.data());
    EXPECT_LT(distance(x.to_host(), solution), kRounding);
    EXPECT_EQ(memory_use().allocations, allocations);
  }
}

#ifdef SLANT_HAVE_CUDA
TEST(Graphs, ReplaySmoothingAndAMeasuredProductBitForBit) {
  if (!exec.on_device()) GTEST_SKIP() << "needs a GPU";
  constexpr int kReplays = 3;
  const Sample sample(20000, 20000, 1, Sample::kScattered);
  const Buffer<Scalar> b(exec, noise_vector(sample.rows, 1));
  Buffer<Scalar> x(exec, sample.rows), scratch(exec, sample.rows);
  Sums sums(exec, 2);
  const cudaStream_t stream = Device::get().stream();
  for (const Format format : {Format::Auto, Format::Csr})
    for (const auto &preconditioner : preconditioners_for(sample.view())) {
      const auto matrix = make_operator(exec, sample.view(), {format});
      const auto step = [&](SumsView measured) {
        smooth(*preconditioner, *matrix, b.data(), x, scratch.data());
        matrix->apply({x.data(), b.data(), scratch.data(), -1, {}, {measured}});
      };
      const auto norms_of = [&](const auto &take_step) {
        Values norms;
        exec.zero(x.data(), x.bytes());
        for (int k = 0; k < kReplays; ++k) take_step(sums.expect(2)), norms.push_back(sums.wait()[Dots::kYY]);
        return norms;
      };
      const Values direct = norms_of(step), direct_x = x.to_host();

      cudaGraph_t graph;
      cudaGraphExec_t replay;
      const SumsView measured = sums.expect(2);
      ASSERT_EQ(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
      step(measured);
      ASSERT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
      ASSERT_EQ(cudaGraphInstantiate(&replay, graph), cudaSuccess);
      EXPECT_EQ(norms_of([&](SumsView) { EXPECT_EQ(cudaGraphLaunch(replay, stream), cudaSuccess); }), direct);
      EXPECT_EQ(x.to_host(), direct_x);
      EXPECT_LT(real_part(direct.back()), real_part(direct.front()));
      EXPECT_EQ(cudaGraphExecDestroy(replay), cudaSuccess);
      EXPECT_EQ(cudaGraphDestroy(graph), cudaSuccess);
    }
}

TEST(Pool, GivesMostMemoryBackWhenItsOwnerGoes) {
  if (!exec.on_device()) GTEST_SKIP() << "needs a GPU";
  const auto total = Count(Device::get().total_bytes());
  {
    const PoolTrimmer owner;
    (void)Buffer<char>(exec, total / 8);
    EXPECT_GE(memory_use().device_reserved_bytes, total / 8);
  }
  EXPECT_LT(memory_use().device_reserved_bytes, total / 10);
}
#endif

} // namespace
} // namespace slant::test
