//! `hf://`, against a stand-in for the Hub that redirects each file to a second host.

use std::collections::BTreeMap;

use serde_json::json;
use tensorhold::{Model, OpenOptions, Remote};

use super::server::{Reply, Request, Server, hash};
use super::{SECRET, assert_refused, counted, counting, matrix_of, pointing_to};
use crate::support::Desk;

const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";

type Spoil = fn(&Request, Reply) -> Reply;

struct Hub {
    api: Server,
    storage: Server,
    home: Desk,
}

impl Hub {
    fn new(files: &[(&str, &[u8])]) -> Self {
        Self::spoiled(files, |_, reply| reply)
    }

    /// The repository `me/model`, whose storage passes each right reply through `spoil`.
    fn spoiled(files: &[(&str, &[u8])], spoil: Spoil) -> Self {
        let files = BTreeMap::from_iter(
            files.iter().map(|(path, bytes)| (path.to_string(), bytes.to_vec())),
        );
        let stored = files.clone();
        let storage = Server::start(move |it| spoil(it, Reply::file(it, &stored[&it.path()[1..]])));
        let (storage_url, top) = (storage.url.clone(), format!("/me/model/resolve/{COMMIT}/"));
        let api = Server::start(move |request| match request.path() {
            "/api/models/me/endless/revision/main" | "/api/models/me/model/revision/main" => {
                Reply::new(200, json!({"id": "me/model", "sha": COMMIT}).to_string())
            }
            // One file to a page. As a mirror does, it names another host for the next.
            path if path.contains("/tree/") => {
                let page = request.target.split_once("page=").map_or(0, |it| it.1.parse().unwrap());
                let entries = files.iter().skip(page).take(1).map(|(path, bytes)| {
                    let lfs = json!({"oid": hash(bytes), "size": bytes.len()});
                    json!({"type": "file", "path": path, "size": bytes.len(), "oid": COMMIT, "lfs": lfs})
                });
                let reply = Reply::new(200, serde_json::Value::from_iter(entries).to_string());
                let next = if path.contains("endless") { 0 } else { page + 1 };
                match next < files.len() {
                    true => reply
                        .with("Link", format!("<{storage_url}{path}?page={next}>; rel=\"next\"")),
                    false => reply,
                }
            }
            path if path.contains("/private") => Reply::new(401, format!("{request:?}")),
            path => match path.strip_prefix(&top).and_then(|path| files.get_key_value(path)) {
                Some((path, bytes)) => Reply::new(302, "")
                    .with("Location", format!("{storage_url}/{path}?signature=5igned"))
                    .with("X-Repo-Commit", COMMIT)
                    .with("X-Linked-ETag", format!("\"{}\"", hash(bytes)))
                    .with("X-Linked-Size", bytes.len()),
                None if path.contains("/revision/") => {
                    Reply::new(404, "").with("X-Error-Code", "RevisionNotFound")
                }
                None => Reply::new(404, "").with("X-Error-Code", "EntryNotFound"),
            },
        });
        let home = Desk::new();
        home.write("token", format!("{SECRET}\n"));
        Self { api, storage, home }
    }

    fn open(&self, address: &str, switches: &[&str]) -> tensorhold::Result<Model> {
        let unset = [
            "HF_TOKEN",
            "HUGGING_FACE_HUB_TOKEN",
            "HF_TOKEN_PATH",
            "HF_HUB_OFFLINE",
            "HF_HUB_DISABLE_IMPLICIT_TOKEN",
        ];
        let remote = unset.iter().fold(Remote::new(), |remote, name| remote.set(name, ""));
        let remote = switches.iter().fold(remote, |remote, name| remote.set(name, "1"));
        let [home, cache] = ["", "hub"].map(|name| self.home.path(name).display().to_string());
        let remote = remote
            .set("HF_ENDPOINT", &self.api.url)
            .set("HF_HOME", home)
            .set("HF_HUB_CACHE", cache);
        OpenOptions::new().remote(remote).open(address)
    }

