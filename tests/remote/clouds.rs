//! The three clouds. Every endpoint, that of the credentials too, is the test's own server.

use tensorhold::{Model, OpenOptions, Remote};

use super::server::{Reply, Server};
use super::{SECRET, assert_refused, counted, counting, matrix_of};

fn open(address: &str, settings: &[(&str, &str)]) -> tensorhold::Result<Model> {
    let remote =
        settings.iter().fold(Remote::new(), |remote, (name, value)| remote.set(name, *value));
    OpenOptions::new().remote(remote).open(address)
}

fn open_s3(address: &str, server: &Server) -> tensorhold::Result<Model> {
    let keys = [
        ("AWS_ACCESS_KEY_ID", "me"),
        ("AWS_SECRET_ACCESS_KEY", "key"),
        ("AWS_SESSION_TOKEN", SECRET),
    ];
    open(address, &[&keys[..], &[("AWS_ENDPOINT_URL_S3", &server.url)]].concat())
}

#[test]
fn each_cloud_serves_ranges() {
    let file = counting(0);
    let server = Server::start(move |request| match request.path() {
        "/bucket/model.safetensors" | "/bucket/model%2Esafetensors" => Reply::file(request, &file),
        _ => Reply::new(404, ""),
    });
    let google = [("GOOGLE_BASE_URL", &*server.url), ("GOOGLE_SKIP_SIGNATURE", "true")];
    let azure = [("AZURE_STORAGE_ENDPOINT", &*server.url), ("AZURE_STORAGE_ACCOUNT_NAME", "me")];
    for model in [
        open_s3("s3://bucket/model.safetensors", &server),
        open("gs://bucket/model.safetensors", &google),
        open(&format!("az://bucket/model.safetensors?sig={SECRET}"), &azure),
    ] {
        assert!(!model.as_ref().unwrap().input().name().contains(SECRET));
        assert!(matrix_of(model).unwrap() == counted(0));
    }
}

#[test]
fn a_prefix_is_a_folder() {
    let file = counting(0);
    let server = Server::start(move |request| match request.path() {
        "/bucket/v1/model.safetensors" => Reply::file(request, &file),
        "/bucket" if request.target.contains("prefix=v1%2F") => Reply::new(
            200,
            format!(
                "<ListBucketResult><Contents><Key>v1/model.safetensors</Key><Size>{}</Size>\
             <LastModified>2024-01-01T00:00:00Z</LastModified></Contents></ListBucketResult>",
                file.len()
            ),
        ),
        "/bucket" => Reply::new(200, "<ListBucketResult/>"),
        _ => Reply::new(404, ""),
    });
    for address in ["s3://bucket/v1", "s3://bucket/v1/"] {
        assert!(matrix_of(open_s3(address, &server)).unwrap() == counted(0));
    }
    assert_refused(open_s3("s3://bucket/v2", &server), &["s3://bucket/v2", "not found"]);
}

#[test]
fn a_refusal_gives_the_stores_reason_and_no_token() {
    let body = format!("<Error><Code>ExpiredToken</Code><Token>{SECRET}</Token></Error>");
    let server = Server::start(move |_| Reply::new(403, &*body));
    assert_refused(open_s3("s3://bucket/m", &server), &["ExpiredToken", "AWS_ACCESS_KEY_ID"]);

    let wrong_region = Server::start(|_| Reply::new(301, ""));
    assert_refused(open_s3("s3://bucket/m", &wrong_region), &["region"]);
}

#[test]
fn a_token_follows_no_redirect() {
    let elsewhere = Server::start(|_| Reply::new(404, ""));
    let moved = elsewhere.url.clone();
    let server = Server::start(move |_| Reply::new(307, "").with("Location", &moved));
    assert_refused(open_s3("s3://bucket/m", &server), &["307"]);
    assert!(elsewhere.requests().is_empty());
}

#[test]
fn absent_credentials_are_not_an_absent_object() {
    let server = Server::start(|_| Reply::new(404, ""));
    let desk = crate::support::Desk::new();
    let mut command = desk.command("inspect s3://bucket/m");
    command
        .env_clear()
        .env("AWS_ENDPOINT_URL", &server.url)
        .env("AWS_METADATA_ENDPOINT", &server.url);
    let said = String::from_utf8(command.output().unwrap().stderr).unwrap();
    crate::support::assert_has(&said, &["no credentials", "AWS_SKIP_SIGNATURE"]);
}
