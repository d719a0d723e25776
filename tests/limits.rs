//! Small files that describe too much. `scripts/check_limits.py` has the large ones.

use std::io::{Cursor, Write};

use tensorhold_onnx_proto::{GraphProto, NodeProto, SparseTensorProto};
use zip::write::SimpleFileOptions;

use crate::support::{Desk, assert_has, floats, raw};

fn deflated(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// A checkpoint whose tensor `w` is the last of `stored` zero bytes, `count` times over.
fn broadcast(stored: u32, count: u32) -> Vec<u8> {
    let int = |number: u32| [&b"J"[..], &number.to_le_bytes()].concat();
    let pickle = [
        &b"\x80\x02}U\x01wctorch._utils\n_rebuild_tensor_v2\n("[..],
        b"(U\x07storagectorch\nByteStorage\nU\x010U\x03cpu",
        &[int(stored), b"tQ".into(), int(stored - 1), int(count)].concat(),
        b"\x85K\x00\x85\x89}tRs.",
    ];
    deflated(&[("m/data.pkl", &pickle.concat()), ("m/data/0", &vec![0; stored as usize])])
}

#[test]
fn an_enormous_tensor_in_a_small_file_is_listed_but_not_read() {
    let desk = Desk::new();
    let sparse = SparseTensorProto {
        values: Some(floats("w", &[1], &[1.0])),
        indices: Some(raw("", 7, &[1], vec![0; 8])),
        dims: vec![300 << 18],
    };
    desk.write_graph(
        "sparse",
        GraphProto { sparse_initializer: vec![sparse], ..Default::default() },
    );
    desk.write("broadcast", broadcast(1, 300 << 20));
    let value = "tensor { dtype: DT_UINT8 tensor_shape { dim { size: 314572800 } } int_val: 1 }";
    desk.write(
        "repeated",
        format!("node {{ name: 'w' op: 'Const' attr {{ key: 'value' value {{ {value} }} }} }}"),
    );

    for file in ["sparse", "broadcast", "repeated"] {
        assert_eq!(desk.json(&format!("inspect {file} --json"))["tensors"][0]["bytes"], 300 << 20);
        for (command, status) in
            [("stats @", 1), ("diff @ @", 2), ("extract @ w --raw", 1), ("convert @ out/", 1)]
        {
            desk.fails(&command.replace('@', file), status, &["--limit max_expansion_bytes="]);
        }
        let found = desk.run(&format!("check {file}"));
        assert_has(&String::from_utf8(found.stdout).unwrap(), &["1 fault, 0 warnings"]);
        desk.ok(&format!("extract {file} w --limit max_expansion_bytes=1GB"));
    }
    assert!(!desk.path("out").exists());
}

#[test]
fn compression_counts_for_assets_and_for_archives_within_archives() {
    let (desk, zeros) = (Desk::new(), vec![0; 4 << 20]);
    let npy = include_bytes!("../crates/numpy/tests/fixtures/cube.npy");
    desk.write("asset.npz", deflated(&[("w.npy", npy), ("notes", &zeros)]));
    desk.write(
        "asset.nemo",
        deflated(&[("model_weights.ckpt", &broadcast(1, 1)), ("notes", &zeros)]),
    );
    desk.write("storage.pt", broadcast(4 << 20, 1));
    // Each rank alone is within the limit.
    let (rank, config) = (broadcast(900_000, 1), "model_config.yaml");
    let names = [0, 1, 2, 3].map(|rank| format!("mp_rank_0{rank}/model_weights.ckpt"));
    let ranks = names.iter().map(|name| (name.as_str(), &rank[..]));
    desk.write("ranks.nemo", deflated(&Vec::from_iter(ranks.chain([(config, &b"a: 1"[..])]))));

    for file in ["asset.npz", "asset.nemo", "storage.pt", "ranks.nemo"] {
        let command = format!("convert {file} out/ --force");
        desk.fails(
            &format!("{command} --limit max_expansion_bytes=1MB"),
            1,
            &["max_expansion_bytes"],
        );
        desk.ok(&command);
    }
}

#[test]
fn a_small_file_cannot_list_tensors_or_make_files_without_end() {
    let desk = Desk::new();
    let storage = b"\x80\x02]((U\x07storagectorch\nByteStorage\nU\x010U\x03cpuK\x01tQq\x00";
    let pickle = [&storage[..], &b"h\x00".repeat(2000), b"e."].concat();
    desk.write("tensors.pt", deflated(&[("m/data.pkl", &pickle), ("m/data/0", &[1])]));
    let (weights, names) = (broadcast(1, 1), Vec::from_iter((0..200).map(|it| it.to_string())));
    let members = names.iter().map(|name| (name.as_str(), &[][..]));
    let members = Vec::from_iter(members.chain([("model_weights.ckpt", &weights[..])]));
    desk.write("files.nemo", deflated(&members));

    for command in ["stats tensors.pt", "convert files.nemo out/"] {
        desk.fails(&format!("{command} --limit max_expansion_bytes=1MB"), 1, &["bytes of entries"]);
        desk.ok(command);
    }
}

#[test]
fn one_long_name_does_not_widen_every_row_of_a_table() {
    let desk = Desk::new();
    let names = ["w".repeat(50_000), "b".into(), "c".into()];
    desk.write_onnx("model", names.map(|name| floats(&name, &[1], &[1.0])).into());
    for command in ["stats model", "inspect model --all"] {
        assert!((50_000..55_000).contains(&desk.ok(command).len()), "{command}");
    }
}

#[test]
fn a_file_under_many_names_counts_once_toward_the_expansion() {
    let desk = Desk::new();
    desk.write("data", vec![1; 10_000]);
    let external = |location: &str| {
        let (key, value) = (Some("location".into()), Some(location.into()));
        let mut tensor = raw(location, 2, &[10_000], Vec::new());
        (tensor.raw_data, tensor.data_location) = (None, Some(1));
        tensor.external_data.push(tensorhold_onnx_proto::StringStringEntryProto { key, value });
        tensor
    };
    desk.write_onnx("model", ["data", "Data", "dAta", "daTa"].map(external).into());
    let command = "stats model --limit max_expansion_bytes=0 --limit max_expansion_ratio";
    desk.fails(&format!("{command}=3"), 1, &["expansion"]);
    desk.ok(&format!("{command}=4"));
}

#[test]
fn each_count_is_held_to_its_limit() {
    let desk = Desk::new();
    desk.write("nested.pt", include_bytes!("../crates/pytorch/tests/fixtures/training.ckpt"));
    desk.write("graph.pb", include_bytes!("../crates/tensorflow/tests/fixtures/frozen.pb"));
    let node = NodeProto { op_type: Some("Custom".into()), ..Default::default() };
    desk.write_graph("nodes.onnx", GraphProto { node: vec![node; 3], ..Default::default() });
    desk.ok("shapes nodes.onnx --limit max_nodes=3");
    for (command, limit) in [
        ("inspect digits.onnx", "max_tensors=7"),
        ("shapes nodes.onnx", "max_nodes=2"),
        ("shapes graph.pb", "max_nodes=2"),
        ("inspect nested.pt", "max_depth=1"),
        ("inspect nested.pt", "max_header_bytes=100"),
    ] {
        let hint = format!("--limit {}=N", limit.split('=').next().unwrap());
        desk.fails(&format!("{command} --limit {limit}"), 1, &["exceeds the limit", &hint]);
    }
}

#[test]
fn the_folders_of_assets_count_as_their_files_do() {
    let desk = Desk::new();
    for (count, depth, limit) in [(1, 30_000, "max_depth"), (600, 90, "max_expansion_bytes")] {
        let names = Vec::from_iter((0..count).map(|n| format!("{n}/{}f", "a/".repeat(depth))));
        let weights = broadcast(1, 1);
        let assets = names.iter().map(|name| (name.as_str(), &b"x"[..]));
        let members = Vec::from_iter(assets.chain([("model_weights.ckpt", &weights[..])]));
        desk.write("deep.nemo", deflated(&members));
        desk.fails("convert deep.nemo out/", 1, &[limit]);
    }
}

#[test]
fn a_sparse_tensor_cannot_add_up_enormous_values() {
    let view = |shape: &[u8]| {
        let start = b"ctorch._utils\n_rebuild_tensor_v2\n((U\x07storagectorch\nLongStorage\n";
        [start, &b"U\x010U\x03cpuK\x01tQK\x00"[..], shape, b"\x86K\x00K\x00\x86\x89}tR"].concat()
    };
    // 200 values of 65,535 elements each, all at one index.
    let pickle = [
        &b"\x80\x02}U\x01wctorch._utils\n_rebuild_sparse_tensor\n("[..],
        b"ctorch.serialization\n_get_layout\nX\x10\0\0\0torch.sparse_coo\x85R(",
        &view(b"K\x01K\xc8"),
        &view(b"K\xc8M\xff\xff"),
        b"K\x01M\xff\xff\x86ttRs.",
    ];
    let desk = Desk::new();
    desk.write("m.pt", deflated(&[("m/data.pkl", &pickle.concat()), ("m/data/0", &[0; 8])]));
    desk.fails("stats m.pt", 1, &["sparse", "max_expansion_ratio"]);
    desk.ok("stats m.pt --limit max_expansion_ratio=1000000");
}

#[test]
fn a_row_of_column_sums_has_a_limit() {
    let desk = Desk::new();
    desk.write("wide.pt", broadcast(1, 200 << 20));
    desk.fails("stats wide.pt --column-sums w", 1, &["209715200 columns", "limit"]);
    desk.ok("stats wide.pt --column-sums w --valid 1x4");
}
