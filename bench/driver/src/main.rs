//! Times one job of tensorhold's, or of a Rust peer's, and prints the figures as JSON.
//!
//! usage: driver JOB PATH OUTPUT_FOLDER RUNS REST_SECONDS

mod candle;
mod heap;
mod machine;
mod ours;
mod peers;

use std::any::Any;
use std::path::Path;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use anyhow::{Context, Result, bail};

/// What a job made. Freeing it is not timed, here or for the Python peers.
type Made = Result<Box<dyn Any>>;
/// A job takes its input, and an empty folder for any output.
type Job = fn(&Path, &Path) -> Made;

/// As `WARM_UP_SECONDS` in the harness.
const WARM_UP: Duration = Duration::from_millis(1500);
/// As in the harness.
const MOST_RUNS: u32 = 51;

fn made(value: impl Any) -> Made {
    Ok(Box::new(value))
}

fn main() -> Result<()> {
    let [_, name, path, out, runs, rest] = &env::args().collect::<Vec<_>>()[..] else {
        bail!("usage: driver JOB PATH OUTPUT_FOLDER RUNS REST_SECONDS");
    };
    let (_, job) = ours::JOBS
        .iter()
        .chain(peers::JOBS)
        .chain(candle::JOBS)
        .chain(machine::JOBS)
        .find(|(known, _)| known == name)
        .context("no such job")?;
    let run = |rest: Duration| -> Result<f64> {
        fs::create_dir_all(out)?;
        fs::remove_dir_all(out)?;
        fs::create_dir(out)?;
        thread::sleep(rest);
        let started = Instant::now();
        let _made = std::hint::black_box(job(path.as_ref(), out.as_ref())?);
        Ok(started.elapsed().as_secs_f64() * 1000.0)
    };
    let rest = Duration::from_secs(rest.parse()?);
    if ours::FROM_MEMORY.contains(&name.as_str()) {
        run(Duration::ZERO)?;
    }
    let (warming, mut warm_ups) = (Instant::now(), 0_u32);
    while rest.is_zero() && warming.elapsed() < WARM_UP {
        run(rest)?;
        warm_ups += 1;
    }
    let runs = (2 * warm_ups).saturating_sub(1).min(MOST_RUNS).max(runs.parse()?);
    let times = (0..runs).map(|_| run(rest)).collect::<Result<Vec<_>>>()?;
    let (outcome, peak) = heap::peak_of(|| run(Duration::ZERO));
    outcome?;
    println!(r#"{{"milliseconds": {times:?}, "peak_bytes": {peak}}}"#);
    Ok(())
}
