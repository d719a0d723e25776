//! Reading by ranges, from servers that work and from servers that do not.

use std::fs;
use std::io::{Cursor, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use tensorhold::{ErrorKind, Model, open};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::server::{Reply, Request, Server};
use super::{SECRET, SIDE, assert_refused, counted, counting, matrix_of, pointing_to};
use crate::support::{Desk, floats, names};

/// Serves the counting matrix, with each right reply passed through `spoil`.
fn serving(spoil: impl Fn(&Request, Reply) -> Reply + Send + Sync + 'static) -> Server {
    let file = counting(0);
    Server::start(move |request| spoil(request, Reply::file(request, &file)))
}

fn open_signed(server: &Server) -> tensorhold::Result<Model> {
    open(format!("{}/m/model.safetensors?signature={SECRET}", server.url))
}

/// A PyTorch zip with a list of vectors, each of 32,768 floats.
fn checkpoint<'a>(vectors: impl Iterator<Item = &'a [f32]>) -> Vec<u8> {
    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    let (mut zip, mut pickle) = (ZipWriter::new(Cursor::new(Vec::new())), b"\x80\x02]".to_vec());
    for (key, vector) in (10..).zip(vectors) {
        zip.start_file(format!("m/data/{key}"), stored).unwrap();
        zip.write_all(&Vec::from_iter(vector.iter().flat_map(|it| it.to_le_bytes()))).unwrap();
        pickle.extend(b"ctorch._utils\n_rebuild_tensor_v2\n((U\x07storagectorch\nFloatStorage\n");
        pickle.extend(format!("U\x02{key}U\x03cpu").bytes());
        pickle.extend(b"M\x00\x80tQK\x00M\x00\x80\x85K\x01\x85\x89}tRa");
    }
    zip.start_file("m/data.pkl", stored).unwrap();
    zip.write_all(&[&pickle[..], b"."].concat()).unwrap();
    zip.finish().unwrap().into_inner()
}

#[test]
fn every_format_reads_as_it_does_from_disk() {
    let crates = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
    let server =
        Server::start(move |request| match fs::read(format!("{crates}{}", request.path())) {
            Ok(content) => Reply::file(request, &content),
            Err(_) => Reply::new(404, ""),
        });
    for (format, name) in [
        ("gguf", "split-00001-of-00003.gguf"),
        ("nemo", "speech.nemo"),
        ("nemo", "nemo2.nemo"),
        ("numpy", "deflated.npz"),
        ("pytorch", "views.pt"),
        ("pytorch", "legacy.pth"),
        ("pytorch", "sharded/pytorch_model.bin.index.json"),
        ("tensorflow", "frozen.pb"),
        ("tensorflow", "sliced/model.ckpt"),
    ] {
        let path = format!("{format}/tests/fixtures/{name}");
        let [near, far] = [crates, &server.url].map(|top| open(format!("{top}/{path}")).unwrap());
        assert!(near.tensors().len() > 0 && names(&near) == names(&far), "{name}");
        for (key, tensor) in near.tensors() {
            assert_eq!(
                tensor.to_bytes().ok(),
                far.tensor(key).unwrap().to_bytes().ok(),
                "{name}: {key}"
            );
        }
        let [near, far] = [near, far].map(|model| model.to_f32_tensors().ok());
        assert!(near == far, "{name}");
    }
}

#[test]
fn a_listing_and_a_slice_along_either_axis_fetch_about_what_they_need() {
    let server = serving(|_, reply| reply);
    let matrix = open_signed(&server).unwrap().tensor("matrix").unwrap().clone();
    assert_eq!((server.requests().len(), server.bytes_sent()), (1, 64 << 10));

    for axis in [0, 1] {
        let before = server.bytes_sent();
        let share = matrix.narrow(axis, 512..768).unwrap().to_f32().unwrap();
        let mut expected = counted(0);
        expected.retain(|&at| (512..768).contains(&[at as usize / SIDE, at as usize % SIDE][axis]));
        assert!(share == expected);
        assert!(server.bytes_sent() - before <= share.len() * 4 * 11 / 10, "axis {axis}");
    }
}

#[test]
fn a_whole_tensor_comes_in_few_requests() {
    let server = serving(|_, reply| reply);
    assert!(matrix_of(open_signed(&server)).unwrap() == counted(0));
    assert_eq!(server.requests().len(), 2);
}

#[test]
fn neighbouring_tensors_share_a_request_which_goes_on_from_where_it_breaks_off() {
    let (desk, values) = (Desk::new(), counted(0));
    let tensors = values.chunks(SIDE * 32).enumerate();
    let tensors = tensors.map(|(index, part)| floats(&format!("w{index}"), &[32, 1024], part));
    desk.write_onnx("in.onnx", tensors.collect());
    desk.ok("convert in.onnx m.safetensors");
    desk.write("m.pt", checkpoint(values.chunks(SIDE * 32)));
    for name in ["in.onnx", "m.safetensors", "m.pt"] {
        for drops in [false, true] {
            let (file, spoiled) = (desk.read(name), Arc::new(AtomicUsize::new(usize::MAX)));
            let to_spoil = spoiled.clone();
            let server = Server::start(move |request| {
                let reply = Reply::file(request, &file);
                if request.number == to_spoil.load(Relaxed) { reply.dropped() } else { reply }
            });
            let model = open(format!("{}/{name}", server.url)).unwrap();
            let listing = server.requests().len();
            spoiled.store(if drops { listing } else { usize::MAX }, Relaxed);
            assert!(model.to_f32_tensors().unwrap() == desk.open(name).to_f32_tensors().unwrap());
            assert!(server.requests().len() - listing <= 3 + usize::from(drops), "{name}");
        }
    }
}

