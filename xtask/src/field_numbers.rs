//! Generates a constant for each field's number, for readers that walk the wire format.

use heck::{ToShoutySnakeCase, ToSnakeCase};
use prost_types::{DescriptorProto, FileDescriptorSet};

/// One module for each message, nested as the messages are.
pub fn generate(descriptor: &FileDescriptorSet) -> String {
    let messages = descriptor.file.iter().flat_map(|file| &file.message_type);
    messages.flat_map(module_lines).map(|line| line + "\n").collect()
}

fn module_lines(message: &DescriptorProto) -> Vec<String> {
    let constants = message.field.iter().flat_map(|field| {
        [
            format!("/// `{}.{}`", message.name(), field.name()),
            format!("pub const {}: u32 = {};", field.name().to_shouty_snake_case(), field.number()),
        ]
    });
    let nested = message.nested_type.iter().flat_map(module_lines);

    let mut lines = vec![
        format!("/// Field numbers of `{}`.", message.name()),
        format!("pub mod {} {{", message.name().to_snake_case()),
    ];
    lines.extend(constants.chain(nested).map(|line| format!("    {line}")));
    lines.push("}".to_owned());
    lines
}
