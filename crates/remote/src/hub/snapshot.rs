//! One commit of a repository as a folder, whose files are fetched as they are opened.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::{Arc, Once, OnceLock};

use tensorhold_archive::all_files;
use tensorhold_detect::format_by_name;
use tensorhold_tensor::{
    Entry, Error, ErrorKind, Folder, Limits, LocalFolder, Options, Region, Result, ResultExt,
};

use super::address::Address;
use super::cache::{Cache, is_hash};
use super::client::Hub;
use super::settings::Settings;
use crate::Remote;
use crate::remote::path_in;

pub(super) struct Snapshot {
    address: Address,
    commit: String,
    cache: Cache,
    local: Arc<LocalFolder>,
    /// Or why the cache is all there is.
    hub: Result<Hub>,
    is_offline: bool,
    sizes: OnceLock<Result<BTreeMap<String, u64>>>,
    listing: OnceLock<Result<Listing>>,
    is_remembered: Once,
    remote: Remote,
}

struct Listing {
    sizes: BTreeMap<String, u64>,
    /// Or else it has only the files that happen to be in the cache.
    has_every_model: bool,
}

impl Snapshot {
    /// Settles the commit, so that all files come from one. Without the Hub, it is the one last seen.
    pub fn new(remote: &Remote, address: Address, options: &Options) -> Result<Self> {
        let settings = Settings::of(remote);
        let cache = Cache::new(&settings.cache, &address);
        let online = || {
            if settings.is_offline {
                return Err(ErrorKind::Transfer(
                    "HF_HUB_OFFLINE is set, and this is not in the cache".into(),
                )
                .into());
            }
            let hub = Hub::new(&settings, &address)?;
            let commit = match &address.revision {
                commit if is_hash(commit) => commit.clone(),
                revision => hub.commit_of(revision)?,
            };
            Ok::<_, Error>((commit, hub))
        };
        let (commit, hub) = match (online(), cache.commit_of(&address.revision)) {
            (Ok((commit, hub)), _) => (commit, Ok(hub)),
            (Err(error), Some(commit)) if is_out_of_reach(&error) => (commit, Err(error)),
            (Err(error), _) => return Err(error),
        };
        let local = Arc::new(LocalFolder::new(cache.snapshot(&commit), options));
        Ok(Self {
            address,
            commit,
            cache,
            local,
            hub,
            is_offline: settings.is_offline,
            sizes: OnceLock::new(),
            listing: OnceLock::new(),
            is_remembered: Once::new(),
            remote: remote.clone(),
        })
    }

    pub fn name_of(&self, path: &str) -> String {
        self.address.name_of(path)
    }

    /// Why a folder has no files.
    pub fn absence(&self) -> Error {
        let failure = self.hub.as_ref().err().filter(|_| !self.knows_every_model());
        failure.cloned().unwrap_or_else(|| ErrorKind::Missing.into())
    }

    pub fn knows_every_model(&self) -> bool {
        self.listing().is_ok_and(|listing| listing.has_every_model)
    }

    fn listing(&self) -> Result<&Listing> {
        let listing = self.listing.get_or_init(|| match self.sizes().cloned() {
            Ok(mut sizes) => {
                // The same model is chosen as online, and comes with the side files that are at hand.
                if self.is_offline {
                    sizes.retain(|path, _| format_by_name(path).is_some() || self.has(path));
                }
                Ok(Listing { sizes, has_every_model: true })
            }
            Err(error) => {
                let local: Arc<dyn Folder> = self.local.clone();
                let cached = all_files(&local, &Limits::default(), |_| true);
                let cached = cached.ok().filter(|_| is_out_of_reach(&error)).ok_or(error)?;
                let sizes = cached.into_iter().map(|(path, file)| (path, file.len())).collect();
                Ok(Listing { sizes, has_every_model: false })
            }
        });
        listing.as_ref().map_err(Error::clone)
    }

    /// A commit's files never change, so the Hub is asked for them once.
    fn sizes(&self) -> Result<&BTreeMap<String, u64>> {
        let sizes = self.sizes.get_or_init(|| {
            if let Some(tree) = self.cache.tree(&self.commit) {
                return Ok(tree.into_sizes());
            }
            let tree = self.hub.as_ref().map_err(Error::clone)?.tree(&self.commit)?;
            let _ = self.cache.keep_tree(&self.commit, &tree);
            Ok(tree.into_sizes())
        });
        sizes.as_ref().map_err(Error::clone)
    }

    fn has(&self, path: &str) -> bool {
        self.cache.snapshot(&self.commit).join(path).is_file()
    }

    /// The sizes of all files in a folder and further down, by their paths from there.
    pub fn files_below(&self, folder: &str) -> Result<Vec<(&str, u64)>> {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let from_prefix = self.listing()?.sizes.range(prefix.clone()..);
        Ok(from_prefix
            .map_while(|(path, size)| Some((path.strip_prefix(&prefix)?, *size)))
            .collect())
    }

    fn fetch(&self, path: &str) -> Result<()> {
        let is_absent = || self.sizes().is_ok_and(|sizes| !sizes.contains_key(path));
        if self.cache.snapshot(&self.commit).join(path).is_dir() || self.hub.is_err() && is_absent()
        {
            return Err(ErrorKind::Missing.into());
        }
        let hub = self.hub.as_ref().map_err(Error::clone)?;
        let facts = hub.facts(&self.commit, path)?;
        let name = self.name_of(path);
        self.cache.add(&self.commit, path, &facts.hash, |file| {
            hub.download(&self.commit, path, facts.size, file, |done| {
                self.remote.report(&name, done, facts.size)
            })
        })
    }
}

fn is_out_of_reach(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::Transfer(_) | ErrorKind::Denied(_))
}

impl Folder for Snapshot {
    fn open(&self, path: &str) -> Result<Region> {
        let path = path_in("", path)?;
        if !self.has(&path) {
            self.fetch(&path).in_file(self.name_of(&path))?;
        }
        // Python's client wants a revision to lead to a snapshot. A read-only cache serves all the same.
        self.is_remembered
            .call_once(|| _ = self.cache.remember(&self.address.revision, &self.commit));
        self.local.open(&path)
    }

    fn list(&self, path: &str) -> Result<Vec<Entry>> {
        let entry = |(path, size): (&str, u64)| match path.split_once('/') {
            Some((folder, _)) => Entry { name: folder.into(), size: None },
            None => Entry { name: path.into(), size: Some(size) },
        };
        let below = self.files_below(&path_in("", path)?)?;
        Ok(Vec::from_iter(BTreeSet::from_iter(below.into_iter().map(entry))))
    }

    fn bytes_opened(&self) -> u64 {
        self.local.bytes_opened()
    }

    fn paths_opened(&self) -> Vec<PathBuf> {
        self.local.paths_opened()
    }

    fn check_unchanged(&self) -> Result<()> {
        self.local.check_unchanged()
    }
}
