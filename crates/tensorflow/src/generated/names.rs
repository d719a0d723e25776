// @generated from proto/tensorflow.proto by `cargo xtask regen-proto`. Do not edit.
pub static SAVED_MODEL: Message = Message(&[
    ("saved_model_schema_version", 1, Kind::Int64),
    ("meta_graphs", 2, Kind::Message(&META_GRAPH_DEF)),
]);
pub static META_GRAPH_DEF: Message = Message(&[
    ("meta_info_def", 1, Kind::Message(&META_GRAPH_DEF_META_INFO_DEF)),
    ("graph_def", 2, Kind::Message(&GRAPH_DEF)),
    ("signature_def", 5, Kind::Message(&META_GRAPH_DEF_SIGNATURE_DEF_ENTRY)),
]);
pub static META_GRAPH_DEF_META_INFO_DEF: Message = Message(&[
    ("stripped_op_list", 2, Kind::Message(&OP_LIST)),
    ("tags", 4, Kind::String),
    ("tensorflow_version", 5, Kind::String),
]);
pub static META_GRAPH_DEF_SIGNATURE_DEF_ENTRY: Message = Message(&[
    ("key", 1, Kind::String),
    ("value", 2, Kind::Message(&SIGNATURE_DEF)),
]);
pub static SIGNATURE_DEF: Message = Message(&[
    ("inputs", 1, Kind::Message(&SIGNATURE_DEF_INPUTS_ENTRY)),
    ("outputs", 2, Kind::Message(&SIGNATURE_DEF_OUTPUTS_ENTRY)),
]);
pub static SIGNATURE_DEF_INPUTS_ENTRY: Message = Message(&[
    ("key", 1, Kind::String),
    ("value", 2, Kind::Message(&TENSOR_INFO)),
]);
pub static SIGNATURE_DEF_OUTPUTS_ENTRY: Message = Message(&[
    ("key", 1, Kind::String),
    ("value", 2, Kind::Message(&TENSOR_INFO)),
]);
pub static TENSOR_INFO: Message = Message(&[
    ("name", 1, Kind::String),
]);
pub static GRAPH_DEF: Message = Message(&[
    ("node", 1, Kind::Message(&NODE_DEF)),
    ("library", 2, Kind::Message(&FUNCTION_DEF_LIBRARY)),
    ("versions", 4, Kind::Message(&VERSION_DEF)),
]);
pub static VERSION_DEF: Message = Message(&[
    ("producer", 1, Kind::Int32),
]);
pub static NODE_DEF: Message = Message(&[
    ("name", 1, Kind::String),
    ("op", 2, Kind::String),
    ("input", 3, Kind::String),
    ("attr", 5, Kind::Message(&NODE_DEF_ATTR_ENTRY)),
]);
pub static NODE_DEF_ATTR_ENTRY: Message = Message(&[
    ("key", 1, Kind::String),
    ("value", 2, Kind::Message(&ATTR_VALUE)),
]);
pub static ATTR_VALUE: Message = Message(&[
    ("list", 1, Kind::Message(&ATTR_VALUE_LIST_VALUE)),
    ("s", 2, Kind::Bytes),
    ("i", 3, Kind::Int64),
    ("f", 4, Kind::Float),
    ("b", 5, Kind::Bool),
    ("type", 6, Kind::Enum(&DATA_TYPE)),
    ("shape", 7, Kind::Message(&TENSOR_SHAPE_PROTO)),
    ("tensor", 8, Kind::Message(&TENSOR_PROTO)),
    ("placeholder", 9, Kind::String),
    ("func", 10, Kind::Message(&NAME_ATTR_LIST)),
]);
pub static ATTR_VALUE_LIST_VALUE: Message = Message(&[
    ("s", 2, Kind::Bytes),
    ("i", 3, Kind::Int64),
    ("f", 4, Kind::Float),
    ("b", 5, Kind::Bool),
    ("type", 6, Kind::Enum(&DATA_TYPE)),
    ("shape", 7, Kind::Message(&TENSOR_SHAPE_PROTO)),
    ("tensor", 8, Kind::Message(&TENSOR_PROTO)),
    ("func", 9, Kind::Message(&NAME_ATTR_LIST)),
]);
pub static NAME_ATTR_LIST: Message = Message(&[
    ("name", 1, Kind::String),
]);
pub static FUNCTION_DEF_LIBRARY: Message = Message(&[
    ("function", 1, Kind::Message(&FUNCTION_DEF)),
]);
pub static FUNCTION_DEF: Message = Message(&[
    ("signature", 1, Kind::Message(&OP_DEF)),
    ("node_def", 3, Kind::Message(&NODE_DEF)),
    ("ret", 4, Kind::Message(&FUNCTION_DEF_RET_ENTRY)),
]);
pub static FUNCTION_DEF_RET_ENTRY: Message = Message(&[
    ("key", 1, Kind::String),
    ("value", 2, Kind::String),
]);
pub static OP_LIST: Message = Message(&[
    ("op", 1, Kind::Message(&OP_DEF)),
]);
pub static OP_DEF: Message = Message(&[
    ("name", 1, Kind::String),
    ("input_arg", 2, Kind::Message(&OP_DEF_ARG_DEF)),
    ("output_arg", 3, Kind::Message(&OP_DEF_ARG_DEF)),
]);
pub static OP_DEF_ARG_DEF: Message = Message(&[
    ("name", 1, Kind::String),
    ("type", 3, Kind::Enum(&DATA_TYPE)),
    ("number_attr", 5, Kind::String),
    ("type_list_attr", 6, Kind::String),
]);
pub static TENSOR_SHAPE_PROTO: Message = Message(&[
    ("dim", 2, Kind::Message(&TENSOR_SHAPE_PROTO_DIM)),
    ("unknown_rank", 3, Kind::Bool),
]);
pub static TENSOR_SHAPE_PROTO_DIM: Message = Message(&[
    ("size", 1, Kind::Int64),
]);
pub static TENSOR_PROTO: Message = Message(&[
    ("dtype", 1, Kind::Enum(&DATA_TYPE)),
    ("tensor_shape", 2, Kind::Message(&TENSOR_SHAPE_PROTO)),
    ("tensor_content", 4, Kind::Bytes),
    ("float_val", 5, Kind::Float),
    ("double_val", 6, Kind::Double),
    ("int_val", 7, Kind::Int32),
    ("string_val", 8, Kind::Bytes),
    ("scomplex_val", 9, Kind::Float),
    ("int64_val", 10, Kind::Int64),
    ("bool_val", 11, Kind::Bool),
    ("dcomplex_val", 12, Kind::Double),
    ("half_val", 13, Kind::Int32),
    ("uint32_val", 16, Kind::Uint32),
    ("uint64_val", 17, Kind::Uint64),
    ("float8_val", 18, Kind::Bytes),
]);
pub static BUNDLE_HEADER_PROTO: Message = Message(&[
    ("num_shards", 1, Kind::Int32),
    ("endianness", 2, Kind::Int32),
]);
pub static BUNDLE_ENTRY_PROTO: Message = Message(&[
    ("dtype", 1, Kind::Enum(&DATA_TYPE)),
    ("shape", 2, Kind::Message(&TENSOR_SHAPE_PROTO)),
    ("shard_id", 3, Kind::Int32),
    ("offset", 4, Kind::Int64),
    ("size", 5, Kind::Int64),
    ("crc32c", 6, Kind::Fixed32),
    ("slices", 7, Kind::Message(&TENSOR_SLICE_PROTO)),
]);
pub static TENSOR_SLICE_PROTO: Message = Message(&[
    ("extent", 1, Kind::Message(&TENSOR_SLICE_PROTO_EXTENT)),
]);
pub static TENSOR_SLICE_PROTO_EXTENT: Message = Message(&[
    ("start", 1, Kind::Int64),
    ("length", 2, Kind::Int64),
]);
pub static DATA_TYPE: Enum = Enum(&[
    ("DT_INVALID", 0),
    ("DT_FLOAT", 1),
    ("DT_DOUBLE", 2),
    ("DT_INT32", 3),
    ("DT_UINT8", 4),
    ("DT_INT16", 5),
    ("DT_INT8", 6),
    ("DT_STRING", 7),
    ("DT_COMPLEX64", 8),
    ("DT_INT64", 9),
    ("DT_BOOL", 10),
    ("DT_QINT8", 11),
    ("DT_QUINT8", 12),
    ("DT_QINT32", 13),
    ("DT_BFLOAT16", 14),
    ("DT_QINT16", 15),
    ("DT_QUINT16", 16),
    ("DT_UINT16", 17),
    ("DT_COMPLEX128", 18),
    ("DT_HALF", 19),
    ("DT_RESOURCE", 20),
    ("DT_VARIANT", 21),
    ("DT_UINT32", 22),
    ("DT_UINT64", 23),
    ("DT_FLOAT8_E5M2", 24),
    ("DT_FLOAT8_E4M3FN", 25),
    ("DT_FLOAT8_E4M3FNUZ", 26),
    ("DT_FLOAT8_E4M3B11FNUZ", 27),
    ("DT_FLOAT8_E5M2FNUZ", 28),
    ("DT_INT4", 29),
    ("DT_UINT4", 30),
    ("DT_INT2", 31),
    ("DT_UINT2", 32),
    ("DT_FLOAT4_E2M1FN", 33),
    ("DT_FLOAT_REF", 101),
    ("DT_DOUBLE_REF", 102),
    ("DT_INT32_REF", 103),
    ("DT_UINT8_REF", 104),
    ("DT_INT16_REF", 105),
    ("DT_INT8_REF", 106),
    ("DT_STRING_REF", 107),
    ("DT_COMPLEX64_REF", 108),
    ("DT_INT64_REF", 109),
    ("DT_BOOL_REF", 110),
    ("DT_QINT8_REF", 111),
    ("DT_QUINT8_REF", 112),
    ("DT_QINT32_REF", 113),
    ("DT_BFLOAT16_REF", 114),
    ("DT_QINT16_REF", 115),
    ("DT_QUINT16_REF", 116),
    ("DT_UINT16_REF", 117),
    ("DT_COMPLEX128_REF", 118),
    ("DT_HALF_REF", 119),
    ("DT_RESOURCE_REF", 120),
    ("DT_VARIANT_REF", 121),
    ("DT_UINT32_REF", 122),
    ("DT_UINT64_REF", 123),
    ("DT_FLOAT8_E5M2_REF", 124),
    ("DT_FLOAT8_E4M3FN_REF", 125),
    ("DT_FLOAT8_E4M3FNUZ_REF", 126),
    ("DT_FLOAT8_E4M3B11FNUZ_REF", 127),
    ("DT_FLOAT8_E5M2FNUZ_REF", 128),
    ("DT_INT4_REF", 129),
    ("DT_UINT4_REF", 130),
    ("DT_INT2_REF", 131),
    ("DT_UINT2_REF", 132),
    ("DT_FLOAT4_E2M1FN_REF", 133),
]);
