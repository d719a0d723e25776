// @generated from proto/tensorflow.proto by `cargo xtask regen-proto`. Do not edit.
/// Field numbers of `SavedModel`.
pub mod saved_model {
    /// `SavedModel.saved_model_schema_version`
    pub const SAVED_MODEL_SCHEMA_VERSION: u32 = 1;
    /// `SavedModel.meta_graphs`
    pub const META_GRAPHS: u32 = 2;
}
/// Field numbers of `MetaGraphDef`.
pub mod meta_graph_def {
    /// `MetaGraphDef.meta_info_def`
    pub const META_INFO_DEF: u32 = 1;
    /// `MetaGraphDef.graph_def`
    pub const GRAPH_DEF: u32 = 2;
    /// `MetaGraphDef.signature_def`
    pub const SIGNATURE_DEF: u32 = 5;
    /// Field numbers of `MetaInfoDef`.
    pub mod meta_info_def {
        /// `MetaInfoDef.stripped_op_list`
        pub const STRIPPED_OP_LIST: u32 = 2;
        /// `MetaInfoDef.tags`
        pub const TAGS: u32 = 4;
        /// `MetaInfoDef.tensorflow_version`
        pub const TENSORFLOW_VERSION: u32 = 5;
    }
    /// Field numbers of `SignatureDefEntry`.
    pub mod signature_def_entry {
        /// `SignatureDefEntry.key`
        pub const KEY: u32 = 1;
        /// `SignatureDefEntry.value`
        pub const VALUE: u32 = 2;
    }
}
/// Field numbers of `SignatureDef`.
pub mod signature_def {
    /// `SignatureDef.inputs`
    pub const INPUTS: u32 = 1;
    /// `SignatureDef.outputs`
    pub const OUTPUTS: u32 = 2;
    /// Field numbers of `InputsEntry`.
    pub mod inputs_entry {
        /// `InputsEntry.key`
        pub const KEY: u32 = 1;
        /// `InputsEntry.value`
        pub const VALUE: u32 = 2;
    }
    /// Field numbers of `OutputsEntry`.
    pub mod outputs_entry {
        /// `OutputsEntry.key`
        pub const KEY: u32 = 1;
        /// `OutputsEntry.value`
        pub const VALUE: u32 = 2;
    }
}
/// Field numbers of `TensorInfo`.
pub mod tensor_info {
    /// `TensorInfo.name`
    pub const NAME: u32 = 1;
}
/// Field numbers of `GraphDef`.
pub mod graph_def {
    /// `GraphDef.node`
    pub const NODE: u32 = 1;
    /// `GraphDef.library`
    pub const LIBRARY: u32 = 2;
    /// `GraphDef.versions`
    pub const VERSIONS: u32 = 4;
}
/// Field numbers of `VersionDef`.
pub mod version_def {
    /// `VersionDef.producer`
    pub const PRODUCER: u32 = 1;
}
/// Field numbers of `NodeDef`.
pub mod node_def {
    /// `NodeDef.name`
    pub const NAME: u32 = 1;
    /// `NodeDef.op`
    pub const OP: u32 = 2;
    /// `NodeDef.input`
    pub const INPUT: u32 = 3;
    /// `NodeDef.attr`
    pub const ATTR: u32 = 5;
    /// Field numbers of `AttrEntry`.
    pub mod attr_entry {
        /// `AttrEntry.key`
        pub const KEY: u32 = 1;
        /// `AttrEntry.value`
        pub const VALUE: u32 = 2;
    }
}
/// Field numbers of `AttrValue`.
pub mod attr_value {
    /// `AttrValue.list`
    pub const LIST: u32 = 1;
    /// `AttrValue.s`
    pub const S: u32 = 2;
    /// `AttrValue.i`
    pub const I: u32 = 3;
    /// `AttrValue.f`
    pub const F: u32 = 4;
    /// `AttrValue.b`
    pub const B: u32 = 5;
    /// `AttrValue.type`
    pub const TYPE: u32 = 6;
    /// `AttrValue.shape`
    pub const SHAPE: u32 = 7;
    /// `AttrValue.tensor`
    pub const TENSOR: u32 = 8;
    /// `AttrValue.placeholder`
    pub const PLACEHOLDER: u32 = 9;
    /// `AttrValue.func`
    pub const FUNC: u32 = 10;
    /// Field numbers of `ListValue`.
    pub mod list_value {
        /// `ListValue.s`
        pub const S: u32 = 2;
        /// `ListValue.i`
        pub const I: u32 = 3;
        /// `ListValue.f`
        pub const F: u32 = 4;
        /// `ListValue.b`
        pub const B: u32 = 5;
        /// `ListValue.type`
        pub const TYPE: u32 = 6;
        /// `ListValue.shape`
        pub const SHAPE: u32 = 7;
        /// `ListValue.tensor`
        pub const TENSOR: u32 = 8;
        /// `ListValue.func`
        pub const FUNC: u32 = 9;
    }
}
/// Field numbers of `NameAttrList`.
pub mod name_attr_list {
    /// `NameAttrList.name`
    pub const NAME: u32 = 1;
}
/// Field numbers of `FunctionDefLibrary`.
pub mod function_def_library {
    /// `FunctionDefLibrary.function`
    pub const FUNCTION: u32 = 1;
}
/// Field numbers of `FunctionDef`.
pub mod function_def {
    /// `FunctionDef.signature`
    pub const SIGNATURE: u32 = 1;
    /// `FunctionDef.node_def`
    pub const NODE_DEF: u32 = 3;
    /// `FunctionDef.ret`
    pub const RET: u32 = 4;
    /// Field numbers of `RetEntry`.
    pub mod ret_entry {
        /// `RetEntry.key`
        pub const KEY: u32 = 1;
        /// `RetEntry.value`
        pub const VALUE: u32 = 2;
    }
}
/// Field numbers of `OpList`.
pub mod op_list {
    /// `OpList.op`
    pub const OP: u32 = 1;
}
/// Field numbers of `OpDef`.
pub mod op_def {
    /// `OpDef.name`
    pub const NAME: u32 = 1;
    /// `OpDef.input_arg`
    pub const INPUT_ARG: u32 = 2;
    /// `OpDef.output_arg`
    pub const OUTPUT_ARG: u32 = 3;
    /// Field numbers of `ArgDef`.
    pub mod arg_def {
        /// `ArgDef.name`
        pub const NAME: u32 = 1;
        /// `ArgDef.type`
        pub const TYPE: u32 = 3;
        /// `ArgDef.number_attr`
        pub const NUMBER_ATTR: u32 = 5;
        /// `ArgDef.type_list_attr`
        pub const TYPE_LIST_ATTR: u32 = 6;
    }
}
/// Field numbers of `TensorShapeProto`.
pub mod tensor_shape_proto {
    /// `TensorShapeProto.dim`
    pub const DIM: u32 = 2;
    /// `TensorShapeProto.unknown_rank`
    pub const UNKNOWN_RANK: u32 = 3;
    /// Field numbers of `Dim`.
    pub mod dim {
        /// `Dim.size`
        pub const SIZE: u32 = 1;
    }
}
/// Field numbers of `TensorProto`.
pub mod tensor_proto {
    /// `TensorProto.dtype`
    pub const DTYPE: u32 = 1;
    /// `TensorProto.tensor_shape`
    pub const TENSOR_SHAPE: u32 = 2;
    /// `TensorProto.tensor_content`
    pub const TENSOR_CONTENT: u32 = 4;
    /// `TensorProto.float_val`
    pub const FLOAT_VAL: u32 = 5;
    /// `TensorProto.double_val`
    pub const DOUBLE_VAL: u32 = 6;
    /// `TensorProto.int_val`
    pub const INT_VAL: u32 = 7;
    /// `TensorProto.string_val`
    pub const STRING_VAL: u32 = 8;
    /// `TensorProto.scomplex_val`
    pub const SCOMPLEX_VAL: u32 = 9;
    /// `TensorProto.int64_val`
    pub const INT64_VAL: u32 = 10;
    /// `TensorProto.bool_val`
    pub const BOOL_VAL: u32 = 11;
    /// `TensorProto.dcomplex_val`
    pub const DCOMPLEX_VAL: u32 = 12;
    /// `TensorProto.half_val`
    pub const HALF_VAL: u32 = 13;
    /// `TensorProto.uint32_val`
    pub const UINT32_VAL: u32 = 16;
    /// `TensorProto.uint64_val`
    pub const UINT64_VAL: u32 = 17;
    /// `TensorProto.float8_val`
    pub const FLOAT8_VAL: u32 = 18;
}
/// Field numbers of `BundleHeaderProto`.
pub mod bundle_header_proto {
    /// `BundleHeaderProto.num_shards`
    pub const NUM_SHARDS: u32 = 1;
    /// `BundleHeaderProto.endianness`
    pub const ENDIANNESS: u32 = 2;
}
/// Field numbers of `BundleEntryProto`.
pub mod bundle_entry_proto {
    /// `BundleEntryProto.dtype`
    pub const DTYPE: u32 = 1;
    /// `BundleEntryProto.shape`
    pub const SHAPE: u32 = 2;
    /// `BundleEntryProto.shard_id`
    pub const SHARD_ID: u32 = 3;
    /// `BundleEntryProto.offset`
    pub const OFFSET: u32 = 4;
    /// `BundleEntryProto.size`
    pub const SIZE: u32 = 5;
    /// `BundleEntryProto.crc32c`
    pub const CRC32C: u32 = 6;
    /// `BundleEntryProto.slices`
    pub const SLICES: u32 = 7;
}
/// Field numbers of `TensorSliceProto`.
pub mod tensor_slice_proto {
    /// `TensorSliceProto.extent`
    pub const EXTENT: u32 = 1;
    /// Field numbers of `Extent`.
    pub mod extent {
        /// `Extent.start`
        pub const START: u32 = 1;
        /// `Extent.length`
        pub const LENGTH: u32 = 2;
    }
}
