//! The format of one file.

use memchr::memmem;
use tensorhold_model::Format;
use tensorhold_tensor::{Error, ErrorKind, Options, Placeholder, Region, Result};

use crate::{format_by_name, protobuf, zip};

const HEAD: u64 = 4 << 10;
/// Enough for the comments at the top of a text, or for a few entries of an index.
const WIDER_LOOK: u64 = 66 << 10;
const TENSORFLOW_TABLE_END: &[u8] = b"\x57\xfb\x80\x8b\x24\x75\x47\xdb";

/// Signatures of what people mistake for a model that can be read, each at its offset.
const OTHER_KINDS: &[(usize, &[u8], &str)] = &[
    (0, b"\x89HDF\r\n", "an HDF5 file, as Keras writes"),
    (4, b"TFL3", "a TensorFlow Lite model"),
    (4, b"ORTM", "a model in ONNX Runtime's own format"),
    (0, b"lmgg", "a GGML model, from before GGUF"),
    (0, b"fmgg", "a GGML model, from before GGUF"),
    (0, b"tjgg", "a GGML model, from before GGUF"),
    (0, b"\x28\xb5\x2f\xfd", "compressed with Zstandard"),
    (0, b"\xfd7zXZ\0", "compressed with xz"),
    (0, b"BZh", "compressed with bzip2"),
    (0, b"7z\xbc\xaf", "a 7z archive"),
];

pub(crate) fn identify(file: &Region, name: &str, options: &Options) -> Result<Format> {
    let (head, hint) = (file.head(HEAD).to_bytes()?, format_by_name(name));
    match &head[..] {
        // Its first values could spell any signature.
        _ if is_tensorflow_shard(name) => return Ok(Format::TensorFlow),
        [b'G', b'G', b'U', b'F', ..] => return Ok(Format::Gguf),
        [0x93, b'N', b'U', b'M', b'P', b'Y', ..] => return Ok(Format::NumPy),
        // Before the short signatures, which a header's length could spell.
        [_, _, _, _, 0, 0, 0, 0, json @ ..] if json.trim_ascii_start().starts_with(b"{") => {
            return Ok(Format::Safetensors);
        }
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => {
            return zip::identify(file, &head, options);
        }
        [0x1f, 0x8b, 8, ..] => return Ok(Format::Nemo),
        [0x80, 2..=5, ..] => return Ok(Format::PyTorch),
        _ => Placeholder::refuse(file)?,
    }
    if let Some(format) = tar(&head) {
        return Ok(format);
    }
    if let Some((.., kind)) =
        OTHER_KINDS.iter().find(|(at, magic, _)| head.get(*at..at + magic.len()) == Some(magic))
    {
        return Err(Error::unsupported(format_args!(
            "this is {kind}, which tensorhold does not read"
        )));
    }
    let text = head.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&head).trim_ascii_start();
    let is_text = !text.iter().any(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace());
    if is_text && text.starts_with(b"{") {
        return index(file);
    }
    if is_text && is_tensorflow_text(file)? {
        return Ok(Format::TensorFlow);
    }
    if let Some(format) = protobuf::identify(file, hint)? {
        return Ok(format);
    }
    if tail(file, 8)? == TENSORFLOW_TABLE_END || is_cut_tensorflow_index(&head, hint) {
        return Ok(Format::TensorFlow);
    }
    Err(not_a_model(match hint {
        _ if head.iter().all(|&byte| byte == 0) => {
            "it starts with nothing but zeros, as an incomplete download can".into()
        }
        _ if file.len() < 16 => {
            format!("at {} B it is too short to be a model; it may be truncated", file.len())
        }
        _ if is_text => "this is text, not a model".into(),
        Some(format) => format!(
            "the name suggests {format}, but the content is of no known model format; it may be truncated or damaged"
        ),
        None => "the content is of no known model format".into(),
    }))
}

pub(crate) fn not_a_model(cause: String) -> Error {
    ErrorKind::NotAModel(cause).into()
}

fn tail(file: &Region, len: u64) -> Result<tensorhold_tensor::Bytes> {
    file.slice(file.len().saturating_sub(len), len.min(file.len()))?.to_bytes()
}

fn contains(bytes: &[u8], needle: &str) -> bool {
    memmem::find(bytes, needle.as_bytes()).is_some()
}

fn tar(head: &[u8]) -> Option<Format> {
    let first_member = head.split(|&byte| byte == 0).next()?;
    let is_oldest_torch =
        [&b"sys_info"[..], b"pickle", b"storages", b"tensors"].contains(&first_member);
    (head.get(257..262)? == b"ustar").then_some(if is_oldest_torch {
        Format::PyTorch
    } else {
        Format::Nemo
    })
}

/// An index of shards has the format of the files that it names.
fn index(file: &Region) -> Result<Format> {
    let text = file.head(16 * WIDER_LOOK).to_bytes()?;
    match memmem::find(&text, b"\"weight_map\"") {
        Some(at) if contains(&text[at..].to_ascii_lowercase(), ".safetensors\"") => {
            Ok(Format::Safetensors)
        }
        Some(_) => Ok(Format::PyTorch),
        None => Err(not_a_model(
            "this is JSON, but not an index of shards: it has no \"weight_map\"".into(),
        )),
    }
}

fn is_tensorflow_text(file: &Region) -> Result<bool> {
    const FIRST_FIELDS: [&str; 7] = [
        "node",
        "library",
        "versions",
        "saved_model_schema_version",
        "meta_graphs",
        "meta_info_def",
        "graph_def",
    ];
    let head = file.head(WIDER_LOOK).to_bytes()?;
    let text = String::from_utf8_lossy(&head);
    let mut lines = text
        .trim_start_matches('\u{feff}')
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with('#'));
    let start: String = lines.by_ref().take(2).collect();
    Ok(FIRST_FIELDS.iter().any(|field| {
        start.strip_prefix(field).is_some_and(|rest| rest.trim_start().starts_with(['{', ':', '<']))
    }))
}

/// A checkpoint's data is bare bytes, so only the name tells.
fn is_tensorflow_shard(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let numbers = name.rsplit_once(".data-").and_then(|(_, numbers)| numbers.split_once("-of-"));
    numbers.is_some_and(|(shard, count)| shard.parse::<u32>().and(count.parse::<u32>()).is_ok())
}

/// An index starts with an empty key, whose value starts with the number of shards.
fn is_cut_tensorflow_index(head: &[u8], hint: Option<Format>) -> bool {
    hint == Some(Format::TensorFlow) && matches!(head, [0, 0, _, 8, ..])
}
