"""Language models on 127.0.0.1: a scripted one, and SmolLM2 under llama.cpp."""

import json
import socket
import subprocess
import threading
import urllib.request
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tests.commands import wait_until

SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"
# So small a model hardly ever writes an expression, unless its server holds it to some.
GRAMMAR = r"""
root ::= "```python\n" "-"? term (" " [-+] " " term)? "\n```"
term ::= [0-9] "." [0-9] " * " (signal | "abs(" signal ")")
signal ::= "speed" | "noise" | "upright"
"""


def completion(text, finish="stop"):
    choice = {"message": {"role": "assistant", "content": text}, "finish_reason": finish}
    return 200, json.dumps({"choices": [choice]})


@contextmanager
def scripted(answer):
    """Serve `answer(number)`: a reply's text, or a status and a body. It keeps `requests`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.requests.append(body | {"path": self.path, "headers": dict(self.headers)})
            given = answer(len(server.requests) - 1)
            status, text = completion(given) if isinstance(given, str) else given
            with suppress(OSError):  # the client has timed out
                self.send_response(status)
                self.send_header("Content-Type", "application/json")
                self.send_header("Retry-After", "0.001")
                self.end_headers()
                self.wfile.write(text.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.url = [], f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextmanager
def smol(folder, grammar=""):
    """Yield the URL of SmolLM2, served by the `llama-server` on the path."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    words = ["llama-server", "--model", _as_gguf(folder), "--host", "127.0.0.1", "--port", port]
    words += ["--offline", "--seed", 1, "--n-predict", 48, "--threads", 1, "--parallel", 1]
    words += ["--grammar", grammar] * bool(grammar)

    def is_ready():
        assert server.poll() is None, (folder / "log").read_text()
        with suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{port}/health"):
            return True

    with (folder / "log").open("w") as log:
        server = subprocess.Popen(list(map(str, words)), stdout=log, stderr=log)
    try:
        wait_until(is_ready, 120)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        server.kill()
        server.wait()


def _as_gguf(folder):
    """Download the model, and write it in llama.cpp's format, for which conda-forge has no tool."""
    import gguf
    from huggingface_hub import snapshot_download
    from safetensors.torch import load_file

    source = Path(snapshot_download(SMOL, allow_patterns=["*.json", "model.safetensors"]))
    config = json.loads((source / "config.json").read_text())
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(folder / "smol.gguf", "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])

    tokenizer = json.loads((source / "tokenizer.json").read_text("utf-8"))
    numbers = tokenizer["model"]["vocab"]
    tokens, special = sorted(numbers, key=numbers.get), {x["id"] for x in tokenizer["added_tokens"]}
    kinds = gguf.TokenType.NORMAL, gguf.TokenType.CONTROL
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([kinds[at in special] for at in range(len(tokens))])
    gguf.SpecialVocab(source, load_merges=True).add_to_gguf(writer)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, tensor in load_file(source / "model.safetensors").items():
        array, kind = tensor.float().numpy(), None
        if n_heads := heads.get(name.split(".")[-2]):  # llama.cpp rotates neighbours, not halves
            array = (
                array.reshape(n_heads, 2, -1, array.shape[1]).swapaxes(1, 2).reshape(array.shape)
            )
        if array.ndim == 2:
            array = gguf.quantize(array, kind := gguf.GGMLQuantizationType.Q8_0)
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), array, raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return folder / "smol.gguf"
