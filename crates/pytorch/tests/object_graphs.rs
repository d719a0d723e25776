//! Pickles, written opcode by opcode, whose references are shared, circular or deep.

use tensorhold_model::Model;
use tensorhold_tensor::{ErrorKind, Input, Options, Result};

/// A NumPy array of one byte, 7, which needs no storage.
const ARRAY: &[u8] =
    b"cnumpy._core.numeric\n_frombuffer\n(C\x01\x07cnumpy\ndtype\nU\x02u1\x85RK\x01\x85U\x01CtR";

fn read(parts: &[&[u8]]) -> Result<Model> {
    let mut options = Options::default();
    options.limits.max_header_bytes = 16 << 20;
    tensorhold_pytorch::read(&Input::from_region(
        [b"\x80\x02", &parts.concat()[..], b"."].concat(),
        &options,
    ))
}

fn names(model: &Model) -> Vec<&str> {
    model.tensors().map(|(name, _)| name).collect()
}

fn is_over_a_limit(outcome: Result<Model>) -> bool {
    matches!(outcome.unwrap_err().kind(), ErrorKind::Limit { .. })
}

/// Replaces the top of the stack with a pair of it, so many times.
fn doubled(times: usize) -> Vec<u8> {
    b"2\x86".repeat(times)
}

#[test]
fn a_shared_tensor_is_listed_under_each_path() {
    assert_eq!(names(&read(&[ARRAY, &doubled(2)]).unwrap()), ["0.0", "0.1", "1.0", "1.1"]);
}

#[test]
fn a_cycle_is_not_followed() {
    assert_eq!(names(&read(&[b"]q\x00(h\x00", ARRAY, b"e"]).unwrap()), ["1"]);
}

#[test]
fn exponential_sharing_or_depth_is_refused_only_where_it_leads_to_a_tensor() {
    for nesting in [doubled(60), vec![0x85; 50_000]] {
        assert!(is_over_a_limit(read(&[ARRAY, &nesting])));
        let model = read(&[b"K\x01", &nesting, ARRAY, b"\x86"]).unwrap();
        assert_eq!(names(&model), ["1"]);
        assert!(model.warnings()[0].contains("plain values"));
    }
}

#[test]
fn keys_that_are_not_text_and_names_that_clash() {
    let entry = |key: &[u8]| [key, ARRAY].concat();
    let entries =
        [&b"K\x01"[..], b"U\x011", b"N", b"K\x01U\x01a\x86", b"U\x01\xff"].map(entry).concat();
    let model = read(&[b"}(", &entries, b"u"]).unwrap();
    assert_eq!(names(&model), ["1", "1#2", "None", "(1, 'a')", "\u{fffd}"]);
}

#[test]
fn a_tensor_among_the_arguments_of_an_unknown_call_is_listed() {
    let model = read(&[b"}U\x04hookcos\nsystem\n", ARRAY, b"\x85Rs"]).unwrap();
    assert_eq!(model.tensor("hook.0").unwrap().to_vec::<u8>().unwrap(), [7]);
}

#[test]
fn a_masked_array_is_its_values_and_its_mask() {
    let state = b"(K\x01K\x02\x85cnumpy\ndtype\nU\x02u1\x85R\x89C\x02\x07\x08C\x02\x00\x01Ntb";
    let model = read(&[b"}U\x01acnumpy.ma.core\n_mareconstruct\n)R", state, b"s"]).unwrap();
    assert_eq!(model.tensor("a").unwrap().to_bytes().unwrap()[..], [7, 8]);
    assert_eq!(model.tensor("a.mask").unwrap().to_bytes().unwrap()[..], [0, 1]);
    assert!(model.metadata().is_empty());
}

#[test]
fn hyperparameters_come_before_what_only_resumes_training() {
    let group =
        |name: &str| [b"U", &[name.len() as u8][..], name.as_bytes(), b"}U\x01xK\x01s"].concat();
    let groups = ["loops", "lr_schedulers", "hyper_parameters"].map(group).concat();
    let model = read(&[b"}(", &groups, b"u"]).unwrap();
    let keys = Vec::from_iter(model.metadata().keys());
    assert_eq!(keys, ["hyper_parameters.x", "loops.x", "lr_schedulers.x"]);
}
