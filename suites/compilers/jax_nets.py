"""The models of torch_nets.py in JAX. Their weights are arguments, and only their shapes are given."""

import jax
import jax.numpy as jnp
from sizes import HEADS, IMAGE, TOKENS, VOCABULARY, WIDTH


def shaped(*shape, dtype="float32"):
    return jax.ShapeDtypeStruct(shape, dtype)


def resnet18():
    def weights(inputs, outputs, size):
        return shaped(outputs, inputs, size, size), shaped(outputs, 1, 1), shaped(outputs, 1, 1)

    def conv_and_norm(x, parameters, stride=1):
        kernel, scale, shift = parameters
        padding = [(kernel.shape[-1] // 2,) * 2] * 2
        return jax.lax.conv_general_dilated(x, kernel, (stride, stride), padding) * scale + shift

    def forward(x, stem, blocks, head):
        x = jax.nn.relu(conv_and_norm(x, stem, 2))
        x = jax.lax.reduce_window(
            x, -jnp.inf, jax.lax.max, (1, 1, 3, 3), (1, 1, 2, 2), [(0, 0), (0, 0), (1, 1), (1, 1)]
        )
        for first, second, *projection in blocks:
            hidden = conv_and_norm(jax.nn.relu(conv_and_norm(x, first, 1 + len(projection))), second)
            x = jax.nn.relu(hidden + (conv_and_norm(x, projection[0], 2) if projection else x))
        return x.mean((2, 3)) @ head

    widths = [64, 64, 64, 128, 128, 256, 256, 512, 512]
    blocks = [
        [weights(a, b, 3), weights(b, b, 3)] + [weights(a, b, 1)] * (a != b)
        for a, b in zip(widths, widths[1:], strict=False)
    ]
    return forward, (shaped(1, 3, IMAGE, IMAGE), weights(3, 64, 7), blocks, shaped(512, 1000))


def decoder():
    def layer(x, parameters):
        qkv, out, up, down = parameters
        q, k, v = jnp.split((jax.nn.standardize(x) @ qkv).reshape(TOKENS, 3 * HEADS, -1), 3, axis=1)
        x = x + jax.nn.dot_product_attention(q, k, v, is_causal=True).reshape(x.shape) @ out
        with jax.named_scope("mlp"):
            return x + jax.nn.gelu(jax.nn.standardize(x) @ up) @ down, None

    def forward(tokens, embedding, layers):
        return jax.lax.scan(layer, embedding[tokens], layers)[0] @ embedding.T

    layers = [shaped(2, a * WIDTH, b * WIDTH) for a, b in [(1, 3), (1, 1), (1, 4), (4, 1)]]
    return forward, (shaped(TOKENS, dtype="int32"), shaped(VOCABULARY, WIDTH), layers)
