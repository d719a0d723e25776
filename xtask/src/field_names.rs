//! Generates the tables that a reader of the text format looks names up in.

use heck::ToShoutySnakeCase;
use prost_types::field_descriptor_proto::Type;
use prost_types::{DescriptorProto, EnumDescriptorProto, FieldDescriptorProto, FileDescriptorSet};

/// A static for each message and each top-level enum. The including module defines `Message`,
/// `Enum` and `Kind`.
pub fn generate(descriptor: &FileDescriptorSet) -> String {
    let tables = descriptor.file.iter().flat_map(|file| {
        let messages = file.message_type.iter().map(|message| message_tables("", message));
        messages.chain(file.enum_type.iter().map(enum_table))
    });
    tables.collect()
}

fn message_tables(parent: &str, message: &DescriptorProto) -> String {
    let path = format!("{parent}.{}", message.name());
    let rows = message
        .field
        .iter()
        .map(|field| format!("({:?}, {}, Kind::{})", field.name(), field.number(), kind(field)));
    let nested = message.nested_type.iter().map(|nested| message_tables(&path, nested));
    table(&path, "Message", rows) + &nested.collect::<String>()
}

fn enum_table(values: &EnumDescriptorProto) -> String {
    let rows = values.value.iter().map(|value| format!("({:?}, {})", value.name(), value.number()));
    table(values.name(), "Enum", rows)
}

fn table(path: &str, of: &str, rows: impl Iterator<Item = String>) -> String {
    let rows: String = rows.map(|row| format!("    {row},\n")).collect();
    format!("pub static {}: {of} = {of}(&[\n{rows}]);\n", path.to_shouty_snake_case())
}

fn kind(field: &FieldDescriptorProto) -> String {
    // A type's full name is `.package.Outer.Inner`.
    let target = field.type_name().splitn(3, '.').last().unwrap_or_default().to_shouty_snake_case();
    match field.r#type() {
        Type::Message => format!("Message(&{target})"),
        Type::Enum => format!("Enum(&{target})"),
        scalar => format!("{scalar:?}"),
    }
}