    fn downloads(&self) -> Vec<String> {
        let gets = self.storage.requests().into_iter().filter(|request| request.method == "GET");
        gets.map(|request| request.path()[1..].into()).collect()
    }
}

#[test]
fn a_model_and_its_data_are_fetched_once_and_then_serve_offline() {
    let data = [1.5_f32, 2.5].map(f32::to_le_bytes).concat();
    let hub = Hub::new(&[
        ("onnx/model.onnx", &pointing_to("model.data")),
        ("onnx/model.data", &data),
        ("onnx/other.onnx", b"unwanted"),
    ]);
    let read =
        |switches| hub.open("hf://me/model/onnx/model.onnx", switches)?.tensor("w")?.to_f32();
    assert_refused(read(&["HF_HUB_OFFLINE"]), &["not in the cache"]);
    for switches in [&[][..], &[]] {
        assert_eq!(read(switches).unwrap(), [1.5, 2.5]);
    }
    assert_eq!(hub.downloads(), ["onnx/model.onnx", "onnx/model.data"]);

    let asked = hub.api.requests().len();
    assert_eq!(read(&["HF_HUB_OFFLINE"]).unwrap(), [1.5, 2.5]);
    assert_eq!(hub.api.requests().len(), asked);
    assert_eq!(hub.home.read("hub/models--me--model/refs/main"), COMMIT.as_bytes());
    assert_eq!(
        hub.home.read(&format!("hub/models--me--model/snapshots/{COMMIT}/onnx/model.data")),
        data
    );
}

#[test]
fn a_repository_gives_its_one_model_or_lists_its_several() {
    let (weights, onnx) = (counting(0), include_bytes!("../../models/digits.onnx"));
    let hub = Hub::new(&[
        ("model.safetensors", &weights),
        ("pytorch_model.bin", b"?"),
        ("onnx/a.onnx", onnx),
    ]);
    assert!(matrix_of(hub.open("hf://me/model", &[])).unwrap() == counted(0));
    assert_eq!(hub.downloads(), ["model.safetensors"]);

    let hub = Hub::new(&[("onnx/a.onnx", onnx), ("onnx/b.onnx", onnx), ("README.md", b"")]);
    assert_refused(hub.open("hf://me/model", &[]), &["onnx/a.onnx, onnx/b.onnx"]);
    assert_refused(hub.open("hf://me/model/onnx", &[]), &["a.onnx", "b.onnx"]);
    assert!(hub.downloads().is_empty());
    assert!(!hub.home.path("hub/models--me--model/refs").exists());
}

#[test]
fn what_happens_to_be_cached_does_not_choose_the_model() {
    let onnx = include_bytes!("../../models/digits.onnx");
    let weights = counting(0);
    let hub =
        Hub::new(&[("README.md", b"?"), ("model.safetensors", &weights), ("onnx/a.onnx", onnx)]);
    let offline = |address| hub.open(address, &["HF_HUB_OFFLINE"]);
    hub.open("hf://me/model/onnx/a.onnx", &[]).unwrap();
    assert_refused(offline("hf://me/model"), &["not known which model", "onnx/a.onnx"]);

    hub.open("hf://me/model/onnx", &[]).unwrap();
    assert_refused(offline("hf://me/model"), &["model.safetensors", "not in the cache"]);
    assert_refused(offline("hf://me/model/absent"), &["not found"]);

    assert_eq!(hub.open("hf://me/model", &[]).unwrap().assets().len(), 1);
    assert!(offline("hf://me/model").unwrap().assets().is_empty());
    let tree = hub.home.read(&format!("hub/models--me--model/trees/{COMMIT}.json"));
    let tree: serde_json::Value = serde_json::from_slice(&tree).unwrap();
    assert_eq!(tree["files"]["model.safetensors"]["lfs_sha256"], hash(&weights));
}

