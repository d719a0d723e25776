//! The barest form of each kind of work, on every core: what the machine allows.

use std::fs::File;
use std::hint::black_box;
use std::io::{self, BufReader};
use std::sync::OnceLock;
use std::thread;

use flate2::bufread::GzDecoder;
use memmap2::MmapMut;

use crate::peers::map;
use crate::{Job, made};

pub const JOBS: &[(&str, Job)] = &[
    ("bare_copy", |path, _| {
        let from = map(path)?;
        let mut to = MmapMut::map_anon(from.len())?;
        #[cfg(target_os = "linux")]
        to.advise(memmap2::Advice::HugePage)?;
        let share = share_of(from.len());
        at_once(to.chunks_mut(share).zip(from.chunks(share)), |(to, from)| {
            to.copy_from_slice(from)
        });
        made(to)
    }),
    ("bare_scan", |path, _| {
        static MAP: OnceLock<memmap2::Mmap> = OnceLock::new();
        let bytes = MAP.get_or_init(|| map(path).expect("the input opens"));
        at_once(bytes.chunks(share_of(bytes.len())), |share| {
            black_box(share.iter().fold(0, |all, byte| all | byte));
        });
        made(())
    }),
    ("bare_inflate", |path, _| {
        let mut stream = GzDecoder::new(BufReader::with_capacity(1 << 20, File::open(path)?));
        made(io::copy(&mut stream, &mut io::BufWriter::with_capacity(1 << 20, io::sink()))?)
    }),
];

fn share_of(len: usize) -> usize {
    len.div_ceil(thread::available_parallelism().map_or(1, usize::from))
}

fn at_once<T: Send>(shares: impl Iterator<Item = T>, work: impl Fn(T) + Sync) {
    let work = &work;
    thread::scope(|scope| shares.for_each(|share| _ = scope.spawn(move || work(share))));
}
