#include "report/timeline/kernel_names.h"

#include "traces.h"

namespace tilecheck::suite {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

TEST(KernelNames, TodaysCollectivesAreCommunication) {
  const KernelNames names = KernelNames::current();
  for (const char* name :
       {"void vllm::cross_device_reduce_2stage<__half, 8>(vllm::RankData*)",
        "void dpsk::ep::internode::dispatch<false, 8>(int4*)", "void deep_ep::intranode::combine<__nv_bfloat16>(int*)",
        "void (anonymous namespace)::two_shot_all_reduce_kernel<c10::BFloat16, 16>(c10::BFloat16**)",
        "void (anonymous namespace)::multimem_all_gather_kernel<16>(char*)", "rccl_main_kernel(ncclDevComm*)",
        "CUDAAllReduce", "small_all_reduce",
        "void tensorrt_llm::kernels::oneShotAllReduceKernel<half, 4>(AllReduceParams)"})
    EXPECT_TRUE(names.is_communication(name)) << name;
  for (const char* name :
       {"void at::native::reduce_kernel<512, 1>(AllReduceOp)", "triton_poi_fused_all_reduce_0",
        "void small_reduce_kernel(int)", "SmallGatherKernel", "SMALL_REDUCE", "output_signal_kernel", "StepDispatch",
        "void apply<FuncClass>(float*)", "void deep_ep::layout::get_dispatch_layout<256>(long*)"})
    EXPECT_FALSE(names.is_communication(name)) << name;
}

TEST(KernelNames, ACustomCollectiveHidesNoOther) {
  const Report report = import_text(kineto(
      {kernel("vllm::cross_device_reduce_1stage", 1, 100, 100), kernel("ncclDevKernel_AllReduce", 3, 150, 10, 20),
       kernel("ncclDevKernel_AllReduce", 5, 300, 10, 20), kernel("gemm", 7, 305, 50)}));
  EXPECT_DOUBLE_EQ(report.metric("communication.time"), 110e-6);
  EXPECT_DOUBLE_EQ(report.metric("communication.overlap"), 5.0 / 110);
}

TEST(KernelNames, AMatrixKernelThatIsNotListedIsUnknown) {
  const KernelNames names = KernelNames::current();
  for (const char* name :
       {"igemm_fwd_gtcx2_nhwc_bf16_bx0", "bmm_Bfloat16_MxE2m1MxE4m3_Fp32", "_matmul_ogs_NNT", "attn_fwd",
        "void cutlass::device_kernel<grouped::Kernel>(Params)", "fused_moe_kernel", "_fwd_kernel"})
    EXPECT_EQ(names.tensor_core_use(name), TensorCoreUse::kUnknown) << name;
  for (const char* name :
       {"ampere_sgemm_128x64_nn", "sm80_xmma_gemm_f32f32_f32f32_f32_nn_n_tilesize64x64x8_ffma_aligna4",
        "void at::native::vectorized_elementwise_kernel<4, AddmmEpilogue>(int)", "relu",
        "void fbgemm_gpu::permute_2D_data_kernel<int>(int)",
        "void at::native::GammaBetaBackwardCUDAKernel<float>(long)"})
    EXPECT_EQ(names.tensor_core_use(name), TensorCoreUse::kNo) << name;
  EXPECT_EQ(names.tensor_core_use("ampere_fp16_s16816gemm_fp16_128x128"), TensorCoreUse::kYes);
}

TEST(KernelNames, AShortNameStartsPastTheReturnType) {
  for (const auto& [name, brief] : std::map<std::string, std::string>{
           {"std::enable_if<(((8)>(0)))&&vllm::_typeConvert<c10::BFloat16>::exists, void>::type vllm::norm<c10::Half, "
            "8>(long)",
            "vllm::norm"},
           {"std::enable_if<(8)<(16), void>::type internal::gemvx::kernel<int, float>(Params)",
            "internal::gemvx::kernel"},
           {"std::enable_if_t<!(false), void> scale(float*, int)", "scale"},
           {"void at::native::(anonymous namespace)::max_pool<float, unsigned int>(int, float const*)", "max_pool"},
           {"unsigned int count<3>(int)", "count"},
           {"ncclKernel_AllReduce(ncclDevComm*, unsigned long)", "ncclKernel_AllReduce"},
           {"autograd::engine::evaluate_function: MmBackward0", "autograd::engine::evaluate_function: MmBackward0"},
           {"float* a::k<int>(int)", "a::k"},
           {"float const *a::k<int>(int)", "a::k"},
           {"Pair const& a::k<int>(int)", "a::k"},
           {"__half a::k<int>(int)", "a::k"},
           {"decltype(auto) a::k<int>(int)", "a::k"},
           {"decltype ({parm#1}+(1)) a::k<int>(int)", "a::k"},
           {"Memcpy HtoD (Pinned -> Device)", "Memcpy HtoD "},
           {"plain name", "plain name"}})
    EXPECT_EQ(short_kernel_name(name), brief);
}

TEST(KernelNames, AUsersFileComesFirst) {
  const TemporaryFolder folder;
  write_file(folder / "t.json", kineto({kernel("ring_pass", 1, 10, 10), kernel("ampere_sgemm_x", 3, 15, 30, 8)}));
  const auto check_with = [&](const std::string& names) {
    write_file(folder / "names.ini", names);
    return run_tilecheck({"check", folder / "t.json", "--expect", "communication.overlap == 50%", "--expect",
                          "kernels.tensor_cores == 75%"},
                         {"TILECHECK_KERNEL_NAMES=" + (folder / "names.ini")});
  };
  EXPECT_EQ(
      check_with("version = 1\r\n[Communication]\r\nshort: Ring_*  # Ours.\r\n[tensor cores]\r\nsgemm_x\r\n").status,
      0);
  EXPECT_EQ(check_with("[communication]\nring_\n").status, 1);
  const CommandResult wrong = check_with("\n[comunication]\nring_\n");
  EXPECT_EQ(wrong.status, 2);
  EXPECT_THAT(wrong.out + wrong.err, AllOf(HasSubstr("names.ini:2"), HasSubstr("did you mean 'communication'")));
}

}  // namespace
}  // namespace tilecheck::suite
