//! A message in place of a crash, when a mapped file is cut short while it is read.

use std::sync::atomic::{AtomicI32, Ordering};

static STATUS: AtomicI32 = AtomicI32::new(1);

/// From now on, such a fault ends the process with this exit status. Output that has no name yet goes with it.
#[allow(unsafe_code)]
pub fn exit_with(status: u8) {
    extern "C" fn report(_: libc::c_int) {
        const MESSAGE: &str =
            "error: a file was cut short, or its disk failed, while it was in use\n";
        // SAFETY: both calls are allowed in a signal handler, and the message is a constant.
        unsafe {
            libc::write(libc::STDERR_FILENO, MESSAGE.as_ptr().cast(), MESSAGE.len());
            libc::_exit(STATUS.load(Ordering::Relaxed));
        }
    }
    STATUS.store(status.into(), Ordering::Relaxed);
    // SAFETY: the handler has the signature that `signal` calls it with, and never returns.
    unsafe {
        libc::signal(libc::SIGBUS, report as extern "C" fn(libc::c_int) as libc::sighandler_t)
    };
}
