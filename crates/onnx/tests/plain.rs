//! The plain interface.

mod support;

use support::*;
use tensorhold_onnx::{OnnxDataType, OnnxReader, OnnxTensor, f16_to_f32};
use tensorhold_onnx_proto::{GraphProto, Message, ModelProto, StringStringEntryProto, TensorProto};

#[test]
fn input_with_no_graph_is_a_model_with_no_tensors() {
    assert!(OnnxReader::from_bytes(&[]).unwrap().tensors().is_empty());
    let lone_version = OnnxReader::from_bytes(&[0x08, 0x07]).unwrap();
    assert_eq!((lone_version.metadata().ir_version, lone_version.tensors().len()), (7, 0));
    assert!(OnnxReader::from_bytes(&[0x80, 0x80]).is_err());
    assert!(read(Vec::new()).is_err() && read(vec![0x08, 0x07]).is_err());
}

#[test]
fn metadata_has_every_field() {
    let file = ModelProto {
        producer_name: Some("maker".into()),
        producer_version: Some("1.2".into()),
        domain: Some("org.example".into()),
        model_version: Some(-3),
        doc_string: Some("about".into()),
        metadata_props: vec![StringStringEntryProto {
            key: Some("k".into()),
            value: Some("v".into()),
        }],
        ..model_of(GraphProto::default())
    };
    let reader = OnnxReader::from_bytes(&file.encode_to_vec()).unwrap();
    let it = reader.metadata();
    assert_eq!((it.ir_version, it.model_version), (10, -3));
    assert_eq!(
        [&it.producer_name, &it.producer_version, &it.domain, &it.doc_string],
        ["maker", "1.2", "org.example", "about"]
    );
    assert_eq!(
        (&it.opsets[..], &it.properties[..]),
        (&[(String::new(), 21)][..], &[("k".into(), "v".into())][..])
    );
}

#[test]
fn tensors_come_in_file_order_and_only_strings_and_complex_ones_have_no_f32() {
    let folder = tempfile::tempdir().unwrap();
    let tensors = [
        TensorProto { int32_data: vec![-2], ..bare("z", 3, &[]) },
        TensorProto { string_data: vec!["a".into()], ..bare("text", 8, &[1]) },
        TensorProto { float_data: vec![1.0, 2.0], ..bare("complex", 14, &[1]) },
        external("a", &[1, 2], &[("location", "data")]),
    ];
    let path = folder.path().join("model.onnx");
    std::fs::write(&path, file_of(&tensors.map(|tensor| tensor.encode_to_vec()))).unwrap();
    assert!(OnnxReader::from_file(&path).unwrap_err().to_string().contains("data: not found"));

    std::fs::write(folder.path().join("data"), le(&[3.0, 4.0])).unwrap();
    let reader = OnnxReader::from_file(&path).unwrap();
    assert_eq!(
        reader.tensors().iter().map(|tensor| &tensor.name).collect::<Vec<_>>(),
        ["z", "text", "complex", "a"]
    );
    assert_eq!(reader.tensors()[0].raw_data, [0xfe][..]);
    assert!(reader.tensors()[1].try_to_f32().is_err() && reader.tensors()[2].try_to_f32().is_err());
    let all = reader.to_f32_tensors();
    assert_eq!(
        (all.len(), &all["z"], &all["a"]),
        (2, &(vec![-2.0], vec![]), &(vec![3.0, 4.0], vec![1, 2]))
    );
}

#[test]
fn bytes_in_field_13_are_data_only_where_nothing_else_can_be_meant() {
    let misplaced =
        |tensor: TensorProto, bytes: &[u8]| [tensor.encode_to_vec(), field(13, bytes)].concat();
    let mixed = file_of(&[
        misplaced(bare("odd", 1, &[2]), &le(&[1.0, 2.0])),
        floats("plain", &[3.0]).encode_to_vec(),
    ]);
    let reader = OnnxReader::from_bytes(&mixed).unwrap();
    assert_eq!(
        reader.tensors().iter().map(OnnxTensor::to_f32).collect::<Vec<_>>(),
        [vec![1.0, 2.0], vec![3.0]]
    );
    assert!(
        reader.warnings()[0].contains("field 13")
            && read(mixed).unwrap().warnings()[0].contains("field 13")
    );

    let with_data =
        OnnxReader::from_bytes(&file_of(&[misplaced(floats("w", &[3.0]), &le(&[1.0]))])).unwrap();
    assert_eq!(with_data.tensors()[0].to_f32(), [3.0]);
    let true_entry = [field(1, b"location"), field(2, b"data")].concat();
    assert_eq!(true_entry.len(), 16);
    let marked = TensorProto { data_location: Some(1), ..bare("w", 1, &[1]) };
    for tensor in [
        misplaced(bare("w", 1, &[4]), &true_entry),
        misplaced(bare("w", 1, &[2]), &[0; 4]),
        misplaced(marked, &[0; 4]),
    ] {
        assert!(OnnxReader::from_bytes(&file_of(&[tensor])).is_err());
    }
}

#[test]
#[should_panic(expected = "tensor \"w\": f32 [2] needs 8 bytes, found 4")]
fn to_f32_panics_where_the_bytes_do_not_fit() {
    OnnxTensor {
        name: "w".into(),
        shape: vec![2],
        data_type: OnnxDataType::Float,
        raw_data: vec![0_u8; 4],
    }
    .to_f32();
}

#[test]
fn data_types_have_their_numbers_and_sizes() {
    use OnnxDataType::*;
    for (number, data_type, size) in [
        (1, Float, 4),
        (3, Int8, 1),
        (7, Int64, 8),
        (11, Double, 8),
        (16, BFloat16, 2),
        (0, Unknown(0), 0),
    ] {
        assert_eq!((OnnxDataType::from_i32(number), data_type.element_size()), (data_type, size));
    }
    assert_eq!(
        [0x8000, 0x03ff, 0x7c00].map(|bits| f16_to_f32(bits).to_bits()),
        [0x8000_0000, 0x387f_c000, 0x7f80_0000]
    );
}
