//! From a GGUF file back to the transformers checkpoint that it was made from.

use tensorhold_model::{Format, MetaValue, Model};
use tensorhold_tensor::{Error, Result, Tensor};

use super::Named;

/// Other architectures change values in ways of their own, such as by adding 1 to a norm's weights.
pub(super) const ARCHITECTURES: [&str; 3] = ["llama", "qwen2", "qwen3"];

pub(super) fn known_architecture(model: &Model) -> Option<&str> {
    let architecture = model.metadata().get("general.architecture")?.as_str()?;
    (model.format() == Format::Gguf && ARCHITECTURES.contains(&architecture))
        .then_some(architecture)
}

pub(super) fn restore_names(model: &Model, notes: &mut Vec<String>) -> Result<Named> {
    let is_llama = known_architecture(model) == Some("llama");
    let heads = |key| model.metadata().get(key).and_then(MetaValue::as_i64);
    let query_heads = heads("llama.attention.head_count");
    let key_heads = heads("llama.attention.head_count_kv").or(query_heads);
    let (mut tensors, mut restored) = (Named::new(), 0);
    for (stored, tensor) in model.tensors() {
        let Some(name) = original_name(stored) else {
            tensors.push((stored.into(), tensor.clone()));
            continue;
        };
        let tensor = match stored.split('.').nth(2) {
            Some("attn_q") if is_llama => with_heads_in_halves(tensor, query_heads)?,
            Some("attn_k") if is_llama => with_heads_in_halves(tensor, key_heads)?,
            _ => tensor.clone(),
        };
        tensors.push((name, tensor));
        restored += 1;
    }
    notes.push(format!(
        "names: restored {restored}, and kept {} as they are",
        tensors.len() - restored
    ));
    Ok(tensors)
}

fn original_name(stored: &str) -> Option<String> {
    Some(match stored.split('.').collect::<Vec<_>>()[..] {
        ["token_embd", part] => format!("model.embed_tokens.{part}"),
        ["output_norm", part] => format!("model.norm.{part}"),
        ["output", part] => format!("lm_head.{part}"),
        ["blk", layer, module, part @ ("weight" | "bias")] => {
            let module = match module {
                "attn_norm" => "input_layernorm",
                "attn_q" => "self_attn.q_proj",
                "attn_k" => "self_attn.k_proj",
                "attn_v" => "self_attn.v_proj",
                "attn_q_norm" => "self_attn.q_norm",
                "attn_k_norm" => "self_attn.k_norm",
                "attn_output" => "self_attn.o_proj",
                "ffn_norm" => "post_attention_layernorm",
                "ffn_gate" => "mlp.gate_proj",
                "ffn_up" => "mlp.up_proj",
                "ffn_down" => "mlp.down_proj",
                _ => return None,
            };
            format!("model.layers.{layer}.{module}.{part}")
        }
        _ => return None,
    })
}

/// Rotary embeddings turn a head's rows in pairs. GGUF has each pair side by side, and
/// transformers has all the first rows before all the second.
fn with_heads_in_halves(tensor: &Tensor, heads: Option<i64>) -> Result<Tensor> {
    let rows = tensor.shape().first().copied().filter(|&rows| rows > 0);
    let heads = heads.and_then(|heads| usize::try_from(heads).ok());
    let fits = |&(rows, heads): &(usize, usize)| rows.is_multiple_of(heads.saturating_mul(2));
    let Some((rows, heads)) = rows.zip(heads).filter(fits) else {
        return Err(tensor
            .locate(Error::malformed("the metadata has no number of heads that fits its rows")));
    };
    let pairs = tensor.reshape(&[heads, rows / heads / 2, 2, tensor.len() / rows])?;
    pairs.permute(&[0, 2, 1, 3])?.reshape(tensor.shape())
}
