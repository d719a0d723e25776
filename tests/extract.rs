//! `tensorhold extract`.

use crate::support::{Desk, assert_has, floats};

#[test]
fn a_tensor_is_previewed_streamed_and_saved() {
    let desk = Desk::new();
    let values: Vec<f32> = (0..100_u8).map(f32::from).collect();
    desk.write_onnx("model", vec![floats("w", &[10, 10], &values), floats("one", &[], &[1.0])]);
    assert_has(&desk.ok("extract model w"), &["w: f32 [10, 10]", "2.0  …   7.0", "98.0  99.0"]);
    assert_eq!(desk.run("extract model one --raw").stdout, 1.0_f32.to_le_bytes());
    assert_eq!(desk.run("extract model one --raw --dtype f16").stdout, [0, 0x3c]);

    desk.ok("extract model w -o w.npy");
    assert_eq!(desk.open("w.npy").to_f32_tensors().unwrap()["tensor"], (values, vec![10, 10]));
    desk.fails("extract model one -o w.npy", 1, &["w.npy", "--force"]);
    desk.fails("extract model one --raw -o model --force", 1, &["own input"]);
    desk.fails("extract model one --dtype bf16 -o b.npy", 1, &["\"one\"", "bf16", "--dtype"]);
}

#[test]
fn a_wrong_name_suggests_near_ones() {
    Desk::new().fails("extract digits.onnx head.wieght", 1, &["did you mean \"head.weight\""]);
}

#[test]
fn an_asset_is_previewed_streamed_and_saved() {
    let desk = Desk::new();
    desk.ok("convert digits.onnx hub/");
    desk.write("hub/config.json", "{\x1b}");
    assert_has(&desk.ok("extract hub config.json"), &["{\\u{1b}}"]);
    assert_eq!(desk.ok("extract hub config.json --raw"), "{\x1b}");
    desk.ok("extract hub config.json -o copy");
    assert_eq!(desk.read("copy"), b"{\x1b}");
}
