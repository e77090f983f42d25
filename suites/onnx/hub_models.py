"""Trained models from the Hugging Face hub run to ONNX Runtime's outputs.

It downloads about a gigabyte, so it runs only if TILECHECK_HUB_MODELS names a folder to keep them in. The Python that
TILECHECK_PYTHON names must also have torch and optimum-onnx, which export Whisper and DistilGPT2.
"""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np
import onnx
from command import expect_agreement, run_onnxruntime

FOLDER = Path(os.environ.get("TILECHECK_HUB_MODELS", ""))
ON_THE_HOST = ("--device", "cpu")
# "[CLS] the quick brown fox jumps over the lazy dog. [SEP]", and "The quick brown fox jumps" for GPT-2.
BERT_TOKENS = np.array([[101, 1996, 4248, 2829, 4419, 14523, 2058, 1996, 13971, 3899, 1012, 102]])
GPT2_TOKENS = np.array([[464, 2068, 7586, 21831, 18045]])
WHISPER_PROMPT = np.array([[50258, 50259, 50359, 50363]])


def download(repository, file):
    from huggingface_hub import hf_hub_download

    return hf_hub_download(repository, file, cache_dir=FOLDER)


def exported(repository, task):
    folder = FOLDER / repository.replace("/", "--")
    if not (folder / "done").exists():
        command = [sys.executable, "-m", "optimum.exporters.onnx", "--model", repository, "--task", task, folder]
        subprocess.run([*command, "--cache_dir", FOLDER], check=True)
        (folder / "done").touch()
    return folder


def inputs_of(model, available):
    return {value.name: available[value.name] for value in onnx.load(model).graph.input}


def feed_in(model, tensor, name, shape):
    """Whatever read the tensor reads a new input instead."""
    model.graph.input.append(onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape))
    for node in model.graph.node:
        node.input[:] = [name if each == tensor else each for each in node.input]


def as_past(outputs):
    return {name.replace("present", "past_key_values"): value for name, value in outputs.items()}


class Embeddings(unittest.TestCase):
    def test_minilm_in_each_quantisation(self):
        from huggingface_hub import list_repo_files

        repository = "Xenova/all-MiniLM-L6-v2"
        ones, zeros = np.ones_like(BERT_TOKENS), np.zeros_like(BERT_TOKENS)
        inputs = {"input_ids": BERT_TOKENS, "attention_mask": ones, "token_type_ids": zeros}
        files = [file for file in list_repo_files(repository) if file.endswith(".onnx")]
        self.assertIn("onnx/model_quantized.onnx", files)
        for file in files:
            with self.subTest(file):
                # A value that rounds the other way in one layer moves all that follow.
                tolerance = 1e-4 if file.endswith("model.onnx") else 0.03
                expect_agreement(download(repository, file), inputs, tolerance, *ON_THE_HOST)


class Speech(unittest.TestCase):
    """The length of the audio depends on the data, so it is given a bound."""

    def test_piper(self):
        model = download("rhasspy/piper-voices", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx")
        phonemes = np.array([[1, 0, 20, 0, 59, 0, 24, 0, 120, 0, 27, 0, 100, 0, 2]])
        without_noise = np.array([0, 1, 0], np.float32)
        inputs = {"input": phonemes, "input_lengths": np.array([phonemes.size]), "scales": without_noise}
        expect_agreement(model, inputs, 1e-3, *ON_THE_HOST, "--bound", "/Range_output_0=400")

    def test_kokoro(self):
        """The model takes the phase of a spectrum, which is rounding noise where the spectrum is near zero.

        ONNX Runtime does not agree with itself after that, with its optimiser on and off. So the spectrum is compared,
        and ONNX Runtime's phase is fed in.
        """
        model = onnx.load(download("onnx-community/Kokoro-82M-v1.0-ONNX", "onnx/model.onnx"))
        spectrum, phase = (f"/decoder/decoder/generator/{op}_output_0" for op in ("STFT", "Where_1"))
        for name in (spectrum, phase):
            model.graph.output.add(name=name)
        style = np.random.default_rng(0).normal(0, 0.03, (1, 256)).astype(np.float32)
        inputs = {"input_ids": np.array([[0, 50, 83, 54, 156, 57, 135, 0]]), "style": style}
        inputs["speed"] = np.ones(1, np.float32)
        with tempfile.NamedTemporaryFile(suffix=".onnx") as file:
            onnx.save(model, file.name)
            inputs["phase"] = run_onnxruntime(file.name, inputs)[phase]
            model.graph.output.pop()
            feed_in(model, phase, "phase", inputs["phase"].shape)
            onnx.save(model, file.name)
            expect_agreement(file.name, inputs, 3e-3, *ON_THE_HOST, "--bound", "/encoder/Range_output_0=41")


class DecodersWithCaches(unittest.TestCase):
    def test_distilgpt2(self):
        model = exported("distilbert/distilgpt2", "text-generation-with-past") / "model.onnx"
        empty = np.zeros((1, 12, 0, 64), np.float32)
        cache = {f"past_key_values.{layer}.{part}": empty for layer in range(6) for part in ("key", "value")}
        tokens, seen = GPT2_TOKENS, 0
        for _ in range(2):
            positions = np.arange(seen, seen + tokens.size)[None]
            seen += tokens.size
            step = {"input_ids": tokens, "attention_mask": np.ones((1, seen), np.int64), "position_ids": positions}
            outputs, _ = expect_agreement(model, inputs_of(model, step | cache), 1e-4, *ON_THE_HOST)
            tokens, cache = outputs["logits"][:, -1:].argmax(-1), as_past(outputs)

    def test_whisper_tiny(self):
        folder = exported("openai/whisper-tiny", "automatic-speech-recognition-with-past")

        def run(name, available):
            return expect_agreement(folder / name, inputs_of(folder / name, available), 1e-3, *ON_THE_HOST)[0]

        features = np.random.default_rng(0).normal(0, 0.3, (1, 80, 3000)).astype(np.float32)
        audio = {"encoder_hidden_states": run("encoder_model.onnx", {"input_features": features})["last_hidden_state"]}
        first = run("decoder_model.onnx", audio | {"input_ids": WHISPER_PROMPT})
        step = {"input_ids": first["logits"][:, -1:].argmax(-1), "cache_position": np.array([WHISPER_PROMPT.size])}
        step |= audio | as_past(first)
        run("decoder_with_past_model.onnx", step)
        run("decoder_model_merged.onnx", step | {"use_cache_branch": np.array([True])})


if __name__ == "__main__":
    if "TILECHECK_HUB_MODELS" not in os.environ:
        print("Skipped: it downloads a gigabyte. Set TILECHECK_HUB_MODELS to a folder to run it.")
        sys.exit(77)
    unittest.main()
