//! Repositories on the Hugging Face Hub, fetched file by file into the cache.

mod address;
mod cache;
mod client;
mod settings;
mod snapshot;
mod tree;

use std::sync::Arc;

use tensorhold_archive::Subfolder;
use tensorhold_detect::{format_by_name, identify};
use tensorhold_tensor::{ErrorKind, Folder, Input, Options, Result, ResultExt};

use self::address::Address;
use self::snapshot::Snapshot;
use crate::Remote;
use crate::fault::or_if_missing;
use crate::remote::path_in;

/// The most models that an error lists.
const MOST_LISTED: usize = 30;

pub(crate) fn open(remote: &Remote, text: &str, options: &Options) -> Result<Input> {
    let address = Address::parse(text)?;
    let (path, name) = (address.path.clone(), address.name_of(&address.path));
    let open = || {
        let snapshot = Arc::new(Snapshot::new(remote, address, options)?);
        let as_folder = || folder(&snapshot, &path, options);
        match path.is_empty() {
            true => as_folder(),
            false => or_if_missing(file(&snapshot, &path, options), as_folder),
        }
    };
    open().in_file(name)
}

fn file(snapshot: &Arc<Snapshot>, path: &str, options: &Options) -> Result<Input> {
    let parent = path.rsplit_once('/').map_or("", |(parent, _)| parent);
    let folder = Arc::new(Subfolder::new(snapshot.clone(), parent));
    Ok(Input::new(&snapshot.name_of(path), Some(snapshot.open(path)?), folder, options))
}

/// The folder, if it is a model or has one at its top; else the only model further down.
fn folder(snapshot: &Arc<Snapshot>, path: &str, options: &Options) -> Result<Input> {
    let below = snapshot.files_below(path)?;
    if below.is_empty() {
        return Err(snapshot.absence());
    }
    let folder = Arc::new(Subfolder::new(snapshot.clone(), path));
    let input = Input::new(&snapshot.name_of(path), None, folder, options);
    let mut models = Vec::from_iter(below.into_iter().map(|(name, _)| name));
    models.retain(|name| format_by_name(name).is_some());
    if models.is_empty()
        || models.iter().any(|name| !name.contains('/'))
        || identify(input.clone()).is_ok()
    {
        return Ok(input);
    }
    match &models[..] {
        [only] if snapshot.knows_every_model() => file(snapshot, &path_in(path, only)?, options),
        [only] => Err(ErrorKind::NotAModel(format!(
            "without the Hub it is not known which model this holds; the cache has {only}, which can be named"
        ))
        .into()),
        _ => {
            let listed = models[..models.len().min(MOST_LISTED)].join(", ");
            let more = if models.len() > MOST_LISTED { ", …" } else { "" };
            let cause =
                format!("this holds {} models; name one of them: {listed}{more}", models.len());
            Err(ErrorKind::NotAModel(cause).into())
        }
    }
}
