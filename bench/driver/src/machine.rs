//! The barest form of each kind of work, on every core: what the machine allows.

use std::collections::HashMap;
use std::fs::File;
use std::hint::black_box;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::OnceLock;
use std::thread;

use flate2::bufread::GzDecoder;
use memmap2::MmapMut;

use crate::peers::map;
use crate::{Job, Made, made};

pub const JOBS: &[(&str, Job)] = &[
    ("bare_copy", |path, _| {
        fill_fresh(path, |start, piece| {
            let mut file = File::open(path).expect("the input opens");
            file.seek(SeekFrom::Start(start as u64))
                .and_then(|_| file.read_exact(piece))
                .expect("it reads");
        })
    }),
    ("bare_fill", |path, _| fill_fresh(path, |_, piece| piece.fill(1))),
    ("bare_named_vectors", |_, _| {
        let entry = |_| (vec![1.0_f32; 64], vec![64_usize]);
        let names = (0..100_000).map(|index| format!("layers.{index}.bias"));
        made(names.zip((0..100_000).map(entry)).collect::<HashMap<_, _>>())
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

/// As much fresh memory as the file is long, in huge pages, each written by `fill` from its start.
fn fill_fresh(path: &Path, fill: impl Fn(usize, &mut [u8]) + Sync) -> Made {
    const HUGE_PAGE: usize = 2 << 20;
    let mut memory = MmapMut::map_anon(path.metadata()?.len() as usize)?;
    #[cfg(target_os = "linux")]
    memory.advise(memmap2::Advice::HugePage)?;
    let share = share_of(memory.len());
    at_once((0..).step_by(share).zip(memory.chunks_mut(share)), |(start, share)| {
        let pieces = (start..).step_by(HUGE_PAGE).zip(share.chunks_mut(HUGE_PAGE));
        pieces.for_each(|(start, piece)| fill(start, piece));
    });
    made(memory)
}

fn share_of(len: usize) -> usize {
    len.div_ceil(thread::available_parallelism().map_or(1, usize::from))
}

fn at_once<T: Send>(shares: impl Iterator<Item = T>, work: impl Fn(T) + Sync) {
    let work = &work;
    thread::scope(|scope| shares.for_each(|share| _ = scope.spawn(move || work(share))));
}
