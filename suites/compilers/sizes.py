IMAGE = 224
TOKENS, WIDTH, HEADS, VOCABULARY = 32, 64, 4, 256

# ResNet-18's is the figure that torchvision publishes. A decoder layer has 12 squares of weights, and two products of
# attention.
MACS = {
    "resnet18": 1_814_073_344,
    "decoder": 2 * (12 * TOKENS * WIDTH**2 + 2 * TOKENS**2 * WIDTH) + TOKENS * WIDTH * VOCABULARY,
}
