//! The weights of a folder, under the names that transformers looks for.

use tensorhold_tensor::Tensor;

pub(super) const SINGLE: &str = "model.safetensors";
pub(super) const INDEX: &str = "model.safetensors.index.json";

/// Consecutive tensors for each file, with its name.
pub(super) fn split(
    tensors: &[(String, Tensor)],
    max_size: u64,
) -> Vec<(String, &[(String, Tensor)])> {
    let (mut shards, mut start, mut size) = (Vec::new(), 0, 0_u64);
    for (index, (_, tensor)) in tensors.iter().enumerate() {
        size = size.saturating_add(tensor.byte_len());
        if size > max_size && index > start {
            shards.push(&tensors[start..index]);
            (start, size) = (index, tensor.byte_len());
        }
    }
    shards.push(&tensors[start..]);
    let count = shards.len();
    let name = |number: usize| {
        if count == 1 {
            SINGLE.into()
        } else {
            format!("model-{number:05}-of-{count:05}.safetensors")
        }
    };
    (1..).map(name).zip(shards).collect()
}

/// Whether a conversion could give weights this name.
pub(super) fn is_weights_name(name: &str) -> bool {
    let numbers = name
        .strip_prefix("model-")
        .and_then(|rest| rest.strip_suffix(".safetensors")?.split_once("-of-"));
    name == SINGLE
        || name == INDEX
        || numbers
            .is_some_and(|(number, count)| number.parse::<u32>().and(count.parse::<u32>()).is_ok())
}
