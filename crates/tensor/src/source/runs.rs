//! Reading many short runs of bytes as fewer, longer ranges.

/// The longest range that runs are merged into.
const MOST_MERGED: u64 = 512 << 10;

/// Runs that are read as one range, with what lies between them.
#[derive(Debug)]
pub struct MergedRuns<'a> {
    starts: &'a [u64],
    run_len: usize,
    out: &'a mut [u8],
}

/// Groups the runs of [`ByteSource::read_runs`](super::ByteSource::read_runs) that have at most
/// `gap` bytes between them.
///
/// ```
/// let (file, mut out, mut window) = (b"a-b--------c", [0; 3], Vec::new());
/// let mut reads = 0;
/// for mut runs in tensorhold_tensor::merged_runs(&[0, 2, 11], 1, 4, &mut out) {
///     let start = runs.start() as usize;
///     let buffer = runs.buffer(&mut window);
///     buffer.copy_from_slice(&file[start..][..buffer.len()]);
///     runs.scatter(&window);
///     reads += 1;
/// }
/// assert_eq!((&out, reads), (b"abc", 2));
/// ```
pub fn merged_runs<'a>(
    mut starts: &'a [u64],
    run_len: usize,
    gap: u64,
    mut out: &'a mut [u8],
) -> impl Iterator<Item = MergedRuns<'a>> {
    std::iter::from_fn(move || {
        let (&first, len) = (starts.first()?, run_len as u64);
        let joins = |pair: &&[u64]| {
            (pair[0]..=(pair[0] + len).saturating_add(gap)).contains(&pair[1])
                && pair[1] + len - first <= MOST_MERGED
        };
        let count = 1 + starts.windows(2).take_while(joins).count();
        let (starts, out) = (starts.split_off(..count)?, out.split_off_mut(..count * run_len)?);
        Some(MergedRuns { starts, run_len, out })
    })
}

impl MergedRuns<'_> {
    /// Where the range starts.
    pub fn start(&self) -> u64 {
        self.starts[0]
    }

    /// What to read the range into: `window`, or the output itself if there is one run.
    pub fn buffer<'b>(&'b mut self, window: &'b mut Vec<u8>) -> &'b mut [u8] {
        let [first, .., last] = *self.starts else { return self.out };
        window.resize((last - first) as usize + self.run_len, 0);
        window
    }

    /// Copies the runs from the `window` that was read into to the output.
    pub fn scatter(self, window: &[u8]) {
        let [first, _, ..] = *self.starts else { return };
        for (start, run) in self.starts.iter().zip(self.out.chunks_exact_mut(self.run_len)) {
            run.copy_from_slice(&window[(start - first) as usize..][..self.run_len]);
        }
    }
}