#[test]
fn a_passing_fault_is_retried() {
    let faults: [fn(Reply) -> Reply; 4] = [
        |_| Reply::new(429, "").with("Retry-After", 0),
        |_| Reply::new(503, ""),
        Reply::dropped,
        Reply::short,
    ];
    for (fault, at) in faults.into_iter().flat_map(|fault| [(fault, 0), (fault, 1)]) {
        let server =
            serving(move |request, reply| if request.number == at { fault(reply) } else { reply });
        assert!(matrix_of(open_signed(&server)).unwrap() == counted(0));
    }
}

#[test]
fn a_refusal_names_its_cause_at_once() {
    for (status, cause) in [(404, "not found"), (403, "403 Forbidden"), (401, "401 Unauthorized")] {
        let server = Server::start(move |request| Reply::new(status, &*request.target));
        assert_refused(open_signed(&server), &["/m/model.safetensors", cause]);
        assert_eq!(server.requests().len(), 1);
    }
}

#[test]
fn a_lasting_rate_limit_ends_the_retries() {
    let server = Server::start(|request| Reply::new(429, &*request.target));
    assert_refused(open_signed(&server), &["rate limit", "429"]);
    assert_eq!(server.requests().len(), 7);
}

#[test]
fn connections_that_always_drop_end_in_a_message() {
    let server = serving(|_, reply| reply.dropped().dropped().dropped());
    assert_refused(matrix_of(open_signed(&server)), &["model.safetensors", "transfer"]);
}

#[test]
fn replies_that_are_always_short_end_in_a_message() {
    let server = serving(|_, reply| reply.short());
    assert_refused(matrix_of(open_signed(&server)), &["bytes in place of"]);
}

#[test]
fn a_file_is_fetched_whole_if_its_server_has_no_ranges_or_no_versions() {
    let file = counting(0);
    let no_ranges = Server::start(move |_| Reply::new(200, &*file));
    let no_versions = serving(|_, reply| reply.without("ETag").without("Last-Modified"));
    for server in [no_ranges, no_versions] {
        assert!(matrix_of(open_signed(&server)).unwrap() == counted(0));
        assert_eq!(server.requests().len(), 2);
    }
}

#[test]
fn an_object_that_changes_is_never_mixed() {
    for (has_tag, breaks_off) in [(true, false), (false, false), (true, true)] {
        let versions = [counting(0), counting(1)];
        let server = Server::start(move |request| {
            let is_new = request.number > usize::from(breaks_off);
            let reply = Reply::file(request, &versions[usize::from(is_new)]);
            match (has_tag, is_new) {
                (true, false) if request.number == 1 => reply.dropped(),
                (true, _) => reply,
                (false, false) => reply.without("ETag"),
                (false, true) => {
                    reply.without("ETag").with("Last-Modified", "Tue, 02 Jan 2024 00:00:00 GMT")
                }
            }
        });
        let error = matrix_of(open_signed(&server)).map(drop).unwrap_err();
        assert!(matches!(error.kind(), ErrorKind::Changed), "{error}");
    }
}

#[test]
fn secrets_reach_neither_another_host_nor_any_output() {
    let elsewhere = serving(|_, reply| reply);
    let moved = format!("{}/blob", elsewhere.url);
    let server = Server::start(move |_| Reply::new(302, "").with("Location", &moved));
    let address = format!(
        "{}/m.safetensors?s={SECRET}",
        server.url.replace("//", &format!("//me:{SECRET}@"))
    );

    let desk = Desk::new();
    let commands = [
        "inspect @",
        "inspect --json @",
        "check --json @",
        "diff @ @",
        "stats @",
        "convert @ out/",
    ];
    for command in commands.into_iter().chain([
        "graph @ -o out/m.svg",
        "extract @ absent -o x.npy",
        "shapes @",
    ]) {
        let run = desk.run(&command.replace('@', &address));
        assert!(
            !(run.stderr + &String::from_utf8_lossy(&run.stdout)).contains(SECRET),
            "{command}"
        );
    }
    assert_eq!(desk.list("out"), ["m.svg", "model.safetensors"]);
    for name in desk.list("out") {
        assert!(!String::from_utf8_lossy(&desk.read(&format!("out/{name}"))).contains(SECRET));
    }
    assert!(server.requests().iter().all(|it| it.header("Authorization").is_some()));
    for request in elsewhere.requests() {
        assert!(
            request.header("Authorization").is_none() && !format!("{request:?}").contains(SECRET)
        );
    }
}

