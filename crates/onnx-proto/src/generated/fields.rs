// @generated from proto/onnx.proto by `cargo xtask regen-proto`. Do not edit.
/// Field numbers of `ModelProto`.
pub mod model_proto {
    /// `ModelProto.ir_version`
    pub const IR_VERSION: u32 = 1;
    /// `ModelProto.producer_name`
    pub const PRODUCER_NAME: u32 = 2;
    /// `ModelProto.producer_version`
    pub const PRODUCER_VERSION: u32 = 3;
    /// `ModelProto.domain`
    pub const DOMAIN: u32 = 4;
    /// `ModelProto.model_version`
    pub const MODEL_VERSION: u32 = 5;
    /// `ModelProto.doc_string`
    pub const DOC_STRING: u32 = 6;
    /// `ModelProto.graph`
    pub const GRAPH: u32 = 7;
    /// `ModelProto.opset_import`
    pub const OPSET_IMPORT: u32 = 8;
    /// `ModelProto.metadata_props`
    pub const METADATA_PROPS: u32 = 14;
    /// `ModelProto.training_info`
    pub const TRAINING_INFO: u32 = 20;
    /// `ModelProto.functions`
    pub const FUNCTIONS: u32 = 25;
    /// `ModelProto.configuration`
    pub const CONFIGURATION: u32 = 26;
}
/// Field numbers of `OperatorSetIdProto`.
pub mod operator_set_id_proto {
    /// `OperatorSetIdProto.domain`
    pub const DOMAIN: u32 = 1;
    /// `OperatorSetIdProto.version`
    pub const VERSION: u32 = 2;
}
/// Field numbers of `StringStringEntryProto`.
pub mod string_string_entry_proto {
    /// `StringStringEntryProto.key`
    pub const KEY: u32 = 1;
    /// `StringStringEntryProto.value`
    pub const VALUE: u32 = 2;
}
/// Field numbers of `GraphProto`.
pub mod graph_proto {
    /// `GraphProto.node`
    pub const NODE: u32 = 1;
    /// `GraphProto.name`
    pub const NAME: u32 = 2;
    /// `GraphProto.initializer`
    pub const INITIALIZER: u32 = 5;
    /// `GraphProto.doc_string`
    pub const DOC_STRING: u32 = 10;
    /// `GraphProto.input`
    pub const INPUT: u32 = 11;
    /// `GraphProto.output`
    pub const OUTPUT: u32 = 12;
    /// `GraphProto.value_info`
    pub const VALUE_INFO: u32 = 13;
    /// `GraphProto.quantization_annotation`
    pub const QUANTIZATION_ANNOTATION: u32 = 14;
    /// `GraphProto.sparse_initializer`
    pub const SPARSE_INITIALIZER: u32 = 15;
    /// `GraphProto.metadata_props`
    pub const METADATA_PROPS: u32 = 16;
}
/// Field numbers of `NodeProto`.
pub mod node_proto {
    /// `NodeProto.input`
    pub const INPUT: u32 = 1;
    /// `NodeProto.output`
    pub const OUTPUT: u32 = 2;
    /// `NodeProto.name`
    pub const NAME: u32 = 3;
    /// `NodeProto.op_type`
    pub const OP_TYPE: u32 = 4;
    /// `NodeProto.attribute`
    pub const ATTRIBUTE: u32 = 5;
    /// `NodeProto.doc_string`
    pub const DOC_STRING: u32 = 6;
    /// `NodeProto.domain`
    pub const DOMAIN: u32 = 7;
    /// `NodeProto.overload`
    pub const OVERLOAD: u32 = 8;
    /// `NodeProto.metadata_props`
    pub const METADATA_PROPS: u32 = 9;
    /// `NodeProto.device_configurations`
    pub const DEVICE_CONFIGURATIONS: u32 = 10;
}
/// Field numbers of `AttributeProto`.
pub mod attribute_proto {
    /// `AttributeProto.name`
    pub const NAME: u32 = 1;
    /// `AttributeProto.f`
    pub const F: u32 = 2;
    /// `AttributeProto.i`
    pub const I: u32 = 3;
    /// `AttributeProto.s`
    pub const S: u32 = 4;
    /// `AttributeProto.t`
    pub const T: u32 = 5;
    /// `AttributeProto.g`
    pub const G: u32 = 6;
    /// `AttributeProto.floats`
    pub const FLOATS: u32 = 7;
    /// `AttributeProto.ints`
    pub const INTS: u32 = 8;
    /// `AttributeProto.strings`
    pub const STRINGS: u32 = 9;
    /// `AttributeProto.tensors`
    pub const TENSORS: u32 = 10;
    /// `AttributeProto.graphs`
    pub const GRAPHS: u32 = 11;
    /// `AttributeProto.doc_string`
    pub const DOC_STRING: u32 = 13;
    /// `AttributeProto.tp`
    pub const TP: u32 = 14;
    /// `AttributeProto.type_protos`
    pub const TYPE_PROTOS: u32 = 15;
    /// `AttributeProto.type`
    pub const TYPE: u32 = 20;
    /// `AttributeProto.ref_attr_name`
    pub const REF_ATTR_NAME: u32 = 21;
    /// `AttributeProto.sparse_tensor`
    pub const SPARSE_TENSOR: u32 = 22;
    /// `AttributeProto.sparse_tensors`
    pub const SPARSE_TENSORS: u32 = 23;
}
/// Field numbers of `FunctionProto`.
pub mod function_proto {
    /// `FunctionProto.name`
    pub const NAME: u32 = 1;
    /// `FunctionProto.input`
    pub const INPUT: u32 = 4;
    /// `FunctionProto.output`
    pub const OUTPUT: u32 = 5;
    /// `FunctionProto.attribute`
    pub const ATTRIBUTE: u32 = 6;
    /// `FunctionProto.node`
    pub const NODE: u32 = 7;
    /// `FunctionProto.doc_string`
    pub const DOC_STRING: u32 = 8;
    /// `FunctionProto.opset_import`
    pub const OPSET_IMPORT: u32 = 9;
    /// `FunctionProto.domain`
    pub const DOMAIN: u32 = 10;
    /// `FunctionProto.attribute_proto`
    pub const ATTRIBUTE_PROTO: u32 = 11;
    /// `FunctionProto.value_info`
    pub const VALUE_INFO: u32 = 12;
    /// `FunctionProto.overload`
    pub const OVERLOAD: u32 = 13;
    /// `FunctionProto.metadata_props`
    pub const METADATA_PROPS: u32 = 14;
}
/// Field numbers of `TensorProto`.
pub mod tensor_proto {
    /// `TensorProto.dims`
    pub const DIMS: u32 = 1;
    /// `TensorProto.data_type`
    pub const DATA_TYPE: u32 = 2;
    /// `TensorProto.segment`
    pub const SEGMENT: u32 = 3;
    /// `TensorProto.float_data`
    pub const FLOAT_DATA: u32 = 4;
    /// `TensorProto.int32_data`
    pub const INT32_DATA: u32 = 5;
    /// `TensorProto.string_data`
    pub const STRING_DATA: u32 = 6;
    /// `TensorProto.int64_data`
    pub const INT64_DATA: u32 = 7;
    /// `TensorProto.name`
    pub const NAME: u32 = 8;
    /// `TensorProto.raw_data`
    pub const RAW_DATA: u32 = 9;
    /// `TensorProto.double_data`
    pub const DOUBLE_DATA: u32 = 10;
    /// `TensorProto.uint64_data`
    pub const UINT64_DATA: u32 = 11;
    /// `TensorProto.doc_string`
    pub const DOC_STRING: u32 = 12;
    /// `TensorProto.external_data`
    pub const EXTERNAL_DATA: u32 = 13;
    /// `TensorProto.data_location`
    pub const DATA_LOCATION: u32 = 14;
    /// `TensorProto.metadata_props`
    pub const METADATA_PROPS: u32 = 16;
    /// Field numbers of `Segment`.
    pub mod segment {
        /// `Segment.begin`
        pub const BEGIN: u32 = 1;
        /// `Segment.end`
        pub const END: u32 = 2;
    }
}
/// Field numbers of `SparseTensorProto`.
pub mod sparse_tensor_proto {
    /// `SparseTensorProto.values`
    pub const VALUES: u32 = 1;
    /// `SparseTensorProto.indices`
    pub const INDICES: u32 = 2;
    /// `SparseTensorProto.dims`
    pub const DIMS: u32 = 3;
}
/// Field numbers of `TensorAnnotation`.
pub mod tensor_annotation {
    /// `TensorAnnotation.tensor_name`
    pub const TENSOR_NAME: u32 = 1;
    /// `TensorAnnotation.quant_parameter_tensor_names`
    pub const QUANT_PARAMETER_TENSOR_NAMES: u32 = 2;
}
/// Field numbers of `ValueInfoProto`.
pub mod value_info_proto {
    /// `ValueInfoProto.name`
    pub const NAME: u32 = 1;
    /// `ValueInfoProto.type`
    pub const TYPE: u32 = 2;
    /// `ValueInfoProto.doc_string`
    pub const DOC_STRING: u32 = 3;
    /// `ValueInfoProto.metadata_props`
    pub const METADATA_PROPS: u32 = 4;
}
/// Field numbers of `TypeProto`.
pub mod type_proto {
    /// `TypeProto.tensor_type`
    pub const TENSOR_TYPE: u32 = 1;
    /// `TypeProto.sequence_type`
    pub const SEQUENCE_TYPE: u32 = 4;
    /// `TypeProto.map_type`
    pub const MAP_TYPE: u32 = 5;
    /// `TypeProto.opaque_type`
    pub const OPAQUE_TYPE: u32 = 7;
    /// `TypeProto.sparse_tensor_type`
    pub const SPARSE_TENSOR_TYPE: u32 = 8;
    /// `TypeProto.optional_type`
    pub const OPTIONAL_TYPE: u32 = 9;
    /// `TypeProto.denotation`
    pub const DENOTATION: u32 = 6;
    /// Field numbers of `Tensor`.
    pub mod tensor {
        /// `Tensor.elem_type`
        pub const ELEM_TYPE: u32 = 1;
        /// `Tensor.shape`
        pub const SHAPE: u32 = 2;
    }
    /// Field numbers of `SparseTensor`.
    pub mod sparse_tensor {
        /// `SparseTensor.elem_type`
        pub const ELEM_TYPE: u32 = 1;
        /// `SparseTensor.shape`
        pub const SHAPE: u32 = 2;
    }
    /// Field numbers of `Sequence`.
    pub mod sequence {
        /// `Sequence.elem_type`
        pub const ELEM_TYPE: u32 = 1;
    }
    /// Field numbers of `Map`.
    pub mod map {
        /// `Map.key_type`
        pub const KEY_TYPE: u32 = 1;
        /// `Map.value_type`
        pub const VALUE_TYPE: u32 = 2;
    }
    /// Field numbers of `Optional`.
    pub mod optional {
        /// `Optional.elem_type`
        pub const ELEM_TYPE: u32 = 1;
    }
    /// Field numbers of `Opaque`.
    pub mod opaque {
        /// `Opaque.domain`
        pub const DOMAIN: u32 = 1;
        /// `Opaque.name`
        pub const NAME: u32 = 2;
    }
}
/// Field numbers of `TensorShapeProto`.
pub mod tensor_shape_proto {
    /// `TensorShapeProto.dim`
    pub const DIM: u32 = 1;
    /// Field numbers of `Dimension`.
    pub mod dimension {
        /// `Dimension.dim_value`
        pub const DIM_VALUE: u32 = 1;
        /// `Dimension.dim_param`
        pub const DIM_PARAM: u32 = 2;
        /// `Dimension.denotation`
        pub const DENOTATION: u32 = 3;
    }
}
/// Field numbers of `TrainingInfoProto`.
pub mod training_info_proto {
    /// `TrainingInfoProto.initialization`
    pub const INITIALIZATION: u32 = 1;
    /// `TrainingInfoProto.algorithm`
    pub const ALGORITHM: u32 = 2;
    /// `TrainingInfoProto.initialization_binding`
    pub const INITIALIZATION_BINDING: u32 = 3;
    /// `TrainingInfoProto.update_binding`
    pub const UPDATE_BINDING: u32 = 4;
}
/// Field numbers of `DeviceConfigurationProto`.
pub mod device_configuration_proto {
    /// `DeviceConfigurationProto.name`
    pub const NAME: u32 = 1;
    /// `DeviceConfigurationProto.num_devices`
    pub const NUM_DEVICES: u32 = 2;
    /// `DeviceConfigurationProto.device`
    pub const DEVICE: u32 = 3;
}
/// Field numbers of `NodeDeviceConfigurationProto`.
pub mod node_device_configuration_proto {
    /// `NodeDeviceConfigurationProto.configuration_id`
    pub const CONFIGURATION_ID: u32 = 1;
    /// `NodeDeviceConfigurationProto.sharding_spec`
    pub const SHARDING_SPEC: u32 = 2;
    /// `NodeDeviceConfigurationProto.pipeline_stage`
    pub const PIPELINE_STAGE: u32 = 3;
}
/// Field numbers of `ShardingSpecProto`.
pub mod sharding_spec_proto {
    /// `ShardingSpecProto.tensor_name`
    pub const TENSOR_NAME: u32 = 1;
    /// `ShardingSpecProto.device`
    pub const DEVICE: u32 = 2;
    /// `ShardingSpecProto.index_to_device_group_map`
    pub const INDEX_TO_DEVICE_GROUP_MAP: u32 = 3;
    /// `ShardingSpecProto.sharded_dim`
    pub const SHARDED_DIM: u32 = 4;
}
/// Field numbers of `IntIntListEntryProto`.
pub mod int_int_list_entry_proto {
    /// `IntIntListEntryProto.key`
    pub const KEY: u32 = 1;
    /// `IntIntListEntryProto.value`
    pub const VALUE: u32 = 2;
}
/// Field numbers of `ShardedDimProto`.
pub mod sharded_dim_proto {
    /// `ShardedDimProto.axis`
    pub const AXIS: u32 = 1;
    /// `ShardedDimProto.simple_sharding`
    pub const SIMPLE_SHARDING: u32 = 2;
}
/// Field numbers of `SimpleShardedDimProto`.
pub mod simple_sharded_dim_proto {
    /// `SimpleShardedDimProto.dim_value`
    pub const DIM_VALUE: u32 = 1;
    /// `SimpleShardedDimProto.dim_param`
    pub const DIM_PARAM: u32 = 2;
    /// `SimpleShardedDimProto.num_shards`
    pub const NUM_SHARDS: u32 = 3;
}
/// Field numbers of `SequenceProto`.
pub mod sequence_proto {
    /// `SequenceProto.name`
    pub const NAME: u32 = 1;
    /// `SequenceProto.elem_type`
    pub const ELEM_TYPE: u32 = 2;
    /// `SequenceProto.tensor_values`
    pub const TENSOR_VALUES: u32 = 3;
    /// `SequenceProto.sparse_tensor_values`
    pub const SPARSE_TENSOR_VALUES: u32 = 4;
    /// `SequenceProto.sequence_values`
    pub const SEQUENCE_VALUES: u32 = 5;
    /// `SequenceProto.map_values`
    pub const MAP_VALUES: u32 = 6;
    /// `SequenceProto.optional_values`
    pub const OPTIONAL_VALUES: u32 = 7;
}
/// Field numbers of `MapProto`.
pub mod map_proto {
    /// `MapProto.name`
    pub const NAME: u32 = 1;
    /// `MapProto.key_type`
    pub const KEY_TYPE: u32 = 2;
    /// `MapProto.keys`
    pub const KEYS: u32 = 3;
    /// `MapProto.string_keys`
    pub const STRING_KEYS: u32 = 4;
    /// `MapProto.values`
    pub const VALUES: u32 = 5;
}
/// Field numbers of `OptionalProto`.
pub mod optional_proto {
    /// `OptionalProto.name`
    pub const NAME: u32 = 1;
    /// `OptionalProto.elem_type`
    pub const ELEM_TYPE: u32 = 2;
    /// `OptionalProto.tensor_value`
    pub const TENSOR_VALUE: u32 = 3;
    /// `OptionalProto.sparse_tensor_value`
    pub const SPARSE_TENSOR_VALUE: u32 = 4;
    /// `OptionalProto.sequence_value`
    pub const SEQUENCE_VALUE: u32 = 5;
    /// `OptionalProto.map_value`
    pub const MAP_VALUE: u32 = 6;
    /// `OptionalProto.optional_value`
    pub const OPTIONAL_VALUE: u32 = 7;
}
/// Field numbers of `OperatorSetProto`.
pub mod operator_set_proto {
    /// `OperatorSetProto.magic`
    pub const MAGIC: u32 = 1;
    /// `OperatorSetProto.ir_version`
    pub const IR_VERSION: u32 = 2;
    /// `OperatorSetProto.ir_version_prerelease`
    pub const IR_VERSION_PRERELEASE: u32 = 3;
    /// `OperatorSetProto.domain`
    pub const DOMAIN: u32 = 4;
    /// `OperatorSetProto.opset_version`
    pub const OPSET_VERSION: u32 = 5;
    /// `OperatorSetProto.doc_string`
    pub const DOC_STRING: u32 = 6;
    /// `OperatorSetProto.ir_build_metadata`
    pub const IR_BUILD_METADATA: u32 = 7;
    /// `OperatorSetProto.operator`
    pub const OPERATOR: u32 = 8;
    /// `OperatorSetProto.functions`
    pub const FUNCTIONS: u32 = 9;
}
/// Field numbers of `OperatorProto`.
pub mod operator_proto {
    /// `OperatorProto.op_type`
    pub const OP_TYPE: u32 = 1;
    /// `OperatorProto.since_version`
    pub const SINCE_VERSION: u32 = 2;
    /// `OperatorProto.status`
    pub const STATUS: u32 = 3;
    /// `OperatorProto.doc_string`
    pub const DOC_STRING: u32 = 10;
}
