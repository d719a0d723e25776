use bytes::Bytes;

use super::machine::PickleError;
use super::*;

fn load(data: &[u8]) -> Result<Pickle, PickleError> {
    Pickle::load(&Bytes::copy_from_slice(data), 1 << 28)
}

#[test]
fn integers_of_every_spelling() {
    let pickle = load(
        b"\x80\x02(K\xffM\x00\x01J\xff\xff\xff\xff\x8a\x00\x8a\x02\x00\x80I4294967296\nL-7L\nI01\nt.",
    )
    .unwrap();
    let mut expected = [255, 256, -1, 0, -32768, 1 << 32, -7].map(Value::Int).to_vec();
    expected.push(Value::Bool(true));
    assert_eq!(pickle.sequence(pickle.root).unwrap(), expected);
}

#[test]
fn a_call_is_recorded_and_accepts_state_items_and_entries() {
    let pickle = load(b"\x80\x02cos\nsystem\nU\x02ls\x85RK\x01aK\x02K\x03sK\x04b.").unwrap();
    let (function, arguments) = pickle.call(pickle.root).unwrap();
    assert_eq!(function, Global { module: "os", name: "system" });
    assert_eq!(pickle.text(arguments[0]).unwrap(), "ls");
    let object = pickle.object(pickle.root).unwrap();
    assert_eq!(object.items, [Value::Int(1)]);
    assert_eq!(object.entries, [(Value::Int(2), Value::Int(3))]);
    assert_eq!(object.state, Value::Int(4));
}

#[test]
fn a_container_is_filled_after_it_is_memoised() {
    let pickle = load(b"\x80\x04]\x94h\x00a.").unwrap();
    assert_eq!(pickle.sequence(pickle.root).unwrap(), [pickle.root]);
}

#[test]
fn python_2_passes_an_ordered_dict_its_pairs() {
    let pickle = load(b"\x80\x02ccollections\nOrderedDict\n]](K\x01K\x02ea\x85R.").unwrap();
    assert_eq!(pickle.entries(pickle.root), [(Value::Int(1), Value::Int(2))]);
}

#[test]
fn loading_stops_at_the_end_of_the_first_pickle() {
    assert_eq!(load(b"\x80\x02N.more").unwrap().data.len(), 4);
}

#[test]
fn a_million_levels_load_and_drop_without_recursion() {
    let data = [&b"\x80\x02N"[..], &vec![0x85; 1_000_000], b"."].concat();
    let pickle = load(&data).unwrap();
    assert_eq!(pickle.sequence(pickle.root).unwrap().len(), 1);
}

#[test]
fn memory_is_limited() {
    let data = Bytes::from([&b"\x80\x02"[..], &vec![b']'; 100_000], b"."].concat());
    assert_eq!(Pickle::load(&data, 1 << 20).unwrap_err(), PickleError::TooLarge);
}

#[test]
fn damage_is_refused() {
    assert_eq!(
        load(b"\x80\x04\x8e\xff\xff\xff\xff\xff\xff\xff\xff").unwrap_err(),
        PickleError::CutShort
    );
    let damaged: [&[u8]; 9] = [
        b".",
        b"t.",
        b"h\x00.",
        b"Nr\xff\xff\xff\xff.",
        b"NNa.",
        b"}(Nu.",
        b"N(\x85.",
        b"(o.",
        b"\xff",
    ];
    for data in damaged {
        assert!(matches!(load(data), Err(PickleError::Malformed { .. })), "{data:?}");
    }
}
