//! What `torch.save` wrote before 1.6: five pickles, then the storages one after another.

use foldhash::{HashMap, HashMapExt};
use tensorhold_tensor::{Error, ErrorKind, Limits, Region, Result, ResultExt};

use crate::pickle::{Pickle, Value};
use crate::rebuild::{StorageId, Storages};

const MAGIC: &[u8] = b"\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19";
const VERSION: Value = Value::Int(1001);

/// A checkpoint in the non-zip format or, with no storages, a pickle on its own.
pub(crate) struct Legacy {
    pub pickle: Pickle,
    pub is_lone_pickle: bool,
    storages: HashMap<String, Region>,
}

impl Legacy {
    pub fn read(file: &Region, limits: &Limits) -> Result<Self> {
        let mut offset = 0;
        let mut next =
            || Pickle::read(file, offset, limits).inspect(|it| offset += it.data.len() as u64);
        let first = next()?;
        if !matches!(first.root, Value::BigInt(digits) if first.data[digits.range()] == *MAGIC) {
            return Ok(Self { pickle: first, is_lone_pickle: true, storages: HashMap::new() });
        }
        if next()?.root != VERSION {
            return Err(Error::unsupported("this version of torch's non-zip format is not known"));
        }
        // The third describes the writer's machine. Storages are little-endian whatever it says.
        let (_, pickle, keys) = (next()?, next()?, next()?);
        let storages = locate_storages(file, offset, &pickle, &keys)?;
        Ok(Self { pickle, is_lone_pickle: false, storages })
    }
}

/// Each storage is its number of elements, then the elements. The pickle has that number too, so
/// their places follow from it alone, and the number in front is checked on the first read.
fn locate_storages(
    file: &Region,
    mut offset: u64,
    pickle: &Pickle,
    keys: &Pickle,
) -> Result<HashMap<String, Region>> {
    let mut ids = HashMap::new();
    for id in pickle
        .persistent_ids
        .iter()
        .filter_map(|&id| StorageId::parse(pickle, Value::Persistent(id)))
    {
        ids.entry(id.key).or_insert((id.dtype, id.len));
    }
    let damaged = || Error::malformed("the list of storages does not match the pickle");
    let mut storages = HashMap::new();
    for &key in keys.sequence(keys.root).ok_or_else(damaged)? {
        let key = keys.text(key).ok_or_else(damaged)?;
        let (dtype, len) = ids.remove(&*key).ok_or_else(damaged)?;
        let name = format!("storage {key}");
        let size = len.saturating_mul(dtype.in_member(&name)?.block_bytes() as u64);
        let record = file.slice(offset, size.saturating_add(8)).in_member(&name)?;
        offset += record.len();
        let elements = move |record: &Region| match u64::from_le_bytes(record.read_array(0)?) {
            stored if stored == len => record.slice(8, size),
            stored => {
                Err(Error::malformed(format_args!("it needs {len} elements, found {stored}"))
                    .in_member(&name))
            }
        };
        storages.insert(key.into_owned(), record.lazy_part(size, elements));
    }
    Ok(storages)
}

impl Storages for Legacy {
    fn bytes(&self, key: &str, _: u64, _: u64) -> Result<Region> {
        match self.storages.get(key) {
            Some(bytes) => Ok(bytes.clone()),
            None if self.is_lone_pickle => Err(Error::malformed(
                "its storage is not in this pickle; open the whole checkpoint",
            )),
            None => Err(ErrorKind::Missing).in_member(format_args!("storage {key}")),
        }
    }
}