#[test]
fn a_checkpoint_opens_offline_by_its_prefix() {
    let fixtures = concat!(env!("CARGO_MANIFEST_DIR"), "/../tensorflow/tests/fixtures/session");
    let names = ["model.ckpt.index", "model.ckpt.data-00000-of-00001"];
    let files = names.map(|name| std::fs::read(format!("{fixtures}/{name}")).unwrap());
    let hub = Hub::new(&[(names[0], &files[0]), (names[1], &files[1])]);
    for switches in [&[][..], &["HF_HUB_OFFLINE"]] {
        let model = hub.open("hf://me/model/model.ckpt", switches).unwrap();
        assert!(model.tensors().next().unwrap().1.to_bytes().is_ok());
    }
}

#[test]
fn a_silent_hub_ends_in_a_message() {
    let silent = Server::start(|_| {
        loop {
            std::thread::park();
        }
    });
    let home = Desk::new();
    let cache = home.path("hub").display().to_string();
    let remote = Remote::new().set("HF_ENDPOINT", &silent.url).set("HF_HUB_CACHE", cache);
    let remote = remote.set("HF_HUB_ETAG_TIMEOUT", "1").set("HF_HUB_DOWNLOAD_TIMEOUT", "1000000");
    let remote = remote.set("HF_HUB_OFFLINE", "").set("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1");
    assert_refused(OpenOptions::new().remote(remote).open("hf://me/model"), &["in time"]);
}

#[test]
fn the_token_goes_to_the_hub_alone() {
    for (switches, is_sent) in [(&[][..], true), (&["HF_HUB_DISABLE_IMPLICIT_TOKEN"], false)] {
        let hub = Hub::new(&[("README.md", b""), ("model.safetensors", &counting(0))]);
        hub.open("hf://me/model", switches).unwrap();
        assert!(hub.api.requests().iter().all(|it| format!("{it:?}").contains(SECRET) == is_sent));
        assert!(!format!("{:?}", hub.storage.requests()).contains(SECRET));
    }
}

#[test]
fn a_refusal_names_its_cause() {
    let hub = Hub::new(&[("model.onnx", &pointing_to("../../other/model/w"))]);
    assert_refused(hub.open("hf://me/private", &[]), &["hf://me/private", "401", "HF_TOKEN"]);
    assert_refused(hub.open("hf://me/endless", &[]), &["does not end"]);
    assert_refused(hub.open("hf://me/model@v9", &[]), &["no such revision"]);
    assert_refused(hub.open("hf://me/model/absent.onnx", &[]), &["absent.onnx", "not found"]);
    assert!(hub.open("hf://me/model", &[]).and_then(|model| model.tensor("w")?.to_f32()).is_err());
    assert!(hub.api.requests().iter().all(|request| !request.target.contains("other")));
}

#[test]
fn a_download_that_breaks_off_goes_on() {
    let spoil = |request: &Request, reply: Reply| match request.header("Range") {
        None => reply.dropped(),
        Some(_) => reply,
    };
    let hub = Hub::spoiled(&[("model.safetensors", &counting(0))], spoil);
    assert!(matrix_of(hub.open("hf://me/model", &[])).unwrap() == counted(0));
}

#[test]
fn a_failed_download_leaves_nothing_in_the_cache() {
    let faults: [(Spoil, _); 2] = [
        (|request, _| Reply::new(403, &*request.target), "403"),
        (|_, reply| reply.short(), "in place of"),
    ];
    for (spoil, cause) in faults {
        let hub = Hub::spoiled(&[("model.safetensors", &counting(0))], spoil);
        let error = hub.open("hf://me/model/model.safetensors", &[]).unwrap_err().to_string();
        assert!(error.contains(cause) && !error.contains("5igned"), "{error}");
        assert!(hub.home.list("hub/models--me--model/blobs").is_empty());
    }
}
