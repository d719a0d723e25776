//! The objects under one prefix.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tensorhold_tensor::{Entry, Folder, Options, Region, Result, ResultExt};

use super::object::{self, Session};
use super::site::Site;
use crate::{Remote, network};

pub(super) struct StoreFolder {
    session: Arc<Session>,
    key: String,
    opened: Mutex<BTreeMap<String, Region>>,
    listed: Mutex<BTreeMap<String, Vec<Entry>>>,
}

impl StoreFolder {
    pub fn new(site: Arc<Site>, key: &str, remote: &Remote, options: &Options) -> Self {
        let session = Arc::new(Session::new(site, remote, options));
        Self { session, key: key.into(), opened: Mutex::default(), listed: Mutex::default() }
    }

    /// Every caller gets the version of the object that was opened first.
    pub fn open_key(&self, key: &str) -> Result<Region> {
        let name = self.session.site.name_of(key);
        remembered(&self.opened, key, || object::open(&self.session, key, &name).in_file(&name))
    }

    fn list_key(&self, key: &str) -> Result<Vec<Entry>> {
        let site = &self.session.site;
        let (store, prefix) = site.locate(key)?;
        let found = network::wait(async {
            store.list_with_delimiter(Some(&prefix)).await.map_err(|error| site.fault(error))
        })?;
        let files = found.objects.iter().map(|object| (&object.location, Some(object.size)));
        let folders = found.common_prefixes.iter().map(|folder| (folder, None));
        // Some tools mark a folder with an empty object of its own name.
        let inside = files.chain(folders).filter(|(path, _)| **path != prefix);
        let entry = |(path, size): (&object_store::path::Path, _)| {
            Some(Entry { name: path.filename()?.into(), size })
        };
        let mut entries = Vec::from_iter(inside.filter_map(entry));
        entries.sort();
        Ok(entries)
    }
}

impl Folder for StoreFolder {
    fn open(&self, path: &str) -> Result<Region> {
        self.open_key(&self.session.site.key_in(&self.key, path)?)
    }

    fn list(&self, path: &str) -> Result<Vec<Entry>> {
        let site = &self.session.site;
        if site.is_web() {
            return Ok(Vec::new());
        }
        let key = site.key_in(&self.key, path)?;
        remembered(&self.listed, &key, || self.list_key(&key))
    }

    fn bytes_opened(&self) -> u64 {
        lock(&self.opened).values().fold(0, |sum, file| sum.saturating_add(file.len()))
    }
}

/// The lock is not held during `find`, so that other threads' requests go on.
fn remembered<T: Clone>(
    known: &Mutex<BTreeMap<String, T>>,
    key: &str,
    find: impl FnOnce() -> Result<T>,
) -> Result<T> {
    if let Some(found) = lock(known).get(key) {
        return Ok(found.clone());
    }
    let found = find()?;
    Ok(lock(known).entry(key.into()).or_insert(found).clone())
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
