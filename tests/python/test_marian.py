"""The embedded runtime agrees with transformers on small random models.

cargo build -p tolka-nmt --example logits
TOLKA_NMT_LOGITS=target/debug/examples/logits pytest tests/python/test_marian.py
"""

import io
import json
import os
import random
import subprocess
from pathlib import Path

import pytest
import sentencepiece
import torch
from safetensors.torch import save_file
from transformers import MarianConfig, MarianMTModel, MarianTokenizer, T5Config, T5ForConditionalGeneration

LOGITS = os.environ.get("TOLKA_NMT_LOGITS", Path(__file__).parents[2] / "target/debug/examples/logits")
WORDS = ["the", "a", "old", "river", "bridge", "garden", "opens", "closes", "café", "über", "305", ",", ".", "fine"]
SENTENCES = ["The old bridge closes.", "aß", " ".join(WORDS * 4), "  ｔｈｅ ﬁne\tcafe\u0301 ☃☃ opens\u00a0… "]
# The root-mean-square error that int8 may cause, as a share of the logits' own spread.
TOLERANCE = 0.04


@pytest.fixture(scope="module")
def pieces() -> bytes:
    generator = random.Random(1)
    lines = (" ".join(generator.choices(WORDS, k=8)).capitalize() for _ in range(400))
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=lines, model_writer=model, vocab_size=70, hard_vocab_limit=False, minloglevel=2
    )
    return model.getvalue()


def randomise(model: torch.nn.Module) -> None:
    """Fresh biases are zero and fresh norms are one, which would hide a runtime that ignored them."""
    for name, tensor in [*model.named_parameters(), *model.named_buffers()]:
        if "embed_positions" in name:
            continue
        if "norm.weight" in name:
            tensor.data.uniform_(0.6, 1.4)
        elif name.endswith(("relative_attention_bias.weight", "q_proj.bias")) or name == "shared.weight":
            tensor.data.normal_(0, 1)
        elif name.endswith("bias"):
            tensor.data.normal_(0, 0.2)
        else:
            # T5 does not scale its queries.
            tensor.data.normal_(0, 0.02 if name.endswith(".q.weight") else 0.08)


def write_marian(folder: Path, pieces: bytes, activation: str, heads: int) -> tuple[MarianMTModel, MarianTokenizer]:
    processor = sentencepiece.SentencePieceProcessor(model_proto=pieces)
    tokens = [processor.id_to_piece(index) for index in range(len(processor))] + [">>deu<<", ">>fra<<", "ß"]
    # Ids are not those of the pieces, one token is the target language's, and the end token is not the first.
    random.Random(2).shuffle(tokens)
    ids = {token: index for index, token in enumerate([*tokens, "<pad>"])}
    (folder / "vocab.json").write_text(json.dumps(ids))
    (folder / "source.spm").write_bytes(pieces)
    config = MarianConfig(
        vocab_size=len(ids),
        d_model=128,
        encoder_layers=3,
        decoder_layers=2,
        encoder_ffn_dim=256,
        decoder_ffn_dim=384,
        encoder_attention_heads=heads,
        decoder_attention_heads=heads,
        activation_function=activation,
        scale_embedding=True,
        pad_token_id=ids["<pad>"],
        decoder_start_token_id=ids["<pad>"],
        eos_token_id=ids["</s>"],
    )
    config.save_pretrained(folder)
    spm = str(folder / "source.spm")
    return MarianMTModel(config), MarianTokenizer(spm, spm, str(folder / "vocab.json"))


def save(folder: Path, weights: dict[str, torch.Tensor], layout: str) -> None:
    if layout == "safetensors":
        save_file({name: tensor.clone() for name, tensor in weights.items()}, folder / "model.safetensors", {"a": "b"})
    else:
        torch.save(weights, folder / "pytorch_model.bin", _use_new_zipfile_serialization=layout == "zip")


def check(folder: Path, model: torch.nn.Module, prefix: str, sources: list[list[int]]) -> None:
    target = random.Random(3).choices(range(model.config.vocab_size), k=40)
    requests = "".join(json.dumps({"prefix": prefix, "text": text, "target": target}) + "\n" for text in SENTENCES)
    decoder_ids = torch.tensor([[model.config.decoder_start_token_id, *target]])
    for options in [[], ["portable"]]:
        command = [LOGITS, folder, folder / "packed", *options]
        output = subprocess.run(command, input=requests, stdout=subprocess.PIPE, text=True, check=True).stdout
        for source, answer in zip(sources, map(json.loads, output.splitlines()), strict=True):
            assert answer["ids"] == source
            with torch.no_grad():
                expected = model.eval()(input_ids=torch.tensor([source]), decoder_input_ids=decoder_ids).logits[0]
            errors = (torch.tensor(answer["logits"]) - expected).square().mean(dim=1).sqrt()
            assert errors.max() < TOLERANCE * expected.std()


@pytest.mark.parametrize("precision", [torch.float32, torch.float16], ids=["f32", "f16"])
@pytest.mark.parametrize("layout", ["safetensors", "zip", "legacy"])
@pytest.mark.parametrize(("activation", "heads", "prefix"), [("swish", 8, ""), ("relu", 16, ">>fra<<")])
def test_marian_logits(
    tmp_path: Path, pieces: bytes, activation: str, heads: int, prefix: str, layout: str, precision: torch.dtype
) -> None:
    torch.manual_seed(4)
    model, tokenizer = write_marian(tmp_path, pieces, activation, heads)
    randomise(model)
    weights = model.to(precision).state_dict()
    weights["lm_head.weight"] = torch.zeros_like(weights["lm_head.weight"])
    if layout != "safetensors":
        # PyTorch saves a view as it lies in memory.
        name = "model.encoder.layers.0.fc1.weight"
        weights[name] = weights[name].T.contiguous().T
    save(tmp_path, weights, layout)
    check(tmp_path, model.float(), prefix, [tokenizer(f"{prefix} {text}".lstrip()).input_ids for text in SENTENCES])


def test_t5_logits(tmp_path: Path, pieces: bytes) -> None:
    torch.manual_seed(5)
    processor = sentencepiece.SentencePieceProcessor(model_proto=pieces)
    (tmp_path / "spiece.model").write_bytes(pieces)
    config = T5Config(
        vocab_size=len(processor),
        d_model=128,
        d_kv=32,
        num_heads=4,
        d_ff=256,
        num_layers=2,
        decoder_start_token_id=1,
        eos_token_id=processor.eos_id(),
    )
    config.save_pretrained(tmp_path)
    model = T5ForConditionalGeneration(config)
    randomise(model)
    save(tmp_path, model.state_dict(), "safetensors")
    sources = [processor.encode(f"the garden. {text}", add_eos=True) for text in SENTENCES]
    check(tmp_path, model, "the garden. ", sources)
