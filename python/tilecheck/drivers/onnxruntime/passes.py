"""The rewrites that ONNX Runtime 1.26 can switch off, in the order in which it first applies them.

It has no call that lists them, and it ignores a name that it does not know.
"""

_RULES = """
    EliminateIdentity EliminateSlice UnsqueezeElimination EliminateDropout ExpandElimination CastElimination
    CastChainElimination PreShapeNodeElimination NoopElimination DivMulFusion FuseReluClip GemmSumFusion
    GemmTransposeFusion NotWhereFusion ConvAddFusion ConvMulFusion ConvBNFusion Pad_Fusion
    MatMul_BatchNormalization_Fusion LabelEncoderFusion
"""
_BASIC = """
    DoubleQDQPairsRemover ConstantSharing CommonSubexpressionElimination ConstantFolding MatMulAddFusion ReshapeFusion
    SliceConcatToSpaceToDepthFusion GeluFusionL1 LayerNormFusionL1 QDQPropagationTransformer WeightBiasQuantization
    WhereDummyDq TransposeOptimizer
"""
_EXTENDED = """
    ClipQuantRewrite ReluQuantRewrite TransposeOptimizer_CPUExecutionProvider QDQS8ToU8Transformer
    QDQSelectorActionTransformer GemmActivationFusion MatMulIntegerToFloatFusion DynamicQuantizeMatMulFusion
    ConvActivationFusion GeluFusionL2 LayerNormFusionL2 SimplifiedLayerNormFusion AttentionFusion EmbedLayerNormFusion
    GatherSliceToSplitFusion GatherToSliceFusion MatmulTransposeFusion BiasGeluFusion GroupQueryAttentionFusion
    SkipLayerNormFusion BiasSkipLayerNormFusion FastGeluFusion QuickGeluFusion BiasSoftmaxFusion BiasDropoutFusion
    MatMulScaleFusion MatMulActivationFusion MatMulNBitsFusion QDQFinalCleanupTransformer
"""
_LAYOUT = "NchwcTransformer NhwcTransformer ConvAddActivationFusion FuseFp16InitializerToFp32NodeTransformer"

PASSES = tuple(f"{_RULES} {_BASIC} {_EXTENDED} {_LAYOUT}".split())
