"""Fine-tunes a language model with QLoRA on the folder that 'Export an LLM training set' wrote.

Run it outside QGIS, in an environment with torch, transformers, peft, accelerate and bitsandbytes. The defaults are
those of "Georeferencing complex relative locality descriptions with large language models"
(doi:10.1080/13658816.2026.2613291). After an interruption, the same command resumes from the last checkpoint.
"""

# This file stands alone: it imports nothing else of Relatum's, so it can be copied to the machine that trains.

import argparse
import hashlib
import json
import math
import sys
from pathlib import Path
from typing import Any

# A base model has no chat format. Saved with the model, this makes a server present a prompt just as training did.
CHAT_TEMPLATE = "{{ bos_token or '' }}{% for message in messages %}{{ message['content'] }}\n{% endfor %}Coordinates:"
_UNSCORED = -100
_MAY_CHANGE_ON_RESUMING = ("data", "output", "checkpoint_steps")


def parse_arguments(arguments: list[str] | None = None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    add = parser.add_argument
    add("data", type=Path, help="the folder with train.jsonl and validation.jsonl")
    add("output", type=Path, help="the folder for checkpoints, the adapter and the merged model")
    add("--model", default="mistralai/Mistral-7B-v0.1", help="a Hugging Face name, or a folder")
    add("--revision", default="main", help="the model's branch or commit")
    add("--bits", type=int, choices=(4, 16), default=4, help="16 trains plain LoRA, without bitsandbytes")
    add("--rank", type=int, default=32, help="of the LoRA matrices")
    add("--alpha", type=int, default=64, help="LoRA's scale")
    add("--rate", type=float, default=2e-4, help="the learning rate")
    add("--batch", type=int, default=32, help="examples in each update")
    add("--micro-batch", type=int, default=8, help="examples in memory at once; lower it if memory runs out")
    add("--epochs", type=float, default=3, help="0 writes the untuned model, to compare with")
    add("--max-examples", type=int, help="train on the first so many only")
    add("--max-tokens", type=int, default=512, help="longer examples are left out")
    add("--validation-examples", type=int, default=500, help="how many the validation loss is measured on")
    add("--checkpoint-steps", type=int, default=100, help="updates between checkpoints")
    add("--seed", type=int, default=0, help="fixes the order of the examples and the first weights")
    options = parser.parse_args(arguments)
    options.micro_batch = math.gcd(options.batch, options.micro_batch)
    for name in ("train.jsonl", "validation.jsonl"):
        if not (options.data / name).is_file():
            parser.error(f"{options.data} has no {name}. Run 'Export an LLM training set' first.")
    return options


def claim_output(options: argparse.Namespace) -> None:
    """A checkpoint of other data or settings would resume without complaint, and give a model that is neither."""
    settings = {name: value for name, value in vars(options).items() if name not in _MAY_CHANGE_ON_RESUMING}
    settings["training data"] = hashlib.sha256((options.data / "train.jsonl").read_bytes()).hexdigest()
    record = options.output / "settings.json"
    if record.exists() and any(options.output.glob("checkpoints/checkpoint-*")):
        earlier = json.loads(record.read_text(encoding="utf-8"))
        if changed := [name for name in settings if earlier.get(name) != settings[name]]:
            sys.exit(f"{options.output} holds a run with different {', '.join(changed)}. Choose another folder.")
    options.output.mkdir(parents=True, exist_ok=True)
    record.write_text(json.dumps(settings, indent=1), encoding="utf-8")


def last_checkpoint(folder: Path) -> str | None:
    """The trainer writes its state last, so a checkpoint without one was interrupted."""
    whole = [state.parent for state in folder.glob("checkpoint-*/trainer_state.json")]
    return str(max(whole, key=lambda path: int(path.name.rpartition("-")[2]))) if whole else None


def read_examples(path: Path, tokenizer: Any, most: int | None, max_tokens: int) -> list[dict[str, list[int]]]:
    """Only the coordinates are scored: the model need not learn to write descriptions."""
    with path.open(encoding="utf-8") as file:
        rows = [json.loads(line) for line in file][:most]
    examples = []
    for row in rows:
        text = tokenizer.apply_chat_template([{"role": "user", "content": row["prompt"]}], tokenize=False)
        asked = len(tokenizer.encode(text, add_special_tokens=False))
        tokens = [*tokenizer.encode(f"{text} {row['completion']}", add_special_tokens=False), tokenizer.eos_token_id]
        if len(tokens) <= max_tokens:
            examples.append({"input_ids": tokens, "labels": [_UNSCORED] * asked + tokens[asked:]})
    print(f"{path.name}: {len(examples):,} examples; {len(rows) - len(examples):,} left out as too long.", flush=True)
    return examples


def load_base(options: argparse.Namespace, **settings: Any) -> Any:
    from transformers import AutoModelForCausalLM

    # The user chooses the model, so only they can pin it, with --revision. Its files can hold no code.
    return AutoModelForCausalLM.from_pretrained(  # nosec B615
        options.model, revision=options.revision, use_safetensors=True, trust_remote_code=False, **settings
    )


def train_adapter(options: argparse.Namespace, tokenizer: Any) -> None:
    import peft
    import torch
    import transformers

    transformers.set_seed(options.seed)
    has_gpu = torch.cuda.is_available()
    has_bfloat = has_gpu and torch.cuda.is_bf16_supported()
    precision = torch.bfloat16 if has_bfloat else torch.float32
    if options.bits == 4:
        quantisation = transformers.BitsAndBytesConfig(
            load_in_4bit=True,
            bnb_4bit_quant_type="nf4",
            bnb_4bit_use_double_quant=True,
            bnb_4bit_compute_dtype=precision,
        )
        base = load_base(options, dtype=precision, quantization_config=quantisation)
        base = peft.prepare_model_for_kbit_training(base, has_gpu, {"use_reentrant": False})
    else:
        base = load_base(options, dtype=precision)
    lora = peft.LoraConfig(
        r=options.rank, lora_alpha=options.alpha, lora_dropout=0.05, target_modules="all-linear", task_type="CAUSAL_LM"
    )
    training, validation = (
        read_examples(options.data / name, tokenizer, most, options.max_tokens)
        for name, most in (("train.jsonl", options.max_examples), ("validation.jsonl", options.validation_examples))
    )
    if not training:
        sys.exit("There is no example to train on.")
    checkpoints = options.output / "checkpoints"
    trainer = transformers.Trainer(
        model=peft.get_peft_model(base, lora),
        args=transformers.TrainingArguments(
            output_dir=str(checkpoints),
            learning_rate=options.rate,
            num_train_epochs=options.epochs,
            per_device_train_batch_size=options.micro_batch,
            per_device_eval_batch_size=options.micro_batch,
            gradient_accumulation_steps=options.batch // options.micro_batch,
            bf16=has_bfloat,
            logging_steps=10,
            eval_strategy="epoch" if validation else "no",
            prediction_loss_only=True,
            save_steps=options.checkpoint_steps,
            save_total_limit=2,
            dataloader_pin_memory=has_gpu,
            report_to="none",
            seed=options.seed,
        ),
        train_dataset=training,
        eval_dataset=validation or None,
        data_collator=transformers.DataCollatorForSeq2Seq(tokenizer, label_pad_token_id=_UNSCORED),
    )
    if checkpoint := last_checkpoint(checkpoints):
        print(f"Resuming from {checkpoint}.", flush=True)
    trainer.train(resume_from_checkpoint=checkpoint)
    trainer.model.save_pretrained(options.output / "adapter")


def write_merged(options: argparse.Namespace, tokenizer: Any) -> Path:
    """An ordinary model folder, which a server loads without knowing of LoRA."""
    import peft

    model = load_base(options, dtype="auto")
    if options.epochs:
        model = peft.PeftModel.from_pretrained(model, options.output / "adapter").merge_and_unload()
    folder = options.output / "model"
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def main() -> None:
    options = parse_arguments()
    try:
        from transformers import AutoTokenizer

        claim_output(options)
        tokenizer = AutoTokenizer.from_pretrained(  # nosec B615
            options.model, revision=options.revision, trust_remote_code=False, padding_side="right"
        )
        tokenizer.chat_template = CHAT_TEMPLATE
        tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
        if options.epochs:
            train_adapter(options, tokenizer)
        print(f"Done. Serve it with: transformers serve {write_merged(options, tokenizer)}")
    except ImportError as error:
        sys.exit(f"{error}\nInstall them with: pip install torch 'transformers[serving]' peft accelerate bitsandbytes")
    except KeyboardInterrupt:
        sys.exit("Stopped. The same command resumes from the last checkpoint.")


if __name__ == "__main__":
    main()