#[test]
fn an_unknown_scheme_does_not_show_its_query() {
    assert_refused(
        open(format!("git+https://localhost/m?s={SECRET}")),
        &["git+https://", "not known"],
    );
}

#[test]
fn a_server_may_name_the_file_in_any_alphabet() {
    let server = serving(|_, reply| reply.with("Content-Disposition", "inline; filename=modèle"));
    assert!(matrix_of(open_signed(&server)).unwrap() == counted(0));
}

#[test]
fn an_address_is_no_place_for_output() {
    let desk = Desk::new();
    for command in ["convert digits.onnx", "extract digits.onnx head.bias --raw -o"] {
        for output in ["http://localhost/out/".into(), format!("http://localhost/m?s={SECRET}")] {
            let said = desk.run(&format!("{command} {output}")).stderr;
            assert!(said.contains("local path") && !said.contains(SECRET), "{said}");
        }
    }
    assert_eq!(desk.list("."), ["digits.onnx"]);
}

#[test]
fn a_signed_model_is_not_taken_for_a_bare_array() {
    let (desk, server) = (Desk::new(), serving(|_, reply| reply));
    let shown = desk.ok(&format!("stats {}/m.safetensors?s=1 --dtype u8", server.url));
    assert!(shown.contains("matrix"), "{shown}");
}

#[test]
fn a_file_cannot_point_out_of_its_folder() {
    for location in
        ["../w", "a/../../w", "/w", ".\t./w", "%2e%2e/w", "..\\w", "//localhost/w", "w?x", "#"]
    {
        let model = pointing_to(location);
        let server = Server::start(move |request| match request.path() {
            "/m/model.onnx" => Reply::file(request, &model),
            _ => Reply::new(404, ""),
        });
        let read =
            open(format!("{}/m/model.onnx", server.url)).and_then(|it| it.tensor("w")?.to_f32());
        assert!(read.is_err(), "{location}");
        for request in server.requests() {
            let name = request.target.strip_prefix("/m/").expect(location);
            assert!(
                !name.starts_with("..") && !name.starts_with("%2e") && !name.contains('?'),
                "{name}"
            );
        }
    }
}

#[test]
fn a_caller_may_be_inside_a_tokio_runtime() {
    use tokio::runtime::Builder;
    let server = serving(|_, reply| reply);
    for mut builder in [Builder::new_current_thread(), Builder::new_multi_thread()] {
        let (runtime, address) =
            (builder.build().unwrap(), format!("{}/m.safetensors", server.url));
        let task = runtime
            .spawn(async move { open(address)?.tensor("matrix")?.narrow(1, 0..1)?.to_f32() });
        let column = runtime.block_on(task).unwrap().unwrap();
        assert!(column.into_iter().eq(counted(0).into_iter().step_by(SIDE)));
    }
}

#[test]
fn transposed_tied_and_verified_tensors_come_in_few_requests() {
    let server = serving(|_, reply| reply);
    let matrix = open_signed(&server).unwrap().tensor("matrix").unwrap().clone();
    let mut written = Vec::new();
    matrix.permute(&[1, 0]).unwrap().write_to(&mut written).unwrap();
    let transposed = (0..SIDE * SIDE).map(|at| (at % SIDE * SIDE + at / SIDE) as f32);
    assert!(transposed.flat_map(f32::to_le_bytes).eq(written));
    assert_eq!(server.requests().len(), 2);

    assert!(tensorhold::load_all::<f32>(&[&matrix, &matrix]).unwrap() == [counted(0), counted(0)]);
    assert_eq!(server.requests().len(), 4);

    let desk = Desk::new();
    desk.write("m.safetensors", counting(0));
    desk.ok("convert m.safetensors m.npz");
    let file = desk.read("m.npz");
    let server = Server::start(move |request| Reply::file(request, &file));
    assert!(matrix_of(open(format!("{}/m.npz", server.url))).unwrap() == counted(0));
    desk.ok(&format!("check {}/m.npz", server.url));
    assert!(server.bytes_sent() < 2 * SIDE * SIDE * 4 * 11 / 10);
}

#[test]
fn a_share_of_a_transposed_tensor_is_fetched_once_however_it_is_read() {
    let server = serving(|_, reply| reply);
    let matrix = open_signed(&server).unwrap().tensor("matrix").unwrap().clone();
    let share = matrix.permute(&[1, 0]).unwrap().rows(256..768).unwrap();
    let (before, mut values) = (server.bytes_sent(), vec![0.0_f32; share.len()]);
    for (start, part) in (0..).step_by(300).zip(values.chunks_mut(300)) {
        share.read_into(start, part).unwrap();
    }
    let expected = (0..share.len()).map(|at| (at % SIDE * SIDE + at / SIDE + 256) as f32);
    assert!(expected.eq(values));
    assert!(server.bytes_sent() - before <= share.len() * 4 * 11 / 10);
    assert!(server.requests().len() <= SIDE + 1);
}
