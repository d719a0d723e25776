//! A format is recognised whether or not its feature is on.

#[test]
fn a_format_is_read_or_its_feature_is_named() {
    let empty_gguf = [&b"GGUF\x03\0\0\0"[..], &[0; 16]].concat();
    match tensorhold::OpenOptions::new().open_bytes(empty_gguf) {
        Ok(model) => assert_eq!((model.format().name(), cfg!(feature = "gguf")), ("gguf", true)),
        Err(error) => assert_eq!(
            (error.to_string().contains("feature \"gguf\""), cfg!(feature = "gguf")),
            (true, false)
        ),
    }
}
