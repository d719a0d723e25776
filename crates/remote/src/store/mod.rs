//! Objects in a cloud store or on a web server, read by ranges.

mod body;
mod cache;
mod cloud;
mod folder;
mod object;
mod passage;
mod service;
mod site;

use std::sync::Arc;

use tensorhold_tensor::{Error, ErrorKind, Folder, Input, Options, Result, ResultExt, Threads};

use self::folder::StoreFolder;
use self::site::Site;
use crate::Remote;
use crate::fault::or_if_missing;

/// These threads mostly wait, so the cores are no guide.
const THREADS: Threads = Threads::new(16);

pub(crate) fn open(remote: &Remote, scheme: &str, rest: &str, options: &Options) -> Result<Input> {
    let mut options = options.clone();
    if options.threads == Threads::default() {
        options.threads = THREADS;
    }
    let (site, key) = Site::at(remote, scheme, rest)?;
    let (name, site) = (site.name_of(&key), Arc::new(site));
    let folder = |key: &str| Arc::new(StoreFolder::new(site.clone(), key, remote, &options));
    let as_file = |key: &str| {
        let parent = folder(key.rsplit_once('/').map_or("", |(parent, _)| parent));
        let file = parent.open_key(key)?;
        Ok(Input::new(&site.name_of(key), Some(file), parent, &options))
    };
    let as_folder = || {
        let folder = folder(key.trim_end_matches('/'));
        match folder.list("")?.is_empty() {
            true => Err(ErrorKind::Missing.into()),
            false => Ok(Input::new(&name, None, folder, &options)),
        }
    };
    let opened = match key.is_empty() || key.ends_with('/') {
        true if site.is_web() => Err(Error::invalid_request(
            "a web server's folder cannot be listed; name the model's file",
        )),
        true => as_folder(),
        false => or_if_missing(as_file(&key), as_folder),
    };
    opened.in_file(name)
}
